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


def part_names(path: Path) -> list[str]:
    """Oldest first. A later part replaces the same rows of an earlier one."""
    return sorted(part.name for part in (path / "parts").glob("[0-9]*.parquet"))


def part_paths(path: Path) -> list[Path]:
    return [path / "parts" / name for name in part_names(path)]


def read_parts(path: Path, columns: Collection[str], damaged: list[Path]) -> dict[str, pa.Table]:
    """Each sound part by its name, with those of the columns that it has. The others are listed."""
    tables = {}
    for part in part_paths(path):
        try:
            tables[part.name] = migrations.part(files.read_table(part, columns))
        except FileNotFoundError:  # replaced while we read
            continue
        except files.DAMAGE:
            damaged.append(part)
    return tables


def work_version(path: Path) -> str:
    """Changes with the stored work. A part is never rewritten, and a job rewrites the manifest."""
    rewritten = (path / name for name in ("manifest.json", FINDINGS))
    times = [file.exists() and file.stat().st_mtime_ns for file in rewritten]
    parts = frozenset([*part_names(path), *path.glob("judges/*/[0-9]*.parquet")])
    return f"{path}:{times}:{hash(parts)}"


class RunFolder:
    """A snapshot: open the run again to see later work."""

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
        return self.done == len(self)

    @remembered_property
    def input_table(self) -> pa.Table:
        path = self.path / INPUT
        try:
            return files.read_table(path)
        except files.DAMAGE as error:
            remedy = "score the same input again under this name, which computes nothing anew"
            raise files.damaged(path, error, remedy) from error

    def read_parts(self, columns: Collection[str]) -> dict[str, pa.Table]:
        return read_parts(self.path, columns, self.damaged)
