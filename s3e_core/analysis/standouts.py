"""The few slices that differ from the rest by more than chance, given how many were tried."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.columns import labels_of, measured
from s3e_core.analysis.facets import (
    FLAGS,
    LENGTH,
    facets,
    groups_of,
    members,
    sliceable,
    source_numbers,
)
from s3e_core.analysis.significance import LEVEL
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

COLUMNS = ["column", "value", "n", "mean", "rest", "p", "by_length"]
NONE_CLEAR = "No slice differs from the rest by more than chance could explain."
FEWEST = 5  # sources, in a slice and in the rest
_LEVEL = LEVEL / 2  # for each of `standouts` and `mostly_in`, which a page shows together
_MOST, _MOST_OF_A_COLUMN = 5, 3
_SHUFFLES = 1999


class Members(NamedTuple):
    """The segments of one column's slices, with an entry in each array for each."""

    group: Array  # its slice, counted from 0
    row: Array
    source: Array
    length: Array
    x: Array  # its value, never NaN

    def only(self, kept: Array) -> "Members":
        return Members(*(each[kept] for each in self))

    def by_source(self) -> "Members":
        """One for each source of each slice, since the segments of a source share its draws."""
        keys = pd.factorize(self.source * (self.group.max(initial=0) + 1) + self.group)[0]
        means = np.bincount(keys, self.x) / np.bincount(keys)
        return self.only(~pd.Index(keys).duplicated())._replace(x=means)


def _columns(run: Run, values: Array, rows: Array | None) -> dict[str, Members]:
    """All but the quality scores: how a measure goes with those is for an evaluation to say."""
    sources, lengths, scores = source_numbers(run), facets(run)[LENGTH].to_numpy(), labels_of(run)
    columns = {}
    for name in (name for name in sliceable(run) if name not in scores):
        each = members(run, name, rows)
        groups, at = each["value"].cat.codes.to_numpy(int), each["row"].to_numpy()
        every = Members(groups, at, sources[at], lengths[at], values[at])
        columns[name] = every.only(~np.isnan(every.x))
    return columns


def standouts(run: Run, measure: str, rows: Array | None = None) -> pd.DataFrame:
    """The clearest first. `rest` is the mean elsewhere, and `by_length` whether length may be why.

    `p` is that of a rank-sum test, times the number of slices tried (Bonferroni).
    """
    found = standing_out(_columns(run, measured(run, measure), rows))
    named = zip(found["column"], found["value"], strict=True)
    return found.assign(value=[list(groups_of(run, name))[group] for name, group in named])


def standing_out(columns: dict[str, Members]) -> pd.DataFrame:
    """`standouts`, with each slice's number as its `value`."""
    units = {name: each.by_source() for name, each in columns.items()}
    units = {n: u._replace(x=np.unique(u.x, return_inverse=True)[1]) for n, u in units.items()}
    tried = sum(int(_tested(own.group).sum()) for own in units.values())
    clear = [(*each, name) for name, own in units.items() for each in _clearest(own, tried)]
    found: list[tuple[object, ...]] = []
    for z, p, group, left, name in sorted(clear, key=lambda each: -abs(each[0])):
        finite = columns[name].only(np.isfinite(columns[name].x))
        own = finite.group == group
        is_other = ~np.isin(finite.row, finite.row[own]) & ~pd.Index(finite.row).duplicated()
        mean, rest = (pd.Series(finite.x[side]).mean() for side in (own, is_other))
        # A few extreme values can make the means contradict the ranks.
        if z * (mean - rest) > 0 and len(found) < _MOST:
            by_length = name != LENGTH and _is_by_length(left, group)
            found.append((name, group, int(own.sum()), mean, rest, p, by_length))
    return pd.DataFrame(found, columns=COLUMNS)


def _tested(groups: Array) -> Array:
    """For each slice, whether both it and the rest are large enough."""
    sizes = np.bincount(groups)
    return (sizes >= FEWEST) & (len(groups) - sizes >= FEWEST)


