"""How well a measure predicts quality: by correlation, and by setting the most doubtful aside.

A correlation has its sign turned, so that higher is a better predictor.
"""

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.significance import Estimate
from s3e_core.records.draws import Array

STATISTICS = ("spearman", "pearson")
MIN_SEGMENTS = 5
_ALMOST_1 = 1 - 1e-12


def usable(values: Array, quality: Array, statistic: str) -> Array:
    """+∞ has a rank, but no place in Pearson's sums."""
    return ~np.isnan(quality) & (
        np.isfinite(values) if statistic == "pearson" else ~np.isnan(values)
    )


def correlation(values: Array, quality: Array, statistic: str = "spearman") -> float:
    """NaN if either side is constant, or there are too few segments."""
    if statistic != "kendall":
        return float(along_alpha(values[:, None], quality, statistic)[0])
    keep = usable(values, quality, statistic)
    is_enough = keep.sum() >= MIN_SEGMENTS
    return -float(stats.kendalltau(values[keep], quality[keep]).statistic) if is_enough else np.nan


def _centred(values: Array, is_ranked: bool) -> Array | None:
    if len(values) < MIN_SEGMENTS or (values == values[0]).all():
        return None
    return _ranks(values) - len(values) / 2 if is_ranked else values - values.mean()


def _cosine(x: Array, y: Array) -> float:
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(min(max(x @ y / np.sqrt((x @ x) * (y @ y)), -1), 1))


