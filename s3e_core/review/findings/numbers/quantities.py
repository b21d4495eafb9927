"""The numbers of a text: the values that each may have, and what it counts."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, replace
from decimal import Decimal

import regex

from s3e_core.review.findings.numbers import cldr
from s3e_core.text.words import UNSPACED

_NUMBER = re.compile(
    r"(?<![^\s(])\.\d+(?![.,]?\d)"  # .5
    r"|\d{1,3}(?: ?[¼½¾]| [1-7]/[2-48](?![\d/]))"  # 1½
    r"|\d+(?:[.,'’:/\u066b\u066c]\d+|[ \u00a0\u202f\u2009]\d{3}(?!\d))*"
)
_FRACTION = re.compile(r"(?:(\d+) +)?([1-7])/([2-48])")
_FRACTION_SIGNS = {"¼": " 1/4", "½": " 1/2", "¾": " 3/4"}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*([^\d:/\u066b])\d{3}(?:\1\d{3})*(?!\d)")  # 1,00,000
_DECIMAL = re.compile(r"(?:[.,'’\u066b]\d+)?")
_MINUS = re.compile(r"(?<![^\s(=])(?<!\d\s)[-\u2212\u2013]$")  # not a range's dash
_CLOCK = re.compile(r"[012]?\d\.[0-5]\d")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]?\d\.(?=\s\w|[,)])")
_RANGE = re.compile(r"\s?(?:[-–~]|\w{1,4})\s?")
LETTER = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]", regex.V1)
_ENDING = regex.compile(rf"(?:\.(?={LETTER.pattern}\.))?{LETTER.pattern}*", regex.V1)  # or a.m.'s
_GAP = re.compile(r"[\s-]?")
_LINK = re.compile(r"\.?\s\w\w?[\s'’]|\.\s")  # 5 millions d'euros, 5 Mio. Euro, 19. Jahrhundert
_LONGEST = 40  # name of a unit
_DIGITS = 24  # a longer number is a code, and has no value


@dataclass(frozen=True, slots=True)
class Quantity:
    written: str
    values: frozenset[Decimal]  # several, where the marks are ambiguous
    scale: int = 1
    units: frozenset[str] = frozenset()  # all that the name beside it may stand for
    shown: str = ""  # as it is written, with its sign and its unit
    after: str = ""  # the text that follows, in lower case
    is_scale_sure: bool = True  # 5 m may be metres, and in "5 to 6 million" the 5 may be millions
    is_negative: bool = False
    parts: tuple[int, ...] = ()  # of what may be a date, a time or a fraction
    is_part: bool = False

    @property
    def scaled(self) -> frozenset[Decimal]:
        scaled = frozenset(value * self.scale for value in self.values)
        return scaled if self.is_scale_sure else scaled | self.values

    @property
    def whole(self) -> list[int]:
        return [int(value) for value in self.scaled if value == int(value)]

    def split(self) -> list["Quantity"]:
        return [
            Quantity(self.written, frozenset([Decimal(part)]), shown=self.written, is_part=True)
            for part in self.parts
        ]


def quantities(text: str, language: str) -> list[Quantity]:
    found: list[Quantity] = []
    last_end = -1
    for match in _NUMBER.finditer(text):
        quantity, end = _quantity(match, language)
        # 1亿2000万 and 2 lakh 50 thousand are each one number.
        if found and not text[last_end : match.start()].strip() and _continues(found[-1], quantity):
            head = found.pop()
            total = frozenset(a + b for a in head.scaled for b in quantity.scaled)
            written = head.written + text[last_end : match.start()] + quantity.written
            quantity = replace(
                quantity,
                written=written,
                shown=written,
                values=frozenset(t / quantity.scale for t in total),
            )
        elif found and found[-1].scale == 1 and _RANGE.fullmatch(text, last_end, match.start()):
            units = found[-1].units | quantity.units  # in "2 a 4 semanas", a is no year
            found[-1] = replace(found[-1], scale=quantity.scale, is_scale_sure=False, units=units)
        found.append(quantity)
        last_end = end
    return found


def _continues(head: Quantity, tail: Quantity) -> bool:
    """After 万, thousands may be in digits alone: 1万5000."""
    size = max(tail.scaled, default=0)
    is_rest = 1 < tail.scale <= size or (head.scale == 10_000 and size >= 100)
    return head.is_scale_sure and head.scale >= 10_000 and is_rest and size < head.scale


def _quantity(match: re.Match[str], language: str) -> tuple[Quantity, int]:
    text, (start, end) = match.string, match.span()
    digits = match[0] if match[0].isascii() else "".join(map(_ascii, match[0]))
    groups = re.findall(rf"\d{{1,{_DIGITS}}}", digits)
    values = _values(digits, language) if len(digits) <= _DIGITS else []
    is_compound = not values or " " in digits or _CLOCK.fullmatch(digits)
    is_compound = is_compound or _DAY_AND_MONTH.match(text, start)
    if fraction := _FRACTION.fullmatch(digits):
        values = [Decimal(fraction[1] or 0) + Decimal(fraction[2]) / Decimal(fraction[3])]
    scales, units = cldr.scales(language), cldr.units(language)
    word, end = _named(text, end, scales, language)
    name, last = _named(text, end, units, language)
    if (link := _LINK.match(text, end)) and (word or link[0].strip() == "."):
        linked = _named(text, link.end(), units, language)
        name, last = max((name, last), linked, key=lambda n: len(n[0]))
    if not name or (name == "s" and text[end] == "s"):  # the 1990s
        name, last = "", end
    is_unit = bool(word) and not name and cldr.plain(word) in units
    is_negative = bool(_MINUS.search(text, max(start - 1, 0), start))
    first, ahead = _ahead(text, start, units, bool(name))
    quantity = Quantity(
        written=text[start:end],
        values=frozenset(values),
        scale=scales.get(cldr.plain(word), 1),
        units=ahead or units.get(cldr.plain(word if is_unit else name), frozenset()),
        shown=text[first - is_negative : end if ahead else last],
        after=text[end : end + _LONGEST].casefold(),
        is_scale_sure=not is_unit or bool(ahead),
        is_negative=is_negative,
        parts=tuple(int(part) for part in groups) if is_compound else (),
    )
    return quantity, end


def _named(text: str, at: int, names: Container[str], language: str) -> tuple[str, int]:
    """The longest of the names that stands next, and its end. A long one may take an ending."""
    start = at + len(_GAP.findall(text, at, at + 1)[0])
    following = text[start : start + _LONGEST]
    may_be_long = cldr.plain(following)[:3] in cldr.openings(language)
    for size in range(len(following if may_be_long else following[:2]), 0, -1):
        name = following[:size]
        if name == name.strip() and cldr.plain(name) in names:
            ending = _ENDING.findall(following, size)[0] if LETTER.match(name[-1]) else ""
            if len(ending) <= (0 if size < 4 else 2 if size == 4 else _LONGEST):
                return name, start + size + len(ending)
    return "", at


def _ahead(
    text: str, at: int, units: dict[str, frozenset[str]], has_unit: bool
) -> tuple[int, frozenset[str]]:
    """What may stand before a number: a currency's sign or code, or a year's name, as in Thai."""
    for start in range(max(at - len("year "), 0), at):
        name = text[start:at].rstrip()
        found = units.get(name.casefold(), frozenset())
        if not found or (start and LETTER.match(text[start - 1]) and LETTER.match(name)):
            continue
        is_currency = name == name.upper() and all(u.startswith("currency") for u in found)
        if is_currency or (found == {"duration-year"} and not has_unit):
            return start, found
    return at, frozenset()


def _ascii(character: str) -> str:
    return _FRACTION_SIGNS.get(character) or str(unicodedata.decimal(character, character))


def _values(digits: str, language: str) -> list[Decimal]:
    """Three digits after a mark are thousands, or decimals if it is the language's decimal mark."""
    values = []
    if grouped := _GROUPED.match(digits):
        rest = digits[grouped.end() :]
        if _DECIMAL.fullmatch(rest):
            values.append(Decimal(re.sub(r"\D", "", grouped[0]) + "." + rest[1:]))
    rest = digits.lstrip("0123456789")
    if _DECIMAL.fullmatch(rest) and (not values or rest[0] == cldr.decimal_mark(language)):
        values.append(Decimal(digits.removesuffix(rest) + "." + rest[1:]))
    return values
