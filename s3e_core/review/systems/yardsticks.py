"""What systems can be ranked by, the best evidence first: people, a strong judge, findings."""

from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.comparison import caution, covers_most, is_strong, measure_names
from s3e_core.analysis.targets import all_targets, default_target, find_target
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError
from s3e_core.records.draws import Array
from s3e_core.review.findings.records import Severity
from s3e_core.review.findings.switches import shown_findings
from s3e_core.store.run import Run

FINDINGS, FINDINGS_LABEL = "findings", "Findings per 100 segments"
FINDINGS_MEANING = "Failed checks and reasons for doubt. Each kind counts once in a segment."


class Strength(Enum):
    """What a ranking may claim. See "Ranking systems" in docs/review/results.md."""

    QUALITY = auto()  # the best system, and the worst
    FAULTS = auto()  # only a system that is far worse than all others
    NONE = auto()


@dataclass(frozen=True, slots=True)
class Yardstick:
    name: str
    label: str
    values: Array  # as exported, shape (segments,)
    sign: int  # 1 if higher is better, and else -1
    evidence: Strength
    warning: str | None = None
    per: int = 1  # `values` are multiplied by it, so that their mean is for so many segments


def people_of(run: Run) -> str | None:
    """The column that stands for people's judgement, unless the user names another."""
    name = default_target(run)
    return name if name != "marks" and name in all_targets(run) else None


def measured(run: Run, name: str, table: pd.DataFrame) -> Yardstick:
    used, evidence, warning = run.measures[name], Strength.NONE, caution(run, name)
    if is_strong(run, name) and covers_most(run, np.isfinite(run.judged_scores[name])):
        evidence = Strength.QUALITY
    elif is_strong(run, name):
        warning = (
            f"{used.label} is blank for many segments, and the others may be no fair sample. "
            "Have all of them judged."
        )
    sign = 1 if used.higher_is_better else -1
    return Yardstick(name, used.label, table[name].to_numpy(), sign, evidence, warning)


def scored(run: Run, name: str) -> Yardstick:
    target = find_target(run, name)
    return Yardstick(target.column, target.title, target.scores, target.sign, Strength.QUALITY)


def by_findings(run: Run, gravest_only: bool = False) -> Yardstick:
    """Findings, less those of a judge that has read only some segments."""
    partial = {
        finding["name"]
        for judged in run.judged.values()
        if not covers_most(run, judged.has_verdict)
        for findings in judged.findings.values()
        for finding in findings
    }
    severities = (Severity.FAILURE,) if gravest_only else (Severity.FAILURE, Severity.REASON)
    counts = np.where(run.ranked, 0.0, np.nan)
    for row, findings in shown_findings(run).items():
        counts[row] += len({f.name for f in findings if f.severity in severities} - partial)
    warning = (
        "Findings show a broken engine, but can't choose among good ones: a good, free "
        "translation gets more of them than a literal one."
    )
    return Yardstick(FINDINGS, FINDINGS_LABEL, 100 * counts, -1, Strength.FAULTS, warning, per=100)


def find_yardstick(run: Run, name: str, alpha: float | None = None) -> Yardstick:
    measures, targets = measure_names(run), all_targets(run)
    require_choice(name, dict.fromkeys([*targets, FINDINGS, *measures]), f"measure of '{run.name}'")
    if name in measures:
        return measured(run, name, measure_table(run, alpha))
    return scored(run, name) if name in targets else by_findings(run)


def best_yardsticks(run: Run) -> list[Yardstick]:
    """People's scores, strong judges and findings, as far as the run has them."""
    found, table = [], measure_table(run)
    with suppress(InputError):  # too few scores, or all the same
        found += [scored(run, people)] if (people := people_of(run)) else []
    judges = (measured(run, name, table) for name in run.judged_scores)
    return [
        *found,
        *(each for each in judges if each.evidence is Strength.QUALITY),
        by_findings(run),
    ]
