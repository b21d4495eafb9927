"""XMI by direction."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.analysis.significance import LEVEL
from s3e_core.dashboard.figures.style import (
    BLUE,
    ORANGE,
    PALETTE,
    RED,
    SELECTION,
    figure,
    intervals_across,
    mark_x,
)
from s3e_core.dashboard.text import hover
from s3e_core.text.languages import Pair, language_name

_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_INK, _DEEPEST = "#111111", "#3598D1"  # the one can be read on every shade up to the other
_UNSIGNED = [(0, "#EDF5FB"), (1, _DEEPEST)]
_SIGNED = [(0, RED), (0.5, "#F7F7F7"), (1, _DEEPEST)]


class View(NamedTuple):
    """`cells` is indexed by direction, and has `src`, `tgt`, `value` and perhaps a test's `p`."""

    cells: pd.DataFrame
    title: str
    pattern: str = "{:.1f}"

    @property
    def labels(self) -> pd.Series:
        """A star marks a clear difference."""
        labels = self.cells["value"].map(self.pattern.format)
        return (
            labels.where(~(self.cells["p"] < LEVEL), labels + "*") if "p" in self.cells else labels
        )


def matrix(view: View, languages: list[str], chosen: Pair) -> go.Figure:
    """The directions that weren't measured stay empty."""
    table, labels, names = view.cells, view.labels, [language_name(code) for code in languages]
    measured = {(at.src, at.tgt): at.Index for at in table.itertuples()}
    rows = [[measured.get((source, target)) for target in languages] for source in languages]
    heatmap = go.Heatmap(
        z=[[at and table["value"][at] for at in row] for row in rows],
        x=names,
        y=names,
        **({"colorscale": _SIGNED, "zmid": 0} if "p" in table else {"colorscale": _UNSIGNED}),
        xgap=3,
        ygap=3,
        hoverinfo="skip",
        text=[[labels.get(at, "") for at in row] for row in rows],
        texttemplate="%{text}",
        textfont={"size": min(17, 120 // len(names) + 2), "color": _INK},
        colorbar={"title": {"text": view.title, "side": "right"}, "thickness": 12},
    )
    # A heatmap's cells can't be selected, so an unseen point lies on each, and the nearest answers.
    grid = [(source, target) for source in languages for target in languages]
    directions = [measured.get(cell) for cell in grid]
    targets = go.Scatter(
        x=[language_name(target) for _, target in grid],
        y=[language_name(source) for source, _ in grid],
        mode="markers",
        marker={"size": 1, "opacity": 0},
        selected={"marker": {"opacity": 0}},
        unselected={"marker": {"opacity": 0}},
        customdata=[[direction] if direction else [] for direction in directions],
        meta="decoration",
        text=[labels.get(at, "not measured") for at in directions],
        hovertemplate="%{y} to %{x}: %{text}<extra></extra>",
        showlegend=False,
    )
    span, axis = [-0.5, len(names) - 0.5], {"showgrid": False, "dtick": 1, "fixedrange": True}
    y, x = map(languages.index, chosen)
    outline = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48, "name": SELECTION}
    return figure(
        heatmap,
        targets,
        x="Into",
        y="From",
        hovermode="closest",
        hoverdistance=-1,
        height=max(440, 150 + 24 * len(names)),
        xaxis=axis | {"range": span},
        yaxis=axis | {"range": span[::-1]},
        shapes=[outline | {"type": "rect", "line": {"color": ORANGE, "width": 4}}],
    )


def paired_bars(view: View, hub: str, chosen: Pair) -> go.Figure:
    """For each language, its directions out of and into the hub."""
    table, traces = view.cells, []
    for way, side, other, colour in (
        ("Out of", "src", "tgt", BLUE),
        ("Into", "tgt", "src", ORANGE),
    ):
        part = table[table[side] == hub]
        outline = {"color": RED, "width": np.where(part.index == str(chosen), 3, 0).tolist()}
        traces.append(
            go.Bar(
                x=part["value"],
                y=part[other].map(language_name),
                name=f"{way} {language_name(hub)}",
                orientation="h",
                marker={"color": colour, "line": outline},
                unselected={"marker": {"opacity": 1}},
                customdata=[[direction] for direction in part.index],
                text=view.labels[part.index],
                textposition="outside",
                constraintext="none",
                textfont={"size": 11},
                cliponaxis=False,
                hovertemplate="%{y}: %{text}",
            )
        )
    others = table["tgt"].where(table["src"] == hub, table["src"]).map(language_name)
    order = table["value"].groupby(others).mean().sort_values().index.tolist()
    axis = {"categoryarray": order, "range": [len(order) - 0.5, -0.5], "fixedrange": True}
    return figure(
        *traces,
        x=view.title,
        height=max(220, 100 + 32 * len(order)),
        yaxis=axis,
        xaxis={"fixedrange": True},
        margin={"r": 40},
    )


def differences(paired: pd.DataFrame) -> go.Figure:
    points = intervals_across(paired["difference"], paired["language"].map(language_name), paired)
    chart = figure(
        points,
        x="XMI out of it, less XMI into it, in bits",
        height=max(220, 100 + 20 * len(paired)),
        yaxis={"dtick": 1},
    )
    return mark_x(chart, 0)


def against_bleu(table: pd.DataFrame) -> go.Figure:
    traces = []
    for number, (target, part) in enumerate(table.groupby("tgt", sort=False)):
        shape, colour = divmod(number, len(PALETTE))
        marker = {"color": PALETTE[colour], "symbol": _SYMBOLS[shape % len(_SYMBOLS)], "size": 10}
        traces.append(
            go.Scatter(
                x=part["xmi"],
                y=part["bleu"],
                name=f"Into {language_name(target)}",
                mode="markers",
                marker=marker,
                hovertext="From " + part["src"].map(language_name),
            )
        )
    return figure(*traces, x="XMI, bits a sentence", y="BLEU", height=460)


def against_s3e(table: pd.DataFrame) -> go.Figure:
    points = go.Scatter(
        x=table["s3e"],
        y=table["xmi"],
        mode="markers",
        marker={"color": BLUE, "size": 9, "opacity": 0.8},
        hovertext=table["source"].map(hover),
        hoverinfo="text",
    )
    return figure(points, x="S3E, nats", y="XMI, bits", height=420)
