"""Quality scores that come after a run, and which segment each belongs to.

They are a number a line, a table, or `comet-score`'s output.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from s3e_core.config.settings import require_choice
from s3e_core.errors import AmbiguousInputError, InputError, counted
from s3e_core.formats.aligned import names_of_files
from s3e_core.formats.catalog import readers
from s3e_core.formats.file import File, Reading
from s3e_core.formats.lines import read_lines
from s3e_core.formats.reading import read_table
from s3e_core.formats.table.cells import describe_wordy, read_numbers
from s3e_core.formats.table.columns import HeaderTest, candidates, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.systems import owned_columns, score_columns
from s3e_core.records.test_set import Segment

_LINE = re.compile(r"(.*?)\s*Segment \d+\s+score: (\S+)")
_SPANS = ("errors", "error_spans")  # xCOMET's names for them, in its file and in Python
Scored = dict[str, list[tuple[Any, Any, Any]]]  # by file: each source, score and list of errors
MATCHES = ("id", "order", "source")
Row = dict[str, Any]
Matched = tuple[list[Row], list[str]]


class Labels(NamedTuple):
    values: list[float | None]  # for each segment
    errors: list[list[Any]]  # likewise, and unchecked
    notes: list[str]  # on how they were read


def read_labels(
    file: File, reading: Reading, segments: Sequence[Segment], name: str, match: str | None = None
) -> Labels:
    """The scores that are to be stored as `name`."""
    names = (name, Path(file.name).stem)
    systems = list(dict.fromkeys(str(s.extras["system"]) for s in segments if "system" in s.extras))
    scoring = partial(_scoring_columns, reading, names)
    wide = partial(_wide, systems, reading, names)
    table = _table(file, reading, segments, lambda cells: len(scoring(cells)) + len(wide(cells)))
    header = table.header
    if columns := wide(header):
        return _of_each_system(file, table, reading, segments, columns, match)
    found = scoring(header)
    if len(found) != 1:
        raise AmbiguousInputError(
            f"{file.name} has {'several columns' if found else 'no column'} of quality scores "
            f"(found: {', '.join(found or header)}).",
            "quality",
            found or header,
        )
    rows, notes = matched(file.name, table, reading, segments, match)
    cells = [row.get(found[0]) for row in rows]
    notes += [f"The scores are the column '{found[0]}'."] if len({*header} - {*_SPANS}) > 2 else []
    errors: list[Any] = [
        next((row[n] for n in _SPANS if isinstance(row.get(n), list)), []) for row in rows
    ]
    return _labels(file, cells, errors, notes)


def _labels(file: File, cells: list[Any], errors: list[list[Any]], notes: list[str]) -> Labels:
    values, wordy = read_numbers(file.name, cells)
    if all(value is None for value in values):
        raise InputError(f"{file.name} holds no scores. Give one number for each segment.")
    return Labels(values, errors, notes + describe_wordy(file.name, cells, wordy))


def _scoring_columns(reading: Reading, names: Sequence[str], header: list[str]) -> list[str]:
    """The one chosen, else the namesake of the scores, else a usual one, else the file's."""
    own, files = ([c for c in header if normalise(c) == normalise(name)] for name in names)
    usual = candidates("quality", header, reading)
    return usual if "quality" in reading.columns else own or usual or files


def _wide(
    systems: list[str], reading: Reading, names: Sequence[str], header: list[str]
) -> dict[str, str]:
    """Each system's column of scores, in a table with no column that names the system."""
    plain = {normalise(column): column for column in header}
    if "system" in plain:
        return {}
    owned, chosen = owned_columns(systems, header), reading.columns.get("quality")
    found = score_columns(owned, chosen, *names)
    if chosen is not None:
        is_owned = normalise(chosen) in map(normalise, found.values())
        is_kind = normalise(chosen) in owned and normalise(chosen) not in plain
        return found if is_owned or is_kind else {}
    if not found and all(normalise(system) in plain for system in systems):
        found = {system: plain[normalise(system)] for system in systems}
    if not found and len(owned) == 1 and not _scoring_columns(reading, names, header):
        (found,) = owned.values()
    return {system: found[system] for system in systems if system in found}


