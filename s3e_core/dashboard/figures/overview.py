"""The Overview's charts: a point for each segment, and a mean for each slice."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    SCALE,
    SELECTION,
    figure,
    intervals_across,
    mark_x,
)
from s3e_core.dashboard.text import hover
from s3e_core.records.draws import Array

HEIGHT = 420
_MANY = 1500  # points: more are drawn by WebGL, and named by their numbers alone
_CORNERS = {
    (0, 1): "Few wordings,<br>but rival meanings",
    (1, 1): "Unsure of both",
    (0, 0): "Sure of both",
    (1, 0): "One meaning, many wordings",
}
Coloured = Mapping[str, tuple[Array, Any]]  # by name in the legend: rows, and their colour


def _points(points: pd.DataFrame, rows: Array, is_named: bool, **options: Any) -> go.Scatter:
    is_large, own = len(points) > _MANY, points.loc[rows]
    marker = {"size": 4 if is_large else 8, "opacity": 0.8} | options.pop("marker")
    return (go.Scattergl if is_large else go.Scatter)(
        x=own["x"].to_numpy(np.float32),
        y=own["y"].to_numpy(np.float32),
        customdata=rows[:, None].astype(np.int32) + 1,
        hovertext=list(map(hover, own["source"])) if is_named else None,
        hovertemplate=("%{hovertext}" if is_named else "#%{customdata[0]}") + "<extra></extra>",
        mode="markers",
        marker=marker,
        **options,
    )


def segments(points: pd.DataFrame, selected: Array, coloured: Coloured, **layout: Any) -> go.Figure:
    """`points` has `x`, `y` and `source` by row. Those outside the selection are pale.

    A colour is one for all, or a Series by row, whose name titles the scale.
    """
    points = points[np.isfinite(points["x"]) & np.isfinite(points["y"])]
    is_in = points.index.isin(selected)
    pale = {"marker": {"color": GREY, "opacity": 0.2}, "showlegend": False}
    traces = [_points(points, points.index[~is_in].to_numpy(), len(points) <= _MANY, **pale)]
    for name, (rows, colour) in coloured.items():
        rows = rows[np.isin(rows, points.index[is_in])]
        marker = {"color": colour}
        if isinstance(colour, pd.Series):
            # A few extreme values would leave all others one colour.
            low, high = colour[np.isfinite(colour)].quantile([0.02, 0.98])
            bar = {"title": {"text": hover(colour.name), "side": "right"}, "thickness": 10}
            marker = {"color": colour.clip(low, high).to_numpy(np.float32)[rows], "colorbar": bar}
            marker |= {"colorscale": SCALE, "cmin": low, "cmax": high}
        options = {"name": hover(name[:30]), "showlegend": bool(name), "marker": marker}
        traces.append(_points(points, rows, bool(is_in.sum() <= _MANY), **options))
    return figure(*traces, height=HEIGHT, dragmode="lasso", **layout)


def with_corners(chart: go.Figure, meanings: Array) -> go.Figure:
    """For effective meanings up and wordings across. The axis leaves room for the labels."""
    most = float(np.log10(np.max(meanings, where=np.isfinite(meanings), initial=3)))
    ticks = [1, 1.5, 2, 3, 5, 10, 20, 50] if most < 2 else None
    axis = {"type": "log", "range": [-0.12 * most, 1.2 * most], "tickvals": ticks}
    paper = {"xref": "paper", "yref": "paper", "showarrow": False, "opacity": 0.9}
    labels = [
        paper | {"x": x, "y": y, "text": f"<i>{text}</i>", "align": "right" if x else "left"}
        for (x, y), text in _CORNERS.items()
    ]
    return chart.update_layout(yaxis=axis, xaxis_showgrid=False, annotations=labels)


def with_means(chart: go.Figure, means: pd.DataFrame) -> go.Figure:
    """A named diamond for each slice, at its `x` and `y`."""
    places, sides = list(zip(means["x"], means["y"], strict=True)), []
    for at, (x, y) in enumerate(places):  # a name points away from its neighbour in height
        others = [(abs(up - y), across) for across, up in places[:at] + places[at + 1 :]]
        sides.append("middle left" if others and min(others)[1] > x else "middle right")
    diamond = {"symbol": "diamond", "size": 12, "color": "white"}
    return chart.add_scatter(
        x=means["x"],
        y=means["y"],
        text=[f"<b>{hover(name[:22])}</b>" for name in means.index],
        name="Mean of a slice",
        mode="markers+text",
        textposition=sides,
        textfont={"shadow": "auto"},
        marker=diamond | {"line": {"width": 2, "color": "#222"}},
        hoverinfo="skip",
    )


def as_map(chart: go.Figure, points: pd.DataFrame) -> go.Figure:
    """With no axes, and each cluster's name at its middle."""
    middles = points[points["cluster"] != ""].groupby("cluster")[["x", "y"]].median()
    style = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.75)", "font": {"color": "#222"}}
    labels = [style | {"x": x, "y": y, "text": hover(name)} for name, x, y in middles.itertuples()]
    return chart.update_layout(xaxis_visible=False, yaxis_visible=False, annotations=labels)


def slice_means(table: pd.DataFrame, label: str, overall: float, lit: Collection[str]) -> go.Figure:
    """From the top down, in the table's order. A line marks the mean of all."""
    places = pd.Series(range(len(table)), table.index)
    names = [
        f"{hover(str(v), 22)} ({n:,})" for v, n in zip(table["value"], table["n"], strict=True)
    ]
    points = intervals_across(table["mean"], places, table).update(
        customdata=[[value] for value in table["value"]],
        hovertext=names,
        hovertemplate="%{hovertext}: %{x:.2f}<extra></extra>",
        marker={"size": 12, "color": BLUE},
    )
    chosen = table["value"].isin(lit)
    rings = go.Scatter(x=table["mean"][chosen], y=places[chosen], meta=SELECTION, hoverinfo="skip")
    ring = {"color": ORANGE, "size": 22, "symbol": "circle-open", "line": {"width": 3}}
    axis = {"tickvals": places, "ticktext": names, "range": [len(table) - 0.5, -0.5]}
    chart = figure(
        points,
        rings.update(mode="markers", marker=ring),
        x=hover(label),
        height=HEIGHT,
        showlegend=False,
        hovermode="y",  # so that a click anywhere on its line chooses a slice
        hoverdistance=40,
    )
    return mark_x(chart.update_layout(yaxis=axis, xaxis_fixedrange=True), overall)
