"""What people add to a run: marks, labels and tuning. Read afresh, since other tabs write them."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from s3e_core.measures.blend import Blend
from s3e_core.store import files

Fields = dict[str, Any]
Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class Mark:
    verdict: str  # fine, wrong or corrected
    correction: str | None = None

    @property
    def is_wrong(self) -> bool:
        """Of the translation that was judged, whether or not it has been corrected."""
        return self.verdict != "fine"


@dataclass(frozen=True, slots=True)
class SavedTuning:
    alpha: float | None = None
    blend: Blend | None = None


def _marks(held: Fields) -> dict[int, Mark]:
    return {int(row): Mark(**mark) for row, mark in held.items()}


def _tuning(held: Fields) -> SavedTuning:
    return SavedTuning(held.get("alpha"), Blend(**held["blend"]) if held.get("blend") else None)


@lru_cache(maxsize=32)
def _parsed(parse: Callable[[Fields], Any], data: bytes) -> Any:
    return parse(json.loads(data))


@dataclass(frozen=True, slots=True)
class Annotations:
    """An example's lie in the workspace's `folder`, once they differ from those that it ships."""

    folder: Path
    shipped: Path

    @property
    def marks(self) -> Mapping[int, Mark]:
        return self.read("marks", _marks)

    @property
    def labels(self) -> Mapping[str, list[float | None]]:
        return self.read("labels", dict)

    @property
    def tuning(self) -> SavedTuning:
        return self.read("tuning", _tuning)

    @property
    def version(self) -> str:
        names = sorted({p.stem for at in (self.folder, self.shipped) for p in at.glob("*.json")})
        return hashlib.sha256(b"".join(n.encode() + self._bytes(n) for n in names)).hexdigest()

    def read(self, name: str, parse: Callable[[Fields], Record]) -> Record:
        """The object in NAME.json, or an empty one, as a record. It is shared: don't change it."""
        try:
            return _parsed(parse, self._bytes(name))
        except (*files.DAMAGE, TypeError, AttributeError) as error:
            raise files.damaged(self._path(name), error) from error

    def save(self, name: str, changes: Mapping[Any, Any]) -> None:
        """Set some keys of one file; None removes a key. Safe from several tabs at once."""
        with self.locked():
            merged = self.read(name, dict) | {
                str(key): asdict(value) if is_dataclass(value) else value  # type: ignore[arg-type]
                for key, value in changes.items()
            }
            kept = {key: value for key, value in merged.items() if value is not None}
            files.write_json(self.folder / f"{name}.json", kept)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out from a look to a `save` that depends on it."""
        with files.writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock", is_singleton=True):
                yield

    def _path(self, name: str) -> Path:
        own = self.folder / f"{name}.json"
        return own if own.exists() else self.shipped / own.name

    def _bytes(self, name: str) -> bytes:
        path = self._path(name)
        return path.read_bytes() if path.exists() else b"{}"
