"""Groups of draws: average linkage, cut where S_α is one half."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from s3e_core.meanings.drawn import Drawn
from s3e_core.meanings.telling import TELLING
from s3e_core.records import Array

SMALLEST = 0.1  # share of the draws; a smaller group folds into "other"
# Groups with the same words count as this many times nearer than the similarity has them.
SAME_WORDS = 10


def cut(alpha: float) -> float:
    """The distance 1 - S at which S ** exp(alpha) = 1/2."""
    return float(-np.expm1(np.log(0.5) * np.exp(-alpha)))


def between(drawn: Drawn, distances: Array) -> Array:
    """The stored distances in the order of `drawn`, made symmetric."""
    places = [text.place for text in drawn.texts]
    within = distances[np.ix_(places, places)].astype(np.float64)
    np.fill_diagonal(within, 0)
    return (within + within.T) / 2


def groups(drawn: Drawn, distances: Array, alpha: float) -> list[Array]:
    """Largest first. All α cut one tree, so a higher α only ever divides groups."""
    if len(drawn.texts) == 1:
        return [np.array([0])]
    each = np.repeat(np.arange(len(drawn.texts)), drawn.counts)
    tree = linkage(squareform(distances[np.ix_(each, each)], checks=False), "average")
    labels = fcluster(tree, cut(alpha), "distance")[np.cumsum(drawn.counts) - 1]
    return _ordered(drawn, [np.flatnonzero(labels == label) for label in np.unique(labels)])


def folded(drawn: Drawn, distances: Array, alpha: float) -> list[Array]:
    """The groups to show: respellings rejoined, and small ones dropped, but never the largest."""
    found = groups(drawn, distances, alpha)
    rates = np.array([drawn.rates(group) for group in found])
    joined: dict[int, list[Array]] = {}
    for at, group in enumerate(found):
        heads = np.array(list(joined), int)
        alike = heads[np.abs(rates[heads] - rates[at]).max(axis=1) < TELLING]
        near = (
            head
            for head in alike.tolist()
            if _mean_distance(drawn, distances, found[head], group) <= SAME_WORDS * cut(alpha)
        )
        joined.setdefault(next(near, at), []).append(group)
    largest, *rest = _ordered(drawn, [np.sort(np.concatenate(g)) for g in joined.values()])
    return [largest, *(g for g in rest if drawn.size(g) / drawn.counts.sum() >= SMALLEST)]


def _mean_distance(drawn: Drawn, distances: Array, first: Array, second: Array) -> float:
    weights = np.outer(drawn.counts[first], drawn.counts[second])
    return float(np.average(distances[np.ix_(first, second)], weights=weights))


def _ordered(drawn: Drawn, found: list[Array]) -> list[Array]:
    return sorted(found, key=lambda group: (-drawn.size(group), group[0]))
