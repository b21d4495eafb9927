"""A run's stored measures: the newest row of each segment, in the input's order."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from s3e_core.measures.catalog import Measure, Need
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import FIRST_ROUND, Array
from s3e_core.records.flags import Flag
from s3e_core.store import files, schema
from s3e_core.store.folder import RunFolder, part_names
from s3e_core.store.writer import SUMMARY


@dataclass(frozen=True)
class Scores:
    """The measures in a run's parts. A column that a part lacks reads as blank in its rows.

    Only `table` and what reads it use pyarrow's conversions, which import pandas. So runs can be
    listed without it.
    """

    stored: list[pa.Table]  # oldest first
    parts: list[str]  # for each of their rows, its file
    held: dict[str, Collection[str]]  # each part's columns
    segments: int
    measures: dict[str, Measure] = field(default_factory=dict)  # by column
    level: int = 0  # a segment that has a row of so many draws reads as that, and not its newest

    @classmethod
    def read(cls, run: RunFolder, columns: list[str]) -> Self:
        if table := _summary(run):
            parts = table["part"].to_pylist()
            return cls([table.drop_columns("part")], parts, dict.fromkeys(parts, columns), len(run))
        return cls.of(run.read_parts([*schema.ROW.names, *columns]), len(run))

    @classmethod
    def of(cls, parts: dict[str, pa.Table], segments: int) -> Self:
        names = [name for name, table in parts.items() for _ in range(len(table))]
        return cls(
            [*parts.values()], names, {n: t.column_names for n, t in parts.items()}, segments
        )

    @cached_property
    def table(self) -> pa.Table:
        """A row for each segment, null where scoring has not reached. `part` names its file."""
        tables = [schema.ROW.empty_table(), *self.stored]
        table = pa.concat_tables(tables, promote_options="default")
        table = table.append_column("part", pa.array(self.parts, pa.string()))
        if not np.array_equal(self._newest, range(len(table))):  # a summary is in order
            table = table.take(pa.array(self._newest, mask=self._newest < 0))
        return table.combine_chunks()

    @cached_property
    def _newest(self) -> Array:
        """For each segment, its place among the stored rows, or -1."""
        asked = self._counts["asked"]
        beyond = self._last(asked[:-1] != FIRST_ROUND)
        newest = np.where(asked[beyond] > FIRST_ROUND, beyond, self._last(asked[:-1] >= 0))
        if not self.level:
            return newest
        at_level = self._last(asked[:-1] == self.level)
        return np.where(at_level < 0, newest, at_level)

    def _last(self, counted: Array) -> Array:
        """For each segment, the place of the last of its stored rows that are `counted`, or -1."""
        last, places = np.full(self.segments, -1), np.flatnonzero(counted)
        np.maximum.at(last, self._counts["row"][places], places)
        return last

    @cached_property
    def _counts(self) -> dict[str, Array]:
        """Of the stored rows. Each ends in a 0, for the place -1."""
        return {
            name: np.array([*(n for table in self.stored for n in table[name].to_pylist()), 0])
            for name in ("row", "asked", "draws")
        }

    @property
    def asked(self) -> Array:
        """For each segment, how many draws were asked for so far."""
        return self._counts["asked"][self._newest]

    @property
    def has_draws(self) -> Array:
        return self._counts["draws"][self._newest] > 0

    def levelled(self, samples: int) -> Self:
        """While some segments have only part of their draws, all as they stood with so many."""
        level = int(self.asked[self.has_draws].min(initial=samples))
        if level == samples:
            return self
        earlier = replace(self, level=level)
        return earlier if (earlier.asked[self.has_draws] == level).all() else self

    def listed(self, name: str) -> list:
        return self.table[name].to_pylist() if name in self else [None] * len(self.table)

    def __contains__(self, name: str) -> bool:
        return name in self.table.column_names

    @cached_property
    def flags(self) -> list[list[str]]:
        return [own or [] for own in self.listed("flags")]

    @cached_property
    def _flagged(self) -> dict[Flag, Array]:
        blanking = (Flag.TOO_FEW_TRANSLATIONS, Flag.DECLINED)
        return {flag: np.array([flag in own for own in self.flags], bool) for flag in blanking}

    def _blanked(self, name: str, values: Array) -> Array:
        """Blank the rows with no translation to measure, such as those that the model declined."""
        if measure := self.measures.get(name):
            needs_draws = Need.DRAWS in measure.needs
            if needs_draws:
                values[self._flagged[Flag.TOO_FEW_TRANSLATIONS]] = np.nan
            if measure.curve == "sss" or (measure.is_baseline and not needs_draws):
                values[self._flagged[Flag.DECLINED]] = np.nan
        return values

    def column(self, name: str) -> Array:
        if name not in self:
            return np.full(len(self.table), np.nan)
        return self._blanked(name, self.table[name].to_numpy().astype(np.float64))

    def grid(self, name: str) -> Array:
        """A column of curves along the α grid, shape (segments, alphas)."""
        grid = np.full((len(self.table), len(ALPHAS)), np.nan)
        if name in self:
            column = self.table[name].combine_chunks()
            known = column.is_valid().to_numpy(zero_copy_only=False)
            grid[known] = column.flatten().to_numpy().reshape(-1, len(ALPHAS))
        return self._blanked(name, grid)

    def have(self, columns: Collection[str], draws: int) -> Array:
        """For each segment, whether it was scored with these columns and so many draws."""
        whole = {part for part, held in self.held.items() if set(columns) <= set(held)}
        is_whole = np.array([*(part in whole for part in self.parts), False])
        return is_whole[self._newest] & (self.asked >= draws)


def _summary(run: RunFolder) -> pa.Table | None:
    """A finished run's copy of its parts' scores, which spares opening each of them."""
    try:
        table = files.read_table(run.path / SUMMARY)
    except files.DAMAGE:
        return None
    named = set(table["part"].to_pylist())
    return table if named == set(part_names(run.path)) else None
