"""A table for a paper, which needs only the booktabs package."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from s3e_core.formats.export import records

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"α": r"$\alpha$", "ρ": r"$\rho$", "τ": r"$\tau$", "−": "$-$"}
)


def latex(frame: pd.DataFrame, comments: Iterable[str], title: str = "") -> str:
    """A `tabular` under its title, after comment lines that say how it was made."""
    columns = "".join("r" if pd.api.types.is_numeric_dtype(t) else "l" for t in frame.dtypes)
    lines = ["% " + " ".join(comment.split()) for comment in comments]
    lines += [rf"\begin{{tabular}}{{{columns}}}"]
    lines += [rf"\multicolumn{{{len(columns)}}}{{l}}{{{_cell(title)}}} \\"] if title else []
    lines += [r"\toprule", _row(frame.columns), r"\midrule"]
    lines += [_row(row.values()) for row in records(frame)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _row(cells: Iterable[Any]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        value = f"{value:.3f}".replace("-", "−")
    return " ".join(("–" if value is None else str(value)).split()).translate(_ESCAPES)
