"""How a language writes numbers, from Unicode's CLDR. One that it lacks gets empty answers."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import Any

from babel import Locale
from babel.numbers import get_currency_name, get_decimal_symbol
from babel.units import UnknownUnitError, format_unit
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from s3e_core.findings.numbers.conversions import CUSTOMARY, DEGREES, METRIC
from s3e_core.locales import locale_of

_CURRENCIES = {"EUR": "€", "USD": "$", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
# Often typed, though CLDR has another sign.
_TYPED = {"º": "angle-degree", "lbs": "mass-pound", '"': "length-inch", "″": "length-inch"}
_NAMES = ("abbreviated", "wide")
_SAMPLES = (1, 2, 5, 11, 21, 100)  # enough to meet each plural form


@cache
def decimal_mark(language: str) -> str:
    return get_decimal_symbol(locale_of(language))


@cache
def scales(language: str) -> dict[str, int]:
    """Words and signs that multiply the number before them, such as million and 万."""
    found = {}
    locales = [locale_of("en-GB"), locale_of("en"), locale_of(language)]  # m and bn are often kept
    for locale in locales:
        for by_form in locale.compact_decimal_formats.values():
            for patterns in by_form.values():
                for size, pattern in sorted(patterns.items(), key=lambda item: int(item[0])):
                    if parts := re.fullmatch(r"(0+)\s*([^0]+)", pattern.pattern):
                        word = plain(parts[2].replace("'.'", ""))
                        found[word] = int(size) // 10 ** (len(parts[1]) - 1)
    for size in (100, 1000):  # which compact forms may leave in digits
        for word, one in product(spellings(size, language), spellings(1, language)[:1]):
            found.setdefault(word.removeprefix(one).strip(), size)
    return found


@cache
def units(language: str) -> dict[str, str]:
    """Names and signs of units, each with CLDR's identifier (length-mile) or a currency's sign."""
    found = dict(_TYPED)
    own = locale_of(language)
    styles: list[tuple[Locale, Any]] = [(locale_of("en"), "short"), (own, "short"), (own, "long")]
    for locale, width in styles:
        for unit, n in product((*CUSTOMARY, *METRIC, *DEGREES), _SAMPLES):
            with suppress(UnknownUnitError):
                name = format_unit(n, unit, width, "#", locale).partition(str(n))[2]
                found[plain(name).rstrip(".")] = unit
    for (code, sign), n in product(_CURRENCIES.items(), _SAMPLES):
        found |= {code.lower(): sign, plain(get_currency_name(code, n, own)): sign}
    return found


def plain(words: str) -> str:
    return " ".join(words.casefold().split())


@cache
def months(language: str) -> dict[int, set[str]]:
    lists = [
        by_width[width] for by_width in locale_of(language).months.values() for width in _NAMES
    ]
    return {month: {plain(names[month]).rstrip(".") for names in lists} for month in range(1, 13)}


@cache
def afternoon(language: str) -> set[str]:
    """What marks an hour as after noon."""
    periods = locale_of(language).day_periods["format"]
    later = ("pm", "afternoon", "evening", "night")
    names = {n for w in _NAMES for key, n in periods[w].items() if key.startswith(later)}
    return {name.casefold() for name in names} | {"pm", "p.m"}


@cache
def minus(language: str) -> set[str]:
    pairs = zip(spellings(-5, language)[:1], spellings(5, language), strict=False)
    return {negative.replace(five, "").strip() for negative, five in pairs} - {""}


@lru_cache(maxsize=4096)
def spellings(number: int, language: str) -> tuple[str, ...]:
    """A number in words, cardinal and ordinal, in each gender and case that CLDR has."""
    engine, found = _engine(language), []
    if engine is None:
        return ()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        try:
            result = engine.format_number(number, purpose)
        except (RbnfError, ValueError):
            continue
        found += [result.text, *result.text_by_ruleset.values()]
    return tuple(dict.fromkeys(word.casefold() for word in found if word))


@cache
def _engine(language: str) -> RbnfEngine | None:
    known = RbnfEngine.get_supported_languages()
    codes = [code for code in (language.replace("-", "_"), language.split("-")[0]) if code in known]
    return RbnfEngine.for_language(codes[0]) if codes else None
