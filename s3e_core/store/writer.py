"""Adding finished work to a run, whose lock the caller holds."""

import shutil
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa

from s3e_core.store import files
from s3e_core.store.folder import FORMAT, part_paths

_LIBRARIES = ("s3e-dashboard", "torch", "transformers", "sentence-transformers", "numpy", "spacy")
# Made from the parts when a run finishes, so that pages need not open each of them.
SUMMARY, ENTITIES = "scores.parquet", "entities.parquet"


def new_manifest(kind: str, **fields: Any) -> dict[str, Any]:
    versions = {
        name: found.version for name in _LIBRARIES for found in metadata.distributions(name=name)
    }
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return {"format": FORMAT, "kind": kind, "created": created, **fields, "versions": versions}


class Writer:
    """Nothing changes on disk until the first part is ready, so a failed start leaves no trace."""

    def __init__(
        self,
        path: Path,
        manifest: dict[str, Any],
        segments: pa.Table,
        original: bytes | None = None,
    ) -> None:
        self.path, self.manifest, self.segments, self.original = path, manifest, segments, original
        self.number = max((int(part.stem) for part in part_paths(path)), default=0)
        self.started = False

    def add(self, part: pa.Table) -> None:
        if not self.started:
            self.start()
        self.number += 1
        files.write_table(self.path / "parts" / f"{self.number:06}.parquet", part)

    def start(self) -> None:
        with files.writing(self.path):
            if self.path.exists():
                _drop_summaries(self.path)
                for draft in self.path.glob("parts/.*.tmp"):
                    draft.unlink()
                files.write_json(self.path / "manifest.json", self.manifest)
            else:
                self._create()
        self.started = True

    def _create(self) -> None:
        draft = self.path.with_name(f".{self.path.name}.new")
        shutil.rmtree(draft, ignore_errors=True)
        files.write_table(draft / "segments.parquet", self.segments)
        if self.original is not None:
            files.write_bytes(draft / "original", self.original)
        files.write_json(draft / "manifest.json", self.manifest)
        draft.rename(self.path)


def _drop_summaries(path: Path) -> None:
    for name in (SUMMARY, ENTITIES):
        (path / name).unlink(missing_ok=True)


def remove_damaged_parts(path: Path, schema: pa.Schema) -> list[str]:
    """Make way for their rows to be computed again. Gives a note if there were any."""
    damaged = []
    for part in part_paths(path):
        try:
            files.read_table(part).select(schema.names).cast(schema)
        except files.DAMAGE:
            damaged.append(part)
    for part in damaged:
        with files.writing(part):
            _drop_summaries(path)
            part.unlink()
    return [f"{len(damaged)} damaged part(s) will be computed again."] if damaged else []
