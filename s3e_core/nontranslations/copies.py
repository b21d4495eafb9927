"""A translation that is a copy of its source, and the copies that may well be right."""

import regex

from s3e_core.text import icu
from s3e_core.text.locales import is_latin
from s3e_core.text.unit import Unit, prose
from s3e_core.text.words import UNSPACED

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A path, a file's name, an identifier, a number with its unit, or part of a date's pattern.
_CODE = regex.compile(
    r"(?<!\S)\S*?\w[_./\\]\w\S*|\d ?(?:[kcm]?m|[km]?g|ml|min|ms|px|pt|[kKMGT](?:B|Hz))\b"
    r"|\b(?:M{2,4}|y{4}|yy|dd|E{3,4}|HH|hh|mm|ss)\b",
    regex.ASCII,
)
_COMMAND = regex.compile(r"[a-z][\w-]*(?: [a-z][\w-]*)? (?:--?[a-z]|<[a-z])[^.!?]*")
_NAME_WORDS = 4  # "Bank of New York"


def copied_words(unit: Unit) -> str | None:
    """The copied words. A single one, such as OK, is often rightly left as it is."""
    before, after = (prose(text).casefold().split() for text in (unit.source, unit.translation))
    source, target = (code.partition("-")[0] for code in unit.languages)
    if before != after or source == target != "und":  # as from en-US to en-GB
        return None
    if _COMMAND.fullmatch(unit.source):
        return None
    text = _CODE.sub(" ", prose(icu.as_read(unit.source)))
    words = sum(bool(WORD.search(chunk)) for chunk in text.split())
    return text if words > 1 or len(_UNSPACED.findall(text)) > 1 else None


def is_name(text: str, unit: Unit) -> bool:
    """A few capitalised words, or a few characters of a script that both or neither use."""
    if characters := _UNSPACED.findall(text):
        is_shared = all(code.startswith(("zh", "ja", "yue")) for code in unit.languages)
        is_foreign = is_latin(unit.languages[0])  # 日本語, in a menu of languages
        return (is_shared or is_foreign) and len(characters) <= 2 * _NAME_WORDS
    # A capital that only the translation has is a translator's: "KB (5 Bytes)" is German.
    words, given = WORD.findall(text), WORD.findall(unit.translation)
    capitals = {word.lower() for word in (*words, *given) if word != word.lower()}
    return len(words) <= _NAME_WORDS and {words[0].lower(), words[-1].lower()} <= capitals
