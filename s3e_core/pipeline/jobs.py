"""Jobs that pages start: each runs in a process of its own, and outlives the tab and the server."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import psutil
from filelock import FileLock

from s3e_core.errors import DamagedError, InputError, Message
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.specs import Spec, read_spec, write_spec
from s3e_core.records.test_set import Corpus
from s3e_core.store import files
from s3e_core.store.workspace import Workspace, check_name

SPEC = "spec.json"  # apart from job.json, which pages read each second
_DAMAGE = (DamagedError, TypeError, *files.DAMAGE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """`state` is queued, running, done, failed or cancelled. The figures are those of `stage`."""

    state: str = "queued"
    stage: str = ""
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    notes: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def write(self, path: Path) -> None:
        notes = [Message(note).as_json() for note in self.notes]
        said = {"notes": notes, "error": Message(self.error).as_json()}
        files.write_json(path, asdict(self) | said)

    @classmethod
    def read(cls, path: Path) -> "Status | None":
        if (fields := files.read_json(path)) is None:
            return None
        notes = [Message.from_json(note) for note in fields["notes"]]
        return cls(**fields | {"notes": notes, "error": Message.from_json(fields["error"])})


@dataclass(frozen=True, slots=True)
class Job:
    """Named after its run. Its folder holds the input, so a failed job can be tried again."""

    workspace: Workspace
    name: str

    @property
    def path(self) -> Path:
        return self.workspace.path / "jobs" / check_name(self.name)

    @property
    def kind(self) -> str:
        with suppress(*_DAMAGE):  # `status` tells of it
            return files.read_json(self.path / "job.json")["kind"]
        return "score"

    def holds_other_input(self, corpus: Corpus) -> bool:
        """Whether starting on this corpus would lose one that has not been scored."""
        try:
            spec = self.spec()
        except _DAMAGE:  # what its folder holds may be the only copy
            return (status := self.status()) is not None and status.state != "done"
        return isinstance(spec, ScoringSpec) and _texts(spec.corpus) != _texts(corpus)

    def spec(self) -> Spec:
        return read_spec(self.path / SPEC, self.kind)

    def start(self, spec: Spec) -> None:
        with self._guard():
            self._require_idle()
            shutil.rmtree(self.path, ignore_errors=True)
            write_spec(self.path / SPEC, spec)
            files.write_json(self.path / "job.json", {"kind": spec.kind})
            self._launch()

    def retry(self) -> None:
        with self._guard():
            self._require_idle()
            self._launch()

    def _guard(self) -> FileLock:
        with files.writing(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path.parent / ".submit.lock")

    def _require_idle(self) -> None:
        if self._process():
            raise InputError(f"'{self.name}' is already being scored. Wait for it, or cancel it.")

    def _launch(self) -> None:
        self.report(Status())
        module = "s3e_core.pipeline.worker"
        with files.writing(self.path), (self.path / "log.txt").open("wb") as log:
            process = psutil.Popen(
                [sys.executable, "-P", "-m", module, os.fspath(self.workspace.path), self.name],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                # On Windows, a hidden console of its own: closing the server's would end it.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        files.write_json(self.path / "process.json", [process.pid, process.create_time()])

    def report(self, status: Status) -> None:
        status.write(self.path / "status.json")

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, *_DAMAGE):
            pid, started = files.read_json(self.path / "process.json", (None, 0))
            process = pid and psutil.Process(pid)
            # After a reboot, the number may belong to some other process.
            is_ours = process and abs(process.create_time() - started) < 2
            if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _reported(self, is_alive: bool) -> Status | None:
        """A damaged record fails this job alone. A worker that lives will write it again."""
        try:
            files.read_json(self.path / "job.json")
            return Status.read(self.path / "status.json")
        except _DAMAGE:
            error = f"This job's record is damaged, in {self.path}. Finished work is kept."
            return Status() if is_alive else Status(state="failed", error=error)

    def status(self) -> Status | None:
        alive = self._process()  # first, since a worker reports and then exits
        if (status := self._reported(bool(alive))) is None:
            return None
        just_started = time.time() - self.path.stat().st_mtime < 2
        if status.active and not alive and not just_started:
            error = (
                "The worker stopped without finishing: the machine restarted, or memory or disk "
                f"space ran out. Finished work is kept, so resume it. Its log is in {self.path}."
            )
            return replace(status, state="failed", error=error)
        return status

    def cancel(self) -> None:
        """Parts are written atomically, so the worker can be stopped at any moment."""
        if process := self._process():
            self._report_cancelled()  # first, or another tab would take the worker for dead
            with suppress(psutil.Error):
                process.kill()
                process.wait(10)
            self._report_cancelled()  # the worker may have had the last word

    def _report_cancelled(self) -> None:
        if (status := self._reported(True) or Status()).active:
            self.report(replace(status, state="cancelled"))

    def dismiss(self) -> None:
        self.cancel()
        shutil.rmtree(self.path, ignore_errors=True)


def _texts(corpus: Corpus) -> list[tuple[str, str | None]]:
    return [(segment.source, segment.hypothesis) for segment in corpus.segments]


def jobs(workspace: Workspace) -> list[tuple[Job, Status]]:
    found = (
        Job(workspace, path.parent.name) for path in sorted(workspace.path.glob("jobs/*/job.json"))
    )
    return [(job, status) for job in found if (status := job.status())]


def require_unfollowed(workspace: Workspace, name: str) -> None:
    """Refuse to delete a run whose marks and scores a job is about to take."""
    for job, status in jobs(workspace):
        with suppress(*_DAMAGE):
            if status.active and getattr(job.spec(), "since", None) == name:
                raise InputError(
                    f"The job '{job.name}' follows '{name}', and needs it. Wait for that job, or "
                    "cancel it."
                )