def _ties(values: Array) -> Array:
    """Each value's place among the distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def _ranks(ties: Array) -> Array:
    """Ties share their mean rank. It needs no sorting, for all segments or for any part."""
    sizes = np.bincount(ties)
    return (np.cumsum(sizes) - sizes / 2)[ties]


def along_alpha(grid: Array, quality: Array, statistic: str = "spearman") -> Array:
    """The correlation of each column of a (segments, alphas) grid."""
    return by_part(grid, quality, [np.full(len(quality), True)], statistic)[0]


def by_part(grid: Array, quality: Array, parts: list[Array], statistic: str) -> Array:
    """The same over each of some parts of the segments, shape (parts, alphas)."""
    found = np.full((len(parts), grid.shape[1]), np.nan)
    is_ranked = statistic == "spearman"
    scores, last = _ties(quality) if is_ranked else quality, np.empty(0)
    for at, column in enumerate(np.ascontiguousarray(grid.T)):
        known = usable(column, quality, statistic)
        if not np.array_equal(known, last):  # columns mostly share their blanks
            last, kept = known, [np.flatnonzero(known & part) for part in parts]
            sides = [_centred(scores[rows], is_ranked) for rows in kept]
        values = _ties(column) if is_ranked else column
        for row, rows, y in zip(found, kept, sides, strict=True):
            if y is not None and (x := _centred(values[rows], is_ranked)) is not None:
                row[at] = -_cosine(x, y)
    return found


def influence(values: Array, quality: Array, statistic: str) -> Array:
    """The correlation's derivative in each segment's weight, shape (segments,).

    This is the infinitesimal jackknife (Efron, 1982): what a bootstrap approximates by resampling.
    """
    keep = usable(values, quality, statistic)
    sides = [values[keep], quality[keep]]
    sides = [_ranks(_ties(side)) for side in sides] if statistic == "spearman" else sides
    x, y = ((side - side.mean()) / side.std() for side in sides)
    r = np.mean(x * y)
    slopes = x * y - r * (x**2 + y**2) / 2
    if statistic == "spearman":
        # A heavier segment also lifts the ranks of those above it.
        for ranks, pull in zip(sides, (y - r * x, x - r * y), strict=True):
            slopes += _sum_above(ranks, pull) / ranks.std()
    whole = np.zeros(len(values))
    whole[keep] = -slopes / len(x)
    return whole


def _sum_above(ranks: Array, terms: Array) -> Array:
    """For each segment, the sum of the terms of those above it, and half of those tied with it."""
    tie = (2 * ranks).astype(int)
    sums = np.bincount(tie, terms)
    return (sums.sum() - np.cumsum(sums) + sums / 2)[tie]


def _leverage(quality: Array, statistic: str) -> Array:
    """If 3 segments of 200 are faulty, a correlation rests on those 3."""
    scores = _ranks(_ties(quality)) if statistic == "spearman" else quality
    return (scores - scores.mean()) ** 2


def fisher_z(values: Array, quality: Array, groups: Array, statistic: str) -> Estimate:
    """artanh of the correlation: on that scale its error is close to normal."""
    r = correlation(values, quality, statistic)
    if np.isnan(r):
        return Estimate.unknown()
    keep, r = usable(values, quality, statistic), np.clip(r, -_ALMOST_1, _ALMOST_1)
    slopes = influence(values, quality, statistic) / (1 - r**2)
    leverage = _leverage(quality[keep], statistic)
    return Estimate.of(np.arctanh(r), slopes[keep], groups[keep], leverage)


def gain(values: Array, rival: Array, quality: Array, groups: Array, statistic: str) -> Estimate:
    """How much better `values` predicts quality than `rival`, on the segments that both have."""
    keep = usable(values, quality, statistic) & usable(rival, quality, statistic)
    mine, theirs = ((side[keep], quality[keep], statistic) for side in (values, rival))
    difference = correlation(*mine) - correlation(*theirs)
    if np.isnan(difference):
        return Estimate.unknown()
    slopes = influence(*mine) - influence(*theirs)
    return Estimate.of(difference, slopes, groups[keep], _leverage(quality[keep], statistic))


def _kept_means(values: Array, quality: Array) -> dict[str, Array]:
    """The mean quality of the 1, 2, … n best segments, by each order."""
    keep = usable(values, quality, "spearman")
    values, quality = values[keep], quality[keep]
    # Tied segments could come in any order, so each counts as their mean.
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    orders = {
        "measure": np.repeat(np.bincount(tie, quality) / sizes, sizes),
        "perfect": np.sort(quality)[::-1],
        "random": np.full(len(quality), quality.mean()),
    }
    return {name: np.cumsum(own) / np.arange(1, len(own) + 1) for name, own in orders.items()}


def rejection_curve(values: Array, quality: Array) -> pd.DataFrame:
    """The mean quality of what is kept, as the most uncertain segments are set aside."""
    means = pd.DataFrame(_kept_means(values, quality))
    kept = np.unique(np.linspace(1, len(means), 101).round().astype(int))[::-1]
    curve = means.iloc[kept - 1].reset_index(drop=True)
    curve.insert(0, "set_aside", 1 - kept / len(means))
    return curve


def rejection_ratio(values: Array, quality: Array) -> float:
    """PRR: the area that the curve gains on a random order, as a share of a perfect order's.

    Up to half of the segments are set aside, as with lm-polygraph's `max_rejection=0.5`.
    """
    curves = _kept_means(values, quality).values()
    measure, perfect, random = (means[-(len(means) // 2) :].mean() for means in curves)
    return float((measure - random) / (perfect - random))


def auroc(values: Array, quality: Array) -> float:
    """The chance that a bad segment is more doubtful than a good one. A tie counts half.

    Bad and good are parted where that comes nearest to halving the scores.
    """
    scores, sizes = np.unique(quality[~np.isnan(quality)], return_counts=True)
    cut = scores[np.abs(np.cumsum(sizes)[:-1] - sizes.sum() / 2).argmin()]
    keep = usable(values, quality, "spearman")
    bad, ranks = quality[keep] <= cut, stats.rankdata(values[keep])
    if bad.all() or not bad.any():
        return np.nan
    return float((ranks[bad].mean() - (bad.sum() + 1) / 2) / (~bad).sum())
