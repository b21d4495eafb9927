"""The language in a path: de/app.json, de.lproj/…, values-pt-rBR/… or app_de.arb."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from babel.localedata import exists

from s3e_core.text.languages import Pair, find_language, find_locale

DEFAULT = ""  # the language of values/, Base.lproj/ and messages.properties
_TAG = r"(?:[a-z]{2,3})(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?(?:@[a-z]+)?"
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![^/])(?=({_TAG}|Base)\.lproj/|({_TAG})/)",
        r"(?<=values-)(?=([a-z]{2,3}(?:-r[A-Z]{2})?|b\+[\w+]+)/)",
        rf"(?<![^/._-])(?=({_TAG})\.\w+$)",
    )
]


class Marked(NamedTuple):
    """A path cut around the name of its language. Its other languages differ only in `spelling`."""

    before: str
    spelling: str
    after: str
    locale: str


def marks(path: str, any_code: bool = False) -> Iterator[Marked]:
    """Each part of the path that could name a language."""
    for match in (match for place in _PLACES for match in place.finditer(path)):
        spelling = match[match.lastindex or 0]
        tag = re.sub("-r(?=[A-Z])", "-", spelling.removeprefix("b+").replace("+", "-"))
        # Nearly any three letters are some language's code. Programs use those that CLDR has.
        locale = DEFAULT if tag == "Base" else find_locale(tag)
        if locale == DEFAULT or (locale and (any_code or exists(locale.partition("-")[0]))):
            yield Marked(
                path[: match.start()], spelling, path[match.start() + len(spelling) :], locale
            )


def _as_default(path: str) -> Iterator[Marked]:
    if folder := re.search(r"(?<![^/])values(?=/)", path):
        yield Marked(f"{path[: folder.end()]}-", "", path[folder.end() :], DEFAULT)
    stem, _, suffix = path.rpartition(".")
    yield from (Marked(stem + joint, "", f".{suffix}", DEFAULT) for joint in "_.-")


def languages_in(paths: Iterable[str]) -> dict[str, Marked]:
    """For the paths that have another language beside them, the part by which they differ."""
    possible = {path: [*marks(path), *_as_default(path)] for path in paths}
    alike, beside = defaultdict(set), defaultdict(set)
    for mark in (mark for own in possible.values() for mark in own):
        alike[mark.before, mark.after].add(mark.locale)
        beside[mark.before, "/" in mark.after].add(mark.locale)

    def support(mark: Marked) -> tuple[int, int]:
        return len(alike[mark.before, mark.after]), len(beside[mark.before, "/" in mark.after])

    for path, own in possible.items():  # a rare language counts among several known ones
        own += [m for m in marks(path, any_code=True) if len(alike[m.before, m.after]) > 1]
    best = {path: max(own, key=support) for path, own in possible.items()}
    return {path: mark for path, mark in best.items() if support(mark)[1] > 1}


def spelt_by(paths: Iterable[str], pair: Pair) -> str:
    """The pair with its target's region, if the paths name just one: en-pt-BR for pt-BR/a.json."""
    found = {m.locale for path in paths for m in marks(path) if m.locale}
    own = [locale for locale in found if find_language(locale) == pair.target]
    return f"{pair.source}-{own[0]}" if len(own) == 1 else ""


def named_pair(source: str, target: str) -> tuple[str, str] | None:
    """The languages of two paths that end alike. A file named mt is seldom in Maltese."""
    found = [
        (len(a.after), a.locale, b.locale)
        for a, b in product(marks(source), marks(target))
        if a.after == b.after
        and a.locale != b.locale
        and {a.locale, b.locale}.isdisjoint({"", "mt"})
    ]
    return min(found)[1:] if found else None
