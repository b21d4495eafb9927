"""XMI by direction."""

import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    SCALE,
    error_bars,
    figure,
    line,
    mark_x,
)
from s3e_core.languages import language_name

QUANTITIES = {"xmi": "XMI", "h_mt": "H_MT", "h_lm": "H_LM", "bleu": "BLEU"}
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def matrix(table: pd.DataFrame, quantity: str, languages: list[str]) -> go.Figure:
    """Directions that weren't measured stay empty."""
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
        colorbar={"title": QUANTITIES[quantity], "thickness": 12},
    )
    # A heatmap's cells can't be selected, so an unseen point lies on each.
    targets = go.Scatter(
        x=table["tgt"].map(language_name),
        y=table["src"].map(language_name),
        mode="markers",
        marker={"symbol": "square", "size": min(60, 420 // len(names)), "opacity": 0},
        selected={"marker": {"opacity": 0}},
        unselected={"marker": {"opacity": 0}},
        customdata=table[["src", "tgt"]].to_numpy().tolist(),
        text=table[quantity].map("{:.1f}".format),
        hovertemplate="%{y} to %{x}: %{text}<extra></extra>",
        showlegend=False,
    )
    span, axis = [-0.5, len(names) - 0.5], {"showgrid": False, "dtick": 1, "fixedrange": True}
    return figure(
        heatmap,
        targets,
        x="Into",
        y="From",
        height=max(380, 150 + 22 * len(names)),
        xaxis=axis | {"range": span},
        yaxis=axis | {"range": span[::-1]},
    )


def _rows_height(paired: pd.DataFrame) -> int:
    return max(220, 100 + 20 * len(paired))


def into_and_out(paired: pd.DataFrame, pivot: str) -> go.Figure:
    names, name = paired["language"].map(language_name), language_name(pivot)
    x = [value for row in paired.itertuples() for value in (row.into, row.out_of, None)]
    links = line(x, names.repeat(3), "", GREY, showlegend=False, hoverinfo="skip")
    ends = [
        go.Scatter(
            x=paired[column],
            y=names,
            name=label,
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": symbol},
        )
        for column, label, colour, symbol in (
            ("into", f"Into {name}", ORANGE, "square"),
            ("out_of", f"Out of {name}", BLUE, "circle"),
        )
    ]
    return figure(
        links, *ends, x="XMI, bits a sentence", height=_rows_height(paired), yaxis={"dtick": 1}
    )


def differences(paired: pd.DataFrame) -> go.Figure:
    points = go.Scatter(
        x=paired["difference"],
        y=paired["language"].map(language_name),
        mode="markers",
        name="",
        marker={"color": BLUE, "size": 9},
        error_x=error_bars(paired["difference"], paired["low"], paired["high"]) | {"color": BLUE},
    )
    chart = figure(points, x="Out less into, bits", height=_rows_height(paired), yaxis={"dtick": 1})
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
                name=f"into {target}",
                mode="markers",
                marker=marker,
                hovertext=part["src"] + "→" + part["tgt"],
            )
        )
    return figure(*traces, x="XMI, bits a sentence", y="BLEU", height=460)
