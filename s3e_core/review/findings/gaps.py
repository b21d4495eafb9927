"""A stretch of one side that the other lacks: an omission, or with the sides turned an addition."""

import math
from typing import NamedTuple

import numpy as np

from s3e_core.nontranslations.seen import Seen, Side, may_abbreviate
from s3e_core.records.draws import Array, Span
from s3e_core.review.findings.reasons import is_phrase, unrelated
from s3e_core.review.findings.records import Finding

_SMOOTHING = 10  # letters added to both lengths, as a label may well double
_SLACK = 0.22  # a word counts as unanswered if its match is so far below the other side's mean
_LOST = 0.42  # and a sentence, if its mean match is so far below
_LEAST = 10  # letters in a stretch worth naming
_MATCH_WEIGHT, _STRETCH_WEIGHT = 0.5, 0.28


class Gap(NamedTuple):
    score: float
    span: Span


def omission(seen: Seen) -> Finding | None:
    source, translation = seen.source, seen.translation
    span = _lacking(seen, source, translation)
    said = f"The translation may leave out {source.quote(span)}." if span else ""
    if is_far_longer(source, translation):
        share = translation.size / source.size
        said = f"The translation is far too short: about {share:.0%} of the length expected. {said}"
    return Finding(said.strip(), (span,) if span else ()) if said else None


def addition(seen: Seen) -> Finding | None:
    source, translation = seen.source, seen.translation
    span = None if is_phrase(seen) else _lacking(seen, translation, source)
    said = f"{translation.quote(span)} may have no counterpart in the source." if span else ""
    if is_far_longer(translation, source):
        times = source.size and translation.size / source.size  # punctuation has no size
        measured = f": about {times:.1f} times the length expected" if times else ""
        said = f"The translation is far too long{measured}. {said}"
    return Finding(said.strip(), (), (span,) if span else ()) if said else None


def is_far_longer(side: Side, other: Side) -> bool:
    """By length alone, so in any language. The longer the texts, the less their ratio varies."""
    return (
        not may_abbreviate(other, side)
        and side.size > 1.4 * other.size + 4 * math.sqrt(side.size) + 10
    )


def _lacking(seen: Seen, side: Side, other: Side) -> Span | None:
    if seen.calibration is None or unrelated(seen):
        return None
    found, sentence = gap(side, other), _lost_sentence(side, other)
    if not (found and (found.score > seen.calibration.gap or is_far_longer(side, other))):
        return sentence
    # A sentence's edges are surer than a stretch's, unless the stretch is much the longer.
    is_most = sentence and len(range(*sentence)) > 2 / 3 * len(range(*found.span))
    return sentence if is_most else found.span


def _lost_sentence(side: Side, other: Side) -> Span | None:
    """The least answered sentence, if `other` has fewer. It may be too short to count as a gap."""
    if len(side.sentences) <= len(other.sentences) or not other.read.size:
        return None
    read = (side.read[np.isin(side.read, side.words_in(span))] for span in side.sentences)
    sentences = [words for words in read if side.sizes[words].sum() >= _LEAST]
    matches = [side.mean_match(words) for words in sentences]
    is_lost = [match < other.mean_match(other.read) - _LOST for match in matches]
    while other.is_cut and is_lost and is_lost[-1]:  # these may stand in the part not read
        is_lost.pop()
    if not any(is_lost):
        return None
    words = sentences[int(np.argmin(matches[: len(is_lost)]))]
    return side.span(words[0], words[-1])


def gap(side: Side, other: Side) -> Gap | None:
    """The stretch of `side` that `other` answers least, and how strong the signs of a gap are.

    They are that `side` is the longer, that its words are badly matched, and that the
    worst of them stand together.
    """
    if side.matches is None or other.matches is None or not (side.read.size and other.read.size):
        return None
    # In a text that was cut, what seems lacking may stand in the part that was not read.
    if other.is_cut or side.is_label or may_abbreviate(other, side):
        return None
    own, level = side.matches[side.read], other.matches[other.read].mean()
    weight, first, last = _best_stretch(side.sizes[side.read] * (level - _SLACK - own))
    words = side.read[first : last + 1]
    if weight <= 0 or side.sizes[words].sum() < _LEAST:
        return None
    score = (
        math.log((side.size + _SMOOTHING) / (other.size + _SMOOTHING))
        + _MATCH_WEIGHT * (1 - side.mean_match(side.read))
        + _STRETCH_WEIGHT * math.log1p(weight / 2)
    )
    runs_on = side.is_cut and last >= len(own) - 3
    return Gap(float(score), side.span(words[0], len(side.spans) - 1 if runs_on else words[-1]))


def _best_stretch(values: Array) -> tuple[float, int, int]:
    """The largest sum of neighbouring values, with the places of the first and the last."""
    sums = np.cumsum([0, *values])
    gains = sums[1:] - np.minimum.accumulate(sums[:-1])
    last = int(gains.argmax())
    return float(gains[last]), int(sums[: last + 1].argmin()), last
