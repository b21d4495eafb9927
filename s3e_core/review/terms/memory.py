"""Earlier translations to trust, from TMX or any other file of segments."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from s3e_core.errors import InputError, counted
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.text.languages import Pair, find_language


class MemoryFile(NamedTuple):
    pairs: tuple[tuple[str, str], ...]  # sources with their translations
    notes: tuple[str, ...] = ()


def read_memory(file: File, pair: Pair, reading: Reading | None = None) -> MemoryFile:
    reading, stated = reading or Reading(), None
    with suppress(InputError):  # it may have several pairs
        stated = read_corpus(file, replace(reading, pair=None))
    is_ours = stated and stated.pair == pair
    corpus = stated if stated and is_ours else read_corpus(file, replace(reading, pair=pair))
    # A pair that is given overrides a PO file's language, which would pass French off as German.
    own = stated.pair if stated and stated.segments == corpus.segments else None
    if own and find_language(own.target) != find_language(pair.target):
        raise InputError(f"{file.name} is {own.names}, and the run is {pair.names}.")
    pairs = [
        (segment.source, text)
        for segment in corpus.segments
        if (text := segment.reference or segment.hypothesis or "").strip()
        and segment.source.strip()
        and "fuzzy" not in str(segment.extras.get("po_flags"))
    ]
    if not pairs:
        raise InputError(f"{file.name} has no translations. A memory needs both languages.")
    left = len(corpus.segments) - len(pairs)
    note = (
        f"In {file.name}, {counted(left, 'segment', 'are')} untranslated or fuzzy. These don't "
        "count."
    )
    return MemoryFile(tuple(dict.fromkeys(pairs)), (note,) * bool(left))
