"""The one way in: any file to a corpus."""

from collections import Counter
from dataclasses import replace
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import InputError, Option, counted
from s3e_core.formats import lines
from s3e_core.formats.aligned import FilesByRole, align, read_aligned
from s3e_core.formats.catalog import TSV, Format, readers
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import (
    File,
    Reading,
    check_columns,
    check_count,
    check_names,
    fingerprint,
    is_tree,
)
from s3e_core.formats.table.columns import HeaderTest, language_of, names_roles, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.read import note_unused_columns, to_corpus
from s3e_core.records.test_set import Corpus

_UNREAD = (
    *(".xls", ".ods", ".doc", ".docx", ".pdf", ".pptx", ".odt", ".rtf", ".gz"),
    *(".stringsdict", ".mo", ".sgm", ".mqxlz", ".sdlppx", ".sdlrpx", ".sdltm"),
)


def _readable_format(file: File) -> Format | None:
    if file.suffix in _UNREAD or is_tree(file.name):
        raise InputError(
            f"{file.name} is in a format that is not read. Save it as plain text, or as one of: "
            f"{', '.join(sorted(readers().by_suffix))}."
        )
    return format_of(file)


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table | None:
    """The file's rows, or None if it is plain text."""
    kind = _readable_format(file)
    if kind and not kind.read_table:
        raise InputError(f"{file.name} is {kind.label}, but a table or plain text is needed here.")
    read = (kind or TSV).read_table
    assert read
    if kind is None:
        # Excel saves tab-separated sheets as .txt.
        top = [
            line.split("\t", limits.COLUMNS)[: limits.COLUMNS]
            for line in lines.read_lines(file)[:5]
        ]
        named = any(len(cells) > 1 and test(cells) for cells in top)
        named |= any(len(set(filter(language_of, cells))) > 1 for cells in top[:1])
        if reading.header and not reading.columns and not named:
            return None
    table = read(file, reading, test)
    check_columns(file.name, len(header := table.header))
    check_names(file.name, header, repeats=len(table.rows))
    return table


def read_corpus(
    file: File,
    reading: Reading,
    *,
    aligned: FilesByRole | None = None,
    own_output: bool = False,
    lower_is_better: bool = False,
    limit: int | None = None,
) -> Corpus:
    """`aligned` gives files with one line a segment, for hypothesis, reference or quality.

    Several hypothesis files are several systems. `limit` counts a source's systems as one.
    """
    _, opened, read_paired = readers()
    file = opened(file)
    aligned = {role: list(map(opened, files)) for role, files in (aligned or {}).items() if files}
    given = [file, *(other for files in aligned.values() for other in files)]
    given += [member for each in given for member in each.members or ()]
    if own_output:
        aligned = {role: files for role, files in aligned.items() if role == "reference"}
        reading = replace(reading, systems=())
    corpus, lines_by_role = read_paired(file, aligned, reading) or (
        read_file(file, reading),
        {role: list(map(read_aligned, files)) for role, files in aligned.items()},
    )
    _check_limits(corpus)
    if not own_output and (reading.systems or reading.columns.get("hypothesis") != ""):
        corpus = note_unused_columns(corpus, "hypothesis" in (*aligned, *reading.columns))
    width = len(set(map(normalise, reading.systems)))
    corpus = align(corpus, lines_by_role, width)
    _check_limits(corpus)
    segments = corpus.segments
    corpus = replace(corpus, lower_is_better=lower_is_better)
    if own_output:
        blank: dict[str, Any] = dict.fromkeys(
            ("hypothesis", "quality", "samples", "hypothesis_logprob")
        )
        segments = tuple(replace(segment, **blank) for segment in segments)
        columns = {role: name for role, name in corpus.columns.items() if role not in blank}
        corpus = replace(corpus, columns=columns, originals=())
    if limit is not None:
        if limit < 1:
            raise InputError("The limit must be 1 or more.", (" Raise ", Option("limit"), "."))
        segments = segments[: limit * (width or len(aligned.get("hypothesis", ())) or 1)]
    notes = corpus.notes
    if empty := [number for number, s in enumerate(segments, 1) if not s.source.strip()]:
        notes += (
            f"{counted(len(empty), 'segment', 'have')} no source text, first number {empty[0]}.",
        )
    if skipped := Counter(segment.skip for segment in segments if segment.skip):
        kinds = ", ".join(f"{count} {why}" for why, count in skipped.items())
        notes += (f"These units keep their rows, but are not scored or queued: {kinds}.",)
    prints = tuple(fingerprint(what) for f in given for what in (f.data, f.path) if what)
    return replace(corpus, segments=segments, notes=notes, fingerprints=prints)


def read_file(file: File, reading: Reading) -> Corpus:
    """One file that holds its sources, with no keys to pair them by."""
    if (kind := _readable_format(file)) and kind.read:
        corpus = kind.read(file, reading)
    elif table := read_table(file, reading, names_roles(reading)):
        corpus = to_corpus(file, table, reading)
    else:
        corpus = lines.read(file)
    if reading.systems and not corpus.header:
        raise InputError(
            f"{file.name} has no columns, so none is a system's.",
            (" Leave out ", Option("systems"), "."),
        )
    return replace(
        corpus,
        name=file.name,
        pair=corpus.pair or reading.pair,
        segments=tuple(replace(segment, file=file.name) for segment in corpus.segments),
        originals=tuple(replace(original, name=file.name) for original in corpus.originals),
    )


def _check_limits(corpus: Corpus) -> None:
    if not corpus.segments:
        raise InputError(f"{corpus.name} has no segments.")
    check_count(corpus.name, len(corpus.segments))
    for number, segment in enumerate(corpus.segments, 1):
        texts = [segment.source, segment.hypothesis or "", segment.reference or ""]
        longest = max(map(len, texts + [sample.text for sample in segment.samples or ()]))
        if longest > limits.SEGMENT_CHARACTERS:
            what = f"The length of segment {number} of {corpus.name}"
            limits.enforce(longest, limits.SEGMENT_CHARACTERS, what, "Split it into sentences.")
