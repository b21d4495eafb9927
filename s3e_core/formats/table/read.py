"""A table as a test set: its languages, its rows, and how to find them again."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from s3e_core.formats import xml
from s3e_core.formats.catalog import FORMATS, SUFFIXES
from s3e_core.formats.file import File, Reading
from s3e_core.formats.table import mqm
from s3e_core.formats.table import systems as wide
from s3e_core.formats.table.columns import ALIASES, candidates, corpus_from_rows, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.languages import Pair, find_language
from s3e_core.records import Corpus, Original

# Codes of languages, but in a header they mean something else.
_NOT_LANGUAGES = {"no", "nr", "ts", "to", *(name for names in ALIASES.values() for name in names)}


def to_corpus(file: File, table: Table, reading: Reading) -> Corpus:
    if mqm.is_mqm(table) and not reading.systems:  # its rows are errors, so nothing goes back
        table = mqm.to_segments(file.name, table)
        return corpus_from_rows(file.name, table.rows, reading, table.notes)
    kept, pair = rows_of_pair(file.name, table.rows, reading)
    rows, notes = [table.rows[at] for at in kept], list(table.notes)
    if others := len(table.rows) - len(kept):
        notes.append(f"{others} row(s) of other language pairs were left out.")
    header = list(dict.fromkeys(column for row in rows for column in row))
    if reading.systems and rows:
        systems = wide.find_columns(file.name, header, reading.systems)
        reading = replace(reading, systems=systems, columns=reading.columns | {"hypothesis": ""})
    settled = _with_unnamed_columns(header, rows, replace(reading, pair=pair), notes)
    corpus = replace(corpus_from_rows(file.name, rows, settled, notes), pair=settled.pair)
    if reading.systems:
        corpus = wide.from_columns(replace(corpus, name=file.name), reading.systems)
    kind = SUFFIXES.get(file.suffix, FORMATS["tsv"])
    if not kind.write_back or corpus.segments[0].samples is not None:
        return corpus
    options = {
        "reading": asdict(replace(reading, encoding=file.encoding or reading.encoding)),
        "source": corpus.columns["source"],
        "translations": reading.systems or [corpus.columns.get("hypothesis")],
        "bare_delimiter": table.bare_delimiter,
    }
    return replace(corpus, originals=(Original(kind.name, file.data, options),))


def rows_of_pair(
    name: str, rows: Sequence[dict[str, Any]], reading: Reading
) -> tuple[list[int], Pair | None]:
    """WMT's files state a pair in each row, and one file may hold many."""
    stated = [
        xml.stated_pair(str(row.get("src_lang", "")), str(row.get("tgt_lang", ""))) for row in rows
    ]
    if reading.pair and len(set(stated) - {None}) < 2:
        return list(range(len(rows))), reading.pair
    pair = xml.choose_pair(name, stated, reading)
    return [at for at, own in enumerate(stated) if own in (pair, None)], pair


def language_columns(header: Sequence[str]) -> dict[str, str]:
    """Small languages and three-letter codes need a pair: too many are words, such as Label."""
    names = (n for n in header if len(n) in range(2, 41) and len(n) != 3)
    codes = {name: find_language(name) for name in names if normalise(name) not in _NOT_LANGUAGES}
    return {name: code for name, code in codes.items() if code and len(code.split("-")[0]) == 2}


def _with_unnamed_columns(
    header: list[str], rows: Sequence[dict[str, Any]], reading: Reading, notes: list[str]
) -> Reading:
    """Source and translation where no name gives their role: by language, or by position."""
    if not reading.header:
        by_position = dict(zip(("source", "hypothesis"), header, strict=False))
        is_plain = len(header) <= 2 and "source" not in reading.columns
        return replace(reading, columns=by_position | reading.columns) if is_plain else reading
    found = {role: candidates(role, header, reading) for role in ("source", "hypothesis")}
    if reading.pair or (all(found.values()) and not reading.columns):
        return reading
    languages = language_columns(header)
    free = [name for name in languages if name not in (*reading.columns.values(), *reading.systems)]
    open_roles = [role for role in found if not found[role] and role not in reading.columns]
    if found["source"]:  # beside a named source, `ms` or `NE` is likelier no language
        sources = [str(row.get(found["source"][0])) for row in rows]
        free = [n for n in free if wide.looks_translated(sources, [r.get(n) for r in rows], True)]
    if len(free) > len(open_roles) == 2:
        pairs = (Pair(s, t) for s in languages.values() for t in languages.values() if s != t)
        xml.choose_pair("The header", pairs, reading)
    taken = dict(zip(open_roles, free, strict=True)) if len(free) == len(open_roles) else {}
    if taken:
        words = {"source": "the source", "hypothesis": "the translation"}
        said = " and ".join(f"'{name}' as {words[role]}" for role, name in taken.items())
        notes.append(f"Columns named after languages were read: {said}.")
    columns = reading.columns | taken
    pair = xml.stated_pair(*(languages.get(columns.get(role, "")) for role in found))
    return replace(reading, columns=columns, pair=pair)