def _clearest(units: Members, tried: int) -> Iterator[tuple[float, float, int, Members]]:
    """Each clear slice's z, p and number, and those among which it was tested.

    It then leaves the test, or one high slice would make all others look low.
    """
    for _ in range(_MOST_OF_A_COLUMN):
        groups, z, p = rank_tests(units.group, units.x)
        if not (is_clear := p * tried <= _LEVEL).any():
            return
        is_split = np.count_nonzero(np.bincount(units.group)) == 2  # then the higher one is named
        at = int(np.where(is_clear, z if is_split else abs(z), -np.inf).argmax())
        yield z[at], p[at] * tried, int(groups[at]), units
        units = units.only(units.group != groups[at])


def _ranks(levels: Array) -> Array:
    """The ranks of whole numbers, less their mean. It needs no sorting."""
    counts = np.bincount(levels)
    return (counts.cumsum() - (counts + len(levels)) / 2)[levels]


def rank_tests(groups: Array, levels: Array) -> tuple[Array, Array, Array]:
    """The slices that are large enough, with each one's rank sum as a z, and its two-sided p.

    A normal curve raises false alarms in small groups where most values are tied. So the curve has
    the sum's exact skew, and the sum gives up half of its largest step.
    """
    total, ranks, tested = len(groups), _ranks(levels), np.flatnonzero(_tested(groups))
    if not (len(tested) and (spread := ranks.std())):
        return tested[:0], np.zeros(0), np.zeros(0)
    size, ties = np.bincount(groups)[tested], np.bincount(levels)
    scale, ties = np.sqrt(size * (total - size) / (total - 1)), ties[ties > 0]
    skew = ranks**2 @ ranks / total / spread**3 * (total - 2 * size) / (total - 2) / scale
    sums, step = np.bincount(groups, ranks)[tested], (ties[1:] + ties[:-1]).max() / 2
    # The curve ends too soon on its short side, so there it is the normal one.
    tail = stats.pearson3.sf(
        (abs(sums) - step / 2) / scale / spread, (skew * np.sign(sums)).clip(0)
    )
    return tested, sums / scale / spread, 2 * tail


def _is_by_length(units: Members, group: int) -> bool:
    """Whether, among sources of equal length, the gap is no longer clear or is mostly gone."""
    ranks, own = _ranks(units.x), (units.group == group).astype(float)
    curve = np.vander(_ranks(units.length) / len(ranks), 4)  # a cubic
    both = np.column_stack([ranks, own])
    left, apart = (both - curve @ np.linalg.lstsq(curve, both)[0]).T
    if np.allclose(apart, 0) or np.allclose(left, 0):
        return True
    fit, gap = stats.linregress(apart, left), ranks @ own / (own.var() * len(own))
    return bool(fit.pvalue > LEVEL or fit.slope / gap < 0.25)


def mostly_in(run: Run, torn: Array, rows: Array | None = None) -> tuple[str, list[str]] | None:
    """A column, and its few slices that have most of the torn segments but not most segments.

    Only if the torn ones are spread over that column less evenly than chance would have it.
    """
    columns = {n: each for n, each in _columns(run, torn, rows).items() if n not in (LENGTH, FLAGS)}
    found = []
    for name, each in columns.items():
        if not each.x.any():
            return None
        shares = np.bincount(each.group, each.x) / each.x.sum()
        sizes = np.bincount(each.group) / len(each.group)
        top = np.argsort(-shares * (shares > sizes), kind="stable")[:_MOST_OF_A_COLUMN]
        top = top[shares[top].cumsum() - shares[top] <= 0.5]
        share, size = shares[top].sum(), sizes[top].sum()
        if size <= 0.5 < share and _unevenness(each.by_source()) * len(columns) <= _LEVEL:
            found.append((share - size, name, [list(groups_of(run, name))[at] for at in top]))
    return max(found)[1:] if found else None


def _unevenness(units: Members) -> float:
    """The p of Pearson's test, from random tables with the same margins."""
    table = stats.contingency.crosstab(units.group, units.x > 0.5).count
    if min(table.shape) < 2:
        return 1
    method = stats.MonteCarloMethod(n_resamples=_SHUFFLES, rng=np.random.default_rng(0))
    return float(stats.chi2_contingency(table, False, method=method).pvalue)
