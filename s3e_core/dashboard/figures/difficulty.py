"""XMI by direction."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from s3e_core.analysis.difficulty_terms import QUANTITIES
from s3e_core.dashboard.figures.style import (
    BLUE,
    ORANGE,
    PALETTE,
    RED,
    SCALE,
    figure,
    intervals_across,
    mark_x,
)
from s3e_core.text.languages import language_name

_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def _title(quantity: str) -> str:
    label, _ = QUANTITIES[quantity]
    return label if quantity == "bleu" else f"{label}, bits a sentence"


def matrix(table: pd.DataFrame, quantity: str, languages: list[str], chosen: str) -> go.Figure:
    """`table` is indexed by direction. Those that weren't measured stay empty."""
    names = [language_name(code) for code in languages]
    cells = table.pivot(index="src", columns="tgt", values=quantity).reindex(
        index=languages, columns=languages
    )
    values = cells.astype(object).where(cells.notna(), None).to_numpy().tolist()
    heatmap = go.Heatmap(
        z=values,
        x=names,
        y=names,
        colorscale=SCALE,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
        text=[["" if value is None else f"{value:.0f}" for value in row] for row in values],
        texttemplate="%{text}",
        colorbar={"title": {"text": _title(quantity), "side": "right"}, "thickness": 12},
    )
    # A heatmap's cells can't be selected, so an unseen point lies on each, and the nearest answers.
    measured = {(at.src, at.tgt): at.Index for at in table.itertuples()}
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
        text=[f"{table[quantity][at]:.1f}" if at else "not measured" for at in directions],
        hovertemplate="%{y} to %{x}: %{text}<extra></extra>",
        showlegend=False,
    )
    span, axis = [-0.5, len(names) - 0.5], {"showgrid": False, "dtick": 1, "fixedrange": True}
    y, x = map(languages.index, table.loc[chosen, ["src", "tgt"]])
    outline = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48}
    return figure(
        heatmap,
        targets,
        x="Into",
        y="From",
        hovermode="closest",
        hoverdistance=-1,
        height=max(380, 150 + 22 * len(names)),
        xaxis=axis | {"range": span},
        yaxis=axis | {"range": span[::-1]},
        shapes=[outline | {"type": "rect", "line": {"color": RED, "width": 3}}],
    )


def paired_bars(table: pd.DataFrame, quantity: str, hub: str, chosen: str) -> go.Figure:
    """For each language, its directions out of and into the hub. `table` is indexed by them."""
    traces = []
    for way, side, other, colour in (
        ("Out of", "src", "tgt", BLUE),
        ("Into", "tgt", "src", ORANGE),
    ):
        part = table[table[side] == hub]
        outline = {"color": RED, "width": np.where(part.index == chosen, 3, 0).tolist()}
        traces.append(
            go.Bar(
                x=part[quantity],
                y=part[other].map(language_name),
                name=f"{way} {language_name(hub)}",
                orientation="h",
                marker={"color": colour, "line": outline},
                unselected={"marker": {"opacity": 1}},
                customdata=[[direction] for direction in part.index],
                texttemplate="%{x:.1f}",
                textposition="outside",
                constraintext="none",
                textfont={"size": 11},
                cliponaxis=False,
                hovertemplate="%{y}: %{x:.1f}",
            )
        )
    others = table["tgt"].where(table["src"] == hub, table["src"]).map(language_name)
    order = table[quantity].groupby(others).mean().sort_values().index.tolist()
    axis = {"categoryarray": order, "range": [len(order) - 0.5, -0.5], "fixedrange": True}
    return figure(
        *traces,
        x=_title(quantity),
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
