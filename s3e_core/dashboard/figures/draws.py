"""One segment's draws."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from s3e_core.dashboard.figures.style import BLUE, GREY, PINK, RED, SCALE, colour_of, figure
from s3e_core.dashboard.text import hover
from s3e_core.meanings.records import Meaning, Meanings
from s3e_core.records.draws import Array

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_MARGIN = 0.065  # around a meaning's points, as a share of the map's extent


def draw_map(
    texts: pd.DataFrame,
    points: Array,
    meanings: Sequence[Meaning],
    picked: Collection[int] | None,
    by_meaning: bool,
) -> go.Figure:
    """`texts` is indexed by place in `points`; that place is each point's custom data."""

    def trace(part: pd.DataFrame, name: str, marker: dict[str, object]) -> go.Scatter:
        tips = [
            f"{hover(text)}<br>Drawn {count}×" + ("" if np.isnan(p) else f", p = {np.exp(p):.2g}")
            for text, count, p in zip(part["text"], part["count"], part["logprob"], strict=True)
        ]
        x, y = points[part.index].T.tolist()
        return go.Scatter(
            x=x,
            y=y,
            name=name,
            mode="markers",
            marker=marker,
            hovertext=tips,
            hoverinfo="text",
            customdata=[[int(place)] for place in part.index],
        )

    drawn = texts[texts["count"] > 0].sort_values("count", ascending=False)
    group = {place: number for number, meaning in enumerate(meanings) for place in meaning.places}
    colours = [colour_of(group[place]) if place in group else GREY for place in drawn.index]
    marker: dict[str, object] = {
        "size": (7 + 30 * np.sqrt(drawn["count"] / max(drawn["count"].sum(), 32))).tolist(),
        "color": colours,
        "opacity": 0.95,
        "line": {"color": colours, "width": 1.5},
    }
    if not by_meaning:
        marker |= _by_probability(drawn["logprob"].to_numpy() / np.log(10))
    # A legend would show all draws in the colour of one meaning.
    traces = [trace(drawn, "Draws", marker).update(showlegend=False)]
    if picked:
        traces[0].selectedpoints = np.flatnonzero(drawn.index.isin(picked)).tolist()
    for column, name, symbol, colour in (
        ("is_hypothesis", "Translation", "star-open", RED),
        ("is_reference", "Reference", "diamond-open", PINK),
    ):
        if texts[column].any():
            outline = {"symbol": symbol, "size": 15, "color": colour, "line": {"width": 2}}
            traces.append(trace(texts[texts[column]], name, outline))
    hidden = {"visible": False}
    chart = figure(*traces, height=380, xaxis=hidden, yaxis=hidden, showlegend=True)
    chart.update_layout(legend={"y": 0, "yanchor": "top"}, margin={"t": 28, "l": 0, "b": 0})
    return outlined(chart, points, meanings)


def _by_probability(log10: Array) -> dict[str, object]:
    """A few wildly unlikely texts would take up the whole scale, so it ends before them."""
    high = min(np.floor(log10.max()) + 1, 0)
    low = min(np.floor(np.quantile(log10, 0.2)), high - 1)
    powers = np.arange(low, high + 1, np.ceil((high - low) / 6)).tolist()
    bar = {"title": {"text": "Probability", "side": "right"}, "thickness": 10, "outlinewidth": 0}
    ticks = [f"{10**at:g}" if at >= -3 else f"10<sup>−{-at:.0f}</sup>" for at in powers]
    ticks[0] = "≤ " * bool(log10.min() < low) + ticks[0]
    bar |= {"tickvals": powers, "ticktext": ticks}
    return {
        "color": log10.tolist(),
        "colorscale": SCALE,
        "colorbar": bar,
        "cmin": low,
        "cmax": high,
    }


