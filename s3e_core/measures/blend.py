"""A small ridge model over the ranks of several measures. Higher means more uncertain."""

from dataclasses import dataclass

import numpy as np

from s3e_core.records.draws import Array

_QUANTILES = np.linspace(0, 1, 101)
_PENALTY = 1.0
_HUGE = 1e12  # stands in for +∞, which can't be interpolated


@dataclass(frozen=True, slots=True)
class Blend:
    """Ranks are taken against the tuning data, so a segment's score depends on no other segment."""

    alphas: dict[str, float]  # of the measures that have one
    quantiles: dict[str, list[float]]
    weights: dict[str, float]
    estimator: str = "xhat"  # of the S3E and SSS that it was fitted on

    @classmethod
    def fit(
        cls, features: dict[str, Array], quality: Array, alphas: dict[str, float]
    ) -> "Blend | None":
        """Uses the measures that at least half of the labelled segments have, if any."""
        labelled = ~np.isnan(quality)
        usable = {
            name: np.minimum(values[labelled], _HUGE)
            for name, values in features.items()
            if np.isnan(values[labelled]).mean() <= 0.5
        }
        if not usable:
            return None
        quantiles = {name: np.nanquantile(v, _QUANTILES).tolist() for name, v in usable.items()}
        ranks = np.column_stack([_rank(v, quantiles[name]) for name, v in usable.items()])
        error = _rank(-quality[labelled], np.quantile(-quality[labelled], _QUANTILES).tolist())
        gram = ranks.T @ ranks + _PENALTY * np.eye(len(usable))
        weights = np.linalg.solve(gram, ranks.T @ error).tolist()
        kept = {name: alpha for name, alpha in alphas.items() if name in usable}
        return cls(kept, quantiles, dict(zip(usable, weights, strict=True)))

    def apply(self, features: dict[str, Array]) -> Array:
        """About the share of tuning segments that should be better. A blank counts as middling."""
        ranks = [_rank(features[name], self.quantiles[name]) for name in self.weights]
        blank = np.all([np.isnan(features[name]) for name in self.weights], axis=0)
        return np.where(blank, np.nan, 0.5 + np.array(list(self.weights.values())) @ ranks)


def _rank(values: Array, quantiles: list[float]) -> Array:
    """From -0.5 to 0.5. Tied quantiles share their mean rank."""
    points, tie = np.unique(quantiles, return_inverse=True)
    levels = np.bincount(tie, _QUANTILES) / np.bincount(tie)
    ranks = np.interp(np.minimum(values, _HUGE), points, levels) - 0.5
    return np.where(np.isnan(values), 0, ranks)
