"""Correlations with quality, sign turned so that higher is a better predictor."""

import numpy as np
from scipy import stats

from s3e_core.analysis.significance import Estimate
from s3e_core.records import Array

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
    keep = usable(values, quality, statistic)
    x, y = values[keep], quality[keep]
    if len(x) < MIN_SEGMENTS or (x == x[0]).all() or (y == y[0]).all():
        return np.nan
    if statistic == "kendall":
        return -float(stats.kendalltau(x, y).statistic)
    if statistic == "spearman":
        x, y = _ranks(x), _ranks(y)
    with np.errstate(invalid="ignore", divide="ignore"):
        return -float(np.corrcoef(x, y)[0, 1])


def _ranks(values: Array) -> Array:
    """Ties share their mean rank. Tuning asks hundreds of times, and SciPy's sort is slower."""
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - sizes / 2)[tie]


def along_alpha(grid: Array, quality: Array, statistic: str = "spearman") -> Array:
    """The correlation of each column of a (segments, alphas) grid."""
    return np.array([correlation(column, quality, statistic) for column in grid.T])


def influence(values: Array, quality: Array, statistic: str) -> Array:
    """The correlation's derivative in each segment's weight, shape (segments,).

    This is the infinitesimal jackknife (Efron, 1982): what a bootstrap approximates by resampling.
    """
    keep = usable(values, quality, statistic)
    sides = [values[keep], quality[keep]]
    sides = [_ranks(side) for side in sides] if statistic == "spearman" else sides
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
    tie = np.unique(ranks, return_inverse=True)[1]
    sums = np.bincount(tie, terms)
    return (sums.sum() - np.cumsum(sums) + sums / 2)[tie]


def _leverage(quality: Array, statistic: str) -> Array:
    """If 3 segments of 200 are faulty, a correlation rests on those 3."""
    scores = _ranks(quality) if statistic == "spearman" else quality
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
