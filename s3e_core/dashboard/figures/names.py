"""How many of the references' names are lost, and how soon S3E finds them."""

import pandas as pd
import plotly.graph_objects as go

from s3e_core.dashboard.figures.style import BLUE, GREY, RED, SKY, figure, line
from s3e_core.dashboard.text import hover


def losses_curve(counts: pd.DataFrame) -> go.Figure:
    """From `entities.losses_found`."""
    names, lost = ([0, *counts[column]] for column in ("names", "lost"))
    return figure(
        line(names, lost, "Highest S3E first", BLUE),
        line([0, names[-1]], [0, lost[-1]], "Chance", GREY, "dot"),
        x="Names checked",
        y="Losses found",
    )


def recall_bars(names: pd.DataFrame) -> go.Figure:
    counts = pd.crosstab(names["type"].map(hover), names["status"])
    bars = (
        go.Bar(x=counts.index, y=counts[s], text=counts[s], name=s.capitalize(), marker_color=c)
        for s, c in (("recalled", SKY), ("missed", RED))
        if s in counts
    )
    axis = {"categoryorder": "total descending"}
    return figure(*bars, y="Names", barmode="stack", xaxis=axis).update_traces(textangle=0)
