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


@cache
def plural_forms(language: str | None, kind: str) -> dict[str, list[int]]:
    """The counts that select each form, for ordinals or else for cardinals. Empty if unknown.

    French has a form for whole millions, which few messages need.
    """
    locale = locale_of(language or "und")
    if locale.language == "root":
        return {}
    select = locale.ordinal_form if kind == "ordinal" else locale.plural_form
    counts = range(200)
    return {
        form: [n for n in counts if select(n) == form]
        for form in dict.fromkeys(map(select, counts))
    }
