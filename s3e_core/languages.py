"""Languages and pairs, from any usual spelling to one code each."""

import re
from functools import cache
from typing import NamedTuple

from langcodes import Language, tag_is_valid

from s3e_core.errors import InputError

_SEPARATOR = re.compile(r"\s*(?:->|→|>|:|/|,|–|\bto\b|[-_2 ])\s*")
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?", re.IGNORECASE)


class Pair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    @property
    def names(self) -> str:
        return f"{language_name(self.source)} to {language_name(self.target)}"


@cache
def find_language(spelling: str) -> str | None:
    """`de` for de, deu, ger, de-AT, deu_Latn or German. A script stays if it is not the usual."""
    spelling = spelling.strip()
    if _TAG.fullmatch(spelling) and tag_is_valid(spelling):
        language = Language.get(spelling).prefer_macrolanguage()
    else:
        try:
            language = Language.find(spelling)
        except LookupError:
            return None
        # `find` also matches on a name's first words, and would read "German-French" as German.
        if spelling.casefold() not in {
            language.display_name().casefold(),
            language.autonym().casefold(),
        }:
            return None
    if not language.language:
        return None
    script = language.maximize().script
    usual = Language.make(language.language).maximize().script
    return language.language if script == usual else f"{language.language}-{script}"


def parse_language(spelling: str) -> str:
    code = find_language(spelling)
    if code is None:
        raise InputError(
            f"'{spelling}' is not a language that we know. "
            "Give a code or an English name, such as de, deu, deu_Latn or German."
        )
    return code


def parse_pair(spelling: str) -> Pair:
    """Try each separator in turn, since a hyphen may also lie inside a code (en-US-de-DE)."""
    text = spelling.strip()
    sides = [(text[: cut.start()], text[cut.end() :]) for cut in _SEPARATOR.finditer(text)]
    if re.fullmatch("[A-Za-z]{4}", text):
        sides.append((text[:2], text[2:]))
    readings = {
        (left, right): Pair(source, target)
        for left, right in sides
        if (source := find_language(left)) and (target := find_language(right))
    }
    if len(readings) > 1:  # de-DE-fr: capitals mark the region
        readings = {cut: pair for cut, pair in readings.items() if cut[1][0].islower()}
    if len(readings) != 1:
        unknown = [side for side in sides[0] if not find_language(side)] if len(sides) == 1 else []
        cause = f": '{unknown[0]}' is not a language that we know" if unknown else ""
        raise InputError(
            f"Can't read the language pair '{spelling}'{cause}. "
            "Write it like en-de, eng-deu, English-German or eng_Latn-deu_Latn."
        )
    (pair,) = readings.values()
    if pair.source == pair.target:
        raise InputError(f"'{spelling}' names one language twice. Give two, such as en-de.")
    return pair


@cache
def language_name(code: str) -> str:
    return Language.get(code).display_name()
