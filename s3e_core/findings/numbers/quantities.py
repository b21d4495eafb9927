"""The numbers of a text: the values that each may have, and what it counts."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import regex

from s3e_core.findings.numbers import cldr
from s3e_core.words import UNSPACED

_NUMBER = re.compile(
    r"(?<![^\s(])\.\d+(?![.,]?\d)"  # .5
    r"|\d{1,3}(?: ?[¼½¾]| [1-7]/[2-48](?![\d/]))"  # 1½
    r"|\d+(?:[.,'’:/\u066b\u066c]\d+|[ \u00a0\u202f\u2009]\d{3}(?!\d))*"
)
_FRACTION = re.compile(r"(?:(\d+) +)?([1-7])/([2-48])")
_FRACTION_SIGNS = {"¼": " 1/4", "½": " 1/2", "¾": " 3/4"}
_FEET_AND_INCHES = re.compile(r"(\d)['’](\d\d?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*([^\d:/\u066b])\d{3}(?:\1\d{3})*(?!\d)")  # 1,00,000
_DECIMAL = re.compile(r"(?:[.,'’\u066b]\d+)?")
_MINUS = re.compile(r"(?<![^\s(=])(?<!\d\s)[-\u2212\u2013]$")  # not a range's dash
_CLOCK = re.compile(r"[012]?\d\.[0-5]\d")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]?\d\.(?=\s\w|[,)])")
_RANGE = re.compile(r"\s?(?:[-–~]|\w{1,4})\s?")
_CURRENCY = regex.compile(r"\p{Sc}")
_DIGITS = 24  # a longer number is a code, and has no value


@dataclass(frozen=True, slots=True)
class Quantity:
    written: str
    values: frozenset[Decimal]  # several, where the marks are ambiguous
    scale: int = 1
    unit: str = ""  # CLDR's identifier, or a currency's sign
    is_negative: bool = False
    parts: tuple[int, ...] = ()  # of what may be a date, a time or a fraction
    is_part: bool = False
    is_share_paid: bool = False  # as 8折 is

    @property
    def scaled(self) -> frozenset[Decimal]:
        return frozenset(value * self.scale for value in self.values)

    @property
    def whole(self) -> list[int]:
        return [int(value) for value in self.scaled if value == int(value)]

    def split(self) -> list["Quantity"]:
        return [
            Quantity(self.written, frozenset([Decimal(part)]), is_part=True) for part in self.parts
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
                quantity, written=written, values=frozenset(t / quantity.scale for t in total)
            )
        elif found and _RANGE.fullmatch(text, last_end, match.start()) and not found[-1].unit:
            found[-1] = replace(found[-1], unit=quantity.unit)  # 2 to 4 inches
        found.append(quantity)
        last_end = end
    return found


def _continues(head: Quantity, tail: Quantity) -> bool:
    """After 万, thousands may be in digits alone: 1万5000."""
    size = max(tail.scaled, default=0)
    is_rest = 1 < tail.scale <= size or (head.scale == 10_000 and size >= 100)
    return head.scale >= 10_000 and is_rest and size < head.scale


def _quantity(match: re.Match[str], language: str) -> tuple[Quantity, int]:
    text, (start, end) = match.string, match.span()
    digits = match[0] if match[0].isascii() else "".join(map(_ascii, match[0]))
    groups = re.findall(rf"\d{{1,{_DIGITS}}}", digits)
    values = _values(digits, language) if len(digits) <= _DIGITS else []
    is_compound = not values or " " in digits or _CLOCK.fullmatch(digits)
    is_compound = is_compound or _DAY_AND_MONTH.match(text, start)
    scale, unit = 1, ""
    if fraction := _FRACTION.fullmatch(digits):
        values = [Decimal(fraction[1] or 0) + Decimal(fraction[2]) / Decimal(fraction[3])]
    if (height := _FEET_AND_INCHES.fullmatch(digits)) and language.startswith("en"):
        values, unit = [12 * Decimal(height[1]) + Decimal(height[2])], "length-inch"
    if word := _scale_pattern(language).match(text, end):
        scale = cldr.scales(language).get(cldr.plain(word[1]), 1)
    if not unit and (name := _unit_pattern(language).match(text, end)):
        unit = cldr.units(language).get(cldr.plain(name[1]), "")
    end = word.end() if word else end
    if sign := _CURRENCY.search(text, max(start - 2, 0), end + 2):
        unit = sign[0]
    quantity = Quantity(
        written=text[start:end],
        values=frozenset(values),
        scale=scale,
        unit=unit,
        is_negative=bool(_MINUS.search(text, max(start - 1, 0), start)),
        parts=tuple(int(part) for part in groups) if is_compound else (),
        is_share_paid=text[end : end + 2].lstrip().startswith("折"),
    )
    return quantity, end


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


@cache
def _scale_pattern(language: str) -> regex.Pattern[str]:
    return _one_of(cldr.scales(language))


@cache
def _unit_pattern(language: str) -> regex.Pattern[str]:
    return _one_of(cldr.units(language))


def _one_of(words: Iterable[str]) -> regex.Pattern[str]:
    """The longest of the words. One of five letters or more may take an ending."""
    options = [
        regex.escape(word, literal_spaces=True).replace(" ", r"\s")
        + ("" if len(word) > 4 else rf"(?:(?<=[{UNSPACED}])|(?![\p{{L}}\p{{M}}]))")
        for word in sorted(filter(None, words), key=len, reverse=True)
    ]
    return regex.compile(rf"[\s-]?({'|'.join(options)})", regex.IGNORECASE)
