"""Groups of draws: average linkage, cut where S_α is one half."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from s3e_core.meanings.keywords import MOST, is_own
from s3e_core.meanings.texts import Vocabulary
from s3e_core.records import Array

SMALLEST = 0.1  # share of the draws; a smaller group folds into "other"
# Two groups are one if their centres are nearer than this many cuts:
ANY_WORDS = 0.6  # whatever their words,
SAME_WORDS = 3  # or if they differ only in the forms and order of their words.


def cut(alpha: float) -> float:
    """The distance 1 - S at which S ** exp(alpha) = 1/2."""
    return float(-np.expm1(np.log(0.5) * np.exp(-alpha)))


def alpha_of(distance: float) -> float:
    """The inverse of `cut`."""
    return float(np.log(np.log(0.5) / np.log1p(-distance)))


def between(places: list[int], distances: Array) -> Array:
    """The stored distances between these texts, made symmetric."""
    within = distances[np.ix_(places, places)].astype(np.float64)
    np.fill_diagonal(within, 0)
    return (within + within.T) / 2


def groups(counts: Array, distances: Array, alpha: float) -> list[Array]:
    """Largest first. All α cut one tree, so a higher α only ever divides groups."""
    if distances.max() <= cut(alpha):
        return [np.arange(len(counts))]
    each = np.repeat(np.arange(len(counts)), counts)
    tree = linkage(squareform(distances[np.ix_(each, each)], checks=False), "average")
    labels = fcluster(tree, cut(alpha), "distance")[np.cumsum(counts) - 1]
    return _ordered(counts, [np.flatnonzero(labels == label) for label in np.unique(labels)])


def rejoined(
    vocabulary: Vocabulary, found: list[Array], distances: Array, alpha: float
) -> list[Array]:
    """Each group joins the nearest larger one of which it is only another wording.

    A mean distance between groups includes their own spread, so the tree parts loose groups that
    lie side by side. Their centres do not. And embedders can put another form of a word far away.
    """
    weights = np.zeros((len(found), len(vocabulary.texts)))  # each row sums to 1
    for row, group in zip(weights, found, strict=True):
        row[group] = vocabulary.counts[group] / vocabulary.size(group)
    means, rates = weights @ distances @ weights.T, weights @ vocabulary.has
    apart = (means - np.add.outer(means.diagonal(), means.diagonal()) / 2) / cut(alpha)

    def is_wording(at: int, head: int) -> bool:
        own, theirs = rates[at], rates[head]
        return bool(
            apart[at, head] < ANY_WORDS
            or (own[is_own(own, theirs)].sum() < MOST and (theirs - own).max() < MOST)
        )

    joined: dict[int, list[Array]] = {}
    for at, group in enumerate(found):
        near = sorted((h for h in joined if apart[at, h] < SAME_WORDS), key=apart[at].__getitem__)
        joined.setdefault(next((h for h in near if is_wording(at, h)), at), []).append(group)
    return _ordered(
        vocabulary.counts, [np.sort(np.concatenate(parts)) for parts in joined.values()]
    )


def folded(counts: Array, found: list[Array]) -> list[Array]:
    """Without the small groups, but never without the largest."""
    return [found[0], *(g for g in found[1:] if counts[g].sum() / counts.sum() >= SMALLEST)]


def _ordered(counts: Array, found: list[Array]) -> list[Array]:
    return sorted(found, key=lambda group: (-counts[group].sum(), group[0]))
