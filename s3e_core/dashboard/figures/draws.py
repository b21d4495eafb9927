"""One segment's draws."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import BLUE, GREY, PINK, RED, SCALE, figure
from s3e_core.dashboard.text import hover
from s3e_core.records import Array


def draw_map(texts: pd.DataFrame, points: Array) -> go.Figure:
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
    marker: dict[str, object] = {
        "size": (6 + 40 * np.sqrt(drawn["count"] / max(drawn["count"].sum(), 32))).tolist(),
        "color": BLUE,
        "opacity": 0.85,
        "line": {"color": GREY, "width": 1},
    }
    if drawn["logprob"].notna().all():
        bar = {"title": "log p", "thickness": 12}
        marker |= {"color": drawn["logprob"].tolist(), "colorscale": SCALE, "colorbar": bar}
    traces = [trace(drawn, "Draws", marker)]
    for column, name, symbol, colour in (
        ("is_hypothesis", "Translation", "star-open", RED),
        ("is_reference", "Reference", "diamond-open", PINK),
    ):
        if texts[column].any():
            outline = {"symbol": symbol, "size": 20, "color": colour, "line": {"width": 2.5}}
            traces.append(trace(texts[texts[column]], name, outline))
    hidden = {"visible": False}
    return figure(*traces, height=420, modebar={"orientation": "v"}, xaxis=hidden, yaxis=hidden)


def similarity_matrix(matrix: pd.DataFrame, from_zero: bool = True) -> go.Figure:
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
    return figure(heatmap, xaxis=hidden, yaxis=hidden | {"autorange": "reversed"})
