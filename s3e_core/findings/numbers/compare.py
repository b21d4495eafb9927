"""Numbers that changed in translation, and those that may only be written another way."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import regex

from s3e_core.findings.numbers import cldr
from s3e_core.findings.numbers.conventions import restates
from s3e_core.findings.numbers.conversions import CUSTOMARY, converts
from s3e_core.findings.numbers.quantities import Quantity, quantities
from s3e_core.markup import icu, placeholders
from s3e_core.markup.unit import Unit, prose
from s3e_core.words import UNSPACED

_FIGURE = re.compile(r"[-\u2212\u2013]?\d+")
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_IS_LETTER = regex.compile(_LETTER, regex.V1)
_MOST = 400  # pairing is quadratic
_TELEPHONE = 7  # digits
_LARGEST_SPELT = 10**15


class Passage(NamedTuple):
    """A text in lower case, with all its numbers and those that have no partner yet."""

    text: str
    language: str
    numbers: list[Quantity]
    left: list[Quantity]

    def has_word(self, word: str) -> bool:
        """At the start of a word; a short one must be the whole of it."""
        at = self.text.find(word)
        while at >= 0:
            edges = self.text[at - 1 : at] + self.text[at + len(word) :][: len(word) < 4]
            if not _IS_LETTER.search(edges):
                return True
            at = self.text.find(word, at + 1)
        return False


def changed(unit: Unit) -> list[str]:
    return _compared(unit)[0]


def unmatched(unit: Unit) -> list[str]:
    return _compared(unit)[1]


@lru_cache(maxsize=2)
def _compared(unit: Unit) -> tuple[list[str], list[str]]:
    """Sentences for the certain differences, and for the doubtful."""
    texts = [prose(icu.as_read(text)) for text in (unit.source, unit.translation)]
    if "%" in unit.source and placeholders.uses_qt(unit):
        texts = [placeholders.QT.sub(" ", text) for text in texts]
    figures = [_FIGURE.findall(text) for text in texts]
    if not figures[0] and not figures[1]:
        return [], []
    if len(figures[0]) + len(figures[1]) > _MOST:
        return [], [] if figures[0] == figures[1] else ["There are too many numbers to compare."]
    source, target = map(_side, texts, unit.languages)
    _pair_off(source, target, _are_equal)
    if all(q.scale == 1 for q in source.left + target.left) and figures[0] == figures[1]:
        return [], []
    if _is_regrouped(source, target):
        return [], []
    for side, other in ((source, target), (target, source)):
        side.left[:] = [part for q in side.left for part in _parts(q, other)]
    _pair_off(source, target, _are_equal)
    _pair_off(source, target, lambda a, b: _is_hour(a, b, source) or _is_hour(b, a, target))
    _pair_off(source, target, lambda a, b: _is_minus(a, b, target) or _is_minus(b, a, source))
    for side, other in ((source, target), (target, source)):
        side.left[:] = [q for q in side.left if not _is_surely_told(q, side, other)]
    return _sentences(source, target, unit.plural_numbers)


def _sentences(
    source: Passage, target: Passage, plural_numbers: tuple[int, ...]
) -> tuple[list[str], list[str]]:
    """For the numbers that are left. Where each side has one, it has changed."""
    languages = source.language, target.language
    doubtful = [
        f"The source's {_shown(a)} may have been converted to {_shown(b)}."
        for a, b in _pair_off(source, target, lambda a, b: _may_be_converted(a, b, languages))
    ]
    certain = [
        f"The source has {_shown(a)} where the translation has {_shown(b)}."
        for a, b in _pair_off(source, target, lambda a, b: True)
    ]
    for side, other, sentence in (
        (source, target, "The source's {} is not in the translation"),
        (target, source, "The translation's {} is not in the source"),
    ):
        for quantity in side.left:
            is_repeat = any(_are_equal(quantity, number) for number in other.numbers)
            is_count = set(quantity.whole) & {1, *plural_numbers} and plural_numbers
            if is_repeat or is_count or _is_told(quantity, other):
                continue
            start = sentence.format(_shown(quantity))
            if _is_exact(quantity) and side is source:
                certain.append(f"{start}.")
            else:
                doubtful.append(f"{start}, unless it is there in words.")
    return list(dict.fromkeys(certain)), list(dict.fromkeys(doubtful))


def _side(text: str, language: str) -> Passage:
    numbers = quantities(text, language)
    return Passage(text.casefold(), language, numbers, list(numbers))


def _shown(quantity: Quantity) -> str:
    return "−" * quantity.is_negative + quantity.written


def _pair_off(
    source: Passage, target: Passage, match: Callable[[Quantity, Quantity], bool]
) -> list[tuple[Quantity, Quantity]]:
    """Take each number that has a partner out of both sides."""
    pairs = []
    for one in list(source.left):
        if other := next((q for q in target.left if match(one, q)), None):
            source.left.remove(one)
            target.left.remove(other)
            pairs.append((one, other))
    return pairs


def _are_equal(a: Quantity, b: Quantity) -> bool:
    """A scale on one side alone may be a unit (5 m), or stand further off (5 to 6 million)."""
    if a.is_negative != b.is_negative:
        return False
    if not a.values or not b.values:
        return a.parts == b.parts
    return bool(a.scaled & b.scaled or (1 in (a.scale, b.scale) and a.values & b.values))


def _is_regrouped(source: Passage, target: Passage) -> bool:
    """Whether all that is left is a telephone number, in other groups of digits."""
    a, b = ("".join(q.written for q in side.left).replace(" ", "") for side in (source, target))
    return a == b and a.isdecimal() and len(a) >= _TELEPHONE


def _parts(quantity: Quantity, other: Passage) -> list[Quantity]:
    """A date or time may change its marks and order. 9.30 is one if its parts are over there."""
    parts = quantity.split()
    there = {n for q in other.left for n in (q.parts or q.whole)}
    there |= {(n + 12) % 24 for n in there if n < 24}
    if quantity.values and not all(there & {*p.whole} or _is_told(p, other) for p in parts):
        return [quantity]
    return parts or [quantity]


def _is_hour(early: Quantity, late: Quantity, side: Passage) -> bool:
    """9 pm and 21:00, or 12 am and 0:00."""
    if 12 in early.whole and {0, 24} & {*late.whole} and any(map(side.has_word, ("am", "a.m"))):
        return True
    is_apart = any(hour <= 12 and hour + 12 in late.whole for hour in early.whole)
    return is_apart and any(map(side.has_word, cldr.afternoon(side.language)))


def _is_minus(signed: Quantity, bare: Quantity, side: Passage) -> bool:
    """-5 and minus 5."""
    is_same = signed.is_negative and bool(signed.scaled & bare.scaled)
    return is_same and any(map(side.has_word, cldr.minus(side.language)))


def _is_surely_told(quantity: Quantity, side: Passage, other: Passage) -> bool:
    """The word for one is often an article, and a word that both texts have is spoken for."""
    if quantity.whole == [1]:
        return any(map(other.has_word, cldr.months(other.language)[1]))
    return _is_told(quantity, other) and (quantity.is_part or not _is_told(quantity, side))


def _is_told(quantity: Quantity, other: Passage) -> bool:
    """Whether a text has the number as a word or as a month, or needs none, as for 9:00."""
    for n in quantity.whole:
        words = cldr.spellings(n, other.language) if n < _LARGEST_SPELT else ()
        if any(map(other.has_word, (*words, *cldr.months(other.language).get(n, ())))):
            return True
    return quantity.is_part and quantity.whole == [0]


def _may_be_converted(a: Quantity, b: Quantity, languages: tuple[str, str]) -> bool:
    for x, y in product(map(float, a.scaled | a.values), map(float, b.scaled | b.values)):
        x, y = (-x if a.is_negative else x), (-y if b.is_negative else y)
        if converts(x, a.unit, y, b.unit) or converts(y, b.unit, x, a.unit):
            return True
    gains_sign = b.is_negative and bool(a.scaled & b.scaled)  # for "off", "a loss", "below zero"
    return gains_sign or restates(a, b, languages[1]) or restates(b, a, languages[0])


def _is_exact(quantity: Quantity) -> bool:
    """Nobody spells out 4711 or 2.53, but a decade may be, and a gloss in miles may go."""
    digits = [len(value.normalize().as_tuple().digits) for value in quantity.values]
    is_decade = any(1000 < n < 2100 and n % 10 == 0 for n in quantity.whole)
    return min(digits, default=0) > 2 and not (
        quantity.is_part or is_decade or quantity.unit in CUSTOMARY
    )
