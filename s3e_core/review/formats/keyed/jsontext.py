"""JSON as people keep it: read with its comments, and changed with all else left as typed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from s3e_core.errors import InputError
from s3e_core.formats.jsonl import check_value, json_values
from s3e_core.review.formats.keyed.dialect import Side
from s3e_core.review.formats.writing import Splice, spliced

_BETWEEN = re.compile(r"[\s,:]*")
Path = tuple[Any, ...]
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}?|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)")
_STYLE = re.compile(rf"\s*\{{(\s*){_STRING}(\s*:[ \t]*)")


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


def uncommented(text: str) -> str:
    """Of the same length. Browsers allow comments in an extension's messages."""
    if "//" not in text and "/*" not in text:
        return text
    return _COMMENT.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)


def load(side: Side) -> dict[str, Any]:
    repeated: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            repeated.extend(key for key, n in Counter(key for key, _ in pairs).items() if n > 1)
        return found

    name = side.file.name
    text = uncommented(side.text).rstrip() or "{}"
    value, *rest = json_values(name, text, object_pairs_hook=as_object)
    if rest or not isinstance(value, dict):
        raise InputError(f'{name} is not a JSON object of keys and texts, as in {{"key": "…"}}.')
    check_value(value, name)
    side.note_repeated(repeated)
    return value


def rewritten(side: Side, value: dict[str, Any], like: Side) -> str:
    """The side's text, made to hold `value`. An empty one takes its layout from `like`."""
    text = side.text if side.text.strip() else "{}\n"
    plain = uncommented(text)
    style = _STYLE.match(plain) or _STYLE.match(uncommented(like.text))
    lead, colon = style.groups() if style else ("\n  ", ": ")
    indent = lead.rpartition("\n")[2] if "\n" in lead else None
    is_ascii = not side.is_unicode or (text.isascii() and "\\u" in text)

    def typed(new: Any, depth: int) -> str:
        spelt = json.dumps(new, ensure_ascii=is_ascii, indent=indent, separators=(",", colon))
        return spelt.replace("\n", "\n" + (indent or "") * depth)

    def splices(span: Span, new: Any, depth: int) -> Iterator[Splice]:
        old = span.value
        if old == new:
            return
        if not (old and isinstance(old, dict | list) and type(old) is type(new)):
            yield span.start, span.end, typed(new, depth)
            return
        held, end = members(plain, span), len(plain[: span.end - 1].rstrip())
        start = "," if indent is None else ",\n" + indent * (depth + 1)
        for key, member in enumerate(new) if isinstance(new, list) else new.items():
            if key in held:
                yield from splices(held[key], member, depth + 1)
            else:
                label = typed(key, 0) + colon if isinstance(new, dict) else ""
                yield end, end, start + label + typed(member, depth + 1)

    return spliced(text, splices(next(spans(plain)), value, 0))
