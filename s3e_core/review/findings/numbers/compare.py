"""Numbers that changed in translation, and those that may only be written another way."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq, Prefix

from s3e_core.review.findings.numbers import cldr
from s3e_core.review.findings.numbers.quantities import LETTER, Quantity, quantities
from s3e_core.review.markup import placeholders
from s3e_core.text import icu
from s3e_core.text.unit import Difference, Unit, prose, spans_of

_FIGURE = re.compile(r"[-\u2212\u2013]?\d{1,24}")  # a longer code counts as several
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
            if not LETTER.search(edges):
                return True
            at = self.text.find(word, at + 1)
        return False


def changed(unit: Unit) -> list[Difference]:
    return _compared(unit)[0]


def unmatched(unit: Unit) -> list[Difference]:
    return _compared(unit)[1]


@lru_cache(maxsize=2)
def _compared(unit: Unit) -> tuple[list[Difference], list[Difference]]:
    """The certain differences, and the doubtful."""
    texts = [prose(icu.as_read(text)) for text in (unit.source, unit.translation)]
    if "%" in unit.source and placeholders.uses_qt(unit):
        texts = [placeholders.QT.sub(" ", text) for text in texts]
    figures = [_FIGURE.findall(text) for text in texts]
    if not figures[0] and not figures[1]:
        return [], []
    if len(figures[0]) + len(figures[1]) > _MOST:
        doubt = Difference("has too many numbers to compare")
        return [], [doubt] * (figures[0] != figures[1])
    source, target = map(_side, texts, unit.languages)
    _pair_off(source, target, lambda a, b: _are_equal(a, b) and bool(a.units & b.units))
    _pair_off(source, target, lambda a, b: _are_equal(a, b) and not _is_other_unit(a, b))
    mistaken = _pair_off(source, target, _are_equal)
    is_plain = all(q.scale == 1 for q in source.left + target.left)
    if (is_plain and figures[0] == figures[1]) or _is_regrouped(source, target):
        return [_in_place(unit, a, b) for a, b in mistaken], []
    for side, other in ((source, target), (target, source)):
        side.left[:] = [part for q in side.left for part in _parts(q, other)]
    _pair_off(source, target, _are_equal)
    _pair_off(source, target, lambda a, b: _is_hour(a, b, source) or _is_hour(b, a, target))
    _pair_off(source, target, lambda a, b: _is_minus(a, b, target) or _is_minus(b, a, source))
    for side, other in ((source, target), (target, source)):
        side.left[:] = [q for q in side.left if not _is_surely_told(q, side, other)]
    return _differences(unit, source, target, mistaken)


def _differences(
    unit: Unit, source: Passage, target: Passage, mistaken: list[tuple[Quantity, Quantity]]
) -> tuple[list[Difference], list[Difference]]:
    """For the numbers that are left. `mistaken` are the pairs that differ in their unit."""
    unsure = _pair_off(source, target, lambda a, b: _hides(a, b, source) or _hides(b, a, target))
    unsure += _pair_off(source, target, _is_cut_year)
    changed = _pair_off(source, target, _is_changed)
    unsure += _pair_off(source, target, lambda a, b: True)
    # Among conversions, two numbers may be equal by chance.
    mistaken, unsure = (changed, unsure + mistaken) if unsure else (mistaken + changed, [])
    certain = [_in_place(unit, a, b) for a, b in mistaken]
    doubtful = [_in_place(unit, a, b, ". That is right if it was converted") for a, b in unsure]
    for side, other in ((source, target), (target, source)):
        for quantity in side.left:
            is_repeat = any(_are_equal(quantity, number) for number in other.numbers)
            is_count = unit.plural_numbers and {1, *unit.plural_numbers} & {*quantity.whole}
            if is_repeat or is_count or _is_told(quantity, other):
                continue
            found = (unit.lacks if side is source else unit.adds)("number", quantity.shown)
            if side is source and _is_exact(quantity, other):
                certain.append(found)
            else:
                doubtful.append(found._replace(fault=f"{found.fault}, unless it is in words"))
    return list(dict.fromkeys(certain)), list(dict.fromkeys(doubtful))


def _in_place(unit: Unit, old: Quantity, new: Quantity, remark: str = "") -> Difference:
    return Difference(
        f"has {new.shown} where the source has {old.shown}{remark}",
        spans_of(old.shown, unit.source),
        spans_of(new.shown, unit.translation),
    )


def _side(text: str, language: str) -> Passage:
    numbers = quantities(text, language)
    return Passage(text.casefold(), language, numbers, list(numbers))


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
    if a.is_negative != b.is_negative:
        return False
    return bool(a.scaled & b.scaled) if a.values and b.values else a.parts == b.parts


def _is_other_unit(a: Quantity, b: Quantity) -> bool:
    """Of one kind, such as length. A name of another kind may be any word: 5 in, 5 Pfund for £5."""
    kinds = [{unit.partition("-")[0] for unit in quantity.units} for quantity in (a, b)]
    return bool(kinds[0] & kinds[1]) and not a.units & b.units


def _is_changed(a: Quantity, b: Quantity) -> bool:
    """With another unit it may be converted. With a unit on one side, only a slip is certain."""
    if a.scaled & b.scaled:
        return a.is_negative  # a minus may be put for "off" or "below zero"
    if a.units and b.units:  # degrees alone may be of any scale
        return bool(a.units & b.units - {"angle-degree"}) or bool(a.values & b.values)
    if a.values & b.values or not (a.units or b.units):
        return True
    old, new = (re.sub(r"\D", "", min(map(str, q.values), default=q.written)) for q in (a, b))
    return len(old + new) > 2 and OSA.distance(old, new) <= 1


def _is_cut_year(a: Quantity, b: Quantity) -> bool:
    """1950-53, and 1950 to 1953."""
    short, full = sorted(max(q.whole, default=0) for q in (a, b))
    return 1000 < full < 2100 and short == full % 100 and not a.units & b.units


def _hides(bare: Quantity, scaled: Quantity, side: Passage) -> bool:
    """Whether the word after a number may be the scale that it seems to lack, cut or inflected."""
    if not (bare.scale == 1 < scaled.scale and bare.values & scaled.values):
        return False
    word = re.split(r"[\s.,-]", bare.after.lstrip(" \u00a0-"))[0]
    if not LETTER.match(word) or not bare.shown.endswith(bare.written):  # its unit follows
        return False
    own = cldr.own_scales(side.language)
    sizes = [
        {size for name, size in cldr.own_scales(code).items() if len(name) > 1}
        for code in ("en", side.language)
    ]
    is_borrowed = scaled.scale in sizes[0] - sizes[1]  # Nepali counts in lakhs, and says "million"
    return is_borrowed or any(
        Prefix.similarity(word, name) > 2 or 1 < LCSseq.similarity(word, name) == len(word)
        for name in own
    )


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


def _is_exact(quantity: Quantity, other: Passage) -> bool:
    """Nobody spells out 4711 or 2.53, but a decade may be, and a gloss in another unit may go."""
    is_gloss = any(_is_other_unit(quantity, number) for number in other.numbers)
    digits = [len(value.normalize().as_tuple().digits) for value in quantity.values]
    is_decade = any(1000 < n < 2100 and n % 10 == 0 for n in quantity.whole)
    return min(digits, default=0) > 2 and not (quantity.is_part or is_decade or is_gloss)
