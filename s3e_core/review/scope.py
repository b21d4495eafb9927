"""The part of a run that a queue is made from."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from s3e_core.errors import InputError
from s3e_core.review.checked import checked, findings
from s3e_core.review.checks import CHECKS
from s3e_core.review.queue import Ranking, rank
from s3e_core.settings import require_choice
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    system: str | None = None
    doc: str | None = None
    skip_matches: bool = False  # those that the file calls a match of 100% or more
    skip_checks: tuple[str, ...] = ()  # beside those that are switched off for the run

    def __post_init__(self) -> None:
        for name in self.skip_checks:
            require_choice(name, CHECKS, "check")


def _column(run: Run, extra: str) -> pd.Series:
    cells = (extras.get(extra) for extras in run.extras)
    return pd.Series(["" if cell is None else str(cell) for cell in cells], dtype=str)


def values(run: Run, extra: str) -> list[str]:
    """The systems or documents of a run, in the order of its file."""
    return [value for value in _column(run, extra).unique() if value]


def full_matches(run: Run) -> pd.Series:
    def is_full(cell: str) -> bool:
        percent = re.fullmatch(r"\s*(\d+)(?:[.,]\d*)?\s*%?\s*", cell)
        return bool(percent and int(percent[1]) >= 100)

    return _column(run, "match").map(is_full).astype(bool)


def ranking_of(
    run: Run,
    scope: Scope,
    measure: str | None = None,
    alpha: float | None = None,
    found: pd.DataFrame | None = None,
) -> tuple[Ranking, str | None]:
    """The ranking, and a note on what the scope left out. `found` is `findings(run)`, if kept."""
    table = checked(run, findings(run) if found is None else found)
    for column in ("checks", "cautions") if scope.skip_checks else ():
        table[column] = [
            " ".join(name for name in names.split() if name not in scope.skip_checks)
            for names in table[column]
        ]
    part = table
    for extra, wanted in (("system", scope.system), ("doc", scope.doc)):
        if wanted is not None:
            if not (known := values(run, extra)):
                raise InputError(f"The file of '{run.name}' names no {extra}. Leave --{extra} out.")
            require_choice(wanted, known, f"{extra} of this run")
            part = part[(_column(run, extra) == wanted)[part.index]]
    notes = []
    if others := len(table) - len(part):
        notes.append(f"{others:,} segments of other systems or documents were left out.")
    if scope.skip_matches:
        is_full = full_matches(run)[part.index]
        part = part[~is_full]
        notes.append(f"{is_full.sum():,} matches of 100% were left out.")
    ranking = replace(rank(run, measure, alpha, part), skipped=len(run) - len(table))
    return ranking, " ".join(notes) or None
