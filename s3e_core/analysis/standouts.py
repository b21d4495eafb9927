"""The few slices that differ from the rest by more than chance, given how many were tried."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.columns import measured
from s3e_core.analysis.facets import FLAGS, LENGTH, facets, members, sliceable, source_numbers
from s3e_core.analysis.significance import LEVEL
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

COLUMNS = ["column", "value", "n", "mean", "rest", "p", "by_length"]
_LEVEL = LEVEL / 2  # for each of `standouts` and `mostly_in`, which a page shows together
FEWEST = 5  # sources, in a slice and in the rest
_MOST, _MOST_OF_A_COLUMN = 5, 3
_SHUFFLES = 1999
NONE_CLEAR = "No slice differs from the rest by more than chance could explain."


def standouts(run: Run, measure: str, rows: Array | None = None) -> pd.DataFrame:
    """The clearest first. `rest` is the mean elsewhere, and `by_length` whether length may be why.

    `p` is that of a rank-sum test, times the number of slices tried (Bonferroni).
    """
    values = measured(run)[measure].to_numpy()
    # How a measure goes with quality scores is for an evaluation to say.
    names = [name for name in sliceable(run) if name not in measured(run)]
    return standing_out({name: _units(run, name, values, rows) for name in names})


def _units(run: Run, column: str, values: Array, rows: Array | None) -> pd.DataFrame:
    """A slice's segments that have a value. With it, each has its `length` and `source`."""
    each = members(run, column, rows)
    at = each["row"].to_numpy()
    given = {"x": values[at], "length": facets(run)[LENGTH].to_numpy()[at]}
    each = each.assign(**given, source=source_numbers(run)[at])
    return each[~np.isnan(given["x"])]


def _by_source(each: pd.DataFrame) -> pd.DataFrame:
    """One row for each source of each slice, since the segments of a source share its draws."""
    keys = each["source"] * len(each["value"].cat.categories) + each["value"].cat.codes
    if keys.is_unique:
        return each
    return each.assign(x=each["x"].groupby(keys).transform("mean"))[~keys.duplicated()]


def standing_out(columns: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """`standouts`, given each column's `_units`."""
    units = {name: _by_source(each) for name, each in columns.items()}
    tests = {name: _rank_tests(own) for name, own in units.items()}
    # With two groups, the test of one is that of the other.
    tried = sum(min(len(tests[n]), 1) if _is_split(u) else len(tests[n]) for n, u in units.items())
    found = [
        {"column": name, **slice_}
        for name, each in columns.items()
        for slice_ in _clearest(each, units[name], tests[name], tried, name != LENGTH)
    ]
    found.sort(key=lambda slice_: -abs(slice_["z"]))
    return pd.DataFrame(found[:_MOST], columns=COLUMNS)


def _is_split(units: pd.DataFrame) -> bool:
    return units["value"].nunique() == 2


def _clearest(
    each: pd.DataFrame, units: pd.DataFrame, tests: pd.DataFrame, tried: int, check_length: bool
) -> Iterator[dict[str, Any]]:
    """A slice that is named leaves the test, or one high slice would make all others look low."""
    left, finite = units, each[np.isfinite(each["x"])]
    for _ in range(_MOST_OF_A_COLUMN):
        clear = tests[tests["p"] * tried <= _LEVEL]
        if clear.empty:
            return
        value = (clear["z"] if _is_split(left) else clear["z"].abs()).idxmax()
        z, p = clear["z"][value], clear["p"][value] * tried
        own = finite["value"] == value
        others = finite[~finite["row"].isin(finite["row"][own])].drop_duplicates("row")
        mean, rest = finite["x"][own].mean(), others["x"].mean()
        if z * (mean - rest) > 0:  # or a few extreme values would contradict the ranks
            by_length = check_length and _is_by_length(left, value)
            figures = {"n": int(own.sum()), "mean": mean, "rest": rest, "p": p, "z": z}
            yield {"value": value, "by_length": by_length} | figures
        tests = _rank_tests(left := left[left["value"] != value])


def _rank_tests(units: pd.DataFrame) -> pd.DataFrame:
    """Each large enough slice against the rest: its rank sum's `z`, and a two-sided `p`.

    A normal curve raises false alarms in small groups where most values are tied. So the curve has
    the sum's exact skew (Zhou and Wright, 2015), and the sum gives up half of its largest step.
    """
    total, ranks = len(units), units["x"].rank() - (len(units) + 1) / 2
    sums = ranks.groupby(units["value"], observed=True).agg(["sum", "size"])
    sums = sums[sums["size"].between(FEWEST, total - FEWEST)]
    if sums.empty or not (spread := ranks.std(ddof=0)):
        return pd.DataFrame({"z": [], "p": []})
    size = sums["size"]
    scale = np.sqrt(size * (total - size) / (total - 1))
    skew = (ranks**3).mean() / spread**3 * (total - 2 * size) / (total - 2) / scale
    z, step = sums["sum"] / scale / spread, np.diff(np.unique(ranks)).max() / scale / spread
    # The curve ends too soon on its short side, so there it is the normal one.
    tail = stats.pearson3.sf(z.abs() - step / 2, (skew * np.sign(z)).clip(lower=0))
    return pd.DataFrame({"z": z, "p": 2 * tail})


def _is_by_length(units: pd.DataFrame, value: str) -> bool:
    """Whether, among sources of equal length, the gap is no longer clear or is mostly gone."""
    ranks, own = units["x"].rank().to_numpy(), (units["value"] == value).to_numpy(float)
    curve = np.vander(units["length"].rank(pct=True) - 0.5, 4)  # a cubic
    both = np.column_stack([ranks, own])
    left, apart = (both - curve @ np.linalg.lstsq(curve, both)[0]).T
    if np.allclose(apart, 0) or np.allclose(left, 0):
        return True
    fit, gap = stats.linregress(apart, left), stats.linregress(own, ranks).slope
    return bool(fit.pvalue > LEVEL or fit.slope / gap < 0.25)


def mostly_in(run: Run, torn: Array, rows: Array | None = None) -> tuple[str, list[str]] | None:
    """A column, and its few groups that have most of the torn segments but not most segments.

    Only if the torn ones are spread over that column less evenly than chance would have it.
    """
    names = [name for name in sliceable(run) if name not in (LENGTH, FLAGS, *measured(run))]
    found = []
    for name in names:
        each = _units(run, name, torn, rows)
        counts = each.groupby("value", observed=True)["x"].agg(["sum", "size"])
        is_high = counts["sum"] / counts["size"] > each["x"].mean()
        top = counts[is_high].nlargest(_MOST_OF_A_COLUMN, "sum")
        needed = top[top["sum"].cumsum() - top["sum"] <= counts["sum"].sum() / 2]
        shares = needed.sum() / counts.sum()
        if shares["size"] <= 0.5 < shares["sum"] and _unevenness(each) * len(names) <= _LEVEL:
            found.append((shares["sum"] - shares["size"], name, list(map(str, needed.index))))
    return max(found)[1:] if found else None


def _unevenness(each: pd.DataFrame) -> float:
    """The p of Pearson's test, from random tables with the same margins."""
    units = _by_source(each)
    table = pd.crosstab(units["value"], units["x"] > 0.5).to_numpy()
    method = stats.MonteCarloMethod(n_resamples=_SHUFFLES, rng=np.random.default_rng(0))
    return float(stats.chi2_contingency(table, False, method=method).pvalue)
