"""Adding a judge to a run, for all of its segments or for the top of its queue."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from s3e_core.analysis.labelling import can_name
from s3e_core.config.functions import Function
from s3e_core.config.settings import require_own_name
from s3e_core.pipeline.hardware import Hardware
from s3e_core.records.progress import Progress
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.stored import project_of
from s3e_core.review.judges.kinds import JUDGES
from s3e_core.review.judges.protocol import (
    Brief,
    Judge,
    OwnJudge,
    StoppedError,
    declaration,
    make_judge,
)
from s3e_core.review.triage.workbench import Review
from s3e_core.store.judged import add_verdicts, merge_verdicts, verdicts_table
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run


def rows_to_judge(run: Run, name: str, words: int | None, share: float | None) -> list[int]:
    """The most doubtful first, so that cheap doubt decides where a dear judge is spent.

    The judge's own findings don't count, or each job would choose other rows than the last.
    """
    before = Run(run.path)
    before.verdicts = {other: judged for other, judged in run.verdicts.items() if other != name}
    ranking = Review(before).rank()
    is_all = words is None and share is None
    return (ranking.table if is_all else ranking.queue(words, share)).index.tolist()


def lacking(run: Run, name: str, judge: Judge, cases: list[Case]) -> tuple[list[Case], list[str]]:
    """The cases that have no verdict of this model and version, and what to say before judging."""
    earlier, notes = run.judged.get(name), []
    if earlier and earlier.declaration == declaration(name, judge):
        cases = [case for case in cases if not earlier.has_verdict[case.row]]
    elif earlier:
        notes.append(f"These verdicts replace the earlier ones, by {earlier.declaration.model}.")
    return cases, notes + judge.notes(cases)


def judging(run: Run, name: str, judge: Judge, cases: list[Case]) -> Iterator[tuple[int, int]]:
    """Judge the cases into the run, whose lock the caller holds.

    After each batch, it gives how many have been read, and how many of those got a verdict.
    """
    judged = 0
    for start in range(0, len(cases), judge.batch):
        batch = cases[start : start + judge.batch]
        try:
            given = {case.row: v for case, v in zip(batch, judge(batch), strict=True) if v}
        except StoppedError as error:
            add_verdicts(run.path, verdicts_table(declaration(name, judge), error.verdicts))
            raise
        add_verdicts(run.path, verdicts_table(declaration(name, judge), given))
        judged += len(given)
        yield start + len(batch), judged
    merge_verdicts(run.path)


class _Plan(NamedTuple):
    judge: Judge
    cases: list[Case]  # those still to judge
    total: int
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class JudgingSpec:
    """A judge to add to a run. A budget limits it to the top of the queue."""

    kind: ClassVar[str] = "judge"
    judge: str
    model: str | None = None
    endpoint: str | None = None
    words: int | None = None
    share: float | None = None
    lower_is_better: bool = False  # of a judge whose `model` is the user's `Function`

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        workspace.require_changeable(name)
        with workspace.lock(name):
            run = scoring_run(workspace.open(name))
            judge, cases, total, notes = _plan(workspace, run, self, hardware.device)
            done, unjudged = total - len(cases), 0
            for note in [*notes, ""]:
                yield Progress(done, total, note)
            for read, judged in judging(run, self.judge, judge, cases):
                unjudged = read - judged
                yield Progress(done + read, total)
            if unjudged:
                said = (
                    f"The judge gave no usable answer for {unjudged:,} of the {total:,} segments."
                )
                yield Progress(total, total, f"{said} They count as not judged.")


def _plan(workspace: Workspace, run: Run, asked: JudgingSpec, device: str) -> _Plan:
    brief = Brief(
        pair=run.pair,
        cache=workspace.cache,
        model=asked.model,
        endpoint=asked.endpoint,
        terms=project_of(run).terms,
        precision=run.settings.precision,
        device=device,
    )
    name = asked.judge
    chosen = list(project_of(run).cases(rows_to_judge(run, name, asked.words, asked.share)))
    if isinstance(asked.model, Function):
        is_free = name in run.verdicts or (can_name(run, name) and name not in given_columns(run))
        require_own_name(name, JUDGES if is_free else [name], "judge")
        judge: Judge = OwnJudge(name, asked.model, asked.lower_is_better)
    else:
        judge = make_judge(name, brief)
    if not chosen:
        return _Plan(judge, [], 0, ["The budget covers no segment that has a translation."])
    cases, notes = lacking(run, name, judge, chosen)
    return _Plan(judge, cases, len(chosen), notes)


def forecast(workspace: Workspace, run: Run, asked: JudgingSpec) -> tuple[int, list[str]]:
    """How many segments the job would judge, and what it would say first, such as its cost."""
    plan = _plan(workspace, run, asked, "auto")
    return len(plan.cases), plan.notes


def specs() -> list[type[JudgingSpec]]:
    return [JudgingSpec]
