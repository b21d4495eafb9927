"""A text that is not in the language asked for: in another, by py3langid, or a copy of its source.

Some copies may well be right.
"""

from functools import cache
from typing import TYPE_CHECKING

import regex

from s3e_core.text import icu
from s3e_core.text.locales import is_latin
from s3e_core.text.unit import Unit, prose
from s3e_core.text.words import UNSPACED, size

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Our codes that the identifier spells otherwise. It knows both scripts of these two.
_LABELS = {"nb": "no", "fil": "tl", "gn": "gug", "ki": "kik", "zh-Hant": "zh", "sr-Latn": "sr"}
# Too alike to be told apart in one sentence.
_KIN = [
    kin.split()
    for kin in (
        "zh yue wuu", "ar ary arz", "bs hr sr", "id ms", "da no nn", "es gl ext", "pt gl",
        "it vec lij", "en pcm", "el grc", "he hbo", "lv ltg", "xh zu", "st nso", "tr crh", "fa uzs",
    )
]  # fmt: skip
_NOT_PROSE = regex.compile(r"\S*(?:\w[/\\@_=.]\w|://|[#@]\w)\S*".replace(r"\S", "[!-~]"))
_CASED_WORD = regex.compile(r"[\p{Lu}\p{Ll}]+")
_LEAST = 20  # letters
_SURE, _ODDS = 0.3, 50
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


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(translation: str, source: str, language: str) -> str | None:
    """The language that it is in, if that is surely not `language`."""
    text = _prose(translation, source)
    if size(text) < _LEAST or is_title(translation):
        return None
    asked = _LABELS.get(language, language)
    chances = dict(_identifier().rank(text))
    found = next(iter(chances))
    if asked not in chances or found == "zxx":
        return None
    own = sum(chances[label] for label in {asked}.union(*(kin for kin in _KIN if asked in kin)))
    return None if chances[found] < max(_SURE, _ODDS * own) else found


def is_title(text: str) -> bool:
    """A few words, most of them with a capital, as a name has."""
    words = _CASED_WORD.findall(text)
    is_cased = len("".join(words)) >= size(text) / 2 and not text.isupper()
    return is_cased and len(words) <= 8 and sum(w[0].isupper() for w in words) >= 2 / 3 * len(words)


def _prose(translation: str, source: str) -> str:
    """Less what stays the same in any language: addresses, code, and the source's names."""
    names = {word for word in _CASED_WORD.findall(source) if not word.islower()}
    text = _NOT_PROSE.sub(" ", translation)
    return " ".join(_CASED_WORD.sub(lambda word: "" if word[0] in names else word[0], text).split())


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
