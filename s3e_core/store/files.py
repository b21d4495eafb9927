"""Writing files so that a crash leaves the old one or the new one, and reading them with checks."""

import json
import os
import sys
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from s3e_core.errors import DamagedError, StoreError, first_line

DAMAGE = (OSError, ValueError, KeyError, pa.ArrowException)
Result = TypeVar("Result")
# Seconds between tries. Only Windows refuses to move or delete a file that is open.
_WAITS = [0.01, 0.02, 0.05, 0.1, 0.2, *[0.5] * 10] if sys.platform == "win32" else []


def patiently(action: Callable[..., Result], *arguments: Any) -> Result:
    """Do the action, trying again while a page, a job or a virus scanner holds its file."""
    for seconds in _WAITS:
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(seconds)
    return action(*arguments)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Can't write {path}: {error.strerror or first_line(error)}. Free some space, "
            "close it in other programs or check the folder's permissions, then try again; "
            "finished work is kept."
        ) from error


def write_bytes(path: Path, data: bytes, durable: bool = True) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            patiently(draft.replace, path)
        finally:
            draft.unlink(missing_ok=True)


def remove(path: Path) -> None:
    with writing(path):
        patiently(lambda: path.unlink(missing_ok=True))


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json_bytes(value))


def read_json(path: Path, default: Any = None) -> Any:
    try:
        return json.loads(patiently(path.read_bytes))
    except FileNotFoundError:
        return default
    except DAMAGE as error:
        raise damaged(path, error) from error


def write_table(path: Path, table: pa.Table, more: Iterable[pa.Table] = ()) -> None:
    """Write a Parquet file. `more` tables follow the first, and are in memory one at a time."""
    buffer = pa.BufferOutputStream()
    with pq.ParquetWriter(
        buffer,
        table.schema,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        for rows in chain([table], more):
            writer.write_table(rows)
    write_bytes(path, buffer.getvalue().to_pybytes())


def read_table(path: Path, columns: Collection[str] | None = None) -> pa.Table:
    """Read a Parquet file, or those of `columns` that it has. Raises one of `DAMAGE` if damaged."""
    with patiently(lambda: pq.ParquetFile(path, page_checksum_verification=True)) as file:
        held = [name for name in file.schema_arrow.names if columns is None or name in columns]
        return file.read(held, use_threads=False)


def damaged(path: Path, error: BaseException, remedy: str = "") -> DamagedError:
    fault = "missing"
    if path.exists():
        fault = f"damaged ({first_line(error) if path.stat().st_size else 'it is empty'})"
    remedy = remedy or "delete the run and make it again: the cache will spare most of the work"
    return DamagedError(f"{path} is {fault}. Restore it from a copy, or {remedy}.")
