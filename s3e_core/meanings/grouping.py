"""Groups of draws, by average linkage cut where S_α is one half, and the α that gives meanings."""

from collections.abc import Iterable
from itertools import islice
from pathlib import PurePath

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from s3e_core.meanings.keywords import is_rewording
from s3e_core.meanings.texts import Cluster, Text, distinct
from s3e_core.records.draws import Array, Compared
from s3e_core.runtime.hub import Checkpoint

SMALLEST = 0.1  # share of the draws; a smaller group folds into "other"
# Two groups are one if their centres are nearer than this many cuts:
ANY_WORDS = 0.6  # whatever their words,
SAME_WORDS = 3  # or if they differ only in the forms and order of their words.
MEANINGS = 1.5  # tuned by benchmarks/meanings.py
OTHERWISE = 0.25  # for a similarity that compares no meaning
FINER = 1.5  # this far above the α of meanings, groups are wordings
_CHECKED = (
    "paraphrase-multilingual-minilm-l12-v2",
    "paraphrase-multilingual-mpnet-base-v2",
    "labse",
)
_SLOPE = 0.35  # what `_slope` comes to with those
_ALIKE = 1.6  # an embedder whose slope is within this factor shares their α
_LEAST, MOST_SAMPLES = 8, 40


def cut(alpha: float) -> float:
    """The distance 1 - S at which S ** exp(alpha) = 1/2."""
    return float(-np.expm1(np.log(0.5) * np.exp(-alpha)))


def between(texts: list[Text], distances: Array) -> Array:
    """The stored distances between these texts, made symmetric."""
    places = [text.place for text in texts]
    within = distances[np.ix_(places, places)].astype(np.float64)
    np.fill_diagonal(within, 0)
    return (within + within.T) / 2


def groups(counts: Array, distances: Array, alpha: float) -> list[Array]:
    """Largest first. All α cut one tree, so a higher α only ever divides groups."""
    # SciPy is slow to import, and the checks, which need no groups, import this module.
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if distances.max() <= cut(alpha):
        return [np.arange(len(counts))]
    each = np.repeat(np.arange(len(counts)), counts)
    tree = linkage(squareform(distances[np.ix_(each, each)], checks=False), "average")
    # SciPy's `fcluster` would do the same, but takes longer to check the tree than to build it.
    members = {at - 1: [text] for text, at in enumerate(np.cumsum(counts).tolist())}  # a draw each
    for at, pair in enumerate(tree[tree[:, 2] <= cut(alpha), :2].astype(int).tolist(), len(each)):
        members[at] = members.pop(pair[0], []) + members.pop(pair[1], [])
    return _ordered(counts, [np.sort(texts) for texts in members.values() if texts])


def meaning_groups(texts: list[Text], distances: Array, alpha: float) -> list[Cluster]:
    """Largest first, without the small groups, but never without the largest."""
    counts = np.array([text.count for text in texts])
    found = groups(counts, distances, alpha)
    if len(found) > 1:
        found = _rejoined(texts, counts, found, distances / cut(alpha))
    kept = [found[0], *(g for g in found[1:] if counts[g].sum() / counts.sum() >= SMALLEST)]
    return [Cluster([texts[at] for at in group.tolist()]) for group in kept]


def _rejoined(texts: list[Text], counts: Array, found: list[Array], cuts: Array) -> list[Array]:
    """Each group joins the nearest larger one of which it is only another wording.

    A mean distance between groups includes their own spread, so the tree parts loose groups that
    lie side by side. Their centres do not. And embedders can put another form of a word far away.
    """
    worded = [Cluster([texts[at] for at in group.tolist()]) for group in found]
    weights = np.zeros((len(found), len(texts)))  # each row sums to 1
    for row, group, own in zip(weights, found, worded, strict=True):
        row[group] = counts[group] / own.size
    means = weights @ cuts @ weights.T
    centres = means - np.add.outer(means.diagonal(), means.diagonal()) / 2
    joined: dict[int, list[int]] = {}
    for at, apart in enumerate(centres.tolist()):
        near = sorted((h for h in joined if apart[h] < SAME_WORDS), key=apart.__getitem__)
        same = (h for h in near if apart[h] < ANY_WORDS or is_rewording(worded[at], worded[h]))
        joined.setdefault(next(same, at), []).extend(found[at].tolist())
    return _ordered(counts, [np.sort(members) for members in joined.values()])


def _ordered(counts: Array, found: list[Array]) -> list[Array]:
    return sorted(found, key=lambda group: (-counts[group].sum(), group[0]))


def meanings_alpha(
    embedder: Checkpoint | None = None,
    similarity: str = "embedding",
    samples: Iterable[Compared] = (),
    language: str = "",
) -> float:
    """Some embedders put all texts close together. `samples`, if there are enough, show that.

    Where their median slope is far from the usual one, the cut moves by the same factor.
    """
    if similarity != "embedding":
        return OTHERWISE
    if embedder and PurePath(embedder.id).name.lower() in _CHECKED:
        return MEANINGS
    slopes = [slope for each in islice(samples, MOST_SAMPLES) if (slope := _slope(each, language))]
    scale = float(np.median(slopes)) / _SLOPE if len(slopes) >= _LEAST else 1
    if 1 / _ALIKE <= scale <= _ALIKE:
        return MEANINGS
    distance = np.clip(scale * cut(MEANINGS), cut(8), cut(0))
    alpha = float(np.log(np.log(0.5) / np.log1p(-distance)))  # the inverse of `cut`
    return round(4 * alpha) / 4  # in the slider's steps


def _slope(compared: Compared, language: str) -> float:
    """The distance between distinct draws, over the share of their words that differ."""
    if not compared.draws.picks or "embedding" not in compared.distances:
        return 0
    texts = distinct(compared, language)
    lemmas = [sorted(set(text.lemmas)) for text in texts]
    differing = cdist(lemmas, lemmas, scorer=Indel.normalized_distance).sum()
    distances = between(texts, compared.distances["embedding"])
    return float(distances.sum() / differing) if differing else 0
