"""A run's stored measures: the newest row of each segment, in the input's order."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from s3e_core.measures.entropy import ALPHAS
from s3e_core.records import Array
from s3e_core.store import files, schema
from s3e_core.store.folder import RunFolder, part_paths
from s3e_core.store.writer import SUMMARY


@dataclass(frozen=True, slots=True)
class Scores:
    """A column that a part lacks was not computed there, and reads as blank."""

    table: pa.Table  # null where scoring has not reached; `part` names each row's file
    held: dict[str, Collection[str]]  # each part's columns

    @classmethod
    def read(cls, run: RunFolder, columns: list[str]) -> "Scores":
        if table := _summary(run):
            return cls._newest(table, dict.fromkeys(table["part"].to_pylist(), columns), len(run))
        return cls.of(run.read_parts([*schema.ROW.names, *columns, "similarities"]), len(run))

    @classmethod
    def of(cls, parts: dict[str, pa.Table], segments: int) -> "Scores":
        named = [t.append_column("part", pa.repeat(name, len(t))) for name, t in parts.items()]
        empty = schema.ROW.append(pa.field("part", pa.string())).empty_table()
        table = pa.concat_tables([empty, *named], promote_options="default")
        return cls._newest(table, {name: t.column_names for name, t in parts.items()}, segments)

    @classmethod
    def _newest(cls, table: pa.Table, held: dict[str, Collection[str]], segments: int) -> "Scores":
        newest = np.full(segments, -1)
        np.maximum.at(newest, table["row"].to_numpy(), np.arange(len(table)))
        return cls(table.take(pa.array(newest, mask=newest < 0)).combine_chunks(), held)

    def listed(self, name: str) -> list:
        return self.table[name].to_pylist() if name in self else [None] * len(self.table)

    def __contains__(self, name: str) -> bool:
        return name in self.table.column_names

    def column(self, name: str) -> Array:
        if name not in self:
            return np.full(len(self.table), np.nan)
        return self.table[name].to_numpy().astype(np.float64)

    def grid(self, name: str) -> Array:
        """A column of curves along the α grid, shape (segments, alphas)."""
        grid = np.full((len(self.table), len(ALPHAS)), np.nan)
        if name in self:
            column = self.table[name].combine_chunks()
            known = column.is_valid().to_numpy(zero_copy_only=False)
            grid[known] = column.flatten().to_numpy().reshape(-1, len(ALPHAS))
        return grid

    def have(self, columns: Collection[str], draws: int) -> Array:
        """For each segment, whether it was scored with these columns and so many draws."""
        whole = {part for part, held in self.held.items() if set(columns) <= set(held)}
        return (self.column("asked") >= draws) & [part in whole for part in self.listed("part")]


def _summary(run: RunFolder) -> pa.Table | None:
    """A finished run's copy of its parts' scores, which spares opening each of them."""
    try:
        table = files.read_table(run.path / SUMMARY)
    except files.DAMAGE:
        return None
    named = set(table["part"].unique().to_pylist())
    return table if named == {path.name for path in part_paths(run.path)} else None
