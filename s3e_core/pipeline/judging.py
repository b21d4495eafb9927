"""Adding a judge to a run, for all of its segments or for the top of its queue."""

from collections.abc import Iterator

from s3e_core.findings.stored import project_of
from s3e_core.judges.protocol import Brief, declaration, make_judge, verdicts
from s3e_core.records import Progress
from s3e_core.review.review import Review
from s3e_core.store.judged import add_verdicts, merge_verdicts
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run


def rows_to_judge(run: Run, name: str, words: int | None, share: float | None) -> list[int]:
    """The most doubtful first, so that cheap doubt decides where a dear judge is spent.

    The judge's own findings don't count, or each job would choose other rows than the last.
    """
    before = Run(run.path)
    before.judged = {other: judged for other, judged in run.judged.items() if other != name}
    ranking = Review(before).rank()
    is_all = words is None and share is None
    return (ranking.table if is_all else ranking.queue(words, share)).index.tolist()


def judge_steps(
    workspace: Workspace,
    run_name: str,
    name: str,
    brief: Brief,
    words: int | None = None,
    share: float | None = None,
) -> Iterator[Progress]:
    """It goes on from what the run holds of the same model and version."""
    workspace.require_changeable(run_name)
    with workspace.lock(run_name):
        run = scoring_run(workspace.open(run_name))
        cases = list(project_of(run).cases(rows_to_judge(run, name, words, share)))
        judge, total, earlier = make_judge(name, brief), len(cases), run.judged.get(name)
        notes = []
        if earlier and earlier.declaration == declaration(name, judge):
            cases = [case for case in cases if not earlier.has_verdict[case.row]]
        elif earlier:
            notes.append(f"These verdicts replace those of {earlier.declaration.model}.")
        done, unjudged = total - len(cases), 0
        for note in [*notes, *judge.notes(cases), ""]:
            yield Progress(done, total, note)
        for start in range(0, len(cases), judge.batch):
            batch = cases[start : start + judge.batch]
            add_verdicts(run.path, table := verdicts(name, judge, batch))
            done, unjudged = done + len(batch), unjudged + len(batch) - len(table)
            yield Progress(done, total)
        merge_verdicts(run.path)
        if unjudged:
            note = f"The judge gave no usable answer for {unjudged:,} of the {total:,} segments."
            yield Progress(done, total, f"{note} They count as not judged.")
