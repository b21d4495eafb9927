"""A table as CSV, JSON Lines, Parquet, xlsx or LaTeX. A blank is empty or null, never NaN."""

import csv
import io
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from s3e_core.config.settings import require_choice
from s3e_core.formats.catalog import EXPORTS
from s3e_core.formats.delimited import guard

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"α": r"$\alpha$", "ρ": r"$\rho$", "τ": r"$\tau$", "−": "$-$"}
)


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


def latex(frame: pd.DataFrame, comments: Iterable[str], title: str = "") -> str:
    """A `tabular` under its title, after comments that say how it was made. It needs booktabs."""
    columns = "".join("r" if pd.api.types.is_numeric_dtype(t) else "l" for t in frame.dtypes)
    lines = ["% " + " ".join(comment.split()) for comment in comments]
    lines += [rf"\begin{{tabular}}{{{columns}}}"]
    lines += [rf"\multicolumn{{{len(columns)}}}{{l}}{{{_latex_cell(title)}}} \\"] if title else []
    lines += [r"\toprule", _latex_row(frame.columns), r"\midrule"]
    lines += [_latex_row(row.values()) for row in records(frame)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _latex_row(cells: Iterable[Any]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_cell(value: Any) -> str:
    if isinstance(value, float):
        value = f"{value:.3f}".replace("-", "−")
    return " ".join(("–" if value is None else str(value)).split()).translate(_LATEX_ESCAPES)
