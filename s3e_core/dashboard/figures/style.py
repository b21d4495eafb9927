"""One palette for every figure: Okabe and Ito's, which colour-blind readers can tell apart."""

import textwrap
from typing import Any

import pandas as pd
import plotly.graph_objects as go

BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#888888",
)
SCALE = "Viridis"
SELECTION = "selection"  # a trace's `meta`, or a shape's `name`: downloads leave it out


def colour_of(meaning: int) -> str:
    """Grey is kept for the draws of no meaning."""
    return PALETTE[meaning % (len(PALETTE) - 1)]


def figure(*traces: Any, x: str = "", y: str = "", height: int = 340, **layout: Any) -> go.Figure:
    # Plotly cuts a title that is too long for a phone, and never wraps one.
    x = "<br>".join(textwrap.wrap(x, 26, break_long_words=False, break_on_hyphens=False))
    base = {
        "template": "none",
        "height": height + 18 * x.count("<br>"),
        "colorway": PALETTE,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "xaxis": {"title": x, "automargin": True, "zeroline": False},
        "yaxis": {"title": y, "automargin": True, "zeroline": False},
        "hoverlabel": {"align": "left"},
    }
    return go.Figure(traces, base).update_layout(layout)


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **options: Any) -> go.Scatter:
    style = {"color": colour, "dash": dash}
    return go.Scatter(x=x, y=y, name=name, line=style, **{"mode": "lines"} | options)


def mark_x(chart: go.Figure, x: float, name: str = "") -> go.Figure:
    rule = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "name": name}
    return chart.update_layout(shapes=[rule | {"line": {"color": GREY, "width": 1}}])


def intervals_across(
    values: pd.Series, names: pd.Series, bounds: pd.DataFrame, name: str = "", colour: str = BLUE
) -> go.Scatter:
    """A point for each name, with a bar from the `low` to the `high` of `bounds`."""
    lengths = {"array": bounds["high"] - values, "arrayminus": values - bounds["low"]}
    return go.Scatter(
        x=values,
        y=names,
        mode="markers",
        name=name,
        marker={"color": colour, "size": 9},
        error_x=lengths | {"thickness": 1.2, "width": 3, "color": colour},
    )
