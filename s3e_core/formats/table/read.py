"""A table as a test set: its languages, its rows, and how to find them again."""

import re
from collections import defaultdict
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.formats.catalog import CORE_FORMATS, TSV
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import ORIGINS, ROLES, File, Reading, check_count
from s3e_core.formats.pairs import choose_pair, of_other_pairs, stated_pair
from s3e_core.formats.table.cells import (
    as_text,
    describe_wordy,
    holds_text,
    read_logprob,
    read_numbers,
    read_samples,
)
from s3e_core.formats.table.columns import (
    ALIASES,
    Rows,
    assign_roles,
    language_of,
    names_roles,
    normalise,
    system_columns,
    with_unnamed_columns,
)
from s3e_core.formats.table.grid import WRITTEN_COLUMNS, Table
from s3e_core.formats.table.nested import flattened
from s3e_core.formats.table.systems import from_columns, split_scores
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.text.languages import Pair

NO_TRANSLATION = "No column is read as the translation. "
_ONE_COLUMN = Option("columns", {"hypothesis": "NAME"})
_EACH = Option("systems", ["NAME"])
_MQM_COLUMNS = {"system", "rater", "source", "target", "category", "severity"}
_MQM_WEIGHTS = {"major": 5.0, "minor": 1.0, "neutral": 0.0, "no_error": 0.0, "hotw_test": 0.0}
_MQM_IDS = ("seg_id", "globalsegid", "docsegid")
_FORMATS = {kind.name: kind for kind in CORE_FORMATS}


def to_corpus(file: File, table: Table, reading: Reading) -> Corpus:
    if _is_mqm(table) and not reading.systems:  # its rows are errors, so nothing goes back
        table = _mqm_segments(file.name, table)
        return _corpus(file.name, table, assign_roles(file.name, table.header, reading))
    if not table.rows:
        raise InputError(f"{file.name} has no segments. Add at least one row under the header.")
    named = {*table.header, *reading.columns}
    if table.counts_lines and "hypothesis" in named and "source" not in named:
        raise InputError(
            f"{file.name} holds an engine's translations, and no sources. Give the sources first, "
            "and this file as their translations",
            (", with ", Option("hypothesis")),
            ".",
        )
    kept, pair = rows_of_pair(file.name, table.rows, reading)
    notes = [*table.notes, *of_other_pairs(len(table.rows) - len(kept), "row")]
    nested = table._replace(rows=[table.rows[at] for at in kept], notes=notes)
    table = flattened(nested, reading)
    header = tuple(table.header)
    if reading.systems:
        systems = system_columns(file.name, table.header, reading.systems)
        reading = replace(reading, systems=systems, columns=reading.columns | {"hypothesis": ""})
    settled = with_unnamed_columns(table.header, table.rows, replace(reading, pair=pair), notes)
    roles = assign_roles(file.name, table.header, settled)
    if header != tuple(nested.header):  # an object that has no role rides along whole
        opened = {name.partition(".")[0] for name in (*roles.values(), *reading.systems)}
        opened |= {name for name in nested.header if normalise(name) in ALIASES["hypothesis"]}
        table = flattened(nested, reading, set(nested.header) - opened)
    if reading.systems:
        roles, scores = split_scores(file.name, table.header, roles, reading.systems)
        corpus = from_columns(_corpus(file.name, table, roles), reading.systems, scores)
    else:
        corpus = _corpus(file.name, table, roles)
    corpus = replace(corpus, pair=settled.pair or _pair_in_lp(table.rows), header=header)
    kind, texts = (
        format_of(file) or TSV,
        (roles["source"], roles.get("hypothesis"), *reading.systems),
    )
    is_flat = {*nested.header, None}.issuperset(texts) and not table.counts_lines
    if kind.name in ("parquet", "sgml") or not is_flat or corpus.segments[0].samples is not None:
        return corpus
    options = {
        "reading": asdict(reading) | {"encoding": file.encoding},
        "source": corpus.columns["source"],
        "translations": reading.systems or [corpus.columns.get("hypothesis")],
        "bare_delimiter": table.bare_delimiter,
    }
    return replace(corpus, originals=(Original(kind.name, file.data, options),))


def stored_file(original: Original) -> File:
    name = f"the original{_FORMATS[original.format].suffixes[0]}"
    return File(name, original.data, original.options["reading"]["encoding"])


def stored_table(original: Original) -> tuple[Table, list[int]]:
    """The file's table as it was read, and the position in it of each of the run's sources."""
    file, read = stored_file(original), _FORMATS[original.format].read_table
    assert read
    fields = original.options["reading"].copy()
    del fields["encoding"]
    reading = Reading(**fields | {"pair": fields["pair"] and Pair(*fields["pair"])})
    table = read(file, reading, names_roles(reading))
    return table, rows_of_pair(file.name, table.rows, reading)[0]


def rows_of_pair(name: str, rows: Rows, reading: Reading) -> tuple[list[int], Pair | None]:
    """WMT's files state a pair in each row, and one file may hold many."""
    stated = [
        stated_pair(str(row.get("src_lang", "")), str(row.get("tgt_lang", ""))) for row in rows
    ]
    if reading.pair and len(set(stated) - {None}) < 2:
        return list(range(len(rows))), reading.pair
    pair = choose_pair(name, stated, reading)
    return [at for at, own in enumerate(stated) if own in (pair, None)], pair


def _pair_in_lp(rows: Rows) -> Pair | None:
    """As WMT24++ states it: en-de_DE."""
    stated = {str(row.get("lp", "")) for row in rows}
    return stated_pair(*stated.pop().partition("-")[::2]) if len(stated) == 1 else None


