"""The user's own files, as a run or a job keeps them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from s3e_core.records import Original
from s3e_core.store import files

PATTERN = r"original(-\d+)?"


def _path(folder: Path, number: int) -> Path:
    return folder / (f"original-{number}" if number else "original")


def write(folder: Path, originals: Iterable[Original]) -> None:
    for number, original in enumerate(originals):
        files.write_bytes(_path(folder, number), original.data)


def read(folder: Path, descriptions: Iterable[Mapping[str, Any]]) -> tuple[Original, ...]:
    originals = []
    for number, description in enumerate(descriptions):
        try:
            originals.append(Original(data=_path(folder, number).read_bytes(), **description))
        except OSError as error:
            remedy = f"put {description['name']} there, as it was scored, under this name"
            raise files.damaged(_path(folder, number), error, remedy) from error
    return tuple(originals)
