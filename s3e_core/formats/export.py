"""A table as CSV, JSON Lines, Parquet or xlsx. A blank is empty or null, never NaN."""

import csv
import io
import json
import math
from pathlib import Path
from typing import Any

import pandas as pd

from s3e_core.config.settings import require_choice
from s3e_core.formats.catalog import EXPORTS
from s3e_core.formats.delimited import guard


def format_of(path: str | None) -> str:
    suffix = Path(path or "").suffix.lower().lstrip(".")
    return suffix or "csv"


def plain(value: Any) -> Any:
    """A cell as JSON can hold it."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return None if value is pd.NA else value


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return [{name: plain(cell) for name, cell in row.items()} for row in frame.to_dict("records")]


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if type(value) in (list, dict) else plain(value)


def cells(frame: pd.DataFrame) -> list[list[Any]]:
    """The header and the rows, for a spreadsheet."""
    return [list(frame.columns), *(list(map(_flat, r)) for r in frame.to_dict("split")["data"])]


def export(frame: pd.DataFrame, kind: str) -> bytes:
    require_choice(kind, EXPORTS, "format")
    return EXPORTS[kind](frame)


def as_jsonl(frame: pd.DataFrame) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in records(frame)).encode()


def as_csv(frame: pd.DataFrame) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in cells(frame)
    )
    return text.getvalue().encode()