def _corpus(name: str, table: Table, roles: dict[str, str]) -> Corpus:
    rows, header = table.rows, tuple(table.header)
    check_count(name, len(rows))
    cells = {role: [row.get(roles.get(role, "\0")) for row in rows] for role in ROLES + ORIGINS}
    place = f"{name}'s column '{roles.get('quality')}'"
    quality, wordy = read_numbers(place, cells["quality"])
    texts = {role: [as_text(name, role, c) for c in cells[role]] for role in ROLES[:4]}
    keys, remarks = ([str(c) if type(c) in (str, int) else "" for c in cells[r]] for r in ORIGINS)
    translated = any(texts["hypothesis"])  # a column with nothing in it asks for the model's own
    own = ("samples", "hypothesis_logprob") if "samples" in header and lists_draws(rows) else ()
    if translated and not own:
        texts["hypothesis"] = [text or "" for text in texts["hypothesis"]]
    used, kept = {*map(roles.get, ROLES), *own}, set(wordy)
    segments = []
    for at, row in enumerate(rows):
        extras = {column: cell for column, cell in row.items() if column not in used}
        if at in kept:
            extras["quality_text"] = cells["quality"][at]
        where = f"{name}, segment {at + 1}"
        if own and row.get("samples") is None:
            raise InputError(f"{where} has no samples, though others do. Give every row its draws.")
        segments.append(
            Segment(
                id=texts["id"][at] or str(at + 1),
                source=texts["source"][at] or "",
                hypothesis=texts["hypothesis"][at] if translated else None,
                reference=texts["reference"][at] or None,
                quality=quality[at],
                extras=extras,
                key=keys[at],
                note=remarks[at],
                samples=read_samples(where, row["samples"]) if own else None,
                hypothesis_logprob=read_logprob(where, row.get(own[1])) if own else None,
            )
        )
    notes = (*table.notes, *describe_wordy(place, cells["quality"], wordy))
    return Corpus(segments=tuple(segments), name=name, header=header, columns=roles, notes=notes)


def lists_draws(rows: Rows) -> bool:
    """A `samples` column holds draws if it has lists; in a spreadsheet they are JSON text."""
    cells = (row.get("samples") for row in rows)
    return any(
        isinstance(cell, list | tuple) or str(cell).startswith(('[{"', '["')) for cell in cells
    )


def unused_columns(corpus: Corpus) -> list[str]:
    """Those that hold text and have no role. Only the user knows which are translations."""
    return [
        name
        for name in corpus.header
        if name not in corpus.columns.values()
        and normalise(name) not in ("system", "doc", "context", *WRITTEN_COLUMNS)
        and holds_text(segment.extras.get(name) for segment in corpus.segments)
    ]


def note_unused_columns(corpus: Corpus, is_settled: bool) -> Corpus:
    """`is_settled` says that the user has named the column of translations."""
    unused = unused_columns(corpus)
    is_untranslated = not is_settled and corpus.segments[0].hypothesis is None
    knows_target = corpus.pair or language_of(corpus.columns.get("reference", ""))
    if is_untranslated and not knows_target and len(named := [*filter(language_of, unused)]) > 1:
        cause = f"{corpus.name} has a column for each of several languages ({', '.join(named)})"
        remedy = (" Choose it with ", Option("pair"), ", or with ", _ONE_COLUMN, ".")
        message = Message(f"{cause}, and a run judges one.", remedy)
        raise AmbiguousInputError(message, "hypothesis", named)
    if not unused:
        return corpus
    note = Message(
        NO_TRANSLATION * is_untranslated,
        f"These columns hold text that is not judged: {', '.join(unused)}.",
        (" If they are translations, name one with ", _ONE_COLUMN, ", or each with ", _EACH, "."),
    )
    return replace(corpus, notes=(*corpus.notes, note))


def _is_mqm(table: Table) -> bool:
    return bool(table.rows) and set(map(normalise, table.rows[0])) >= _MQM_COLUMNS


def _mqm_segments(name: str, table: Table) -> Table:
    """MQM ratings (Freitag et al., 2021): a row an error in, a score a segment and system out."""
    rated: dict[tuple[str, ...], tuple[dict[str, Any], dict[str, float]]] = {}
    for number, cells in enumerate(table.rows, 1):
        row = {
            normalise(column): "" if cell is None else str(cell) for column, cell in cells.items()
        }
        source, target = (re.sub("</?v>", "", row[side]) for side in ("source", "target"))
        identifier = next((row[column] for column in _MQM_IDS if column in row), "")
        segment = {"id": identifier, "source": source, "hypothesis": target}
        segment |= {column: row[column] for column in ("system", "doc", "doc_id") if column in row}
        key = (row["system"], row.get("doc", ""), identifier or source)
        _, penalties = rated.setdefault(key, (segment, defaultdict(float)))
        penalties[row["rater"]] += _weight(row, f"Rating {number} of {name}")
    rows = [segment | {"quality": 0 - fmean(p.values())} for segment, p in rated.values()]
    note = f"{len(table.rows):,} MQM ratings became {len(rows):,} scored segments."
    return Table(rows, [*table.notes, note])


def _weight(row: dict[str, str], where: str) -> float:
    severity, category = normalise(row["severity"]), normalise(row["category"])
    if category.startswith("non_translation"):
        return 25.0
    if severity not in _MQM_WEIGHTS:
        raise InputError(
            f"{where} has the severity '{row['severity']}', which has no weight. "
            "Use Major, Minor, Neutral or No-error."
        )
    is_slight = (severity, category) == ("minor", "fluency/punctuation")
    return 0.1 if is_slight else _MQM_WEIGHTS[severity]
