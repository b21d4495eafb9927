"""What every kind of run has: a manifest, its input, numbered parts and annotations."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa

from s3e_core.records.draws import Array
from s3e_core.store import files, migrations
from s3e_core.store.annotations import Annotations
from s3e_core.store.manifest import Manifest, read_manifest
from s3e_core.store.memory import remembered_property

INPUT, FINDINGS = "segments.parquet", "findings.parquet"
UNCHECKED = "unchecked"  # an empty file, see `awaits_checks`


def part_names(path: Path) -> list[str]:
    """The names of a run's parts, oldest first. A later part replaces rows of earlier ones."""
    return sorted(part.name for part in (path / "parts").glob("[0-9]*.parquet"))


def part_paths(path: Path) -> list[Path]:
    return [path / "parts" / name for name in part_names(path)]


def read_parts(path: Path, columns: Collection[str], damaged: list[Path]) -> dict[str, pa.Table]:
    """Each sound part by its name, cut to these columns. Others are appended to `damaged`."""
    tables = {}
    for part in part_paths(path):
        try:
            tables[part.name] = migrations.read_part(part, columns)
        except FileNotFoundError:  # replaced while we read
            continue
        except files.DAMAGE:
            damaged.append(part)
    return tables


def work_version(path: Path) -> str:
    """A text that changes when a job stores work. Parts are never rewritten, so names suffice."""
    rewritten = (path / name for name in ("manifest.json", FINDINGS))
    times = [file.exists() and file.stat().st_mtime_ns for file in rewritten]
    parts = frozenset([*part_names(path), *path.glob("judges/*/[0-9]*.parquet")])
    return f"{path}:{times}:{hash(parts)}"


class RunFolder:
    """A stored run of any kind. It is a snapshot: open the run again to see later work."""

    def __init__(self, path: Path, annotations: Path | None = None) -> None:
        self.path, self.name, self.version = path, path.name, work_version(path)
        self.manifest: Manifest = read_manifest(path)
        self.annotations = Annotations(annotations or path / "annotations", path / "annotations")
        self.damaged: list[Path] = []
        self.derived: dict[Any, Any] = {}  # see `memory.py`

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def __len__(self) -> int:
        return self.manifest.input.segments

    @remembered_property
    def complete(self) -> Array:
        """For each segment, whether all its work is stored."""
        raise NotImplementedError

    @property
    def done(self) -> int:
        return int(self.complete.sum())

    @property
    def finished(self) -> bool:
        return self.done == len(self) and not self.awaits_checks

    @property
    def awaits_checks(self) -> bool:
        """Whether a job has stored new segments, and has still to take its step after the pass."""
        return (self.path / UNCHECKED).exists()

    @remembered_property
    def input_table(self) -> pa.Table:
        return self.read_input()

    def read_input(self) -> pa.Table:
        """The input's file as it is. Raises if that is damaged."""
        path = self.path / INPUT
        try:
            return files.read_table(path)
        except files.DAMAGE as error:
            remedy = "score the same input again under this name, which computes nothing anew"
            raise files.damaged(path, error, remedy) from error

    def read_parts(self, columns: Collection[str]) -> dict[str, pa.Table]:
        return read_parts(self.path, columns, self.damaged)
