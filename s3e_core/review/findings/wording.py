"""Checks of a translation as a whole: empty, copied, or far too short or long."""

import regex

from s3e_core.nontranslations.copies import WORD, copied_words, is_name
from s3e_core.text import icu
from s3e_core.text.markup import TAG
from s3e_core.text.unit import Unit, prose
from s3e_core.text.words import size

_PAIRED_TAG = regex.compile(f"{TAG}(?<!/>)")  # one that stands alone may print a word
_RATIO, _MARGIN = 3, 34  # the margin is in letters


def empty(unit: Unit) -> list[str]:
    if unit.source.strip() and not unit.translation.strip():
        return ["The translation is empty."]
    is_hollow = "</" in unit.translation and not _PAIRED_TAG.sub("", unit.translation).strip()
    has_words = is_hollow and WORD.search(prose(unit.source))
    return ["The translation has tags, but no text."] if has_words else []


def copied(unit: Unit) -> list[str]:
    text = copied_words(unit)
    return ["The translation is a copy of the source."] if text and not is_name(text, unit) else []


def name_copied(unit: Unit) -> list[str]:
    text = copied_words(unit)
    sentence = "The translation is a copy of the source, which is right if it is a name."
    return [sentence] if text and is_name(text, unit) else []


def length(unit: Unit) -> list[str]:
    """Three times as long or short, and a phrase more: a label may well triple."""
    before, after = (size(prose(icu.as_read(text))) for text in (unit.source, unit.translation))
    if max(before, after) < _RATIO * min(before, after) + _MARGIN:
        return []
    if after < before:
        return [f"The translation is only about {after / before:.0%} as long as the source."]
    return ["The translation is more than three times as long as the source."]
