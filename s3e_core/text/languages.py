"""Languages and pairs, from any usual spelling to one code each.

langcodes is slow to import, and opening a run needs only `Pair`, so each function imports it.
"""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from s3e_core.errors import InputError

if TYPE_CHECKING:
    from langcodes import Language

UNSPACED = "bo ja km lo my th yue zh".split()  # languages with no spaces between their words
_SEPARATOR = re.compile(r"\s*(?:->|→|>|:|/|,|–|\bto\b|[-_2 ])\s*")
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?", re.IGNORECASE)
_POSIX = re.compile(  # as in sr_RS.UTF-8@latin
    rf"(?P<tag>{_TAG.pattern})(\.(utf|iso)[-\d]+)?(@(?P<modifier>[a-z]+))?", re.IGNORECASE
)
_SCRIPTS = {  # gettext's modifiers, as in sr@latin
    "latin": "Latn",
    "latn": "Latn",
    "ijekavianlatin": "Latn",
    "cyrillic": "Cyrl",
    "arabic": "Arab",
    "devanagari": "Deva",
}
# langcodes takes Dari for Persian and Twi for Akan, which NLLB tells apart.
_OWN_CODES = {"prs": "prs", "tw": "tw", "twi": "tw"}


class Pair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    @property
    def names(self) -> str:
        return f"{language_name(self.source)} to {language_name(self.target)}"


@cache
def read_tag(spelling: str) -> "Language | None":
    """The language, with the script and the region only where the spelling states them."""
    from langcodes import Language, tag_is_valid

    spelling, modifier = spelling.strip(), ""
    if posix := _POSIX.fullmatch(spelling):
        spelling, modifier = posix["tag"], posix["modifier"] or ""
    head = re.split("[-_]", spelling)[0].lower()
    language: Language | None
    if _TAG.fullmatch(spelling) and head in _OWN_CODES:
        stated = Language.get("und" + spelling[len(head) :])
        language = stated.update_dict({"language": _OWN_CODES[head]})
    elif _TAG.fullmatch(spelling) and tag_is_valid(spelling):
        language = Language.get(spelling).prefer_macrolanguage()
    else:
        language = _named(spelling)
    if language is None or not language.language:
        return None
    script = _SCRIPTS.get(modifier.lower(), language.script)
    # NLLB names Korean's script by its main alphabet.
    return Language.make(
        language.language,
        script="Kore" if script == "Hang" else script,
        territory=language.territory,
    )


def _named(name: str) -> "Language | None":
    from langcodes import Language

    try:
        language = Language.find(name)
    except LookupError:
        return None
    # `find` also matches on a name's first words, and would read "German-French" as German.
    names = {language.display_name().casefold(), language.autonym().casefold()}
    return language if name.casefold() in names else None


def qualified_tag(name: str) -> str | None:
    """`fr-CA` for "French (Canada)" or "fr (CA)", and `zh-Hant` for "Chinese (Traditional)"."""
    from langcodes import find_name

    head, _, qualifier = name.strip().removesuffix(")").partition("(")
    if not (qualifier and (language := read_tag(head))):
        return None
    for kind in ("territory", "script"):
        with suppress(LookupError):
            return str(language.update(find_name(kind, qualifier, "en")))
    return f"{language}-{qualifier}" if read_tag(f"{language}-{qualifier}") else None


def script_of(language: "Language") -> str | None:
    """The script that a tag states or implies.

    CLDR guesses Latin for a language that it lacks, such as Dari: its macrolanguage knows better.
    """
    from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

    if language.language not in LIKELY_SUBTAGS and language.language in MACROLANGUAGES:
        language = language.update_dict({"language": MACROLANGUAGES[language.language]})
    return language.script or language.maximize().script


@cache
def find_language(spelling: str) -> str | None:
    """`de` for de, deu, ger, de-AT, deu_Latn or German. A script stays if it is not the usual."""
    from langcodes import Language

    language = read_tag(spelling)
    if language is None:
        return None
    script, usual = script_of(language), script_of(Language.make(language.language))
    return language.language if script == usual else f"{language.language}-{script}"


@cache
def find_locale(spelling: str) -> str | None:
    """As `find_language`, but a stated region stays: `en-GB` for en_gb, `sr-Latn` for sr@latin."""
    language, code = read_tag(spelling), find_language(spelling)
    return f"{code}-{language.territory}" if language and language.territory else code


def find_pair(source: str, target: str) -> Pair | None:
    """Regions stay only where nothing else tells the sides apart, as in en-US to en-GB."""
    find = find_locale if find_language(source) == find_language(target) else find_language
    left, right = find(source), find(target)
    return Pair(left, right) if left and right else None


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
    readings = {cut: pair for cut in sides if (pair := find_pair(*cut))}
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
    from langcodes import Language

    return Language.get(code, normalize=False).display_name()
