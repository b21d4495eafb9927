"""How well each measure's order of systems agrees with people's."""

from typing import Any

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.comparison import measure_names, needs_translator
from s3e_core.analysis.significance import LEVEL
from s3e_core.errors import InputError, counted
from s3e_core.review.systems.ranking import are_enough, known_rows, paired, rank_by, shared_rows
from s3e_core.review.systems.yardsticks import (
    Yardstick,
    by_findings,
    find_yardstick,
    measured,
    scored,
)
from s3e_core.store.run import Run


def agreement(run: Run, against: str = "quality", alpha: float | None = None) -> pd.DataFrame:
    """For each measure, the share of pairs of systems that it orders as the scores do.

    This is the pairwise accuracy of Kocmi et al. (2021), where a measure's tie counts as half.
    A pair is clear if the scores part it at p < 0.05, after Holm's correction.
    """
    shared, people, table = shared_rows(run), scored(run, against), measure_table(run, alpha)
    yardsticks = [*(measured(run, name, table) for name in measure_names(run)), by_findings(run)]
    found = pd.DataFrame(
        {"measure": each.name, "needs_translator": needs_translator(run, each.name)} | record
        for each in yardsticks
        if (record := _agreement(shared, each, people))
    )
    if found.empty:
        raise InputError(f"Fewer than two sources have {people.label} for every system.")
    return found.sort_values("agreement", ascending=False, kind="stable", ignore_index=True)


def say_agreement(run: Run, name: str, against: str, alpha: float | None = None) -> str:
    """What the scores say and how far one measure agrees, or why there is none to report."""
    try:
        people = scored(run, against)
    except InputError as error:
        return str(error)
    yardstick = find_yardstick(run, name, alpha)
    found = _agreement(shared_rows(run), yardstick, people)
    if not found or not found["pairs"]:
        return f"Too few segments have {people.label} to order the systems by it."
    if (ranking := rank_by(run, people)).question:
        return ranking.verdict
    advice = ", so go by your scores" if found["agreement"] <= 0.5 else ""
    return (
        f"{ranking.verdict} {yardstick.label} orders {found['agreement']:.0%} of the "
        f"{counted(found['pairs'], 'pair')} of systems the same way. Chance would give 50%{advice}."
    )


def _agreement(shared: pd.DataFrame, yardstick: Yardstick, people: Yardstick) -> dict[str, Any]:
    rows = known_rows(shared, yardstick, people)
    if not are_enough(rows):
        return {}
    theirs, ours = paired(rows, people), paired(rows, yardstick)
    agreed = ((np.sign(theirs["lead"] * ours["lead"]) + 1) / 2)[theirs["lead"] != 0]
    clear = agreed[theirs["p"] < LEVEL]
    return {
        "agreement": agreed.mean(),
        "pairs": len(agreed),
        "clear_agreement": clear.mean(),
        "clear_pairs": len(clear),
    }
