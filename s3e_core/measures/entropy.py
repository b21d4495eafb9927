"""Similarity-sensitive entropy and surprisal (Cheng and Vlachos, EACL 2024), in nats."""

import numpy as np
from numpy.typing import ArrayLike

from s3e_core.records.draws import Array

ALPHAS = np.arange(-1, 10.25, 0.25)
ESTIMATORS = {"xhat": "X̂ (with probabilities)", "x": "X (draws alone)"}
ROUNDING = 1e-5  # a cosine taken in float32 can lie this far outside [0, 1]


def s3e(
    similarity: ArrayLike,
    counts: ArrayLike,
    logprobs: ArrayLike | None = None,
    alpha: ArrayLike = 0.0,
) -> Array | float:
    """S3E of one source: estimator X̂ (Eq. 5) with `logprobs`, else X (Eq. 4).

    `similarity` is (k, k) over distinct texts, with row i the text being judged; `counts` is
    how often each was drawn. The result has the shape of `alpha`. X needs two draws.
    """
    entropy, _ = curves(*_checked(similarity, counts, logprobs), np.ravel(alpha))
    if np.isnan(entropy).any():
        raise ValueError("Estimator X needs at least two draws.")
    return entropy.reshape(np.shape(alpha)) if np.ndim(alpha) else float(entropy[0])


def sss(
    similarity: ArrayLike,
    counts: ArrayLike,
    logprobs: ArrayLike | None = None,
    alpha: ArrayLike = 0.0,
) -> Array:
    """SSS of each of the k texts, shape `alpha.shape + (k,)`. Arguments are those of `s3e`.

    A text that was never drawn, such as a hypothesis, takes part with a count of 0.
    """
    _, surprisal = curves(*_checked(similarity, counts, logprobs), np.ravel(alpha))
    return surprisal.reshape(*np.shape(alpha), -1)


def _checked(
    similarity: ArrayLike, counts: ArrayLike, logprobs: ArrayLike | None
) -> tuple[Array, Array, Array | None]:
    matrix, weights = np.asarray(similarity, np.float64), np.asarray(counts, np.float64)
    logp = None if logprobs is None else np.asarray(logprobs, np.float64)
    if matrix.shape != weights.shape * 2 or not (abs(matrix - 0.5) <= 0.5 + ROUNDING).all():
        raise ValueError("similarity must be a (k, k) matrix within [0, 1], for k counts.")
    if (weights < 0).any() or not weights.sum() > 0:
        raise ValueError("counts must be 0 or more, with at least one draw.")
    if logp is not None and (logp.shape != weights.shape or not (logp <= 0).all()):
        raise ValueError("logprobs must be k natural logarithms of probabilities.")
    return matrix.clip(0, 1), weights, logp


def curves(
    similarity: Array, counts: Array, logprobs: Array | None, alphas: Array
) -> tuple[Array, Array]:
    """S3E, shape (alphas,), and each text's SSS, shape (alphas, k). Costs O(alphas · k²).

    NaN marks what can't be had: SSS where a log-probability is NaN, and X from one draw.
    """
    n, drawn = counts.sum(), counts > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        others = _log_mass_of_others(similarity, counts, alphas)
        terms = surprisal = _terms(others, counts, n, logprobs)
        if logprobs is None:
            surprisal = np.log(n) - np.logaddexp(others, np.log(counts))
        entropy = (terms[:, drawn] * counts[drawn]).sum(axis=1) / n
    # Rounding can leave -1e-17 where the answer is 0.
    return np.maximum(entropy, 0) + 0.0, np.maximum(surprisal, 0) + 0.0


def standard_error(similarity: Array, counts: Array, logprobs: Array | None, alpha: float) -> float:
    """S3E's, by the jackknife over draws: √((n − 1) · Var(S3E without one draw)). Costs O(k²).

    Each draw is in every other's term, so the terms' own spread would not do. It is NaN with too
    few draws to leave one out, and infinite if S3E then is.
    """
    n, drawn = counts.sum(), counts > 0
    if n < (3 if logprobs is None else 2):
        return np.nan
    similarity, counts = similarity[np.ix_(drawn, drawn)], counts[drawn]
    fewer = counts - np.eye(len(counts))  # row j: the counts without one draw of text j
    with np.errstate(divide="ignore", invalid="ignore"):
        others = _log_mass_without_one(similarity, counts, alpha)
        terms = _terms(others, fewer, n - 1, None if logprobs is None else logprobs[drawn])
        entropies = np.where(fewer > 0, terms * fewer, 0).sum(axis=1) / (n - 1)
    if np.isinf(entropies).any():
        return np.inf
    return float(np.sqrt((n - 1) / n * counts @ (entropies - counts @ entropies / n) ** 2))


def least_risk(similarity: Array, counts: Array, alpha: float) -> int:
    """The drawn text with the largest Σⱼ cⱼ·S_α(y, yⱼ) (Eq. 6). Of equals, the first drawn."""
    return int(np.where(counts > 0, similarity ** np.exp(alpha) @ counts, -1).argmax())


def _terms(others: Array, counts: Array, n: float, logprobs: Array | None) -> Array:
    """What one draw of each text adds to S3E, from the log of the other texts' mass."""
    if logprobs is None:
        return np.log(n - 1) - np.logaddexp(others, np.log(counts - 1))
    log_b = others - np.log(np.where(counts < n, n - counts, 1))
    return -np.logaddexp(logprobs, np.log(-np.expm1(logprobs)) + log_b)


def _log_mass_without_one(similarity: Array, counts: Array, alpha: float) -> Array:
    """As `_log_mass_of_others` at one α, shape (k, k). Row j lacks one draw of text j."""

    def weights(scaled: Array) -> tuple[Array, Array]:
        peak = scaled.max(axis=1)
        return peak, np.exp(scaled - np.where(np.isfinite(peak), peak, 0)[:, None])

    scaled, texts = np.exp(alpha) * np.log(similarity), np.arange(len(counts))
    np.fill_diagonal(scaled, -np.inf)
    peak, weight = weights(scaled)
    mass = peak + np.log(weight @ counts - weight.T)
    # A text's nearest can outweigh all others, so without it they are summed afresh.
    nearest = scaled.argmax(axis=1)
    peak, weight = weights(scaled + np.log(counts - (texts == nearest[:, None])))
    mass[nearest, texts] = peak + np.log(weight.sum(axis=1))
    return mass


def _log_mass_of_others(similarity: Array, counts: Array, alphas: Array) -> Array:
    """log Σ_{j≠i} c_j · S_ij^exp(α), shape (alphas, k).

    Kept in log space: at α = 10 the exponent is 22,026, and the power underflows. Scaling
    keeps a row's order, so one peak a row steadies the sum at every α.
    """
    log_similarity = np.log(similarity)
    np.fill_diagonal(log_similarity, -np.inf)
    log_similarity, counts = log_similarity[:, counts > 0], counts[counts > 0]
    peak = log_similarity.max(axis=1)
    below = log_similarity - np.where(np.isfinite(peak), peak, 0)[:, None]
    # Below e^-700 a term is lost against the peak's anyway, and exp is slow near underflow.
    return np.array(
        [
            power * peak + np.log(np.exp(np.maximum(power * below, -700)) @ counts)
            for power in np.exp(alphas)
        ]
    )
