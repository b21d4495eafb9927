"""How far the review of a run has come, and what it has found."""

import pandas as pd

from s3e_core.review.approval import approved_rows
from s3e_core.review.checks import CHECKS
from s3e_core.review.queue import Ranking
from s3e_core.review.reasons import REASONS, reason_names
from s3e_core.store.run import Run

STATES = {
    "fine": "Read, and fine",
    "corrected": "Read, and corrected",
    "wrong": "Read, wrong and not corrected",
    "approved": "Not read, approved by sampling",
    "open": "Not read, not approved",
}


def states(run: Run, ranking: Ranking) -> pd.Series:
    """One of `STATES` for each row of the ranking."""
    known = dict.fromkeys(approved_rows(run, ranking.table), "approved")
    known |= {row: mark.verdict for row, mark in run.annotations.marks.items()}
    rows = ranking.table.index
    return pd.Series([known.get(row, "open") for row in rows], rows, str)


def tally(run: Run, ranking: Ranking) -> pd.DataFrame:
    """Segments and source words in each state. A repeat has no words."""
    groups = ranking.table["words"].groupby(states(run, ranking))
    return groups.agg(segments="size", words="sum").reindex(list(STATES), fill_value=0)


def labels(run: Run, table: pd.DataFrame) -> pd.Series:
    """For each row of a ranking, the labels of its failed checks, reasons and cautions."""
    reasons = reason_names(run)
    found = [
        [CHECKS[name].label for name in checks.split()]
        + [REASONS[name].label for name in dict.fromkeys(reasons[row])]
        + [CHECKS[name].label for name in cautions.split()]
        for row, checks, cautions in table[["checks", "cautions"]].itertuples()
    ]
    return pd.Series(found, table.index, object)


def by_reason(run: Run, ranking: Ranking) -> pd.DataFrame:
    """For each reason or check, the segments that have it, and those read and found wrong."""
    state = states(run, ranking)
    table = pd.DataFrame(
        {
            "reason": labels(run, ranking.table),
            "segments": 1,
            "read": ~state.isin(["approved", "open"]),
            "wrong": state.isin(["wrong", "corrected"]),
        }
    )
    counts = table.explode("reason").groupby("reason", dropna=False).sum()
    named = counts[counts.index.notna()].sort_values(["wrong", "segments"], ascending=False)
    return pd.concat([named, counts[counts.index.isna()].rename(lambda _: "No stated reason")])


def describe_reasons(run: Run, queue: pd.DataFrame) -> str | None:
    """Why the queue's segments are in it."""
    found = labels(run, queue[~queue["repeat"]].assign(cautions=""))  # they put nothing in it
    counts = found.explode().value_counts()
    if counts.empty:
        return None
    parts = [f"{label} ({count:,})" for label, count in counts.items()]
    rest = sum(not each for each in found)
    others = f" The other {rest:,} are here for their rank alone." if rest else ""
    return f"Found or suspected: {', '.join(parts)}.{others}"
