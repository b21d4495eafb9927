"""What an engine left in a translation, and the source lacks: escapes, tokens, foreign letters."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from html.entities import html5

import regex
from langcodes import Language

from s3e_core.text.languages import script_of
from s3e_core.text.markup import CONTROL_TOKEN, TAG
from s3e_core.text.unit import Difference, Unit, prose

_REFERENCE = re.compile(r"&(?:amp;(?=#?\w+;))?(#\d+;|#[xX][\da-fA-F]+;|\w+;)")
# ISO 15924's codes for several scripts at once.
_PARTS = {
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hani", "Hang"),
    "Hans": ("Hani", "Bopo"),
    "Hant": ("Hani", "Bopo"),
}
_LETTER = regex.compile(r"\p{L}")


def leftovers(unit: Unit) -> list[Difference]:
    tokens = [
        token for token in re.findall(CONTROL_TOKEN, unit.translation) if token not in unit.source
    ]
    if "<" in unit.source:  # <pad> is Dutch for <path>
        tokens = [token for token in tokens if not token[1:-1].isalpha()]
    found = [unit.adds("HTML escape", escape) for escape in _escapes(unit)]
    found += [unit.adds("model's control token", token) for token in tokens]
    found += [unit.fault(f"has {word}, in a foreign script", word) for word in _foreign(unit)]
    return list(dict.fromkeys(found))


def _escapes(unit: Unit) -> list[str]:
    """A source with tags or escapes is HTML, where only one that is escaped twice is a fault."""
    found = [m for m in _REFERENCE.finditer(unit.translation) if m[1][0] == "#" or m[1] in html5]
    if found and (
        _REFERENCE.search(unit.source) or re.search(rf"(?!<\w+ id=|</g>){TAG}", unit.source)
    ):
        found = [match for match in found if match[0] != f"&{match[1]}"]
    return [match[0] for match in found if match[0] not in unit.source]


def _foreign(unit: Unit) -> list[str]:
    """Latin is at home everywhere, and a lone letter may be a symbol, such as Ω."""
    if not unit.pair or unit.translation.isascii():
        return []
    if not (others := _others(unit.pair.target)).search(unit.translation):
        return []
    text = prose(unit.translation)
    known = {_script(letter) for letter in set(_LETTER.findall(unit.source))}
    words = [word for word in others.findall(text) if _script(word[0]) not in known]
    # A text that is mostly in another script is in another language, or is its own second script.
    is_stray = 2 * len(_LETTER.findall("".join(words))) < len(_LETTER.findall(text))
    return words if is_stray else []


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def _others(language: str) -> regex.Pattern[str]:
    """Finds a word in none of a language's scripts."""
    own, script = "", script_of(Language.get(language)) or "Latn"
    for code in ("Latn", "Zyyy", *_PARTS.get(script, (script,))):
        with suppress(regex.error):  # a code that Unicode doesn't have
            own += regex.compile(rf"\p{{Script={code}}}").pattern
    letter = rf"[\p{{L}}--[{own}]]"
    return regex.compile(rf"(?:{letter}\p{{M}}*){{2,}}|(?=\p{{Han}}){letter}", regex.V1)
