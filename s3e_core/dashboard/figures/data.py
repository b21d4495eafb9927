"""The numbers behind a figure, as one table."""

import html
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go


def figure_data(figure: go.Figure) -> pd.DataFrame:
    """A row for each point, bar or cell. Columns are named after the axes."""
    drawn = [trace for trace in figure.data if getattr(trace, "meta", None) != "decoration"]
    parts = [_points(trace).assign(series=trace.name or None) for trace in drawn]
    if not parts:
        return pd.DataFrame()
    table = pd.concat(parts, ignore_index=True).dropna(axis=1, how="all").map(_as_typed)
    titles = {axis: _as_typed(figure.layout[f"{axis}axis"].title.text) for axis in "xy"}
    if not titles["y"] and "y" in table and pd.api.types.is_string_dtype(table["y"]):
        titles["y"] = "name"  # an axis of names needs no title in the picture
    distinct = titles["x"] != titles["y"]
    return table.rename(columns={a: title for a, title in titles.items() if title and distinct})


def _points(trace: Any) -> pd.DataFrame:
    if trace.type == "heatmap":
        cells = pd.DataFrame(list(trace.z), index=trace.y, columns=trace.x).rename_axis("y")
        return cells.melt(var_name="x", ignore_index=False).reset_index().dropna(subset="value")
    given: dict[str, Any] = {
        name: getattr(trace, name, None)
        for name in ("x", "y", "labels", "values", "text", "hovertext")
    }
    table = pd.DataFrame({n: pd.Series(list(v)) for n, v in given.items() if np.ndim(v) == 1})
    for axis in "xy":
        bars = getattr(trace, f"error_{axis}", None)
        if bars is not None and bars.array is not None:
            below = bars.array if bars.arrayminus is None else bars.arrayminus
            table["low"] = table[axis] - np.array(below, float)
            table["high"] = table[axis] + np.array(bars.array, float)
    return table


def _as_typed(cell: Any) -> Any:
    """Undoes `text.hover`."""
    return html.unescape(cell.replace("<br>", " ")) if isinstance(cell, str) else cell
