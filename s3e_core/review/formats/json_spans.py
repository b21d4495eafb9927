"""Where the values of a JSON text lie, so that one can be changed with all else left as typed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_BETWEEN = re.compile(r"[\s,:]*")


class Span(NamedTuple):
    value: Any
    start: int
    end: int


def spans(text: str, at: int = 0) -> Iterator[Span]:
    """The values, and an object's keys, from `at` to the next closing bracket of valid JSON."""
    decoder = json.JSONDecoder()
    while (gap := _BETWEEN.match(text, at)) and text[gap.end() : gap.end() + 1] not in "]}":
        value, at = decoder.raw_decode(text, gap.end())
        yield Span(value, gap.end(), at)


def members(text: str, of: Span) -> dict[Any, Span]:
    """An object's values by key, or a list's by position."""
    inner = list(spans(text, of.start + 1))
    if isinstance(of.value, list):
        return dict(enumerate(inner))
    return {key.value: value for key, value in zip(inner[::2], inner[1::2], strict=True)}
