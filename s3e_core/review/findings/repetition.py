"""Words that the translation says again, where the source does not."""

import re
from itertools import accumulate
from typing import NamedTuple

from s3e_core.nontranslations.seen import Seen, Side
from s3e_core.records.draws import Span
from s3e_core.review.findings.records import Finding

_LOOP = re.compile(r"(.{1,200}?)\1+", re.DOTALL)
_PHRASE = 4  # words that must recur together, when other words stand between the copies
# Letters in the copies after the first, beyond twice those of the source.
_TWICE, _OFTEN, _APART = 14, 6, 45


class Repeat(NamedTuple):
    unit: Span
    extra: Span  # the copies after the first
    copies: int
    size: float  # of `extra`


def repetition(seen: Seen) -> Finding | None:
    side, has_forms = seen.translation, "|" in seen.source.text
    for find in (_loops, _echoes):
        if not (repeats := find(side, has_forms)):
            continue
        allowed = 2 * max((repeat.size for repeat in find(seen.source, has_forms)), default=0)
        for repeat in sorted(repeats, key=lambda repeat: -repeat.size):
            least = _APART if find is _echoes else _TWICE if repeat.copies == 2 else _OFTEN
            if repeat.size >= least + allowed:
                times = "twice" if repeat.copies == 2 else f"{repeat.copies} times"
                sentence = (
                    f"{side.quote(repeat.unit)} stands {times}, and may be repeated by mistake."
                )
                return Finding(sentence, (), (repeat.extra,))
    return None


def _coded(side: Side, has_forms: bool) -> tuple[str, list[int]]:
    """One character for each word, equal for equal words, and the words' places. No punctuation."""
    places = [at for at, size in enumerate(side.sizes) if size]
    # Plural forms, parted by |, are rightly much alike.
    forms = list(accumulate(int(has_forms and word == "|") for word in side.words))
    codes: dict[tuple[int, str], str] = {}
    coded = (codes.setdefault((forms[at], side.words[at]), chr(len(codes))) for at in places)
    return "".join(coded), places


def _repeat(side: Side, unit: list[int], extra: list[int], copies: int) -> Repeat:
    size = sum(side.sizes[at] for at in extra if not side.words[at].isdigit())  # 1,000,000,000
    return Repeat(side.span(unit[0], unit[-1]), side.span(extra[0], extra[-1]), copies, size)


def _loops(side: Side, has_forms: bool) -> list[Repeat]:
    """Stretches that come again at once."""
    coded, places = _coded(side, has_forms)
    return [
        _repeat(
            side, places[m.start() : m.end(1)], places[m.end(1) : m.end()], len(m[0]) // len(m[1])
        )
        for m in _LOOP.finditer(coded)
    ]


def _echoes(side: Side, has_forms: bool) -> list[Repeat]:
    """Stretches that come again later."""
    coded, places = _coded(side, has_forms)
    found, start = [], _PHRASE
    while (end := start + _PHRASE) <= len(coded):
        if coded[start:end] not in coded[:start]:
            start += 1
            continue
        while end < len(coded) and coded[start : end + 1] in coded[:start]:
            end += 1
        found.append(
            _repeat(side, places[start:end], places[start:end], coded.count(coded[start:end]))
        )
        start = end
    return found
