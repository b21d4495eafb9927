"""How a language writes, from CLDR through Babel."""

from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global


@cache
def locale_of(language: str) -> Locale:
    try:
        return Locale.parse(language.replace("und", "root"), sep="-", resolve_likely_subtags=False)
    except (UnknownLocaleError, ValueError):
        return Locale("root")


def is_latin(language: str) -> bool:
    return "Latn" in get_global("likely_subtags").get(language, language) and language != "und"


@cache
def percent_leads(language: str) -> bool:
    return locale_of(language).percent_formats[None].pattern.startswith("%")
