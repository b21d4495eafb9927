"""Measures against α, and against quality."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import BLUE, GREY, ORANGE, PALETTE, RED, figure, line, mark_x
from s3e_core.dashboard.text import hover
from s3e_core.measures.catalog import label
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array

Axis = tuple[str, Array]  # its title, and each segment's value
_ENDS = ALPHAS[[0, -1]]
_TEXT_LIMIT = 2000  # points that carry their text to the browser


def segment_curves(
    curves: dict[str, Array], limits: Mapping[str, float], alpha: float
) -> go.Figure:
    traces = []
    for kind, colour, plain in (("s3e", BLUE, "Plain entropy"), ("sss", ORANGE, "Plain surprisal")):
        if np.isfinite(curves[kind]).any():
            traces.append(line(ALPHAS, curves[kind], kind.upper(), colour))
        if np.isfinite(limits[kind]):
            traces.append(line(_ENDS, [limits[kind]] * 2, plain, colour, "dot"))
    return mark_x(figure(*traces, x="α", y="nats"), alpha)


def distribution(values: Array, row: int) -> go.Figure:
    """A histogram of the segments' S3E, with a line at that of `row`."""
    counts, edges = np.histogram(values[np.isfinite(values)], bins=30)
    bars = go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=BLUE, name="")
    chart = figure(bars, x="S3E", y="segments", bargap=0.05)
    return mark_x(chart, values[row]) if np.isfinite(values[row]) else chart


def scatter(across: Axis, up: Axis, texts: pd.Series, row: int) -> go.Figure:
    """One point a segment, with its number as custom data."""
    (x_title, x), (y_title, y) = across, up
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    few = len(rows) <= _TEXT_LIMIT
    options = {"mode": "markers", "showlegend": False}
    points = (go.Scatter if few else go.Scattergl)(
        x=x[rows],
        y=y[rows],
        customdata=rows[:, None] + 1,
        hovertext=[hover(text) for text in texts.iloc[rows]] if few else None,
        hovertemplate=("%{hovertext}" if few else "#%{customdata[0]}") + "<extra></extra>",
        marker={"color": BLUE, "opacity": 0.6, "size": 8 if few else 4},
        **options,
    )
    ring = {"color": RED, "size": 15, "symbol": "circle-open", "line": {"width": 2.5}}
    chosen = go.Scatter(x=x[[row]], y=y[[row]], marker=ring, hoverinfo="skip", **options)
    return figure(points, chosen, x=x_title, y=hover(y_title))


def correlation_curves(by_measure: Mapping[str, Array | float], alpha: float) -> go.Figure:
    """A curve for each measure with an α, and a level line for each baseline."""
    curves = {name: v for name, v in by_measure.items() if isinstance(v, np.ndarray)}
    levels = {name: v for name, v in by_measure.items() if isinstance(v, float) and np.isfinite(v)}
    traces = [
        line(ALPHAS, v, label(n), c) for (n, v), c in zip(curves.items(), PALETTE, strict=False)
    ]
    for place, name in enumerate(sorted(levels, key=lambda name: -levels[name])):
        title = f"Best baseline: {label(name).lower()}" if place == 0 else "Other baselines"
        traces.append(
            line(
                ALPHAS,
                [levels[name]] * len(ALPHAS),
                title,
                GREY,
                "dot" if place else "dash",
                opacity=0.4 if place else 1,
                showlegend=place < 2,
                hovertemplate=f"{label(name)}: %{{y:.3f}}<extra></extra>",
            )
        )
    return mark_x(figure(*traces, x="α", y="Spearman's ρ"), alpha)
