"""The one way in: any file to a corpus."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import webencodings

from s3e_core import limits
from s3e_core.errors import InputError, Option
from s3e_core.formats import lines, xml
from s3e_core.formats.aligned import align, require_one_encoding
from s3e_core.formats.catalog import FORMATS, ROOTS, SUFFIXES, Format
from s3e_core.formats.file import File, Reading, check_count, fingerprint
from s3e_core.formats.table.columns import HeaderTest, language_of, names_roles, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.read import note_unused_columns, to_corpus
from s3e_core.records import Corpus

_UNREAD = (
    *(".xls", ".ods", ".doc", ".docx", ".pdf", ".pptx", ".odt", ".rtf", ".zip", ".gz"),
    *(".mo", ".sgm", ".mqxlz", ".sdlppx", ".sdlrpx", ".sdltm"),
)
_OTHER_XML = {"TS": "a Qt Linguist file", "martif": "a TBX term base", "tbx": "a TBX term base"}
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[.*?\])*+>)*+"
_ROOT = re.compile(rf"({_PROLOGUE})<((?:[\w.-]+:)?([\w.-]+))[\s/>]", re.DOTALL)


def _xml_root(file: File) -> str | None:
    """The name of the root element. Lines of text that merely start with a tag have none."""
    start, _ = webencodings.decode(file.data[:200], "utf-8")
    if not start.lstrip().startswith("<"):
        return None
    text, _ = webencodings.decode(file.data, "utf-8")
    if not (match := _ROOT.match(text)):
        return None
    prologue, tag, name = match.groups()
    is_declared = "<?xml" in prologue or "<!DOCTYPE" in prologue
    first_line = text[match.end() :].strip().partition("\n")[0]
    wraps_lines = text.rstrip().endswith(f"</{tag}>") and f"</{tag}>" not in first_line
    return name if is_declared or wraps_lines or name in (*ROOTS, *_OTHER_XML) else None


def _format_of(file: File) -> Format | None:
    """XML goes by its root element, and all else by its suffix. None is plain text."""
    kind = SUFFIXES.get(file.suffix)
    if (root := _xml_root(file)) is None and not (kind and kind.roots):
        return kind
    root = root or xml.local_name(xml.parse(file))  # in another encoding, or else broken
    if root not in ROOTS:
        raise InputError(
            f"{file.name} is {_OTHER_XML.get(root, 'XML')} that starts with <{root}>. Of XML, only "
            "XLIFF, TMX and WMT's test sets are read. Export it as one of those."
        )
    return ROOTS[root]


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table | None:
    """The file's rows, or None if it is plain text."""
    if file.suffix in _UNREAD:
        raise InputError(
            f"{file.name} is in a format that is not read. Save it as plain text, or as one of: "
            f"{', '.join(SUFFIXES)}."
        )
    kind = _format_of(file)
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
    aligned = {role: files for role, files in (aligned or {}).items() if files}
    given = [file, *(other for files in aligned.values() for other in files)]
    if own_output:
        aligned = {role: files for role, files in aligned.items() if role == "reference"}
        reading = replace(reading, systems=())
    corpus = _read(file, reading)
    _check_limits(corpus)
    if not own_output and (reading.systems or reading.columns.get("hypothesis") != ""):
        corpus = note_unused_columns(corpus, "hypothesis" in (*aligned, *reading.columns))
    others = [other for files in aligned.values() for other in files]
    if reading.encoding and others:  # XML states its own
        require_one_encoding(others if _xml_root(file) else [file, *others], reading.encoding)
    for other in others:
        if root := _xml_root(other):
            raise InputError(f"{other.name} is XML (<{root}>). Give plain text, a line a segment.")
    width = len(set(map(normalise, reading.systems)))
    corpus = align(corpus, aligned, reading.encoding, width)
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
        notes += (f"{len(empty)} segment(s) have no source text, first number {empty[0]}.",)
    if skipped := Counter(segment.skip for segment in segments if segment.skip):
        kinds = ", ".join(f"{count} {why}" for why, count in skipped.items())
        notes += (f"These units keep their rows, but are not scored or queued: {kinds}.",)
    prints = tuple(fingerprint(what) for f in given for what in (f.data, f.path) if what)
    return replace(corpus, segments=segments, notes=notes, fingerprints=prints)


def _read(file: File, reading: Reading) -> Corpus:
    if file.suffix not in _UNREAD and (kind := _format_of(file)) and kind.read:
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
