"""Systems, best first."""

import plotly.graph_objects as go

from s3e_core.analysis.systems import Ranking
from s3e_core.dashboard.figures.style import BLUE, error_bars, figure
from s3e_core.dashboard.text import hover


def means(ranking: Ranking) -> go.Figure:
    table = ranking.table
    points = go.Scatter(
        x=table["mean"],
        y=table["system"].map(hover),
        mode="markers",
        name="",
        marker={"color": BLUE, "size": 9},
        error_x=error_bars(table["mean"], table["low"], table["high"]) | {"color": BLUE},
    )
    return figure(
        points,
        x=hover(f"{ranking.title}: mean and 95% interval", 200),
        height=110 + 24 * len(table),
        yaxis={"type": "category", "range": [len(table) - 0.5, -0.5], "dtick": 1},
    )
