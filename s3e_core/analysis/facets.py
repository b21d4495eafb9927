"""The ways to divide a test set into groups: its file's own columns, and a few of ours."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from s3e_core import hooks
from s3e_core.analysis.columns import labels_of, own_columns
from s3e_core.config.contexts import DOCUMENT
from s3e_core.config.settings import require_choice
from s3e_core.formats.table.columns import normalise
from s3e_core.records.draws import Array
from s3e_core.store import files
from s3e_core.store.memory import remembered
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES

Groups = dict[str, Array]  # the rows of each value, in the values' natural order
BLANK = "(blank)"
LENGTH, NAMES, FLAGS = "length", "names", "flags"
_LABELS = {LENGTH: "length, in characters"}
_BINS, _MOST_UNBINNED = 5, 10
_NEVER_BINNED = (*DOCUMENT, "system")  # their numbers are names


@remembered
def facets(run: Run) -> pd.DataFrame:
    """A column for each way to divide the run, with a cell for each segment."""
    ours: dict[str, Any] = {LENGTH: run.texts["source"].str.len(), FLAGS: run.flags}
    if (paths := run.input_table["file"].to_pandas()).nunique() > 1:
        ours["file"] = paths
    with suppress(*files.DAMAGE):  # a finished run that has entities lists them
        listed = files.read_table(run.path / ENTITIES, ["row", "is_name"]).to_pandas()
        named = listed["row"][listed.get("is_name", slice(None))]
        ours[NAMES] = np.where(np.isin(range(len(run)), named), "with names", "no names")
    ours |= given_columns(run)
    computed = [*run.measures, FLAGS, *(column.name for column in hooks.extra_columns().derived)]
    computed += [f"{name}_se" for name in run.measures]
    return own_columns(run, {*ours, *labels_of(run)}, computed).astype(str).assign(**ours)


def facet_named(run: Run, name: str) -> str:
    """The column that a name stands for. "document" is whichever column names the documents."""
    names = list(facets(run))
    if name == "document" and name not in names:
        plain = {normalise(column): column for column in names}
        name = next((plain[usual] for usual in DOCUMENT if usual in plain), name)
    require_choice(name, names, "column of this run")
    return name


@remembered
def groups_of(run: Run, name: str) -> Groups:
    """Every segment is in a group. One with several flags is in that of each."""
    cells = facets(run)[name := facet_named(run, name)]
    if name == FLAGS:
        sets = {flags: flags.split() or ["(none)"] for flags in cells.unique()}
        return {
            flag: np.flatnonzero(cells.isin([own for own in sets if flag in sets[own]]))
            for flag in sorted({flag for listed in sets.values() for flag in listed})
        }
    return grouped(cells, may_bin=normalise(name) not in _NEVER_BINNED)


@remembered
def is_binned(run: Run, name: str) -> bool:
    """Whether the column's groups are ranges of numbers."""
    return name != FLAGS and len(groups_of(run, name)) < facets(run)[name].nunique()


@remembered
def sliceable(run: Run) -> dict[str, str]:
    """The columns that divide the run, as free text doesn't, with their labels."""

    def divides(name: str) -> bool:
        cells = facets(run)[name].dropna()
        is_free = cells.nunique() > max(len(cells) / 2, _MOST_UNBINNED)
        if is_free and pd.to_numeric(cells[:100], errors="coerce").isna().all():
            return False
        return 1 < len(groups_of(run, name)) < len(run)

    return {name: _LABELS.get(name, name) for name in filter(divides, facets(run))}


@remembered
def _members(run: Run, name: str) -> pd.DataFrame:
    groups = groups_of(run, name)
    codes = np.repeat(range(len(groups)), list(map(len, groups.values())))
    values = pd.Categorical.from_codes(codes, pd.Index(list(groups)))
    return pd.DataFrame({"value": values, "row": np.concatenate(list(groups.values()))})


def members(run: Run, name: str, rows: Array | None = None) -> pd.DataFrame:
    """A `value` and a `row` for each member of each group, or for those among `rows`."""
    each = _members(run, name)
    return each if rows is None else each[np.isin(each["row"], rows)]


@remembered
def source_numbers(run: Run) -> Array:
    """For each segment, a number that those with the same source share."""
    return pd.factorize(run.texts["source"])[0]


def grouped(cells: pd.Series, may_bin: bool = True) -> Groups:
    """A group for each value. Numbers with many values go into bins of about equal size."""
    given = cells.dropna()
    if given.dtype.kind not in "if":
        given = given.astype(str)
        given = given[given.str.strip() != ""]
    is_numeric = bool(np.isfinite(pd.to_numeric(given.unique(), errors="coerce")).all())
    if is_numeric and may_bin and given.nunique() > _MOST_UNBINNED:
        groups = _binned(pd.to_numeric(given))
    else:
        rows, places = given.index.to_numpy(), given.groupby(given).indices
        values = sorted(places, key=pd.to_numeric if is_numeric else None)
        groups = {_spelt(value): rows[places[value]] for value in values}
    if len(blank := cells.index.difference(given.index).to_numpy()):
        groups[BLANK] = np.union1d(blank, groups.get(BLANK, blank))
    return groups


def _spelt(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _binned(numbers: pd.Series) -> Groups:
    """Each bin is named by its least and greatest number. Equal numbers share a bin."""
    bins = [own for _, own in numbers.groupby((numbers.rank() - 1) * _BINS // len(numbers))]
    spelt = _short([end for own in bins for end in (own.min(), own.max())])
    return {
        " to ".join(dict.fromkeys([spelt[own.min()], spelt[own.max()]])): own.index.to_numpy()
        for own in bins
    }


def _short(numbers: Sequence[float]) -> dict[float, str]:
    """With the fewest decimals, from two, that keep the numbers apart."""
    for decimals in range(2, 17):
        spelt = {number: _spelt(round(float(number), decimals)) for number in numbers}
        if len(set(spelt.values())) == len(spelt):
            return spelt
    return {number: str(number) for number in numbers}