def _of_each_system(
    file: File,
    table: Table,
    reading: Reading,
    segments: Sequence[Segment],
    columns: dict[str, str],
    match: str | None,
) -> Labels:
    """The table has a row for each source."""
    cells: dict[int, Any] = {}
    notes = []
    for system, column in columns.items():
        own = {
            at: replace(segment, id=segment.id.removesuffix(f"/{system}"), hypothesis=None)
            for at, segment in enumerate(segments)
            if str(segment.extras.get("system")) == system
        }
        rows, said = matched(file.name, table, reading, list(own.values()), match)
        cells |= {at: row.get(column) for at, row in zip(own, rows, strict=True)}
        notes += [*said, f"'{column}' was read as the scores of {system}."]
    if lacking := {str(s.extras.get("system")) for at, s in enumerate(segments) if at not in cells}:
        notes.append(f"No column has the scores of {', '.join(sorted(lacking))}.")
    listed = [cells.get(at) for at in range(len(segments))]
    return _labels(file, listed, [[] for _ in segments], list(dict.fromkeys(notes)))


def _table(file: File, reading: Reading, segments: Sequence[Segment], test: HeaderTest) -> Table:
    kind = readers().by_suffix.get(file.suffix)
    if not kind or kind.name not in ("xlsx", "parquet"):
        lines = read_lines(file)
        if comet := _comet(file, lines, reading, segments):
            return comet
        if not reading.columns and not read_numbers(file.name, lines[:1])[1]:
            return Table([{"quality": line} for line in lines], [])
    named = file if kind else replace(file, name=f"{file.name}.tsv")
    table = read_table(named, reading, test)
    assert table is not None
    return table


def _comet(
    file: File, lines: list[str], reading: Reading, segments: Sequence[Segment]
) -> Table | None:
    """What `comet-score` prints, or writes with --to_json. None for any other file."""
    if not (files := _printed(lines) or _written(file, "\n".join(lines))):
        return None
    column = reading.columns.get("quality", "quality")
    chosen = column if len(files) > 1 else next(iter(files))
    if not (scores := files.get(chosen) or _by_system(files, segments)):
        message = f"{file.name} scores several systems ({', '.join(files)})."
        raise AmbiguousInputError(message, "quality", list(files))
    return Table([dict(zip(("source", column, "errors"), row, strict=True)) for row in scores], [])


def _by_system(files: Scored, segments: Sequence[Segment]) -> list[tuple[Any, Any, Any]] | None:
    """In the run's order, if the files are named after its systems and are as long."""
    named = dict(zip(names_of_files(list(files)), files.values(), strict=True))
    systems = [str(segment.extras.get("system")) for segment in segments]
    if Counter(systems) != {name: len(scores) for name, scores in named.items()}:
        return None
    waiting = {name: iter(scores) for name, scores in named.items()}
    return [next(waiting[system]) for system in systems]


def _printed(lines: list[str]) -> Scored:
    files: Scored = {}
    for match in filter(None, map(_LINE.fullmatch, lines)):
        files.setdefault(match[1], []).append((None, match[2], None))
    return files


def _written(file: File, text: str) -> Scored:
    try:
        files = json.loads(text).items() if file.suffix == ".json" else ()
        return {
            name: [(row.get("src"), row["COMET"], row.get("errors")) for row in rows]
            for name, rows in files
        }
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        return {}


class UnmatchedError(InputError):
    """The rows don't fit the segments in the way that was tried. Another of MATCHES may."""


