"""A delivery that was edited elsewhere, set beside the one that the run would deliver."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_file
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.delivery import handoff
from s3e_core.review.formats.catalog import FORMATS, KEYED
from s3e_core.review.formats.keyed.read import corpus_of
from s3e_core.review.formats.tree.locales import DEFAULT, marks
from s3e_core.review.formats.tree.members import opened
from s3e_core.review.versions.changes import partners
from s3e_core.store.run import Run
from s3e_core.text.languages import language_name


class Edited(NamedTuple):
    id: str
    row: int | None  # None if the run has no such key and source
    text: str
    delivered: str


def edited(run: Run, file: File, reading: Reading) -> Iterator[Edited]:
    """Each segment of one of the run's files, or of a folder or zip that has some of them."""
    members = opened(file).members
    found: dict[int, tuple[File, Original]] = {}
    for each in members or [file]:
        original = _own(run, each, is_alone=members is None)
        if original is None or each.data == original.source:
            continue
        if (other := found.setdefault(original.first_row, (each, original))[0]) is not each:
            raise InputError(
                f"{other.name} and {each.name} could both be {original.name}. Keep one."
            )
    if not found:
        raise InputError(
            f"{file.name} is none of the files that '{run.name}' delivers. Give one under its own "
            "name and suffix, or a queue or audit as .xlsx or .csv."
        )
    files, pair = handoff.own_files(run), Reading(pair=run.pair)
    ends = dict(pairwise([*(original.first_row for original in run.originals), len(run)]))
    for theirs, original in found.values():
        _require_language(run, original, file, theirs, reading)
        first, encoding = original.first_row, original.options.get("encoding")
        own = run.bare_segments[first : ends[first]]
        ours = _read(original, File(theirs.name, files.get(original.name, b""), encoding), pair)
        delivered = {row: ours[at].hypothesis or "" for at, row in partners(ours, own).items()}
        segments = _read(original, theirs, replace(reading, pair=run.pair))
        rows = partners(segments, own)
        for at, segment in enumerate(segments):
            row, text = rows.get(at), segment.hypothesis or ""
            if row is None:
                yield Edited(segment.id, None, text, "")
            else:
                yield Edited(own[row].id, first + row, text, delivered.get(row, ""))


def _own(run: Run, file: File, is_alone: bool) -> Original | None:
    """By its path, which may have gained or lost folders in front. A lone file may be renamed."""
    documents = [o for o in run.originals if FORMATS[o.format].read or o.format in KEYED]
    if is_alone and len(run.originals) == 1:
        return next((o for o in documents if _suffixes(o) & {file.suffix}), None)
    path = f"/{file.name}"
    named = [o for o in documents if o.name == file.name] or [
        o for o in documents if path.endswith(f"/{o.name}") or o.name.endswith(path)
    ]
    if len(named) > 1:
        names = " and ".join(original.name for original in named[:2])
        raise InputError(f"{file.name} could be {names}. Give it in a zip, with its folders.")
    return named[0] if named else None


def _require_language(
    run: Run, original: Original, given: File, theirs: File, reading: Reading
) -> None:
    """Another language's file has the same keys, so each of its texts would be a correction."""

    def said(file: File, *paths: str) -> set[str]:
        """By its paths, where mt is seldom Maltese, and by a catalogue's header."""
        named = {mark.locale for path in (file.name, *paths) for mark in marks(path)}
        codes = set() if target in map(_language, named) else named - {DEFAULT, "mt"}
        if original.format == "po" and (pair := read_file(file, replace(reading, pair=None)).pair):
            codes.add(pair.target)
        return set(map(_language, codes))

    target = _language(run.pair.target)
    ours = said(File(original.name, original.data, original.options.get("encoding")))
    if others := said(theirs, given.name) - ours - {target}:
        code = min(others)
        raise InputError(
            f"{theirs.name} is marked as {language_name(code)} ({code}), by its path or its "
            f"header, but '{run.name}' is in {language_name(target)}. Give the right file, or "
            "take that mark away."
        )


def _language(locale: str) -> str:
    return locale.partition("-")[0]


def _suffixes(original: Original) -> set[str]:
    return {*FORMATS[original.format].suffixes, File(original.name, b"").suffix}


def _read(original: Original, file: File, reading: Reading) -> Sequence[Segment]:
    """A file of keys has no sources, so it is paired with the run's."""
    if original.format not in KEYED:
        return read_file(file, reading).segments
    source, target = original.options["encodings"]
    options = original.options | {"encodings": [source, file.encoding or target]}
    return corpus_of(replace(original, data=file.data, options=options), reading).segments
