"""The ways to divide a test set into groups: its file's own columns, and a few of ours."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from s3e_core import hooks
from s3e_core.analysis.columns import measured, own_columns
from s3e_core.config.contexts import DOCUMENT
from s3e_core.config.settings import require_choice
from s3e_core.formats.table.columns import normalise
from s3e_core.records.draws import Array
from s3e_core.store.memory import remembered
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run

Groups = dict[str, Array]  # the rows of each value, in the values' natural order
BLANK = "(blank)"
LENGTH, FLAGS = "length", "flags"
_BINS, _MOST_UNBINNED = 5, 10
_NEVER_BINNED = (*DOCUMENT, "system")  # their numbers are names


@remembered
def facets(run: Run) -> pd.DataFrame:
    """A column for each way to divide the run, with a cell for each segment."""
    ours = {LENGTH: run.texts["source"].str.len(), FLAGS: run.flags}
    if (files := run.input_table["file"].to_pandas()).nunique() > 1:
        ours["file"] = files
    ours |= given_columns(run)
    computed = [*run.measures, FLAGS, *(column.name for column in hooks.extra_columns().derived)]
    return own_columns(run, {*ours, *measured(run)}, computed).assign(**ours)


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
        each = cells.replace("", "(none)").str.split().explode()
        return {str(flag): rows.to_numpy() for flag, rows in each.groupby(each).groups.items()}
    return grouped(cells, may_bin=normalise(name) not in _NEVER_BINNED)


def grouped(cells: pd.Series, may_bin: bool = True) -> Groups:
    """A group for each value. Numbers with many values go into bins of about equal size."""
    texts = cells.dropna().map(_spelt).astype(str)
    texts = texts[texts.str.strip() != ""]
    numbers = pd.to_numeric(texts, errors="coerce")
    is_numeric = bool(np.isfinite(numbers).all())
    if is_numeric and may_bin and numbers.nunique() > _MOST_UNBINNED:
        groups = _binned(numbers)
    else:
        rows, places = texts.index.to_numpy(), texts.groupby(texts).indices
        values = sorted(map(str, places), key=float if is_numeric else None)
        groups = {value: rows[places[value]] for value in values}
    if len(blank := np.setdiff1d(cells.index, texts.index)):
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
