"""Measures against α, and against quality."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.analysis.alpha_curves import CURVES, QualityCurve, Span
from s3e_core.analysis.answers import Fit
from s3e_core.dashboard.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    RED,
    SELECTION,
    figure,
    line,
    mark_x,
)
from s3e_core.dashboard.text import hover
from s3e_core.measures.answers import even_at
from s3e_core.measures.catalog import label
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array

COLOURS = dict(zip(CURVES, (BLUE, GREEN, PINK, ORANGE), strict=True))
_DASHES = ("solid", "dash", "dot", "dashdot")  # so that print tells the curves apart
Axis = tuple[str, Array]  # its title, and each segment's value
_ENDS = ALPHAS[[0, -1]]
_TEXT_LIMIT = 2000  # points that carry their text to the browser


def segment_curves(
    curves: Mapping[str, Array], limits: Sequence[float], alpha: float, row: int
) -> go.Figure:
    """`limits` are what S3E and SSS tend to as α grows."""
    traces, kinds = [], (("s3e", BLUE, "Plain entropy"), ("sss", ORANGE, "Plain surprisal"))
    for (kind, colour, plain), limit in zip(kinds, limits, strict=True):
        if np.isfinite(curves[kind]).any():
            traces.append(line(ALPHAS, curves[kind], kind.upper(), colour))
        if np.isfinite(limit):
            traces.append(line(_ENDS, [limit] * 2, plain, colour, "dot"))
    chart = figure(*traces, x="α", y=f"Segment {row + 1}, in nats", height=400)
    return mark_x(chart, alpha, SELECTION)


def _shade(chart: go.Figure, span: Span, text: str) -> None:
    style = {"fillcolor": GREY, "opacity": 0.15, "line_width": 0, "layer": "below"}
    chart.add_shape(type="rect", x0=span[0], x1=span[1], y0=0, y1=1, yref="paper", **style)
    place = {"x": sum(span) / 2, "y": 0, "yref": "paper", "yanchor": "bottom"}
    chart.add_annotation(text=hover(text, 12), showarrow=False, **place)


def run_curves(table: pd.DataFrame, shades: Sequence[tuple[str, Span]], alpha: float) -> go.Figure:
    traces = [
        line(ALPHAS, table[name], title, COLOURS[name], dash)
        for (name, title), dash in zip(CURVES.items(), _DASHES, strict=True)
        if table[name].notna().any()
    ]
    chart = mark_x(figure(*traces, x="α", y="Correlation, or share", height=400), alpha, SELECTION)
    for why, span in shades:
        _shade(chart, span, why)
    return chart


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
    chosen = go.Scatter(
        x=x[[row]], y=y[[row]], marker=ring, hoverinfo="skip", meta=SELECTION, **options
    )
    return figure(points, chosen, x=x_title, y=hover(y_title))


def quality_curves(found: Sequence[QualityCurve], alpha: float) -> go.Figure:
    """For each run, its curve in its band, a star on its best α, and its best baseline."""
    traces = []
    for curve, colour in zip(found, cycle(PALETTE)):
        table, is_alone = curve.table, len(found) == 1
        band = table[["low", "high"]].dropna()
        across, up = [*band.index, *band.index[::-1]], [*band["low"], *band["high"][::-1]]
        unnamed: dict = {"showlegend": False, "hoverinfo": "skip"}
        filled: dict = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "mode": "none"}
        star: dict = {"mode": "markers+text", "text": [f"α = {curve.best:g}"], "cliponaxis": False}
        star |= {"textposition": "top center", "marker": {"symbol": "star", "size": 13}}
        traces += [
            line(across, up, "", colour, **filled, **unnamed),
            line(
                ALPHAS, table["rho"], hover(label(curve.measure) if is_alone else curve.run), colour
            ),
            line([curve.best], [table["rho"].max()], "", colour, **star, **unnamed),
        ]
        if curve.baseline:
            name, level = curve.baseline
            shade = GREY if is_alone else colour
            traces.append(line(_ENDS, [level] * 2, f"Best baseline: {name}", shade, "dash"))
    title = "Spearman's ρ" + f" of {label(found[0].measure)}" * (len(found) > 1)
    return mark_x(figure(*traces, x="α", y=title), alpha, SELECTION)


def quality_data(found: Sequence[QualityCurve]) -> pd.DataFrame:
    tables = []
    for curve in found:
        name, level = curve.baseline or (None, np.nan)
        about = {"run": curve.run, "measure": curve.measure, "against": curve.target}
        tables.append(curve.table.assign(baseline=name, baseline_rho=level, **about))
    return pd.concat(tables).reset_index(names="alpha")


def answers(fit: Fit) -> go.Figure:
    """Each answer where its pair parts, and the chance of a yes at the fitted α."""
    parts_at = even_at(fit.similarities).clip(ALPHAS[0] - 2, ALPHAS[-1] + 2)
    traces = []
    for same, name, colour, symbol in ((1, "Yes", BLUE, "circle"), (0, "No", ORANGE, "x")):
        own = parts_at[fit.same == same]
        marker = {"size": 11, "opacity": 0.7, "symbol": symbol}
        traces.append(line(own, [same] * len(own), name, colour, mode="markers", marker=marker))
    chart = figure(*traces, x="α at which the pair parts", y="Chance of a yes", height=260)
    if fit.alpha is not None:
        chart.add_trace(line(ALPHAS, 0.5 ** np.exp(fit.alpha - ALPHAS), "Fit", GREY))
        _shade(mark_x(chart, fit.alpha), fit.profile.interval, "")
    return chart.update_yaxes(range=[-0.1, 1.1], tickvals=[0, 0.5, 1])
