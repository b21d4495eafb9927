"""Cheap checks for errors that a model can make with full confidence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from s3e_core.languages import Pair
from s3e_core.markup import MARKUP

_NUMBER = re.compile(r"\d+(?:[.,'’:/\u066b\u066c]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(\D)\d{3}(?:\1\d{3})*(?!\d)")  # also 1,00,000
_MINUS = re.compile(r"(?<![^\s(=])(?<!\d\s)[-\u2212\u2013]\d")  # not a range's dash
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_DATE = re.compile(r"\d[/-]\d|\d\.\d\d?\.\d")


def _is_empty(source: str, translation: str) -> bool:
    return bool(source.strip()) and not translation.strip()


def _is_copy(source: str, translation: str) -> bool:
    """A single word, such as OK or a name, is often rightly left as it is."""
    before, after = (MARKUP.sub(" ", text).casefold() for text in (source, translation))
    return before.split() == after.split() and len(re.findall(r"[^\W\d]{2,}", before)) > 1


def _placeholders_differ(source: str, translation: str) -> bool:
    return _placeholders(source) != _placeholders(translation)


def _numbers_differ(source: str, translation: str) -> bool:
    """Separators, the order of a date's parts and the digits' script may change; values may not."""
    texts = [_OTHER_DIGIT.sub(_ascii, MARKUP.sub(" ", text)) for text in (source, translation)]
    if len(_MINUS.findall(texts[0])) != len(_MINUS.findall(texts[1])):
        return True
    groups = [re.findall(r"\d+", text) for text in texts]
    if groups[0] == groups[1]:
        return False
    values = [Counter(map(_value, _NUMBER.findall(text))) for text in texts]
    parts = [Counter(group.lstrip("0") for group in found) for found in groups]
    is_same_date = any(map(_DATE.search, texts)) and parts[0] == parts[1]
    return values[0] != values[1] and not is_same_date


def _ascii(digit: re.Match[str]) -> str:
    return str(unicodedata.decimal(digit[0]))


def _value(number: str) -> str:
    """One spelling for 1,250.50 and 1 250,5. Three digits after a mark count as thousands."""
    whole, *rest = re.findall(r"\d+", number)
    if thousands := _THOUSANDS.match(number):
        whole, rest = re.sub(r"\D", "", thousands[0]), re.findall(r"\d+", number[thousands.end() :])
    return f"{whole.lstrip('0')}.{'.'.join(rest).rstrip('0')}"


def _placeholders(text: str) -> Counter[str]:
    """Less what may rightly change: annotations, a reordered argument's number, a link's title."""
    marks = (re.sub(r'^%\d+\$| (?:title|alt)="[^"]*"', "", m) for m in MARKUP.findall(text))
    return Counter(mark.lstrip("%") for mark in marks if not re.match("</?(mrk|sm|em id)", mark))


class Unit(NamedTuple):
    """A source and its translation. `plural_numbers` are some of the n that select this form."""

    source: str
    translation: str
    pair: Pair | None = None
    plural_numbers: tuple[int, ...] = ()


class Check(NamedTuple):
    """`find` gives a sentence for each fault. One that is not certain only earns a caution."""

    label: str
    is_certain: bool
    find: Callable[[Unit], list[str]]


def _says(fails: Callable[[str, str], bool], sentence: str) -> Callable[[Unit], list[str]]:
    return lambda unit: [sentence] if fails(unit.source, unit.translation) else []


CHECKS = {
    "empty_translation": Check(
        "The translation is empty", True, _says(_is_empty, "The translation is empty.")
    ),
    "untranslated": Check(
        "The translation is a copy of the source",
        True,
        _says(_is_copy, "The translation is a copy of the source."),
    ),
    "numbers_differ": Check(
        "Numbers differ from the source's", True, _says(_numbers_differ, "A number differs.")
    ),
    "placeholders_differ": Check(
        "Tags or placeholders differ from the source's",
        True,
        _says(_placeholders_differ, "A tag or placeholder differs."),
    ),
}


def faults(unit: Unit) -> dict[str, list[str]]:
    """What each check finds, by its name, for those that find something."""
    names = list(CHECKS) if unit.translation.strip() else ["empty_translation"]
    return {name: found for name in names if (found := CHECKS[name].find(unit))}


def failed_checks(source: str, translation: str, pair: Pair | None = None) -> list[str]:
    return [name for name in faults(Unit(source, translation, pair)) if CHECKS[name].is_certain]
