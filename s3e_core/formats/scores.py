"""Quality scores in a file of their own, beside a test set or after its run.

They are a number a line, a table, `comet-score`'s output, or mt-metrics-eval's.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.lines import read_lines
from s3e_core.formats.matching import Matched, matched
from s3e_core.formats.rows import read_rows, readable_format
from s3e_core.formats.table.cells import describe_wordy, read_numbers
from s3e_core.formats.table.columns import HeaderTest, candidates, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.systems import names_of_files, owned_columns, score_columns
from s3e_core.records.test_set import Segment

_LINE = re.compile(r"(.*?)\s*Segment \d+\s+score: (\S+)")
_SPANS = ("errors", "error_spans")  # xCOMET's names for them, in its file and in Python
Scored = dict[str, list[tuple[Any, Any, Any]]]  # by file: each source, score and list of errors
_OF_A_SYSTEM = re.compile(r"(\S*[^\W\d]\S*)[\t ]+([-+\d.,eE]+|None)\s*")


class Labels(NamedTuple):
    values: list[float | None]  # for each segment
    errors: list[list[Any]]  # likewise, and unchecked
    notes: list[str]  # on how they were read
    system: str = ""  # or its file, if they say that they are all of one


def read_labels(
    file: File,
    reading: Reading,
    segments: Sequence[Segment],
    name: str,
    match: str | None = None,
    has_ids: bool = True,
    without_systems: InputError | None = None,
) -> Labels:
    """The scores to store as `name`. `without_systems` refuses a file that names none."""
    names = (name, Path(file.name).stem)
    systems = list(dict.fromkeys(str(s.extras["system"]) for s in segments if "system" in s.extras))
    scoring = partial(_scoring_columns, reading, names)
    wide = partial(_wide, systems, reading, names)
    table = _table(file, reading, segments, lambda cells: len(scoring(cells)) + len(wide(cells)))
    header = table.header
    rows_for = partial(matched, file.name, table, reading, match=match, has_ids=has_ids)
    if columns := wide(header):
        return _of_each_system(file, rows_for, segments, columns)
    if without_systems and not {"system", *_SPANS} & {*header}:  # comet-score's are sorted already
        raise without_systems
    found = scoring(header) or header * (len(header) == 1 and "quality" not in reading.columns)
    if len(found) != 1:
        raise AmbiguousInputError(
            f"{file.name} has {'several columns' if found else 'no column'} of quality scores "
            f"(found: {', '.join(found or header)}).",
            "quality",
            found or header,
        )
    rows, notes = rows_for(segments)
    cells = [row.get(found[0]) for row in rows]
    if len({*header} - {"system", *_SPANS}) > 2 or not scoring(header):
        notes.append(f"The scores are the column '{found[0]}'.")
    errors: list[Any] = [
        next((row[n] for n in _SPANS if isinstance(row.get(n), list)), []) for row in rows
    ]
    named = {str(row.get("system", found[0])) for row in table.rows}
    system = named.pop() if len(named) == 1 else ""
    return _labels(file, cells, errors, notes)._replace(system=system)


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
    found = found or {s: plain[normalise(s)] for s in systems if normalise(s) in plain}
    if not found and len(owned) == 1 and not _scoring_columns(reading, names, header):
        (found,) = owned.values()
    return {system: found[system] for system in systems if system in found}


def _of_each_system(
    file: File,
    rows_for: Callable[[Sequence[Segment]], Matched],
    segments: Sequence[Segment],
    columns: dict[str, str],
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
        rows, said = rows_for(list(own.values()))
        cells |= {at: row.get(column) for at, row in zip(own, rows, strict=True)}
        notes += [*said, f"'{column}' was read as the scores of {system}."]
    if lacking := {str(s.extras.get("system")) for at, s in enumerate(segments) if at not in cells}:
        notes.append(f"No column has the scores of {', '.join(sorted(lacking))}.")
    listed = [cells.get(at) for at in range(len(segments))]
    return _labels(file, listed, [[] for _ in segments], list(dict.fromkeys(notes)))


def _table(file: File, reading: Reading, segments: Sequence[Segment], test: HeaderTest) -> Table:
    kind = readable_format(file)
    if not kind or kind.name in ("tsv", "csv", "jsonl"):
        lines = read_lines(file)
        if table := _comet(file, lines, reading, segments) or _in_blocks(file, lines):
            return table
        if "quality" not in reading.columns and not read_numbers(file.name, lines[:1])[1]:
            return Table([{"quality": line} for line in lines], [])
    named = file if kind else replace(file, name=f"{file.name}.tsv")
    return read_rows(named, reading, test, "quality")


def _in_blocks(file: File, lines: list[str]) -> Table | None:
    """mt-metrics-eval's, a system and a score a line, as a column for each system."""
    blocks = defaultdict(list)
    for line in filter(str.strip, lines):
        if not (match := _OF_A_SYSTEM.fullmatch(line)):
            return None
        blocks[match[1]].append(match[2])
    if len(set(map(len, blocks.values()))) > 1:
        counts = ", ".join(f"{len(scores):,} of {system}" for system, scores in blocks.items())
        raise InputError(f"{file.name} has scores for {counts}. Give each system as many.")
    rows = [dict(zip(blocks, row, strict=True)) for row in zip(*blocks.values(), strict=True)]
    return Table(rows, []) if rows else None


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
    named = {"system": chosen} if chosen in files else {}
    header = ("source", column, "errors")
    return Table([dict(zip(header, row, strict=True)) | named for row in scores], [])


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
