"""Results of model calls, keyed by all that changes them. Deleting it loses no run."""

import gzip
import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from s3e_core.store.files import write_bytes, writing

Item = TypeVar("Item")
_VERSION = 2  # raise it when the code starts to give other results for the same key


@dataclass(frozen=True, slots=True)
class Cache:
    """One gzipped JSON file an entry, so processes can share it without locks."""

    folder: Path

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(json.dumps([_VERSION, key]).encode()).hexdigest()
        return self.folder / digest[:2] / f"{digest[2:]}.json.gz"

    def get(self, key: Any) -> Any:
        """The key's entry, or None if it is missing or fails its checksum."""
        try:
            return json.loads(gzip.decompress(self._path(key).read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error):
            return None

    def put(self, key: Any, value: Any) -> None:
        write_bytes(self._path(key), gzip.compress(json.dumps(value).encode(), 1), durable=False)

    def through(
        self,
        scope: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[Any]],
        keep: Callable[[Any], bool] = lambda _: True,
    ) -> list[Any]:
        """Each item's entry. `compute` is called once, with the distinct misses if there are any.

        An entry that `keep` turns down is returned, but not stored.
        """
        found = {item: self.get([scope, item]) for item in dict.fromkeys(items)}
        if missing := [item for item, value in found.items() if value is None]:
            for item, value in zip(missing, compute(missing), strict=True):
                if keep(value):
                    self.put([scope, item], value)
                found[item] = value
        return [found[item] for item in items]

    def size(self) -> tuple[int, int]:
        """How many entries there are, and how many bytes they take."""
        sizes = [path.stat().st_size for path in self.folder.glob("*/*.json.gz")]
        return len(sizes), sum(sizes)

    def clear(self) -> None:
        if self.folder.exists():
            with writing(self.folder):
                shutil.rmtree(self.folder)
