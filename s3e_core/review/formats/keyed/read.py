"""A source file and its translation, paired by key."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

from s3e_core.errors import InputError, counted
from s3e_core.formats.catalog import Format, readers
from s3e_core.formats.detection import xml_root
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.jsonl import check_members, key_of_rows
from s3e_core.formats.table.columns import language_of, names_roles
from s3e_core.records.test_set import KEY_MISSING, UNESCAPED, Corpus, Original, Segment
from s3e_core.review.formats.catalog import FORMATS, KEYED, SUFFIXES
from s3e_core.review.formats.keyed.dialect import (
    CATEGORIES,
    EDITION,
    Dialect,
    KeyedText,
    Side,
    some,
)
from s3e_core.review.formats.keyed.jsontext import uncommented
from s3e_core.text.locales import plural_forms

_FIT_FOR_AN_ID = re.compile(r"[^\W\d][\w.,\[\]:/-]{0,79}")
_NUMBERS_A_FORM = 5
_STRICT = ("cardinal", "ordinal")


def keyed_format(file: File, reading: Reading, is_paired: bool) -> Format | None:
    """The file's keyed format, if it has one. Of XML and JSON, the suffix alone doesn't tell.

    `is_paired` if another language's file comes with it, so that it can't be a table.
    """
    if file.suffix != ".json":
        is_empty_xml = file.suffix == ".xml" and not file.data
        root = "resources" if is_empty_xml else xml_root(file)
        kind = readers().by_root.get(root) if root else SUFFIXES.get(file.suffix)
        return kind if kind and kind.name in KEYED and not kind.read else None
    try:
        text = uncommented(file.text).strip()
        check_members(file.name, text)
        value, end = json.JSONDecoder().raw_decode(text)
    except (InputError, ValueError, RecursionError):
        return FORMATS["json"] if is_paired else None  # either reader names the fault
    if end < len(text) or not isinstance(value, dict):
        return None
    is_table = reading.columns or reading.systems or key_of_rows(value)
    is_row = names_roles(reading)(list(value)) or all(map(language_of, value))
    return FORMATS["json"] if is_paired or not (is_table or is_row) else None


class Row(NamedTuple):
    """`source` is named as its translation is, which may be a form that only that has."""

    source: KeyedText
    held: KeyedText | None


class Paired(NamedTuple):
    dialect: Dialect
    source: Side
    target: Side
    rows: list[Row]


def read(kind: Format, source: File, target: File | None, reading: Reading, **more: Any) -> Corpus:
    """With no `target` there are no translations. An empty one lacks every key.

    `more` are options for the format's dialect.
    """
    languages = reading.pair or (None, None)
    files = (source, target or File(source.name, b""))
    declared = _dialect(kind.name).encoding
    encodings = [(file.data and declared(file)) or file.encoding for file in files]
    options: dict[str, Any] = {"encodings": encodings, "languages": list(languages)}
    options |= more | {"source_name": source.name, "edition": EDITION}
    original = Original(kind.name, files[1].data, options, files[1].name, source=source.data)
    return corpus_of(original, reading, is_translated=target is not None)


def corpus_of(original: Original, reading: Reading, is_translated: bool = True) -> Corpus:
    _, source, target, rows = paired(original)
    check_count(source.file.name, len(rows))
    uses = Counter(row.source.key for row in rows)
    segments = []
    for number, (entry, held) in enumerate(rows, 1):
        skip = entry.skip or (held.skip if held else None)
        if is_translated and held is None and entry.may_lack:
            skip = skip or "that may go untranslated"
        is_missing = is_translated and held is None and not skip
        variant = entry.variant[: -1 if entry.plural else None]  # such as a case
        extras = {
            KEY_MISSING: is_missing,
            UNESCAPED: held and held.is_unescaped and held.text,
            "plural_numbers": _numbers(entry, target.language),
            "context": None if source.is_first_edition else ",".join(variant),
        }
        is_id = uses[entry.key] == 1 and _FIT_FOR_AN_ID.fullmatch(entry.key)
        segments.append(
            Segment(
                id=entry.key if is_id else str(number),
                source=entry.text,
                hypothesis=held.text if held else "" if is_missing else None,
                extras={name: value for name, value in extras.items() if value},
                skip=skip,
                file=original.name,
                key=entry.key,
                note=entry.note or (held.note if held else ""),
                syntax=entry.syntax,
            )
        )
    notes = [*source.notes, *target.notes]
    if lacking := [s.key for s in segments if KEY_MISSING in s.extras and s.source.strip()]:
        notes.append(f"{original.name} lacks {counted(len(lacking), 'key')}: {some(lacking)}.")
    return Corpus(
        segments=tuple(segments),
        pair=reading.pair,
        notes=tuple(dict.fromkeys(notes)),
        originals=(original,),
    )


def _numbers(entry: KeyedText, language: str | None) -> list[int]:
    """Some that select a plural form. One that the language lacks is for that number alone."""
    if not entry.plural:
        return list(entry.numbers)
    form = entry.variant[-1]
    exact = [int(form)] if form.isdigit() else [n for n in range(3) if CATEGORIES[n] == form]
    return plural_forms(language, entry.plural).get(form, exact)[:_NUMBERS_A_FORM]


def texts_in(file: File, corpus: Corpus, reading: Reading, notes: list[str]) -> list[str]:
    """For each segment of a source that was read alone, its text in one of several translations."""
    (original,) = corpus.originals
    source = File(corpus.name, original.source or b"", original.options["encodings"][0])
    own = read(FORMATS[original.format], source, file, replace(reading, pair=corpus.pair))
    texts = {segment.key: segment.hypothesis for segment in own.segments}
    notes += own.notes
    return [texts.get(segment.key) or "" for segment in corpus.segments]


def _dialect(name: str) -> Dialect:
    return import_module(f"{__package__}.{KEYED[name]}").DIALECT


def paired(original: Original) -> Paired:
    """The rows come in the source's order. An original with no `source` holds both languages."""
    options, dialect = original.options, _dialect(original.format)
    names = (options["source_name"], original.name)
    contents = (original.data if original.source is None else original.source, original.data)
    files = map(File, names, contents, options["encodings"])
    source, target = (
        Side(file, file.text, language, options)
        for file, language in zip(files, options["languages"], strict=True)
    )
    ours, theirs = map(_messages, (source, target), dialect.entries(source, target))
    rows = [
        row
        for name, variants in ours.items()
        for row in _rows(variants, theirs.pop(name, {}), target.language)
    ]
    if spare := [entry.key for variants in theirs.values() for entry in variants.values()]:
        target.notes.append(
            f"{original.name} has {counted(len(spare), 'key')} that its source lacks. These are "
            f"left as they are: {some(spare)}."
        )
    return Paired(dialect, source, target, rows)


