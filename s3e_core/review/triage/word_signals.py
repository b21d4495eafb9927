"""What a run knows of each word of a translation."""

from collections.abc import Sequence

import numpy as np

from s3e_core.measures.segment import Evidence, copied, of_real_words
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models.spans import carried
from s3e_core.records.draws import Array
from s3e_core.review.triage.doubt_model import Signals
from s3e_core.text.words import word_spans, words


def word_signals(
    text: str, source: str, evidence: Evidence, segment: float, smoothing: Smoothing = NO_SMOOTHING
) -> Signals:
    """For the words of `text` as the user has it. `segment` is the log odds of its doubt."""
    own, judged = words(text), evidence.output.hypothesis
    surprisal = unmatched = lacking = np.full(len(own), np.nan)
    if judged and own:
        places = _places(text, judged.text)
        if judged.surprisals:
            tokens = smoothing.surprisal(np.array(judged.surprisals))
            surprisal = damped(_overlap(places, judged.spans) @ tokens)
        if (alignment := evidence.alignment) and len(alignment.support):
            usual = of_real_words(alignment.support, judged.text)
            shortfall = (usual.mean() if len(usual) else np.nan) - alignment.support
            shared = _overlap(places, word_spans(judged.text))
            unmatched = np.where(shared, shortfall, 0).sum(axis=1) / shared.sum(axis=1).clip(1)
    drawn = evidence.distribution
    if drawn.counts.any():
        has = [list(map(set(words(draw)).__contains__, own)) for draw in drawn.texts]
        lacking = 1 - drawn.counts @ np.array(has, float) / drawn.counts.sum()
    return {
        "segment": np.full(len(own), segment),
        "surprisal": surprisal,
        "beside": (np.r_[surprisal[:1], surprisal[:-1]] + np.r_[surprisal[1:], surprisal[-1:]]) / 2,
        "unmatched": unmatched,
        "copied": copied(text, source).astype(float),
        "lacking": lacking,
    }


def damped(nats: Array | float) -> Array:
    """A word's surprisal on the scale where each step adds about as much to its log odds."""
    return np.log(0.1 + nats)


def _places(text: str, seen: str) -> list[tuple[int, int]]:
    """Where each word of `text` stands in `seen`, which lacks its markup and may be normalised."""
    if text == seen:
        return word_spans(text)
    own = words(text)
    ends = np.cumsum([len(word) + 1 for word in own]) - 1
    spans = [(end - len(word), end) for word, end in zip(own, ends.tolist(), strict=True)]
    return list(carried(spans, " ".join(own), seen))


def _overlap(rows: Sequence[tuple[int, int]], columns: Sequence[tuple[int, int]]) -> Array:
    """Whether spans share a character, shape (rows, columns)."""
    a, b = (np.array(spans, int).reshape(-1, 2) for spans in (rows, columns))
    return np.minimum.outer(a[:, 1], b[:, 1]) > np.maximum.outer(a[:, 0], b[:, 0])
