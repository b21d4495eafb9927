"""Checks of a translation's shape: empty, copied, too short or long, or with other ends."""

import re

import regex

from s3e_core.nontranslations.language import WORD, copied_words, is_name
from s3e_core.text import icu
from s3e_core.text.markup import TAG
from s3e_core.text.unit import Difference, Unit, prose
from s3e_core.text.words import is_known, size

_PAIRED_TAG = regex.compile(f"{TAG}(?<!/>)")  # one that stands alone may print a word
# Punctuation, spaces and what can't be seen. & and its like stand for words, and {} for a value.
_NOTHING = regex.compile(r"(?:(?![%‰&#@§{])[\p{P}\p{Z}\p{Cc}\p{Default_Ignorable_Code_Point}])*")
_RATIO, _MARGIN = 3, 34  # the margin is in letters
_ENDS = {"start": slice(1), "end": slice(-1, None)}


def empty(unit: Unit) -> list[str]:
    if unit.source.strip() and not unit.translation.strip():
        return ["The translation is empty."]
    rest = _PAIRED_TAG.sub("", unit.translation) if "</" in unit.translation else unit.translation
    if not (_NOTHING.fullmatch(rest) and WORD.search(prose(unit.source))):
        return []
    has_tags = rest != unit.translation
    return [
        "The translation has tags, but no text." if has_tags else "The translation has no word."
    ]


def copied(unit: Unit) -> list[str]:
    text = copied_words(unit)
    return (
        ["The translation is a copy of the source."] if text and not _may_stay(text, unit) else []
    )


def name_copied(unit: Unit) -> list[str]:
    text = copied_words(unit)
    sentence = "The translation is a copy of the source, which may be right, as for a name."
    return [sentence] if text and _may_stay(text, unit) else []


def _may_stay(text: str, unit: Unit) -> bool:
    """A name, or a fragment whose words, but for names, are those of the target language too."""
    words = WORD.findall(prose(unit.translation))
    if is_name(text, unit):
        return True
    small = [word for word in words if word.islower()]
    return words[:1] == small[:1] != [] and all(is_known(w, unit.languages[1]) for w in small)


def length(unit: Unit) -> list[str]:
    """Three times as long or short, and a phrase more: a label may well triple."""
    before, after = (size(prose(icu.as_read(text))) for text in (unit.source, unit.translation))
    if max(before, after) < _RATIO * min(before, after) + _MARGIN:
        return []
    if after < before:
        return [f"The translation is only about {after / before:.0%} as long as the source."]
    return ["The translation is more than three times as long as the source."]


def too_long(unit: Unit) -> list[Difference]:
    """Tags take no room. A placeholder counts as it is written."""
    if unit.max_length is None:
        return []
    length = len(re.sub(TAG, "", icu.as_read(unit.translation)))
    fault = f"has {length:,} characters, and the limit is {unit.max_length:,}"
    return [Difference(fault)] if length > unit.max_length else []


def line_breaks(unit: Unit) -> list[Difference]:
    """As msgfmt has it: at either end, both texts have a line break or neither has."""
    return _ends(unit, "\r\n", "a line break")


def spaces(unit: Unit) -> list[Difference]:
    """A program may join a string to the next. Full-width punctuation brings its own space."""
    if line_breaks(unit):
        return []
    return _ends(unit, " \t\u00a0\u202f\u3000", "a space", "：，。、；！？（）")


def _ends(unit: Unit, signs: str, name: str, roomy: str = "") -> list[Difference]:
    found = []
    for place, end in _ENDS.items():
        old, new = unit.source[end], unit.translation[end]
        if not (old and new) or old in roomy or new in roomy:
            continue
        if old in signs and new not in signs:
            found.append(Difference(f"lacks {name} at its {place}, where the source has one"))
        elif new in signs and old not in signs:
            found.append(Difference(f"has {name} at its {place}, where the source has none"))
    return found
