"""Doubt: logistic models with a few published weights, for segments and for words.

A run seldom has every signal, so `doubt.json` holds a variant for each usual set of them, by
embedder. `benchmarks/doubt.py` fits them on MLQE-PE's dev sets.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.records import Array
from s3e_core.settings import DEFAULT_EMBEDDER

WEIGHTS = Path(__file__).with_suffix(".json")
_ALIGNED = ("source_coverage", "translation_support", "weakest_match")
_SENTENCE = 50  # tokens. The weights saw single sentences, so more length adds no more doubt.
Variant = Mapping[str, float]  # an "intercept", and a weight for each of its signals
Signals = Mapping[str, Array]  # NaN where one is lacking


@cache
def published() -> dict[str, Any]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))


def variants(level: str, embedder: str | None) -> list[Variant]:
    """Of "segments" or of "words". The default embedder's fill in for what another lacks.

    A local folder counts if it has the model's name.
    """
    fitted = published()[level]
    own = (found for name, found in fitted.items() if Path(name).name == Path(embedder or "").name)
    return [*next(own, ()), *fitted[DEFAULT_EMBEDDER]]


def log_odds(signals: Signals, among: Sequence[Variant]) -> Array:
    """Each row's, from the first of the fullest variants whose signals it has; or else NaN."""
    found = np.full(len(next(iter(signals.values()))), np.nan)
    for variant in sorted(among, key=len, reverse=True):
        terms = (w if name == "intercept" else w * signals[name] for name, w in variant.items())
        found = np.where(np.isnan(found), sum(terms), found)
    return found


def chance(log_odds: Array) -> Array:
    return 0.5 + np.tanh(log_odds / 2) / 2


def segment_signals(stored: Callable[[str], Array], drawn: Array) -> Signals:
    """From the `stored` measures, and from `drawn`: −log of the mean similarity to the draws."""
    of_a_sentence = _SENTENCE * stored("token_entropy_mean")
    return {
        "surprisal": np.log1p(stored("surprisal_mean")),
        "entropy": np.log1p(np.fmin(stored("token_entropy_total"), of_a_sentence)),
        "distance": np.sqrt(stored("source_distance")),
        "misaligned": 1 - np.mean([stored(name) for name in _ALIGNED], axis=0),
        # Squared, since good translations too have a freely put word, and some names.
        "unmatched": (1 - stored("weakest_match")) ** 2,
        "copied": stored("copied_share") ** 2,
        "disagreement": -np.expm1(-drawn),
    }
