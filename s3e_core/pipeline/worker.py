"""The process behind a job: `python -m s3e_core.pipeline.worker WORKSPACE NAME`."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace

from filelock import FileLock

from s3e_core.config.settings import Judging, Settings, XmiSettings
from s3e_core.errors import S3EError
from s3e_core.pipeline.hardware import Hardware, tune_process
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.pipeline.scoring import score_steps
from s3e_core.pipeline.xmi import xmi_steps
from s3e_core.records.progress import Progress
from s3e_core.records.test_set import Corpus
from s3e_core.review.judges.job import judge_steps
from s3e_core.store import files, migrations, originals, schema
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair


def _steps(job: Job) -> Iterator[Progress]:
    spec = files.read_json(job.path / "job.json")
    if spec["kind"] == "judge":
        return judge_steps(job.workspace, job.name, Judging(**spec["settings"]))
    table = files.read_table(job.path / "input.parquet")
    if spec["kind"] == "xmi":
        return xmi_steps(
            table.to_pydict(), job.name, XmiSettings(**spec["settings"]), job.workspace, "auto"
        )
    # A job of format 1 describes no original, and has one only of XLIFF.
    original = spec.get("original", (job.path / "original").exists() and {"format": "xliff"})
    kept = spec.get("originals", migrations.originals_from_2(original, spec["name"]))
    corpus = Corpus(
        segments=schema.segments_from(table),
        name=spec["name"],
        columns=spec["columns"],
        originals=originals.read(job.path, kept),
        fingerprints=tuple(spec.get("fingerprints", ())),
        annotations=spec.get("annotations", {}),
    )
    settings = Settings(**spec["settings"])
    pair, since = Pair(*spec["pair"]), spec.get("since")
    return score_steps(
        corpus, pair, job.name, settings, job.workspace, Hardware(), since, spec.get("draws_for")
    )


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
            for step, seconds_left in _timed(_steps(job)):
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
            for path in (job.path / "input.parquet", *job.path.glob("original*")):
                path.unlink(missing_ok=True)  # the run has its own copy


if __name__ == "__main__":
    tune_process()
    work(Job(Workspace.at(sys.argv[1]), sys.argv[2]))
