"""How a language writes numbers, from Unicode's CLDR. One that it lacks gets empty answers."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, product
from typing import TYPE_CHECKING

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol, get_decimal_symbol

from s3e_core.text.locales import locale_of

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

# Measures that share a name in many languages, which no text keeps apart.
_VARIANT = re.compile("-(person|metric|imperial|troy|it|jp)$|(?<=-ton)ne|(food|kilo)(?=calorie)")
_NAMES = ("abbreviated", "wide")
_WORD = re.compile(r"[^\s\d()-]{3,}")
_SAMPLES = (1, 2, 5, 11, 21, 100)  # enough to meet each plural form


@cache
def decimal_mark(language: str) -> str:
    return get_decimal_symbol(locale_of(language))


@cache
def scales(language: str) -> dict[str, int]:
    """Words and signs that multiply the number before them, such as million and 万."""
    return own_scales("en-GB") | own_scales("en") | own_scales(language)  # m and bn are often kept


@cache
def own_scales(language: str) -> dict[str, int]:
    found = {}
    for by_form in locale_of(language).compact_decimal_formats.values():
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
def units(language: str) -> dict[str, frozenset[str]]:
    """Each name or sign with all that it may stand for, such as length-mile or currency-EUR."""
    found = defaultdict(set)
    own, english = locale_of(language), locale_of("en")  # English signs are often kept
    for locale in (english, own):
        # Babel's format_unit reads this table, but sorts it anew for every call.
        for unit, widths in locale._data["unit_patterns"].items():
            for width in ("short", "narrow", "long")[: 2 + (locale is own)]:
                for pattern in widths.get(width, {}).values():
                    if pattern.startswith("{0}") and not unit.endswith("generic"):
                        found[plain(pattern[3:]).rstrip(".")].add(_VARIANT.sub("", unit))
    for name, code in _currencies(own):
        found[name].add(f"currency-{code}")
    return {name: frozenset(readings) for name, readings in found.items() if name}


def _currencies(locale: Locale) -> Iterator[tuple[str, str]]:
    """Names and signs, each with a code that it may mean. Dollar and $ mean any dollar."""
    history = chain.from_iterable(get_global("territory_currencies").values())
    codes = sorted({code for code, _, end, is_tender in history if is_tender and not end})
    english = locale_of("en")
    family = {code: get_currency_name(code, 1, english).split()[-1] for code in codes}
    names = {code: {plain(get_currency_name(code, n, locale)) for n in _SAMPLES} for code in codes}
    shared = Counter(word for code in codes for word in {*_WORD.findall(" ".join(names[code]))})
    for code in codes:
        signs = {plain(get_currency_symbol(code, each)) for each in (english, locale)}
        yield from product({code.lower()} | names[code] | signs, [code])
        # What people say is the word that most currencies share.
        short = {
            max(_WORD.findall(name), key=shared.__getitem__, default="") for name in names[code]
        }
        short |= {sign[-1] for sign in signs if unicodedata.category(sign[-1]) == "Sc"}
        yield from product(short, [other for other in codes if family[other] == family[code]])


@cache
def openings(language: str) -> frozenset[str]:
    """The first three characters of each scale and unit, which rule out most other words."""
    return frozenset(name[:3] for name in (*scales(language), *units(language)))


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
    from unicode_rbnf.engine import FormatPurpose, RbnfError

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
def _engine(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine  # slow to import, and most strings have no number

    known = RbnfEngine.get_supported_languages()
    codes = [code for code in (language.replace("-", "_"), language.split("-")[0]) if code in known]
    return RbnfEngine.for_language(codes[0]) if codes else None
