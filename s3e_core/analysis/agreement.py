"""How well each measure's order of systems agrees with people's."""

from typing import Any

import numpy as np
import pandas as pd

from s3e_core.analysis.significance import LEVEL
from s3e_core.analysis.stand_in import needs_translator
from s3e_core.analysis.systems import (
    Yardstick,
    known_rows,
    measure_names,
    measured,
    paired,
    rank_by,
    scored,
    shared_rows,
)
from s3e_core.analysis.targets import all_targets, default_target
from s3e_core.errors import InputError
from s3e_core.measures.catalog import label
from s3e_core.review.columns import measure_table
from s3e_core.store.run import Run


def people_of(run: Run) -> str | None:
    """The column that stands for people's judgement, unless the user names another."""
    name = default_target(run)
    return name if name != "marks" and name in all_targets(run) else None


def agreement(run: Run, against: str = "quality", alpha: float | None = None) -> pd.DataFrame:
    """For each measure, the share of pairs of systems that it orders as the scores do.

    This is the pairwise accuracy of Kocmi et al. (2021), where a measure's tie counts as half.
    A pair is clear if the scores part it at p < 0.05, after Holm's correction.
    """
    shared, people, table = shared_rows(run), scored(run, against), measure_table(run, alpha)
    found = pd.DataFrame(
        {"measure": name, "needs_translator": needs_translator(run, name)} | record
        for name in measure_names(run)
        if (record := _agreement(shared, measured(run, name, table), people))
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
    found = _agreement(shared_rows(run), measured(run, name, measure_table(run, alpha)), people)
    if not found or not found["pairs"]:
        return f"Too few segments have {people.label} to order the systems by it."
    advice = ", so go by your scores" if found["agreement"] <= 0.5 else ""
    return (
        f"{rank_by(run, people).verdict} {label(name)} orders {found['agreement']:.0%} of the "
        f"{found['pairs']} pair(s) of systems the same way. Chance would give 50%{advice}."
    )


def _agreement(shared: pd.DataFrame, yardstick: Yardstick, people: Yardstick) -> dict[str, Any]:
    rows = known_rows(shared, yardstick, people)
    if len(rows.index.unique("source")) < 2:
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