def outlined(chart: go.Figure, points: Array, meanings: Sequence[Meaning]) -> go.Figure:
    """Draws a line around each meaning's points, and names it where there is most room."""
    margin = _MARGIN * (float(np.ptp(points, axis=0).max()) or 1)
    shapes, labels, taken = [], list[dict[str, Any]](), np.empty((0, 2))
    for number, meaning in enumerate(meanings):
        if not meaning.places:
            continue
        around = (points[list(meaning.places), None] + margin * _CIRCLE).reshape(-1, 2)
        hull = around[ConvexHull(around).vertices]
        colour, path = colour_of(number), "L".join(f"{x:.5g},{y:.5g}" for x, y in hull.tolist())
        fill = "rgba({}, {}, {}, 0.1)".format(*bytes.fromhex(colour[1:]))
        style = {"line": {"color": colour, "width": 2}, "fillcolor": fill, "layer": "below"}
        shapes.append({"type": "path", "path": f"M{path}Z"} | style)
        # A name is about three margins wide, and sits on top of the outline or under it.
        spots = {"bottom": hull[hull[:, 1].argmax()], "top": hull[hull[:, 1].argmin()]}
        boxes = {
            side: spot + margin * np.array([[x, y] for x in (-1.5, 0, 1.5)])
            for (side, spot), y in zip(spots.items(), (0.6, -0.6), strict=True)
        }
        room = {  # to keep clear of other names matters more than to keep clear of points
            side: (cdist(box, taken).min(initial=2 * margin), cdist(box, points).min())
            for side, box in boxes.items()
        }
        side = max(room, key=room.__getitem__)
        taken = np.vstack([taken, boxes[side]])
        name = {"text": hover(meaning.label, 20), "showarrow": False, "yanchor": side}
        ink = {"color": "white" if colour == BLUE else "black", "size": 13}
        x, y = spots[side]
        labels.append(name | {"x": x, "y": y, "bgcolor": colour, "font": ink, "borderpad": 2})
    return chart.update_layout(shapes=shapes, annotations=labels, yaxis={"scaleanchor": "x"})


def map_table(texts: pd.DataFrame, points: Array, found: Meanings) -> pd.DataFrame:
    """A row for each point of `draw_map`."""
    names = {place: meaning.label for meaning in found.meanings for place in meaning.places}
    if failed := found.not_translated:
        names |= dict.fromkeys(failed.places, failed.label)
    table = texts.sort_values("count", ascending=False, kind="stable")
    return table.assign(
        meaning=[names.get(at, "other" if n else None) for at, n in table["count"].items()],
        probability=np.exp(table["logprob"]),
        x=points[table.index, 0],
        y=points[table.index, 1],
    )[["text", "meaning", "count", "probability", "is_hypothesis", "is_reference", "x", "y"]]


def similarity_matrix(
    matrix: pd.DataFrame, meanings: Sequence[Meaning], from_zero: bool = True
) -> go.Figure:
    """The matrix has the texts of each meaning in turn, and then the rest."""
    # As categories, each text is sent to the browser once and not in every cell.
    labels = [f"{number}. {hover(text)}" for number, text in enumerate(matrix.index, 1)]
    heatmap = go.Heatmap(
        z=matrix.to_numpy(np.float32),
        zmin=0 if from_zero else min(float(matrix.min(axis=None)), 0.99),
        zmax=1,
        colorscale=SCALE,
        colorbar={"thickness": 12},
        hovertemplate="%{y}<br><i>against</i><br>%{x}<br><b>%{z:.3f}</b><extra></extra>",
        x=labels,
        y=labels,
    )
    hidden = {"visible": False, "type": "category"}
    edges = np.cumsum([0, *(len(meaning.places) for meaning in meanings)]) - 0.5
    named = {
        "type": "category",
        "autorange": "reversed",
        "tickvals": (edges[:-1] + edges[1:]) / 2,
        "ticktext": [hover(meaning.label, 20) for meaning in meanings],
    }
    chart = figure(heatmap, xaxis=hidden, yaxis=named)
    for number, (start, end) in enumerate(pairwise(edges)):
        outline = {"color": colour_of(number), "width": 3}
        chart.add_shape(type="rect", x0=start, x1=end, y0=start, y1=end, line=outline)
    return chart
