"""How far two models' draws of one source lie apart in meaning, in nats."""

import numpy as np

from s3e_core.records.draws import Array

_DEALS = 999


def _entropy(scaled: Array, shares: Array) -> Array:
    """S3E of shares, shape (..., k), taken as the distribution itself."""
    return -(shares * np.log(np.where(shares > 0, shares @ scaled.T, 1))).sum(axis=-1)


def disagreement(similarity: Array, first: Array, second: Array, alpha: float) -> Array:
    """H((P + Q) / 2) − (H(P) + H(Q)) / 2, and at least 0, where H is S3E at this α.

    `similarity` is (k, k), and `first` and `second`, shape (..., k), count each model's draws of
    the k texts. It is 0 for equal shares, and log 2 for two sure models with unrelated answers.
    """
    scaled = similarity ** np.exp(alpha)
    p, q = (counts / counts.sum(axis=-1, keepdims=True) for counts in (first, second))
    apart = (_entropy(scaled, p) + _entropy(scaled, q)) / 2
    return np.maximum(_entropy(scaled, (p + q) / 2) - apart, 0) + 0.0


def p_of_luck(similarity: Array, first: Array, second: Array, alpha: float) -> float:
    """How often the same draws, dealt to the two models at random, disagree at least as much.

    Two samples of one model disagree a little, and more so when they are small. Each model is
    dealt as many draws as it has, so this permutation test holds for unequal numbers too.
    """
    both = first + second
    dealt = np.random.default_rng(0).multivariate_hypergeometric(both, first.sum(), _DEALS)
    by_luck = disagreement(similarity, dealt, both - dealt, alpha)
    seen = disagreement(similarity, first, second, alpha)
    return float(((by_luck >= seen - 1e-12).sum() + 1) / (_DEALS + 1))
