"""What every kind of run has: a manifest, its input, and numbered parts."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from s3e_core.errors import StoreError
from s3e_core.hub import Checkpoint
from s3e_core.records import Array
from s3e_core.store import files

FORMAT = 1


def read_manifest(path: Path) -> dict[str, Any]:
    manifest = files.read_json(path / "manifest.json")
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise StoreError(f"{path} is not a run: its manifest.json is missing or is not ours.")
    if manifest["format"] > FORMAT:
        raise StoreError(
            f"The run '{path.name}' has format {manifest['format']}, and this version reads up "
            f"to {FORMAT}. Upgrade s3e-dashboard to open it."
        )
    return manifest


def part_paths(path: Path) -> list[Path]:
    """Oldest first. A later part replaces the same rows of an earlier one."""
    return sorted((path / "parts").glob("[0-9]*.parquet"))


class RunFolder:
    """A snapshot: open the run again to see work that has finished since."""

    def __init__(self, path: Path, notes: Path | None = None) -> None:
        self.path = path
        self.name = path.name
        self.manifest = read_manifest(path)
        self.notes = notes or path / "annotations"
        self.damaged: list[Path] = []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def __len__(self) -> int:
        return self.manifest["input"]["segments"]

    @property
    def checkpoints(self) -> dict[str, Checkpoint]:
        return {role: Checkpoint(**model) for role, model in self.manifest["models"].items()}

    @cached_property
    def complete(self) -> Array:
        """For each segment, whether all its work is stored."""
        raise NotImplementedError

    @property
    def done(self) -> int:
        return int(self.complete.sum())

    @property
    def finished(self) -> bool:
        return self.done == len(self)

    @cached_property
    def input_table(self) -> pa.Table:
        path = self.path / "segments.parquet"
        try:
            return files.read_table(path)
        except files.DAMAGE as error:
            raise files.damaged(path, error) from error

    def read_parts(self, schema: pa.Schema) -> pa.Table:
        """The schema's columns from every sound part, with `part` naming each row's file."""
        tables = [schema.append(pa.field("part", pa.string())).empty_table()]
        for path in part_paths(self.path):
            try:
                table = files.read_table(path, schema.names).cast(schema)
            except FileNotFoundError:  # replaced while we read
                continue
            except files.DAMAGE:
                self.damaged.append(path)
            else:
                tables.append(table.append_column("part", pa.repeat(path.name, len(table))))
        return pa.concat_tables(tables)

    def annotation(self, name: str, default: Any = None) -> Any:
        """An example's annotations lie in the workspace, once they differ from those it ships."""
        shipped = self.path / "annotations" / f"{name}.json"
        own = self.notes / shipped.name
        return files.read_json(own if own.exists() else shipped, default)

    def annotate(self, name: str, changes: dict[str, Any]) -> None:
        """Set keys of an annotation file; None removes one. Safe from several tabs at once."""
        from filelock import FileLock

        with files.writing(self.notes):
            self.notes.mkdir(parents=True, exist_ok=True)
            with FileLock(self.notes / ".lock"):
                merged = self.annotation(name, {}) | changes
                kept = {key: value for key, value in merged.items() if value is not None}
                files.write_json(self.notes / f"{name}.json", kept)
