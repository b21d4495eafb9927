"""Quality scores that come after a run: a number a line, a table, or `comet-score`'s output."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.aligned import names_of_files
from s3e_core.formats.catalog import FORMATS, SUFFIXES
from s3e_core.formats.file import File, Reading
from s3e_core.formats.lines import read_lines
from s3e_core.formats.reading import read_table
from s3e_core.formats.scores.matching import matched
from s3e_core.formats.table.cells import describe_wordy, read_numbers
from s3e_core.formats.table.columns import HeaderTest, candidates, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.records import Segment

_LINE = re.compile(r"(.*?)\s*Segment \d+\s+score: (\S+)")
_SPANS = ("errors", "error_spans")  # xCOMET's names for them, in its file and in Python
Scored = dict[str, list[tuple[Any, Any, Any]]]  # by file: each source, score and list of errors


class Labels(NamedTuple):
    values: list[float | None]  # for each segment
    errors: list[list[Any]]  # likewise, and unchecked
    notes: list[str]  # on how they were read


def read_labels(
    file: File, reading: Reading, segments: Sequence[Segment], name: str, match: str | None = None
) -> Labels:
    """The scores that are to be stored as `name`."""
    scoring = partial(_scoring_columns, reading, name)
    table = _table(file, reading, segments, lambda cells: len(scoring(cells)))
    header = list(dict.fromkeys(column for row in table.rows for column in row))
    found = scoring(header)
    if len(found) != 1:
        raise AmbiguousInputError(
            f"{file.name} has {'several columns' if found else 'no column'} of quality scores "
            f"(found: {', '.join(found or header)}).",
            "quality",
            found or header,
        )
    rows, notes = matched(file.name, table.rows, reading, segments, match)
    cells = [row.get(found[0]) for row in rows]
    values, wordy = read_numbers(file.name, cells)
    if all(value is None for value in values):
        raise InputError(f"{file.name} holds no scores. Give one number for each segment.")
    notes += [f"The scores are the column '{found[0]}'."] if len({*header} - {*_SPANS}) > 2 else []
    notes += [describe_wordy(file.name, cells, wordy)] if wordy else []
    errors = [next((row[n] for n in _SPANS if isinstance(row.get(n), list)), []) for row in rows]
    return Labels(values, errors, notes)


def _scoring_columns(reading: Reading, name: str, header: list[str]) -> list[str]:
    """The column that the user chose, else the namesake of the scores, else a usual one."""
    namesakes = [column for column in header if normalise(column) == normalise(name)]
    if namesakes and "quality" not in reading.columns:
        return namesakes
    return candidates("quality", header, reading)


def _table(file: File, reading: Reading, segments: Sequence[Segment], test: HeaderTest) -> Table:
    if SUFFIXES.get(file.suffix) not in (FORMATS["xlsx"], FORMATS["parquet"]):
        lines = read_lines(file, reading.encoding)
        if comet := _comet(file, lines, reading, segments):
            return comet
        if not reading.columns and not read_numbers(file.name, lines[:1])[1]:
            return Table([{"quality": line} for line in lines], [])
    named = File(file.name + ".tsv", file.data) if file.suffix not in SUFFIXES else file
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