def matched(
    name: str, table: Table, reading: Reading, segments: Sequence[Segment], match: str | None
) -> Matched:
    """A row for each segment, empty if it has none, and notes.

    Unless `match` says how: by id where the file has ids, and else by order.
    """
    require_choice(match or "id", MATCHES, "way to match")
    rows, header = table.rows, table.header
    ids, sources, translations = (
        next(iter(candidates(role, header, reading)), None)
        for role in ("id", "source", "hypothesis")
    )
    notes: list[str] = []
    if match == "source":
        if not sources:
            raise UnmatchedError(f"{name} has no column of sources. Match by id or by order.")
        rows, notes = _by_source(name, rows, sources, translations, segments)
    elif match == "id" and not ids:
        raise UnmatchedError(f"{name} has no column of ids. Match by order or by source.")
    elif ids and match != "order":
        rows, notes = _by_id(name, rows, ids, segments)
    if len(rows) != len(segments):
        raise UnmatchedError(
            f"{name} has {len(rows):,} scores, but the run has {len(segments):,} segments. "
            "Give one for each, in the same order, or match by a column of ids or sources."
        )
    for number, (row, segment) in enumerate(zip(rows, segments, strict=True), 1):
        if sources and row.get(sources) and _words(row[sources]) != _words(segment.source):
            raise UnmatchedError(
                f"The source of segment {number} in {name} is not the run's. "
                "If the scores belong to this run but are in another order, match by source."
            )
    return rows, notes


def _words(text: object) -> str:
    return " ".join(str(text or "").split())


def _by_id(name: str, rows: list[Row], column: str, segments: Sequence[Segment]) -> Matched:
    theirs, ours = [str(row.get(column)) for row in rows], [segment.id for segment in segments]
    if theirs == ours:
        return rows, []
    if len(set(theirs)) < len(theirs) or len(set(ours)) < len(ours):
        raise UnmatchedError(
            f"The ids of {name} are not the run's in the run's order, and some are repeated. "
            "Match by source or by order."
        )
    strangers = set(theirs) - set(ours)
    # A file that counts from 0 would match a run that counts from 1, one row off.
    if strangers and (set(ours) - set(theirs) or "0" in strangers):
        stranger = next(key for key in theirs if key in strangers)
        raise UnmatchedError(
            f"{name} has the id '{stranger}', which the run lacks. Match by order or by source."
        )
    by_id = dict(zip(theirs, rows, strict=True))
    return [by_id.get(key, {}) for key in ours], _unused(name, len(strangers))


def _by_source(
    name: str, rows: list[Row], sources: str, translations: str | None, segments: Sequence[Segment]
) -> Matched:
    """The translation tells a source's systems apart. Rows that are still alike pair in order."""
    ours = [(_words(s.source), _words(s.hypothesis)) for s in segments]
    if not translations or any(segment.hypothesis is None for segment in segments):
        ours, translations = [(source, "") for source, _ in ours], None
    theirs = defaultdict(list)
    for row in rows:
        theirs[_words(row.get(sources)), _words(translations and row.get(translations))].append(row)
    variants = Counter(
        key for key, _ in set(zip(ours, (s.hypothesis for s in segments), strict=True))
    )
    for key, count in Counter(ours).items():
        is_unclear = not translations and variants[key] > 1
        if theirs[key] and (is_unclear or len(theirs[key]) not in (1, count)):
            raise UnmatchedError(
                f"The source '{key[0][:60]}' is repeated, and it is not clear which of its scores "
                f"in {name} is for which segment. Add a column of translations, or match by order."
            )
    unused = len(rows) - sum(len(theirs[key]) for key in set(ours))
    if unused == len(rows):
        texts = "source and translation" if translations else "source"
        raise UnmatchedError(f"No {texts} of {name} is in the run. Check that it is this run's.")
    found = [theirs[k].pop(0) if len(theirs[k]) > 1 else next(iter(theirs[k]), {}) for k in ours]
    return found, _unused(name, unused)


def _unused(name: str, count: int) -> list[str]:
    note = f"In {name}, {counted(count, 'row', 'match')} no segment. Such rows are not used."
    return [note] if count else []
