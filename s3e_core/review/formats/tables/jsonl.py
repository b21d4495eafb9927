"""A JSON file back out, the same letter for letter outside the values that change."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from s3e_core.formats.jsonl import key_of_rows
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.tables.cells import changes, stored
from s3e_core.review.formats.writing import Edit, encode_like
from s3e_core.text.languages import Pair

_BETWEEN = re.compile(r"[\s,:]*")


class Span(NamedTuple):
    value: Any
    start: int
    end: int


def check(original: Original, _row: int, _segment: Segment, correction: str) -> None:
    encode_like(stored(original)[0], correction)


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    changed = changes(original, edits)
    text = changed.file.text
    escapes = text.isascii() and "\\u" in text
    rows = _rows(text)
    pieces, done = [], 0
    for at, cells in sorted(changed.cells.items()):
        members = _members(text, rows[at])
        end = max((span.end for span in members.values()), default=rows[at].start + 1)
        places = {name: members.get(name, Span(None, end, end)) for name in cells}
        for count, (name, place) in enumerate(sorted(places.items(), key=lambda p: p[1].start)):
            key = "" if name in members else ", " * bool(members or count) + f'"{name}": '
            pieces += [text[done : place.start], key, json.dumps(cells[name], ensure_ascii=escapes)]
            done = place.end
    return encode_like(changed.file, "".join([*pieces, text[done:]]))


def _spans(text: str, at: int) -> Iterator[Span]:
    """The values, and an object's keys, from `at` to the next closing bracket."""
    decoder = json.JSONDecoder()
    while (gap := _BETWEEN.match(text, at)) and text[gap.end() : gap.end() + 1] not in "]}":
        value, at = decoder.raw_decode(text, gap.end())
        yield Span(value, gap.end(), at)


def _members(text: str, of: Span) -> dict[str, Span]:
    spans = list(_spans(text, of.start + 1))
    return {key.value: value for key, value in zip(spans[::2], spans[1::2], strict=True)}


def _rows(text: str) -> list[Span]:
    top = list(_spans(text, 0))
    if len(top) > 1:
        return top
    key = key_of_rows(top[0].value)
    holder = top[0] if key is None else _members(text, top[0])[key]
    return list(_spans(text, holder.start + 1)) if isinstance(holder.value, list) else top
