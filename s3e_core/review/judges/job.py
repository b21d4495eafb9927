"""Adding a judge to a run, for all of its segments or for the top of its queue."""

from collections.abc import Iterator
from typing import NamedTuple

from s3e_core.analysis.labelling import can_name
from s3e_core.config.functions import Function
from s3e_core.config.settings import JUDGES, Judging, require_own_name
from s3e_core.records.progress import Progress
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.stored import project_of
from s3e_core.review.judges.own import OwnJudge
from s3e_core.review.judges.protocol import (
    Brief,
    Judge,
    StoppedError,
    declaration,
    make_judge,
    verdicts,
)
from s3e_core.review.triage.review import Review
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


class _Plan(NamedTuple):
    judge: Judge
    cases: list[Case]  # those that the run holds no verdict on, of the same model and version
    total: int
    notes: list[str]


def _plan(workspace: Workspace, run: Run, asked: Judging, device: str) -> _Plan:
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
    cases = list(project_of(run).cases(rows_to_judge(run, name, asked.words, asked.share)))
    total, earlier, notes = len(cases), run.judged.get(name), []
    if isinstance(asked.model, Function):
        is_free = name in run.verdicts or (can_name(run, name) and name not in given_columns(run))
        require_own_name(name, JUDGES if is_free else [name], "judge")
        judge: Judge = OwnJudge(name, asked.model, asked.lower_is_better)
    else:
        judge = make_judge(name, brief)
    if earlier and earlier.declaration == declaration(name, judge):
        cases = [case for case in cases if not earlier.has_verdict[case.row]]
    elif earlier:
        notes.append(f"These verdicts replace the earlier ones, by {earlier.declaration.model}.")
    if not total:
        return _Plan(judge, [], 0, ["The budget covers no segment that has a translation."])
    return _Plan(judge, cases, total, notes + judge.notes(cases))


def forecast(workspace: Workspace, run: Run, asked: Judging) -> tuple[int, list[str]]:
    """How many segments the job would judge, and what it would say first, such as its cost."""
    plan = _plan(workspace, run, asked, "auto")
    return len(plan.cases), plan.notes


def judge_steps(
    workspace: Workspace, run_name: str, asked: Judging, device: str = "auto"
) -> Iterator[Progress]:
    workspace.require_changeable(run_name)
    with workspace.lock(run_name):
        run = scoring_run(workspace.open(run_name))
        judge, cases, total, notes = _plan(workspace, run, asked, device)
        done, unjudged = total - len(cases), 0
        for note in [*notes, ""]:
            yield Progress(done, total, note)
        for start in range(0, len(cases), judge.batch):
            batch = cases[start : start + judge.batch]
            try:
                add_verdicts(run.path, table := verdicts(asked.judge, judge, batch))
            except StoppedError as error:
                declared = declaration(asked.judge, judge)
                add_verdicts(run.path, verdicts_table(declared, error.verdicts))
                raise
            done, unjudged = done + len(batch), unjudged + len(batch) - len(table)
            yield Progress(done, total)
        merge_verdicts(run.path)
        if unjudged:
            note = f"The judge gave no usable answer for {unjudged:,} of the {total:,} segments."
            yield Progress(done, total, f"{note} They count as not judged.")
