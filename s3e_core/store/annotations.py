"""What people add to a run: marks, labels and tuning. Other tabs may write them at any time.

Each is a JSON file in the run's `annotations/`:

- `marks`: each marked row's verdict and correction, with its time and author.
- `since`: the run that this one follows, and which rows are new, changed or came with a mark.
- `labels`, `directions`: attached quality scores, and whether higher or lower is better in each.
- `predictors`: scores attached as measures, with their direction and findings.
- `tuning`: each similarity's saved α, and the blend with the column that it was fitted to.
- `meanings`, `methods`: each saved α of meanings, and how any saved α was chosen.
- `answers`: whether pairs of draws mean the same.
- `terms`, `memory`: the terms, and the earlier translations to trust.
- `checks`: those that are turned off.
- `audit`, `approval`: the audits' samples, and which unread rows were approved.
- `copies`: fingerprints of the places where version 0.2 wrote a file that equals the input.

A pack and a read-only server give others only what `analysis/sharing.py` lists.
"""

import hashlib
import json
import uuid
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from filelock import FileLock

from s3e_core.config.validation import parsed
from s3e_core.errors import DamageWarning, StoreError
from s3e_core.measures.blend import Blend
from s3e_core.store import files, migrations
from s3e_core.store.memory import watched

Fields = dict[str, Any]
Record = TypeVar("Record")
_REMEDY = "delete that one file"


@dataclass(frozen=True, slots=True)
class Mark:
    verdict: str  # fine, wrong or corrected
    correction: str | None = None
    time: str | None = field(default=None, compare=False)  # ISO 8601, in UTC
    author: str | None = field(default=None, compare=False)
    # Of a fine one: what the checks had against the segment then. It vouches for nothing else.
    despite: tuple[str, ...] | None = field(default=None, compare=False)

    @property
    def is_wrong(self) -> bool:
        """Whether the translation that was judged is wrong, even if it has been corrected."""
        return self.verdict != "fine"

    def __str__(self) -> str:
        return f"the mark {self.verdict}" if self.correction is None else f"“{self.correction}”"


@dataclass(frozen=True, slots=True)
class SavedTuning:
    blend: Blend | None = None
    alphas: dict[str, float] = field(default_factory=dict)  # by similarity
    fitted_to: list[Any] | None = None  # the blend's column of scores, and its sign


@lru_cache(maxsize=32)
def _parsed(kind: Any, data: bytes) -> Any:
    fields = json.loads(data).items()
    return parsed(kind, {key: value for key, value in fields if value is not None})  # as in `save`


@lru_cache(maxsize=32)
def _damage(data: bytes) -> Exception | None:
    try:
        return None if isinstance(json.loads(data), dict) else ValueError("it holds no object")
    except ValueError as error:
        return error


@dataclass(frozen=True, slots=True)
class Annotations:
    """The annotations of one run, read from their files at each access.

    An example run can't be written. Its changes are saved in the workspace, and a file there takes
    the place of the shipped one of the same name. For any other run, both folders are the same.
    """

    folder: Path  # where changes are saved
    shipped: Path  # the run's own `annotations/`

    @property
    def marks(self) -> Mapping[int, Mark]:
        return self.read("marks", dict[int, Mark])

    @property
    def labels(self) -> Mapping[str, list[float | None]]:
        return self.read("labels", dict)

    @property
    def tuning(self) -> SavedTuning:
        return self.read("tuning", SavedTuning)

    def saved_alpha(self, similarity: str) -> float | None:
        shared = migrations.shared_alpha(self.read("tuning", dict))
        return self.tuning.alphas.get(similarity, shared)

    @property
    def faults(self) -> list[str]:
        """A message for each file that is cut short or garbled, and so is read as empty."""
        return [fault for name in self.names() if (fault := self._fault(name, self._bytes(name)))]

    def digest(self, name: str) -> str:
        """A short hash of NAME.json, or "" if that holds nothing."""
        data = self._bytes(name)
        return "" if data.strip() == b"{}" else hashlib.sha256(data).hexdigest()[:16]

    def read(self, name: str, kind: type[Record]) -> Record:
        """The object in NAME.json, or an empty one, as a record. It is shared: don't change it."""
        try:
            data = self._bytes(name)
            if fault := self._fault(name, data):
                warnings.warn(fault, DamageWarning, stacklevel=1)
            return _parsed(kind, b"{}" if fault else data)  # type: ignore[arg-type]
        except files.DAMAGE as error:
            raise files.damaged(self._path(name), error, _REMEDY) from error

    def save(self, name: str, changes: Mapping[Any, Any]) -> None:
        """Set some keys of one file; None removes a key. Safe from several tabs at once."""
        with self.locked():
            merged = self.read(name, dict) | {
                str(key): asdict(value) if is_dataclass(value) else value  # type: ignore[arg-type]
                for key, value in changes.items()
            }
            kept = {key: value for key, value in merged.items() if value is not None}
            path = self.folder / f"{name}.json"
            if _damage(held := self._bytes(name)):  # a person may yet mend it
                files.write_bytes(path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"), held)
            files.write_json(path, kept)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. Hold it from a read until the `save` that depends on it."""
        run = self.shipped.parent
        if not run.is_dir():
            raise StoreError(f"The run '{run.name}' has been deleted, so nothing was saved.")
        with files.writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock", is_singleton=True):
                yield

    @watched
    def names(self) -> tuple[str, ...]:
        paths = (*self.folder.glob("*.json"), *self.shipped.glob("*.json"))
        return tuple(sorted({path.stem for path in paths}))

    def _fault(self, name: str, data: bytes) -> str | None:
        if (error := _damage(data)) is None:
            return None
        return f"{files.damaged(self._path(name), error, _REMEDY)} The run is read without it."

    def _path(self, name: str) -> Path:
        own = self.folder / f"{name}.json"
        return own if own.exists() else self.shipped / own.name

    @watched
    def _bytes(self, name: str) -> bytes:
        path = self._path(name)
        return path.read_bytes() if path.exists() else b"{}"


@dataclass(frozen=True, slots=True)
class Excerpt(Annotations):
    """Parts of a run's annotations, in memory. Saving them would lose the rest, so it's refused."""

    contents: dict[str, bytes]
    faults_of_whole: list[str]

    @classmethod
    def of(cls, whole: Annotations, kept: Mapping[str, Fields]) -> "Excerpt":
        contents = {name: files.json_bytes(fields) for name, fields in kept.items() if fields}
        return cls(whole.folder, whole.shipped, contents, whole.faults)

    @property
    def faults(self) -> list[str]:
        return self.faults_of_whole

    def locked(self) -> NoReturn:
        raise StoreError(f"The run '{self.shipped.parent.name}' is open only for reading.")

    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self.contents))

    def _bytes(self, name: str) -> bytes:
        return self.contents.get(name, b"{}")
