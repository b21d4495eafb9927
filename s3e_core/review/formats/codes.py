"""What the markers of XLIFF and TMX stand for, such as `{sender}` behind <ph id="1"/>."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from s3e_core.formats import xml
from s3e_core.formats.file import File
from s3e_core.records.test_set import Original
from s3e_core.review.formats import tmx
from s3e_core.review.formats.inline import flatten
from s3e_core.review.formats.xliff.read import SDL, stored_places
from s3e_core.text.languages import Pair

Codes = dict[str, str]  # by marker
Apart = dict[tuple[str, str], str]  # codes outside the text, by the attribute that refers to each

# The attributes that describe a code, the most telling first.
_STAND_INS = ("disp", "dispStart", "equiv-text", "equiv", "equivStart", "ctype")


def codes_in(original: Original, pair: Pair) -> dict[int, tuple[Codes, Codes]]:
    """By the run's row, the source's codes and the translation's, where the file gives any."""
    found = (
        (_codes(source, apart), _codes(target, apart))
        for source, target, apart in _sides(original, pair)
    )
    return {row: both for row, both in enumerate(found, original.first_row) if any(both)}


def _sides(original: Original, pair: Pair) -> Iterator[tuple[Any, Any, Apart]]:
    file, of_trados = File(original.name, original.data), cache(_tag_definitions)
    if original.format == "tmx":
        yield from ((*sides, {}) for sides in tmx.sides(xml.parse(file), original))
    elif original.format == "xliff":
        for place in stored_places(xml.parse(file), original, pair):
            own = {
                (name, data.get("id")): _text(data)
                for data in place.unit.iterfind("{*}originalData/{*}data")
                for name in ("dataRef", "dataRefStart")
            }
            shared = of_trados(next(place.unit.iterancestors("{*}file")))
            yield place.source, place.target, own or shared


def _tag_definitions(file: Any) -> Apart:
    return {("id", tag.get("id")): _text(tag[0]) for tag in file.iter(f"{SDL}tag") if len(tag)}


def _codes(side: Any, apart: Apart) -> Codes:
    elements: dict[str, Any] = {}
    flatten(side, elements)
    found = {}
    for marker, element in elements.items():
        own = _text(element) if marker.endswith("/>") else ""  # the others hold text to translate
        offered = (own, *map(apart.get, element.items()), *map(element.get, _STAND_INS))
        if code := next(filter(None, offered), None):
            found[marker] = code
    return found


def _text(element: Any) -> str:
    return "".join(element.itertext())
