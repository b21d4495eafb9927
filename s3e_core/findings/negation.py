"""A "not" on one side that nothing on the other side answers."""

import numpy as np
import regex

from s3e_core.findings.negators import NEGATORS
from s3e_core.findings.seen import Seen, Side
from s3e_core.records import Array, Finding, Span

# How far from a negator, in letters, the counterpart of another or of a word like "impossible"
# may stand and still answer it.
_PLAIN_REACH, _IMPLIED_REACH = 45, 8
_MATCHED = 0.75  # a word with so good a match has a counterpart, whether or not a list holds it
_FREE = 0.25  # words that match so badly were put another way, which may need no negator
_FREE_IN_CHINESE = 0.45  # whose longer sentences often have one in a set phrase
_SHORT = 60  # letters


def negation(seen: Seen) -> Finding | None:
    source, translation = seen.source, seen.translation
    if not {source.language, translation.language} <= NEGATORS.keys() or not translation.size:
        return None
    links = _links(seen)
    if span := _unanswered(source, translation, links):
        said = _in_context(source, span)
        return Finding(f"The source says {said}; the translation may lack this negation.", (span,))
    if span := _unanswered(translation, source, links.T):
        said = _in_context(translation, span)
        sentence = f"The translation says {said}; the source may have no such negation."
        return Finding(sentence, (), (span,))
    return None


def _links(seen: Seen) -> Array:
    """Which words may translate which, shape (source, translation). With no alignment, any."""
    shape = len(seen.source.spans), len(seen.translation.spans)
    if seen.partners is None:
        return np.ones(shape, bool)
    return np.arange(shape[0])[:, None] == seen.partners


def _unanswered(side: Side, other: Side, links: Array) -> Span | None:
    own, theirs = NEGATORS[side.language], NEGATORS[other.language]
    found = [match.span() for match in own.plain.finditer(side.text)]
    if len(found) <= len(theirs.plain.findall(other.text)):
        return None
    plain, implied = (_words_of(pattern, other) for pattern in (theirs.plain, theirs.implied))
    # "Failed to save" for "konnte nicht gespeichert werden": the word translates nothing else.
    if other.size < _SHORT and (_matches(other)[implied] < _MATCHED).any():
        return None
    idioms, matches = _words_of(own.idioms, side), _matches(side)
    places = np.cumsum(side.sizes) - side.sizes / 2
    answers = {
        reach: places[links[:, words].any(axis=1)]
        for reach, words in ((_PLAIN_REACH, plain), (_IMPLIED_REACH, implied))
    }
    is_chinese = side.language.startswith("zh") and side.size > _SHORT
    free = _FREE_IN_CHINESE if is_chinese else _FREE
    for span in found:
        words = side.words_in(span)
        if not words or words[0] in idioms or not matches[words].max() < _MATCHED:
            continue
        is_near = any((abs(at - places[words[0]]) <= reach).any() for reach, at in answers.items())
        around = matches[max(words[0] - 3, 0) : words[-1] + 4]
        if not (is_near or (side.matches is not None and around.mean() < free)):
            return span
    return None


def _matches(side: Side) -> Array:
    return np.zeros(len(side.spans)) if side.matches is None else side.matches


def _words_of(pattern: regex.Pattern, side: Side) -> list[int]:
    return [at for match in pattern.finditer(side.text) for at in side.words_in(match.span())]


def _in_context(side: Side, span: Span) -> str:
    """With up to two words on each side, and no punctuation at the ends."""
    words = side.words_in(span)
    near = [
        at
        for at in range(max(words[0] - 2, 0), min(words[-1] + 3, len(side.spans)))
        if side.sizes[at]
    ]
    return side.quote(side.span(near[0], near[-1]))
