"""One segment's draws."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import GREY, PINK, RED, SCALE, colour_of, figure
from s3e_core.dashboard.text import hover
from s3e_core.meanings.records import Meaning
from s3e_core.records.draws import Array


def draw_map(
    texts: pd.DataFrame,
    points: Array,
    meanings: Sequence[Meaning],
    picked: int | None,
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
    numbers = [group.get(place) for place in drawn.index]
    marker: dict[str, object] = {
        "size": (6 + 40 * np.sqrt(drawn["count"] / max(drawn["count"].sum(), 32))).tolist(),
        "color": [GREY if number is None else colour_of(number) for number in numbers],
        "opacity": [0.85 if picked in (None, number) else 0.12 for number in numbers],
        "line": {"color": GREY, "width": 1},
    }
    if not by_meaning:
        ticks = np.unique(np.linspace(drawn["logprob"].min(), drawn["logprob"].max(), 4))
        bar = {"title": {"text": "Probability", "side": "right"}, "thickness": 12}
        bar |= {"tickvals": ticks.tolist(), "ticktext": [f"{np.exp(at):.2g}" for at in ticks]}
        marker |= {"color": drawn["logprob"].tolist(), "colorscale": SCALE, "colorbar": bar}
    # A legend would show all draws in the colour of one meaning.
    traces = [trace(drawn, "Draws", marker).update(showlegend=False)]
    for column, name, symbol, colour in (
        ("is_hypothesis", "Translation", "star-open", RED),
        ("is_reference", "Reference", "diamond-open", PINK),
    ):
        if texts[column].any():
            outline = {"symbol": symbol, "size": 20, "color": colour, "line": {"width": 2.5}}
            traces.append(trace(texts[texts[column]], name, outline))
    hidden = {"visible": False}
    labels = []
    for meaning in meanings if len(meanings) > 1 else ():
        x, y = points[drawn["count"][list(meaning.places)].idxmax()]
        style = {"bgcolor": "rgba(255, 255, 255, 0.85)", "font": {"color": "#222"}, "ay": -34}
        labels.append({"x": x, "y": y, "text": hover(meaning.label), "arrowcolor": GREY} | style)
    chart = figure(*traces, height=420, xaxis=hidden, yaxis=hidden, annotations=labels)
    framed = {"bordercolor": GREY, "borderwidth": 1}  # or its symbols would pass for points
    return chart.update_layout(showlegend=True, legend=framed, modebar={"orientation": "v"})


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