Variants = dict[tuple[str, ...], KeyedText]


def _messages(side: Side, entries: list[KeyedText]) -> dict[object, Variants]:
    messages: dict[object, Variants] = defaultdict(dict)
    repeated = []
    for entry in entries:
        variants = messages[entry.name, entry.joint]
        repeated += [entry.key] * (entry.variant in variants)
        variants[entry.variant] = entry
    side.note_repeated(repeated)
    return messages


def _rows(ours: Variants, theirs: Variants, language: str | None) -> Iterator[Row]:
    """The translation's own variants, and the plural forms that its language needs besides."""
    wanted: Variants = {}
    for variant, entry in (theirs or ours).items():
        needed = plural_forms(language, entry.plural) if entry.plural in _STRICT else {}
        forms = [(*variant[:-1], f) for f in CATEGORIES if needed and f in (*needed, "other")]
        for each in (*forms, *[variant] * bool(theirs or not needed)):
            wanted.setdefault(each, entry)
    for variant, like in wanted.items():
        general = (*variant[:-1], "other")
        nearest = ours.get(variant) or ours.get(general) or ours.get(("other",))
        source = nearest or next(reversed(ours.values()))
        source = replace(source, variant=variant, plural=like.plural, may_lack=like.may_lack)
        yield Row(source, theirs.get(variant))
