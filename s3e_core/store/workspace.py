"""A folder of runs, with their locks and the cache."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path

from s3e_core.config.paths import EXAMPLES
from s3e_core.errors import Command, InputError, Option, S3EError, StoreError, counted
from s3e_core.formats.file import storable
from s3e_core.store import files
from s3e_core.store.cache import Cache
from s3e_core.store.folder import INPUT
from s3e_core.store.manifest import read_manifest
from s3e_core.store.run import Run
from s3e_core.store.xmi_run import XmiRun

_ENDPOINTS = "endpoints.txt"
_NAME = re.compile(r"\w(?:[\w.+ -]{0,58}[\w+-])?")
LISTING = ("name", "kind", "languages", "segments", "state", "created", "signature")


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"'{name}' can't name a run. Use up to 60 letters, digits, spaces, dots and "
            "hyphens, starting with a letter or a digit."
        )
    return name


@dataclass(frozen=True, slots=True)
class Workspace:
    """A user's runs. The examples that ship are listed with them, but are never written."""

    path: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str] | None = None) -> "Workspace":
        chosen = path or os.environ.get("S3E_HOME") or user_data_path("s3e", appauthor=False)
        folder = Path(chosen).expanduser().resolve()
        if str(folder) != storable(str(folder)):  # Arrow opens no such path
            raise InputError(f"The workspace's path {str(folder)!a} is not UTF-8. Rename it.")
        return cls(folder)

    @property
    def cache(self) -> Cache:
        return Cache(self.path / "cache")

    def run_path(self, name: str) -> Path:
        return self.path / "runs" / check_name(name)

    def find(self, name: str) -> Path | None:
        paths = (self.run_path(name), EXAMPLES / name)
        return next((path for path in paths if path.is_dir()), None)

    def names(self) -> list[str]:
        """The names of the runs: the user's own, newest first, and then the examples."""
        own = sorted(self.path.glob("runs/*/"), key=_last_started, reverse=True)
        names = (path.name for path in (*own, *sorted(EXAMPLES.glob("*/"))))
        return list(dict.fromkeys(filter(_NAME.fullmatch, names)))

    def is_example(self, name: str) -> bool:
        return self.find(name) == EXAMPLES / name

    def require_changeable(self, name: str) -> None:
        if self.is_example(name):
            raise InputError(
                f"'{name}' ships with the dashboard and can't change. Use another name."
            )

    def open(self, name: str) -> Run | XmiRun:
        path = self.find(name)
        if path is None:
            raise StoreError(
                f"There is no run '{name}' in {self.path}. It has: {', '.join(self.names())}."
            )
        annotations = self.path / "example-annotations" / name if self.is_example(name) else None
        return open_folder(path, annotations)

    def folder(self, name: str | os.PathLike[str]) -> Path | None:
        """The folder of a run that is given by its name or its path, even if it is damaged."""
        named = self.find(name) if isinstance(name, str) and _NAME.fullmatch(name) else None
        is_run = any((Path(name) / held).exists() for held in ("manifest.json", INPUT))
        return named or (Path(name).resolve() if is_run else None)

    def locate(self, name: str | os.PathLike[str]) -> Run | XmiRun:
        path = self.folder(name)
        if path is None or (path.parent, path.name) == (EXAMPLES, name):
            return self.open(str(name))
        return open_folder(path)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Be the run's only writer. The lock is released when a process dies, however it dies."""
        lock = self._lock(name, timeout=1)  # `is_busy` may hold it for a moment
        with files.writing(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise StoreError(
                    f"Another process is writing the run '{name}'. Wait for it, stop it, or "
                    "use another name."
                ) from None
        try:
            yield
        finally:
            lock.release()

    def is_busy(self, name: str) -> bool:
        """Whether some process is writing the run."""
        lock = self._lock(name, timeout=0)
        try:
            with lock if Path(lock.lock_file).exists() else nullcontext():
                return False
        except OSError as error:  # or else the workspace is not ours to write
            return isinstance(error, Timeout)

    def _lock(self, name: str, timeout: float) -> BaseFileLock:
        return FileLock(self.path / "locks" / f"{check_name(name)}.lock", timeout=timeout)

    def endpoints(self) -> list[str]:
        """Those that the user has named.

        A run states its endpoint, but may come from anyone. So the list is kept outside the runs.
        """
        path = self.path / _ENDPOINTS
        return path.read_text("utf-8-sig", "replace").split() if path.is_file() else []

    def add_endpoint(self, endpoint: str) -> None:
        if endpoint not in (named := self.endpoints()):
            lines = "".join(f"{url}\n" for url in (*named, endpoint))
            files.write_bytes(self.path / _ENDPOINTS, lines.encode(errors="replace"))

    def require_named(self, endpoint: str | None) -> None:
        if endpoint and endpoint not in self.endpoints():
            raise InputError(
                f"The run's translator is at {endpoint}, an address that you haven't named in this "
                "workspace, so nothing was sent. If you trust it with your texts and the key in "
                "S3E_API_KEY, name it once",
                (" with ", Option("endpoint", endpoint)),
                ".",
            )

    def delete(self, name: str) -> None:
        path = self.run_path(name)
        if not path.exists():
            raise StoreError(f"There is no run '{name}' of your own in {self.path}.")
        with self.lock(name), files.writing(path):
            doomed = path.with_name(f".{name}.deleted")
            shutil.rmtree(doomed, ignore_errors=True)
            shutil.rmtree(files.patiently(path.rename, doomed))


def _last_started(folder: Path) -> float:
    manifest = folder / "manifest.json"
    return manifest.stat().st_mtime if manifest.exists() else 0


def open_folder(path: Path, annotations: Path | None = None) -> Run | XmiRun:
    kind = XmiRun if read_manifest(path).kind == "xmi" else Run
    return kind(path, annotations)


def scoring_run(run: Run | XmiRun) -> Run:
    if not isinstance(run, Run):
        raise InputError(
            f"'{run.name}' is an XMI run, and this needs one made by ", Command("score"), "."
        )
    return run


def list_runs(workspace: Workspace) -> list[tuple[object, ...]]:
    """A row of `LISTING` for each run. One that won't open is listed too, with the reason."""
    rows: list[tuple[object, ...]] = []
    for name in workspace.names():
        try:
            run = workspace.open(name)
            run.read_input()
            state = "finished" if run.finished else f"{run.done:,} done"
            state += ", not all checked" * run.awaits_checks
            if isinstance(run, Run) and run.awaits_draws:
                state += f", {sum(run.ranked & ~run.complete):,} await draws"
            if isinstance(run, Run) and run.stale.any():
                state += f", {run.stale.sum():,} to draw again"
        except S3EError as error:
            rows.append((name, None, None, None, error.message, None, None))
            continue
        state += f", {counted(len(run.damaged), 'part')} damaged" if run.damaged else ""
        state += ", annotations damaged" if run.annotations.faults else ""
        state += ", running" if workspace.is_busy(name) else ""
        state = "example" if workspace.is_example(name) else state
        languages = str(run.pair) if isinstance(run, Run) else " ".join(run.texts)
        kind, created = run.manifest.kind, run.manifest.created[:10]
        rows.append((name, kind, languages, len(run), state, created, run.signature))
    return rows
