"""How well measures predict quality."""

import pandas as pd
import plotly.graph_objects as go

from s3e_core.analysis.targets import Target
from s3e_core.dashboard.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    figure,
    intervals_across,
    line,
    mark_x,
)
from s3e_core.dashboard.text import hover
from s3e_core.measures.catalog import BASELINES, label
from s3e_core.measures.entropy import ESTIMATORS

DRAW_TITLES = {
    "measure": "Measure",
    "estimator": "Estimate",
    "draws": "Draws",
    "alpha": "α",
    "rho": "Spearman's ρ with quality",
    "self_rho": "Self-ρ",
}


def intervals(table: pd.DataFrame, statistic: str) -> go.Figure:
    shown = table[table["tuned"].notna() | table["alpha"].isna()].sort_values(statistic)
    names = shown["measure"].map(label)
    is_baseline = shown["measure"].isin([m.name for m in BASELINES])
    kinds = {
        "Tuned S3E and SSS": (shown["alpha"].notna(), BLUE),
        "Plain surprisal and entropy": (is_baseline, GREY),
        "Other measures": (shown["alpha"].isna() & ~is_baseline, ORANGE),
    }
    traces = [
        intervals_across(shown[statistic][chosen], names[chosen], shown[chosen], name, colour)
        for name, (chosen, colour) in kinds.items()
    ]
    axis = {"categoryorder": "array", "categoryarray": names.tolist()}
    title = f"{statistic.capitalize()} correlation, with its 95% interval"
    return mark_x(figure(*traces, x=title, height=110 + 24 * len(shown), yaxis=axis), 0)


def against_baselines(table: pd.DataFrame, statistic: str) -> go.Figure:
    """The planned measure beside every baseline."""
    is_baseline = table["measure"].isin([m.name for m in BASELINES])
    return intervals(table[table["planned"] | is_baseline], statistic)


def lead(planned: pd.Series) -> go.Figure:
    row = planned.to_frame().T
    bounds = row[["gain_low", "gain_high"]].astype(float).set_axis(["low", "high"], axis=1)
    trace = intervals_across(row["gain"].astype(float), row["measure"].map(label), bounds)
    title = f"Gain of {label(planned['measure'])} on the best baseline, with its 95% interval"
    return mark_x(figure(trace, x=title, height=158, yaxis={"visible": False}), 0)


def rejection(curve: pd.DataFrame, measure: str, target: Target) -> go.Figure:
    orders = {
        "perfect": ("Perfect order", GREEN, "dash"),
        "measure": (label(measure), BLUE, "solid"),
        "random": ("Random order", GREY, "dot"),
    }
    traces = [
        line(curve["set_aside"], target.sign * curve[order], *style)
        for order, style in orders.items()
    ]
    return figure(
        *traces, x="Share set aside", y=hover(f"Mean {target.label}"), xaxis={"tickformat": ".0%"}
    )


def by_estimator(
    table: pd.DataFrame, x: str, y: str, baselines: pd.DataFrame | None = None
) -> go.Figure:
    traces = []
    for (estimator, name), colour in zip(ESTIMATORS.items(), (BLUE, ORANGE), strict=True):
        part = table[table["estimator"] == estimator]
        traces.append(line(part[x], part[y], name, colour, mode="lines+markers"))
    if baselines is not None:
        curves = baselines.dropna(subset=y).groupby("measure", sort=False)
        for (name, part), colour in zip(curves, (GREY, GREEN, PINK), strict=False):
            traces.append(line(part[x], part[y], label(name), colour, "dot", mode="lines+markers"))
    axis = {"type": "log", "tickvals": table["draws"].unique()} if x == "draws" else {}
    return figure(*traces, x=DRAW_TITLES[x], y=DRAW_TITLES[y], xaxis=axis)
