"""The user's own files, as a run or a job keeps them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from s3e_core.records.test_set import Original
from s3e_core.store import files

PATTERN = r"original(-\d+)?(\.source)?"


def _path(folder: Path, number: int) -> Path:
    return folder / (f"original-{number}" if number else "original")


def write(folder: Path, originals: Iterable[Original]) -> None:
    for number, original in enumerate(originals):
        files.write_bytes(_path(folder, number), original.data)
        if original.source is not None:
            files.write_bytes(_path(folder, number).with_suffix(".source"), original.source)


def read(folder: Path, descriptions: Iterable[Mapping[str, Any]]) -> tuple[Original, ...]:
    originals = []
    for number, description in enumerate(descriptions):
        path = _path(folder, number)
        try:
            source = path.with_suffix(".source").read_bytes() if "source" in description else None
            originals.append(Original(data=path.read_bytes(), **{**description, "source": source}))
        except OSError as error:
            remedy = f"put {description['name']} there, as it was scored, under this name"
            raise files.damaged(Path(error.filename or path), error, remedy) from error
    return tuple(originals)
