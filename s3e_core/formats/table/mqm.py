"""MQM ratings (Freitag et al., 2021): one row an error in, one score a segment and system out."""

import re
from collections import defaultdict
from statistics import fmean
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats.table.columns import normalise
from s3e_core.formats.table.grid import Table

_COLUMNS = {"system", "rater", "source", "target", "category", "severity"}
_WEIGHTS = {"major": 5.0, "minor": 1.0, "neutral": 0.0, "no_error": 0.0, "hotw_test": 0.0}
_IDS = ("seg_id", "globalsegid", "docsegid")


def is_mqm(table: Table) -> bool:
    return bool(table.rows) and set(map(normalise, table.rows[0])) >= _COLUMNS


def to_segments(name: str, table: Table) -> Table:
    rated: dict[tuple[str, ...], tuple[dict[str, Any], dict[str, float]]] = {}
    for number, cells in enumerate(table.rows, 1):
        row = {
            normalise(column): "" if cell is None else str(cell) for column, cell in cells.items()
        }
        source, target = (re.sub("</?v>", "", row[side]) for side in ("source", "target"))
        identifier = next((row[column] for column in _IDS if column in row), "")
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
    if severity not in _WEIGHTS:
        raise InputError(
            f"{where} has the severity '{row['severity']}', which has no weight. "
            "Use Major, Minor, Neutral or No-error."
        )
    return 0.1 if (severity, category) == ("minor", "fluency/punctuation") else _WEIGHTS[severity]
