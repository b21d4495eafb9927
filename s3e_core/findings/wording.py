"""Checks of a translation as a whole: empty, copied, or far too short or long."""

import regex

from s3e_core.findings.seen import size
from s3e_core.locales import is_latin
from s3e_core.markup import TAG, icu
from s3e_core.markup.unit import Unit, prose
from s3e_core.words import UNSPACED

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A path, a file's name, an identifier, a number with its unit, or part of a date's pattern.
_CODE = regex.compile(
    r"(?<!\S)\S*?\w[_./\\]\w\S*|\d ?(?:[kcm]?m|[km]?g|ml|min|ms|px|pt|[kKMGT](?:B|Hz))\b"
    r"|\b(?:M{2,4}|y{4}|yy|dd|E{3,4}|HH|hh|mm|ss)\b",
    regex.ASCII,
)
_COMMAND = regex.compile(r"[a-z][\w-]*(?: [a-z][\w-]*)? (?:--?[a-z]|<[a-z])[^.!?]*")
_PAIRED_TAG = regex.compile(f"{TAG}(?<!/>)")  # one that stands alone may print a word
_NAME_WORDS = 4  # "Bank of New York"
_RATIO, _MARGIN = 3, 34  # the margin is in letters


def empty(unit: Unit) -> list[str]:
    if unit.source.strip() and not unit.translation.strip():
        return ["The translation is empty."]
    is_hollow = "</" in unit.translation and not _PAIRED_TAG.sub("", unit.translation).strip()
    has_words = is_hollow and _WORD.search(prose(unit.source))
    return ["The translation has tags, but no text."] if has_words else []


def copied(unit: Unit) -> list[str]:
    text = _copy(unit)
    return ["The translation is a copy of the source."] if text and not _is_name(text, unit) else []


def name_copied(unit: Unit) -> list[str]:
    text = _copy(unit)
    sentence = "The translation is a copy of the source, which is right if it is a name."
    return [sentence] if text and _is_name(text, unit) else []


def _copy(unit: Unit) -> str | None:
    """The copied words. A single one, such as OK, is often rightly left as it is."""
    before, after = (prose(text).casefold().split() for text in (unit.source, unit.translation))
    source, target = (code.partition("-")[0] for code in unit.languages)
    if before != after or source == target != "und":  # as from en-US to en-GB
        return None
    if _COMMAND.fullmatch(unit.source):
        return None
    text = _CODE.sub(" ", prose(icu.as_read(unit.source)))
    words = sum(bool(_WORD.search(chunk)) for chunk in text.split())
    return text if words > 1 or len(_UNSPACED.findall(text)) > 1 else None


def _is_name(text: str, unit: Unit) -> bool:
    """A few capitalised words, or a few characters of a script that both or neither use."""
    if characters := _UNSPACED.findall(text):
        is_shared = all(code.startswith(("zh", "ja", "yue")) for code in unit.languages)
        is_foreign = is_latin(unit.languages[0])  # 日本語, in a menu of languages
        return (is_shared or is_foreign) and len(characters) <= 2 * _NAME_WORDS
    # A capital that only the translation has is a translator's: "KB (5 Bytes)" is German.
    words, given = _WORD.findall(text), _WORD.findall(unit.translation)
    capitals = {word.lower() for word in (*words, *given) if word != word.lower()}
    return len(words) <= _NAME_WORDS and {words[0].lower(), words[-1].lower()} <= capitals


def length(unit: Unit) -> list[str]:
    """Three times as long or short, and a phrase more: a label may well triple."""
    before, after = (size(prose(icu.as_read(text))) for text in (unit.source, unit.translation))
    if max(before, after) < _RATIO * min(before, after) + _MARGIN:
        return []
    if after < before:
        return [f"The translation is only about {after / before:.0%} as long as the source."]
    return ["The translation is more than three times as long as the source."]
