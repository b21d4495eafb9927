"""Two runs against each other: all their segments, and one source's draws."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.analysis.comparison import Comparison, quadrant_labels
from s3e_core.dashboard.figures.draws import outlined
from s3e_core.dashboard.figures.style import BLUE, GREEN, GREY, ORANGE, RED, SELECTION, figure
from s3e_core.dashboard.text import hover
from s3e_core.meanings.pool import Pool, Verdict
from s3e_core.meanings.records import Meaning
from s3e_core.measures.catalog import EFFECTIVE_MEANINGS, Measure

_TEXT_LIMIT = 2000  # points that carry their text to the browser
_MARKS: dict[str, tuple[str, str]] = {
    Verdict.AGREE: (BLUE, "circle"),
    Verdict.TORN_ALIKE: (GREEN, "square"),
    Verdict.PARTLY: (ORANGE, "diamond"),
    Verdict.DISAGREE: (RED, "x"),
}
_CORNERS = {"neither": (0, 0), "first": (1, 0), "second": (0, 1), "both": (1, 1)}


def quadrants(
    result: Comparison, verdicts: pd.Series | None, names: Sequence[str], measure: Measure, row: int
) -> go.Figure:
    """One point a segment, with its number as custom data, and marked by its verdict."""
    segments, few = result.segments, len(result.segments) <= _TEXT_LIMIT
    kinds = pd.Series(verdicts, segments.index, object)
    kinds = kinds.where(kinds.isin(_MARKS), "no verdict")
    marks = {"no verdict": (BLUE if verdicts is None else GREY, "circle-open"), **_MARKS}
    across, up = (hover(f"{measure.label} in {name}") for name in names)
    chart = figure(x=across, y=up, height=410)
    if measure is EFFECTIVE_MEANINGS:  # it starts at 1, and a few segments have dozens
        most = np.log10(max(segments[["value_first", "value_second"]].max(axis=None), 3))
        ticks = [1, 1.5, 2, 3, 5, 10, 20, 50, 100]
        axis = {"type": "log", "range": [-0.2 * most, 1.1 * most], "tickvals": ticks}
        chart.update_layout(xaxis=axis, yaxis=axis)
    for kind, (colour, symbol) in marks.items():
        if len(part := segments[kinds == kind]):
            points = (go.Scatter if few else go.Scattergl)(
                x=part["value_first"],
                y=part["value_second"],
                name="" if verdicts is None else kind.capitalize(),
                mode="markers",
                marker={"color": colour, "symbol": symbol, "opacity": 0.75, "size": 4 + 4 * few},
                customdata=part.index.to_numpy()[:, None] + 1,
                hovertext=part["source"].map(hover) if few else None,
                hovertemplate=("%{hovertext}" if few else "#%{customdata[0]}") + "<extra></extra>",
                showlegend=verdicts is not None,
            )
            chart.add_trace(points)
    x, y = segments.reindex([row])[["value_first", "value_second"]].T.to_numpy()
    ring = {"color": GREY, "size": 18, "symbol": "circle-open", "line": {"width": 2.5}}
    chart.add_scatter(x=x, y=y, marker=ring, hoverinfo="skip", showlegend=False, meta=SELECTION)
    if result.lines:
        rule = {"color": GREY, "width": 1, "dash": "dot"}
        chart.add_vline(result.lines[0], line=rule).add_hline(result.lines[1], line=rule)
        for quadrant, label in quadrant_labels(names).items():
            (x, y), count = _CORNERS[quadrant], (segments["unsure"] == quadrant).sum()
            place = {"x": x, "y": y, "xref": "x domain", "yref": "y domain", "showarrow": False}
            said = hover(f"{label}: {count:,}", 18)
            chart.add_annotation(text=said, align="right" if x else "left", **place)
    return chart


def pool_map(pool: Pool, names: Sequence[str]) -> go.Figure:
    """Both models' draws. A ring around a dot is a text that both gave."""
    points, hidden = np.array(pool.points), {"visible": False}
    chart = figure(height=360, xaxis=hidden, yaxis=hidden, showlegend=True)
    styles = (("circle", 0), ("circle-open", 2))
    for name, counts, (symbol, width) in zip(names, np.array(pool.counts), styles, strict=True):
        drawn = np.flatnonzero(counts)
        sizes = 6 + 40 * np.sqrt(counts[drawn] / counts.sum())
        colour = RED if width else GREY
        chart.add_scatter(
            x=points[drawn, 0],
            y=points[drawn, 1],
            name=hover(name),
            mode="markers",
            marker={"symbol": symbol, "size": sizes, "color": colour, "line": {"width": width}},
            hovertext=[f"{hover(pool.texts[at])}<br>Drawn {counts[at]}×" for at in drawn],
            hoverinfo="text+name",
        )
    named = [Meaning(0, "", places=tuple(places), label=label) for label, places in pool.groups]
    return outlined(chart, points, named)
