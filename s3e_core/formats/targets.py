"""The translations in a delivered document that comes back, edited elsewhere."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.catalog import FORMATS
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.languages import Pair
from s3e_core.records import Corpus, Original, Segment


class Targets(NamedTuple):
    texts: dict[int, str]  # by the run's row. A row that the file lacks is left out.
    unmatched: list[Segment]  # the file's own that the run lacks, or has with another source


def read_targets(
    file: File, original: Original, pair: Pair, segments: Sequence[Segment]
) -> Targets:
    """`segments` are the run's that came from `original`, an XLIFF, PO or TMX file.

    A PO file's ids are positions, and XLIFF's may repeat. So units are found by their document,
    context, key and source, and may have been sorted, added or removed.
    """
    theirs, kind = _read(file, pair, original), FORMATS[original.format]
    if [each.format for each in theirs.originals] != [kind.name] or not kind.read:
        raise InputError(f"{file.name} is not the run's own {kind.label} file, edited.")
    # The run may have been given another pair than the one that its file states.
    own = File(original.name or file.name, original.data)
    if theirs.pair not in (None, pair) and theirs.pair != _read(own, pair, original).pair:
        raise InputError(f"{file.name} is for {theirs.pair}, but the run is for {pair}.")
    has_keys = any(segment.key for segment in segments)  # runs of format 2 have none

    def identity(segment: Segment) -> tuple[Any, ...]:
        place = map(segment.extras.get, ("doc", "context", "locale"))
        return *place, segment.key * has_keys, segment.source

    rows = defaultdict(list)
    for row, segment in enumerate(segments, original.first_row):
        rows[identity(segment)].append(row)
    waiting = {key: iter(alike) for key, alike in rows.items()}
    found = Targets({}, [])
    for segment in theirs.segments:
        if (at := next(waiting.get(identity(segment), iter(())), None)) is None:
            found.unmatched.append(segment)
        else:
            found.texts[at] = segment.hypothesis or ""
    return found


def _read(file: File, pair: Pair, original: Original) -> Corpus:
    """As the file states its languages and encoding, or as the run has them where it doesn't."""
    try:
        return read_corpus(file, Reading())
    except AmbiguousInputError:
        return read_corpus(file, Reading(pair=pair, encoding=original.options.get("encoding")))
