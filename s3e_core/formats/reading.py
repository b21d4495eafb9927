"""The one way in: any file to a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.formats import lines
from s3e_core.formats.aligned import align, require_one_encoding
from s3e_core.formats.catalog import FORMATS, SUFFIXES
from s3e_core.formats.detection import format_of, keyed_format, xml_root
from s3e_core.formats.file import File, Reading, check_count, fingerprint
from s3e_core.formats.table.columns import HeaderTest, language_of, names_roles, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.read import note_unused_columns, to_corpus
from s3e_core.records.test_set import Corpus
from s3e_core.review.formats.keyed import read as keyed
from s3e_core.review.formats.tree.locales import named_pair
from s3e_core.review.formats.tree.members import is_tree, opened
from s3e_core.text.languages import find_pair

_UNREAD = (
    *(".xls", ".ods", ".doc", ".docx", ".pdf", ".pptx", ".odt", ".rtf", ".zip", ".gz"),
    *(".stringsdict", ".mo", ".sgm", ".mqxlz", ".sdlppx", ".sdlrpx", ".sdltm"),
)


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table | None:
    """The file's rows, or None if it is plain text."""
    if file.suffix in _UNREAD:
        raise InputError(
            f"{file.name} is in a format that is not read. Save it as plain text, or as one of: "
            f"{', '.join(SUFFIXES)}."
        )
    kind = format_of(file)
    if kind and not kind.read_table:
        raise InputError(f"{file.name} is {kind.label}, but a table or plain text is needed here.")
    read = (kind or FORMATS["tsv"]).read_table
    assert read
    if kind is None:
        # Excel saves tab-separated sheets as .txt.
        top = [line.split("\t") for line in lines.read_lines(file, reading.encoding)[:5]]
        named = any(len(cells) > 1 and test(cells) for cells in top)
        named |= any(len(set(filter(language_of, cells))) > 1 for cells in top[:1])
        if reading.header and not reading.columns and not named:
            return None
    return read(file, reading, test)


def read_corpus(
    file: File,
    reading: Reading,
    *,
    aligned: Mapping[str, Sequence[File]] | None = None,
    own_output: bool = False,
    lower_is_better: bool = False,
    limit: int | None = None,
) -> Corpus:
    """`aligned` gives files with one line a segment, for hypothesis, reference or quality.

    Several hypothesis files are several systems. `limit` counts a source's systems as one.
    """
    file = opened(file)
    aligned = {role: list(map(opened, files)) for role, files in (aligned or {}).items() if files}
    given = [file, *(other for files in aligned.values() for other in files)]
    given += [member for each in given for member in each.members or ()]
    if own_output:
        aligned = {role: files for role, files in aligned.items() if role == "reference"}
        reading = replace(reading, systems=())
    if reading.encoding and (aligned or file.members):  # XML states its own
        used = [file, *(f for own in aligned.values() for f in own)]
        used += [member for each in used for member in each.members or ()]
        require_one_encoding([each for each in used if not xml_root(each)], reading.encoding)
    corpus, aligned = _read_with_translations(file, reading, aligned)
    _check_limits(corpus)
    if not own_output and (reading.systems or reading.columns.get("hypothesis") != ""):
        corpus = note_unused_columns(corpus, "hypothesis" in (*aligned, *reading.columns))
    others = [other for files in aligned.values() for other in files]
    for other in others:
        if (root := xml_root(other)) and not keyed_format(other, reading, is_paired=True):
            raise InputError(f"{other.name} is XML (<{root}>). Give plain text, a line a segment.")
    width = len(set(map(normalise, reading.systems)))
    corpus = align(corpus, aligned, reading, width)
    _check_limits(corpus)
    segments = corpus.segments
    if lower_is_better:
        segments = tuple(replace(s, quality=s.quality and -s.quality) for s in segments)
        corpus = replace(corpus, columns=corpus.columns | {"negated": "quality"})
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


def _read_with_translations(
    file: File, reading: Reading, aligned: Mapping[str, Sequence[File]]
) -> tuple[Corpus, Mapping[str, Sequence[File]]]:
    """A tree or a keyed file is read with its translation. Also gives what is left to align."""
    given, others = aligned.get("hypothesis", ()), [f for own in aligned.values() for f in own]
    if any(is_tree(each.name) for each in (file, *others)):
        from s3e_core.review.formats.tree.read import read_tree

        if len(others) > len(given[:1]) or not all(is_tree(f.name) for f in (file, *others)):
            raise InputError(
                "A folder or a zip goes only with one other folder or zip, of its translations."
            )
        reading, notes = _with_named_pair(file, given, reading)
        corpus, aligned = read_tree(file, next(iter(given), None), reading), {}
        return replace(corpus, notes=(*corpus.notes, *notes)), aligned
    texts = [*given, *aligned.get("reference", ())]
    kinds = [keyed_format(other, reading, is_paired=True) for other in texts]
    kind = keyed_format(file, reading, any(kinds)) if file.suffix not in _UNREAD else None
    for other, own in zip(texts, kinds, strict=True):
        if own and own is not kind:
            raise InputError(
                f"{other.name} is {own.label}, which is paired by key, but {file.name} is not. "
                "Give both in the same format."
            )
    if kind is None:
        return read_file(file, reading), aligned
    reading, notes = _with_named_pair(file, given, reading)
    target = given[0] if len(given) == 1 and kinds[0] else None
    corpus = keyed.read(kind, file, target, reading)
    aligned = {role: own for role, own in aligned.items() if role != "hypothesis" or not target}
    return replace(corpus, name=file.name, notes=(*corpus.notes, *notes)), aligned


def _with_named_pair(
    file: File, given: Sequence[File], reading: Reading
) -> tuple[Reading, list[str]]:
    """As in en/ and de/, or en.json and de.json."""
    if reading.pair or len(given) != 1:
        return reading, []
    paths = (
        (each.path.as_posix() + "/" * each.name.endswith("/") if each.path else each.name)
        for each in (file, *given)
    )
    if not (pair := (named := named_pair(*paths)) and find_pair(*named)):
        return reading, []
    said = Message(f"The paths name the pair {pair}", ("; ", Option("pair"), " overrides"), ".")
    return replace(reading, pair=pair), [said]


def read_file(file: File, reading: Reading) -> Corpus:
    """One file that holds its sources, with no keys to pair them by."""
    if file.suffix not in _UNREAD and (kind := format_of(file)) and kind.read:
        corpus = kind.read(file, reading)
    elif table := read_table(file, reading, names_roles(reading)):
        corpus = to_corpus(file, table, reading)
    else:
        corpus = lines.read(file, reading)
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
