"""The one way in: any file to a corpus."""

from collections import Counter
from dataclasses import replace
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option, counted
from s3e_core.formats import lines
from s3e_core.formats.aligned import FilesByRole, LinesByRole, align, has_columns
from s3e_core.formats.catalog import readers
from s3e_core.formats.file import File, Reading, check_count, fingerprint
from s3e_core.formats.matching import UnmatchedError
from s3e_core.formats.rows import read_table, readable_format
from s3e_core.formats.table.columns import language_of, names_roles, normalise
from s3e_core.formats.table.read import note_unused_columns, to_corpus
from s3e_core.records.test_set import Corpus

# Beside a file of translations, a column with such a name holds those of people.
_TARGETS = ("target", "tgt", "target_text", "target_segment", "tgt_text", "translation")


def read_corpus(
    file: File,
    reading: Reading,
    *,
    aligned: FilesByRole | None = None,
    own_output: bool = False,
    lower_is_better: bool = False,
    limit: int | None = None,
) -> Corpus:
    """`aligned` gives files of their own for hypothesis, reference or quality.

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
    corpus, beside = read_paired(file, aligned, reading) or (
        _read_source(file, aligned, reading),
        aligned,
    )
    _check_limits(corpus)
    is_elsewhere = own_output or "hypothesis" in aligned
    if not is_elsewhere and (reading.systems or reading.columns.get("hypothesis") != ""):
        corpus = note_unused_columns(corpus, "hypothesis" in reading.columns)
    width = len(set(map(normalise, reading.systems)))
    corpus = _aligned(corpus, beside, reading, width)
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


def _read_source(file: File, aligned: FilesByRole, reading: Reading) -> Corpus:
    """A column that is named for a role is sought in that role's own file, if that has columns."""
    elsewhere = [
        role
        for role, name in reading.columns.items()
        if name and any(has_columns(other, name) for other in aligned.get(role, ()))
    ]
    own = {role: name for role, name in reading.columns.items() if role not in elsewhere}
    try:
        corpus = read_file(file, replace(reading, columns=own))
    except AmbiguousInputError as error:
        if not elsewhere or error.option not in ("systems", *elsewhere):
            raise
        own |= dict.fromkeys(elsewhere, "")
        corpus = read_file(file, replace(reading, columns=own))
    if "hypothesis" not in aligned or not corpus.has_translations:
        return corpus
    column = corpus.columns.get("hypothesis", "")
    is_free = "reference" not in (*aligned, *own, *corpus.columns) and "hypothesis" not in own
    if is_free and (normalise(column) in _TARGETS or language_of(column)):
        columns = own | corpus.columns | {"hypothesis": "", "reference": column}
        corpus = read_file(file, replace(reading, columns=columns, pair=corpus.pair))
        note = Message(
            f"The translations have a file of their own, so '{column}' is read as the reference.",
            (" If it is none, give ", Option("columns", {"reference": ""}), "."),
        )
    else:
        held = f"in its column '{column}'" if column else "that it holds"
        note = Message(f"Of {file.name}, the translations {held} are not judged.")
    segments = tuple(replace(s, hypothesis_logprob=None) for s in corpus.segments)
    return replace(corpus, segments=segments, notes=(*corpus.notes, note))


def _aligned(corpus: Corpus, beside: LinesByRole, reading: Reading, systems: int) -> Corpus:
    """Blank lines at the end of the sources need no partners."""
    try:
        return align(corpus, beside, reading, systems)
    except UnmatchedError as error:
        filled = [n for n, s in enumerate(corpus.segments, 1) if s.source.strip()]
        blank = len(corpus.segments) - max(filled, default=len(corpus.segments))
        if not blank or corpus.header or corpus.originals:
            raise InputError(error.cause, error.remedy) from None
    note = f"{counted(blank, 'blank line', 'were')} passed over at the end of {corpus.name}."
    corpus = replace(corpus, segments=corpus.segments[:-blank], notes=(*corpus.notes, note))
    return _aligned(corpus, beside, reading, systems)


def read_file(file: File, reading: Reading) -> Corpus:
    """One file that holds its sources, with no keys to pair them by."""
    if (kind := readable_format(file)) and kind.read:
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
