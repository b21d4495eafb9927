"""A part of a run's segments, in an order: what a lasso, some slices and a search leave."""

import base64
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import chosen_measure, labels_of, uncertainty
from s3e_core.analysis.facets import groups_of
from s3e_core.errors import InputError
from s3e_core.records.draws import Array
from s3e_core.records.flags import explained_flags
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

FILE_ORDER = "file"


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """A segment must meet every condition. Of two slices of one column, it need be in only one."""

    lasso: str = ""  # see `packed`
    slices: tuple[str, ...] = ()  # each is COLUMN=VALUE
    search: str = ""
    order: str = ""  # a measure, the most uncertain first, or `FILE_ORDER`; else the leading one

    def __bool__(self) -> bool:
        return bool(self.lasso or self.slices or self.search)

    def __str__(self) -> str:
        named = [" is ".join(_parted(each)) for each in self.slices]
        found = [f"containing “{self.search}”"] if self.search else []
        return ", ".join([*named, *found, *(["picked out"] if self.lasso else [])])


def slice_name(column: str, value: str) -> str:
    return f"{column.replace('%', '%25').replace('=', '%3D')}={value}"


def _parted(name: str) -> tuple[str, str]:
    column, _, value = name.partition("=")
    return column.replace("%3D", "=").replace("%25", "%"), value


@remembered
def _stamp(run: Run) -> bytes:
    """A checksum of the sources in their order. A lasso holds only in a run with the same."""
    return zlib.crc32("\0".join(run.texts["source"].tolist()).encode()).to_bytes(4)


def packed(run: Run, rows: Iterable[int]) -> str:
    """Any rows as a text for a URL. It is a deflated bitmap: at worst, a letter for 6 segments."""
    bits = np.packbits(np.isin(np.arange(len(run)), list(rows))).tobytes()
    return base64.urlsafe_b64encode(zlib.compress(bits + _stamp(run), 9)).decode().rstrip("=")


def _unpacked(run: Run, text: str) -> Array:
    size, stream = -(-len(run) // 8), zlib.decompressobj()
    try:
        bits = stream.decompress(base64.urlsafe_b64decode(f"{text}=="), size + 5)
    except (ValueError, zlib.error):
        bits = b""
    if bits[size:] != _stamp(run) or not stream.eof:
        raise InputError("The lasso in this link is cut short, or is that of another run.")
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=len(run)).astype(bool)


@remembered
def rows_of(run: Run, selection: Selection) -> Array:
    """The selected rows, in the selection's order. With no condition, that is every row."""
    kept = _unpacked(run, selection.lasso) if selection.lasso else np.full(len(run), True)
    wanted: dict[str, Array] = {}
    for column, value in map(_parted, selection.slices):
        if value not in (groups := groups_of(run, column)):
            raise InputError(f"No segment of '{run.name}' has '{value}' as its {column}.")
        wanted.setdefault(column, np.full(len(run), False))[groups[value]] = True
    kept = np.logical_and.reduce([kept, *wanted.values()])
    if selection.search:
        kept &= _searched(run).str.contains(selection.search.lower(), regex=False).to_numpy()
    rows = np.flatnonzero(kept)
    if selection.order == FILE_ORDER:
        return rows
    order = selection.order if selection.order in labels_of(run) else chosen_measure(run)
    values = uncertainty(run, order)
    return rows[np.argsort(-values[rows], kind="stable")]


def matching(run: Run, where: str | Iterable[str], search: str) -> Array:
    """The rows of some slices, each given as COLUMN=VALUE, that have a text, in order."""
    slices = (where,) if isinstance(where, str) else tuple(where)
    return rows_of(run, Selection(slices=slices, search=search, order=FILE_ORDER))


@remembered
def notes_of(run: Run) -> list[str]:
    """Each segment's flags, in words."""
    said = {f: explained_flags(f.split(), run.settings.samples).values() for f in set(run.flags)}
    return [" ".join(said[flags]) for flags in run.flags]


@remembered
def _searched(run: Run) -> pd.Series:
    """Each segment's id, texts, flags and notes as one text."""
    fields = run.texts.assign(flags=run.flags, notes=notes_of(run)).fillna("").astype(str)
    return reduce(lambda texts, more: texts + "\n" + more, map(fields.get, fields)).str.lower()
