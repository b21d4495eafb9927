"""How far the review of a run has come, and what it has found."""

import pandas as pd

from s3e_core.findings.switches import kinds
from s3e_core.review.approval import approved_rows
from s3e_core.review.review import Review
from s3e_core.store.run import Run

STATES = {
    "fine": "Read, and fine",
    "corrected": "Read, and corrected",
    "wrong": "Read, wrong and not corrected",
    "approved": "Not read, approved by sampling",
    "open": "Not read, not approved",
}


def states(run: Run) -> pd.Series:
    """One of `STATES` for each segment that could be reviewed."""
    known = dict.fromkeys(approved_rows(run), "approved")
    known |= {row: mark.verdict for row, mark in run.annotations.marks.items()}
    rows = Review(run).segments().index
    return pd.Series([known.get(row, "open") for row in rows], rows, str)


def tally(run: Run) -> pd.DataFrame:
    """Segments and source words in each state. A repeat has no words."""
    groups = Review(run).rank().table["words"].groupby(states(run))
    return groups.agg(segments="size", words="sum").reindex(list(STATES), fill_value=0)


def labels(
    run: Run, table: pd.DataFrame, columns: tuple[str, ...] = ("checks", "reasons", "cautions")
) -> pd.Series:
    """For each row of a ranking, the labels of its findings."""
    known = kinds(run)
    rows = table[list(columns)].itertuples(index=False)
    found = [[known[name].label for names in row for name in names] for row in rows]
    return pd.Series(found, table.index, object)


def by_reason(run: Run) -> pd.DataFrame:
    """For each reason or check, the segments that have it, and those read and found wrong."""
    state = states(run)
    table = pd.DataFrame(
        {
            "reason": labels(run, Review(run).segments()),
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
    found = labels(
        run, queue[~queue["repeat"]], ("checks", "reasons")
    )  # a caution puts nothing in it
    counts = found.explode().value_counts()
    if counts.empty:
        return None
    parts = [f"{label} ({count:,})" for label, count in counts.items()]
    rest = sum(not each for each in found)
    others = f" The other {rest:,} are here for their rank alone." if rest else ""
    return f"Found or suspected: {', '.join(parts)}.{others}"
