"""What is gained by setting the most doubtful segments aside."""

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.correlation import usable
from s3e_core.records.draws import Array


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
