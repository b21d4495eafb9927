"""Groups of draws, by average linkage cut where S_α is one half, and the α that gives meanings."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice
from pathlib import PurePath

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from s3e_core.meanings.keywords import is_rewording
from s3e_core.meanings.texts import Cluster, Text, distinct
from s3e_core.measures.catalog import MEANINGS
from s3e_core.records.draws import Array, Compared
from s3e_core.runtime.hub import Checkpoint

Group = tuple[int, ...]  # places in a list of texts
SMALLEST = 0.1  # share of the draws; a smaller group folds into "other"
# Two groups are one if their centres are nearer than this many cuts:
ANY_WORDS = 0.6  # whatever their words,
SAME_WORDS = 3  # or if they differ only in the forms and order of their words.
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


class Tree:
    """One source's draws, by average linkage. All α cut it, so a higher α only divides groups."""

    def __init__(self, texts: list[Text], distances: Array) -> None:
        self.texts, self.distances = texts, distances
        self.counts = np.array([text.count for text in texts])
        # Neighbouring α share most of their groups, whose words are dear to compare.
        self._cluster = cache(lambda group: Cluster([texts[at] for at in group]))
        self._is_rewording = cache(is_rewording)

    @cached_property
    def _joins(self) -> Array:
        # SciPy is slow to import, and the checks, which need no groups, import this module.
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import squareform

        each = np.repeat(np.arange(len(self.texts)), self.counts)
        return linkage(squareform(self.distances[np.ix_(each, each)], checks=False), "average")

    def groups(self, alpha: float) -> list[Group]:
        """Largest first."""
        if self.distances.max() <= cut(alpha):
            return [tuple(range(len(self.texts)))]
        # SciPy's `fcluster` would do the same, but takes longer to check the tree than to build it.
        ends = np.cumsum(self.counts).tolist()
        members = {at - 1: [text] for text, at in enumerate(ends)}  # a draw each
        joined = self._joins[self._joins[:, 2] <= cut(alpha), :2].astype(int).tolist()
        for at, pair in enumerate(joined, ends[-1]):
            members[at] = members.pop(pair[0], []) + members.pop(pair[1], [])
        return self._ordered(members.values())

    def meanings(self, alpha: float) -> list[Cluster]:
        """Largest first, without the small groups, but never without the largest."""
        found = self.groups(alpha)
        if len(found) > 1:
            found = self._rejoined(found, cut(alpha))
        first, *rest = map(self._cluster, found)
        draws = int(self.counts.sum())
        return [first, *(group for group in rest if group.size / draws >= SMALLEST)]

    def _rejoined(self, found: list[Group], height: float) -> list[Group]:
        """Each group joins the nearest larger one of which it is only another wording.

        A mean distance between groups includes their own spread, so the tree parts loose groups
        that lie side by side. Their centres do not. And embedders can put another form of a word
        far away.
        """
        worded = list(map(self._cluster, found))
        weights = np.zeros((len(found), len(self.texts)))
        texts = [text for group in found for text in group]
        weights[np.repeat(range(len(found)), list(map(len, found))), texts] = self.counts[texts]
        weights /= weights.sum(axis=1, keepdims=True)
        means = weights @ (self.distances / height) @ weights.T
        centres = means - np.add.outer(means.diagonal(), means.diagonal()) / 2
        joined = dict(enumerate(map(list, found)))
        is_near = np.tril(centres < SAME_WORDS, -1)
        for at in np.flatnonzero(is_near.any(axis=1)).tolist():
            apart = centres[at].tolist()
            near = (h for h in is_near[at].nonzero()[0].tolist() if h in joined)
            for h in sorted(near, key=apart.__getitem__):
                if apart[h] < ANY_WORDS or self._is_rewording(worded[at], worded[h]):
                    joined[h] += joined.pop(at)
                    break
        return self._ordered(joined.values())

    def _ordered(self, found: Iterable[list[int]]) -> list[Group]:
        groups = (tuple(sorted(group)) for group in found if group)
        return sorted(groups, key=lambda group: (-self._cluster(group).size, group[0]))


def meaning_groups(texts: list[Text], distances: Array, alpha: float) -> list[Cluster]:
    return Tree(texts, distances).meanings(alpha)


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
