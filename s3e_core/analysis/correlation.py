"""Correlations with quality, sign turned so that higher is a better predictor, and their
bootstrap.
"""

import numpy as np
from scipy import stats

from s3e_core.records import Array

STATISTICS = ("spearman", "pearson")
RESAMPLES = 1000
MIN_SEGMENTS = 5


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


def resample_weights(groups: Array) -> Array:
    """How often each segment falls in each resample, shape (resamples, segments).

    Segments of one group (several systems' outputs for a source) are drawn together.
    """
    count = int(groups.max()) + 1
    resamples = int(np.clip(2_000_000 // len(groups), 200, RESAMPLES))
    picks = np.random.default_rng(0).integers(count, size=(resamples, count))
    return np.array([np.bincount(row, minlength=count) for row in picks], np.float64)[:, groups]


def bootstrap(values: Array, quality: Array, weights: Array, statistic: str) -> Array:
    """The correlation in each resample. Weights stand in for copies, so nothing is sorted twice."""
    keep = usable(values, quality, statistic)
    weights = weights[:, keep]
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
        sides = []
        for side in (values[keep], quality[keep]):
            scores = _weighted_ranks(side, weights) if statistic == "spearman" else side[None]
            sides.append(scores - (shares * scores).sum(axis=1, keepdims=True))
        x, y = sides
        xy, xx, yy = (np.einsum("rn,rn,rn->r", shares, a, b) for a, b in ((x, y), (x, x), (y, y)))
        return -xy / np.sqrt(xx * yy)


def _weighted_ranks(values: Array, weights: Array) -> Array:
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    through = np.cumsum(weights[:, np.argsort(tie)], axis=1)[:, np.cumsum(sizes) - 1]
    return (through - np.diff(through, axis=1, prepend=0) / 2)[:, tie]


def interval(resampled: Array) -> tuple[float, float]:
    """The 95% percentile interval."""
    known = resampled[np.isfinite(resampled)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)


def mean_interval(values: Array, groups: Array | None = None) -> tuple[float, float]:
    groups = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    weights = resample_weights(groups)
    return interval(weights @ values / weights.sum(axis=1))


def p_value(differences: Array) -> float:
    """Two-sided, for the paired differences of a bootstrap being 0."""
    known = differences[np.isfinite(differences)]
    tail = min((known <= 0).sum(), (known >= 0).sum())
    return min(1.0, 2 * (tail + 1) / (len(known) + 1))


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
