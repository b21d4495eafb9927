"""Adding finished work to a run, whose lock the caller holds."""

import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from s3e_core.errors import counted
from s3e_core.records.test_set import Original
from s3e_core.store import files, migrations, originals
from s3e_core.store.annotations import Fields
from s3e_core.store.folder import INPUT, part_paths
from s3e_core.store.manifest import Manifest

# Made from the parts when a run finishes, so that pages need not open each of them.
SUMMARY, ENTITIES = "scores.parquet", "entities.parquet"


class Writer:
    """Nothing changes on disk until the first part is ready, so a failed start leaves no trace."""

    def __init__(
        self,
        path: Path,
        manifest: Manifest,
        segments: Iterable[pa.Table],
        kept: Iterable[Original] = (),
        annotations: Mapping[str, Fields] | None = None,
        is_wider: bool = False,
    ) -> None:
        """With `is_wider`, the segments take the place of those that the run has."""
        self.annotations, self.is_wider = annotations or {}, is_wider
        self.path, self.manifest, self.segments, self.kept = path, manifest, segments, kept
        self.number = max((int(part.stem) for part in part_paths(path)), default=0)
        self.started = False

    def add(self, part: pa.Table) -> None:
        if not self.started:
            self.start()
        self.number += 1
        path = self.path / "parts" / f"{self.number:06}.parquet"
        files.write_table(path, migrations.stamped(part))

    def start(self) -> None:
        with files.writing(self.path):
            if self.path.exists():
                _drop_summaries(self.path)
                for draft in self.path.glob("parts/.*.tmp"):
                    draft.unlink()
                if self.is_wider:
                    _write_input(self.path, self.segments)
                self.manifest.write(self.path)
            else:
                self._create()
        self.started = True

    def _create(self) -> None:
        draft = self.path.with_name(f".{self.path.name}.new")
        shutil.rmtree(draft, ignore_errors=True)
        _write_input(draft, self.segments)
        originals.write(draft, self.kept)
        for name, fields in self.annotations.items():
            files.write_json(draft / "annotations" / f"{name}.json", fields)
        self.manifest.write(draft)
        files.patiently(draft.rename, self.path)


def _write_input(path: Path, segments: Iterable[pa.Table]) -> None:
    tables = iter(segments)
    files.write_table(path / INPUT, next(tables), tables)


def restore_input(path: Path, segments: Iterable[pa.Table]) -> list[str]:
    """Put back a run's lost copy of these segments. Gives a note if it had to."""
    try:
        files.read_table(path / INPUT)
    except files.DAMAGE:
        _write_input(path, segments)
        return [f"{path / INPUT} was missing or damaged, and has been written again."]
    return []


def _drop_summaries(path: Path) -> None:
    for name in (SUMMARY, ENTITIES):
        files.remove(path / name)


def damaged_parts(path: Path) -> list[Path]:
    """Those that can't be read or fail a checksum. Which columns a part has is no damage."""
    damaged = []
    for part in part_paths(path):
        try:
            files.read_table(part)
        except files.DAMAGE:
            damaged.append(part)
    return damaged


def set_damaged_parts_aside(path: Path) -> list[str]:
    """Make way for their rows to be computed again. Gives a note if there were any."""
    damaged, aside = damaged_parts(path), path / "damaged"
    for part in damaged:
        with files.writing(aside):
            _drop_summaries(path)
            aside.mkdir(exist_ok=True)
            files.patiently(part.rename, aside / f"{part.stem}-{uuid.uuid4().hex[:8]}.parquet")
    note = (
        f"{counted(len(damaged), 'damaged part', 'were')} moved to {aside}, and will be computed "
        "again."
    )
    return [note] if damaged else []
