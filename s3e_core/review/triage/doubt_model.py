"""Doubt: logistic models with a few published weights, for segments and for words.

`doubt_model.json` has a variant for each main signal: a translator's surprisal, the draws, and an
embedder alone. `benchmarks/doubt.py` fits them on MLQE-PE's dev sets and on planted errors.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.config.settings import DEFAULT_EMBEDDER
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.records.draws import Array

WEIGHTS = Path(__file__).with_suffix(".json")
_ALIGNED = ("source_coverage", "translation_support", "weakest_match")
_LABEL = 5  # words, from which a text is not short at all
_SENTENCE = 50  # tokens. The weights saw single sentences, so more length adds no more doubt.
# A weight for each signal, the main one first, and an "intercept". For segments it also has a
# "short_intercept" and a "short_slope", which correct that sum for a text of few words.
Variant = Mapping[str, float]
Signals = Mapping[str, Array]  # NaN where one is lacking


@cache
def published() -> dict[str, Any]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))


def variants(level: str, embedder: str | None) -> list[Variant]:
    """Of "segments" or of "words", best first. An embedder's own replace those of the default.

    A local folder counts if it has the model's name.
    """
    fitted = published()[level]
    own = (found for name, found in fitted.items() if Path(name).name == Path(embedder or "").name)
    by_signal = {next(iter(v)): v for v in (*fitted[DEFAULT_EMBEDDER], *next(own, ()))}
    return list(by_signal.values())


def weighted_sum(level: str, signals: Signals, weights: Variant) -> Array:
    """A signal that a row lacks counts as typical."""
    typical = published()["typical"][level]
    filled = (
        weight * np.where(np.isnan(signals[name]), typical.get(name, 0), signals[name])
        for name, weight in weights.items()
        if name in signals
    )
    return np.asarray(weights["intercept"] + sum(filled))


def log_odds(level: str, signals: Signals, embedder: str | None) -> Array:
    """Each row's, from the first variant whose main signal it has; or else NaN."""
    found = np.full(len(signals[next(iter(signals))]), np.nan)
    for variant in variants(level, embedder):
        total = weighted_sum(level, signals, variant)
        if "short_slope" in variant:
            total += signals["short"] * (
                variant["short_intercept"] + variant["short_slope"] * total
            )
        found = np.where(np.isnan(found) & ~np.isnan(signals[next(iter(variant))]), total, found)
    return found


def chance(log_odds: Array) -> Array:
    return 0.5 + np.tanh(log_odds / 2) / 2


def segment_signals(
    stored: Callable[[str], Array], drawn: Array, words: Array, smoothing: Smoothing = NO_SMOOTHING
) -> Signals:
    """From the `stored` measures, −log of the mean similarity to the draws, and source words."""
    total, mean = stored("token_entropy_total"), stored("token_entropy_mean")
    if smoothing.epsilon:
        total, mean = total / mean * smoothing.entropy(mean), smoothing.entropy(mean)
    return {
        "surprisal": np.log1p(smoothing.surprisal(stored("surprisal_mean"))),
        "entropy": np.log1p(np.fmin(total, _SENTENCE * mean)),
        "distance": np.sqrt(stored("source_distance")),
        "misaligned": 1 - np.mean([stored(name) for name in _ALIGNED], axis=0),
        # Squared, since good translations too have a freely put word, and some names.
        "unmatched": (1 - stored("weakest_match")) ** 2,
        "copied": stored("copied_share") ** 2,
        "disagreement": -np.expm1(-drawn),
        # A model is surprised by even a right label, such as Sign out → Abmelden.
        "short": np.clip((_LABEL - words) / (_LABEL - 1), 0, 1),
    }
