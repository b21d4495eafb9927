"""The process behind a job: `python -m s3e_core.pipeline.worker WORKSPACE NAME`."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace

from filelock import FileLock

from s3e_core.errors import S3EError
from s3e_core.pipeline.hardware import Hardware, tune_process
from s3e_core.pipeline.jobs import SPEC, Job, Status
from s3e_core.records.progress import Progress
from s3e_core.store import files
from s3e_core.store.workspace import Workspace


def _timed(steps: Iterator[Progress]) -> Iterator[tuple[Progress, float | None]]:
    """Each step with the seconds left of its pass. One pass's pace says nothing of the next's."""
    began, first = time.monotonic(), None
    for step in steps:
        now = step.counted
        if first is None or first.name != now.name:
            began, first = time.monotonic(), now
        gained = now.done - first.done
        yield step, (time.monotonic() - began) / gained * (now.total - now.done) if gained else None


def work(job: Job) -> None:
    # One job at a time, so that models are not loaded twice.
    with FileLock(job.path.parent / ".queue.lock", poll_interval=0.5):
        job.report(status := Status(state="running"))
        try:
            steps = job.spec().steps(job.workspace, job.name, Hardware())
            for step, seconds_left in _timed(steps):
                status = replace(
                    status,
                    stage=step.counted.name,
                    done=step.counted.done,
                    total=step.counted.total,
                    seconds_left=seconds_left,
                    notes=[*status.notes, *filter(None, [step.note])],
                )
                job.report(status)
        except S3EError as error:
            job.report(replace(status, state="failed", error=error.message))
        else:
            job.report(replace(status, state="done"))
            files.remove(job.path / SPEC)  # the run has its own copy of the input


if __name__ == "__main__":
    tune_process()
    work(Job(Workspace.at(sys.argv[1]), sys.argv[2]))
