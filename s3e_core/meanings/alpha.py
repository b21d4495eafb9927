"""The α at which groups of draws are meanings, not wordings."""

from collections.abc import Iterable
from itertools import islice
from pathlib import PurePath

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from s3e_core.meanings.grouping import between, cut
from s3e_core.meanings.texts import distinct
from s3e_core.records.draws import Compared
from s3e_core.runtime.hub import Checkpoint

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
