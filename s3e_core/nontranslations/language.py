"""A text that is not in the language asked for, by py3langid."""

from functools import cache
from typing import TYPE_CHECKING

import regex

from s3e_core.text.words import size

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
_WORD = regex.compile(r"[\p{Lu}\p{Ll}]+")
_LEAST = 20  # letters
_SURE, _ODDS = 0.3, 50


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
    words = _WORD.findall(text)
    is_cased = len("".join(words)) >= size(text) / 2 and not text.isupper()
    return is_cased and len(words) <= 8 and sum(w[0].isupper() for w in words) >= 2 / 3 * len(words)


def _prose(translation: str, source: str) -> str:
    """Less what stays the same in any language: addresses, code, and the source's names."""
    names = {word for word in _WORD.findall(source) if not word.islower()}
    text = _NOT_PROSE.sub(" ", translation)
    return " ".join(_WORD.sub(lambda word: "" if word[0] in names else word[0], text).split())
