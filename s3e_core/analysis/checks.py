"""Cheap checks for errors that a model can make with full confidence."""

import re
import unicodedata
from collections import Counter

from s3e_core.markup import MARKUP

CHECK_NAMES = {
    "empty_translation": "The translation is empty",
    "untranslated": "The translation is a copy of the source",
    "numbers_differ": "Numbers differ from the source's",
    "placeholders_differ": "Tags or placeholders differ from the source's",
}
_NUMBER = re.compile(r"\d+(?:[.,'’:/\u066b\u066c]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")


def failed_checks(source: str, translation: str) -> list[str]:
    if source.strip() and not translation.strip():
        return ["empty_translation"]
    before, after = MARKUP.sub(" ", source), MARKUP.sub(" ", translation)
    # A single word, such as OK or a name, is often rightly left as it is.
    is_copy = before.casefold().split() == after.casefold().split()
    results = {
        "untranslated": is_copy and len(re.findall(r"[^\W\d]{2,}", before)) > 1,
        "numbers_differ": _numbers_differ(before, after),
        "placeholders_differ": _placeholders(source) != _placeholders(translation),
    }
    return [name for name, failed in results.items() if failed]


def _numbers_differ(source: str, translation: str) -> bool:
    """Separators, the order of a date's parts and the digits' script may change; digits may not."""
    whole, parts = [], []
    for text in (source, translation):
        numbers = [re.findall(r"\d+", number) for number in _NUMBER.findall(text)]
        whole.append(Counter(_ascii("".join(groups)) for groups in numbers))
        parts.append(Counter(_ascii(group) for groups in numbers for group in groups))
    return whole[0] != whole[1] and parts[0] != parts[1]


def _ascii(digits: str) -> str:
    return "".join(str(unicodedata.decimal(digit)) for digit in digits).lstrip("0")


def _placeholders(text: str) -> Counter[str]:
    """Less what may rightly change: annotations, a reordered argument's number, a link's title."""
    marks = (re.sub(r'^%\d+\$| (?:title|alt)="[^"]*"', "", m) for m in MARKUP.findall(text))
    return Counter(mark.lstrip("%") for mark in marks if not re.match("</?(mrk|sm|em id)", mark))
