"""JSON as people keep it: read with its comments, and changed with all else left as typed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats.jsonl import check_value
from s3e_core.review.formats.keyed.dialect import Side, Splice, spliced

Path = tuple[Any, ...]
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)")
_TOKEN = re.compile(rf"{_STRING}|[][{{}}]|[^][{{}}\s,:]+")
_STYLE = re.compile(rf"\s*\{{(\s*){_STRING}(\s*:[ \t]*)")


def uncommented(text: str) -> str:
    """Of the same length. Browsers allow comments in an extension's messages."""
    if "//" not in text and "/*" not in text:
        return text
    return _COMMENT.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)


def load(side: Side) -> dict[str, Any]:
    repeated: list[str] = []

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            repeated.extend(key for key, n in Counter(key for key, _ in pairs).items() if n > 1)
        return found

    name = side.file.name
    try:
        value = json.loads(uncommented(side.text).rstrip() or "{}", object_pairs_hook=members)
    except json.JSONDecodeError as error:
        raise side.broken(error.pos, f"is not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        cause = f"is nested more than {limits.NESTING} deep, or has a huge number"
        raise InputError(f"{name} {cause}.") from None
    if not isinstance(value, dict):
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
    places = dict(_places(plain))

    def typed(new: Any, depth: int) -> str:
        spelt = json.dumps(new, ensure_ascii=is_ascii, indent=indent, separators=(",", colon))
        return spelt.replace("\n", "\n" + (indent or "") * depth)

    def splices(old: Any, new: Any, path: Path) -> Iterator[Splice]:
        if old == new:
            return
        if not (old and isinstance(old, dict | list) and type(old) is type(new)):
            yield *places[path], typed(new, len(path))
            return
        held, wanted = (dict(enumerate(v)) if isinstance(v, list) else v for v in (old, new))
        end = len(plain[: places[path][1] - 1].rstrip())
        start = "," if indent is None else ",\n" + indent * (len(path) + 1)
        for key, member in wanted.items():
            if key in held:
                yield from splices(held[key], member, (*path, key))
            else:
                label = typed(key, 0) + colon if isinstance(new, dict) else ""
                yield end, end, start + label + typed(member, len(path) + 1)

    return spliced(text, splices(json.loads(plain), value, ()))


def _places(text: str) -> Iterator[tuple[Path, tuple[int, int]]]:
    """Each value's path and span, in valid JSON."""
    tokens = _TOKEN.finditer(text)

    def value(first: re.Match[str], path: Path) -> Iterator[tuple[Path, tuple[int, int]]]:
        last, index = first, 0
        while first[0] in "{[" and (last := next(tokens))[0] not in "]}":
            if first[0] == "{":
                yield from value(next(tokens), (*path, json.loads(last[0])))
            else:
                yield from value(last, (*path, index))
                index += 1
        yield path, (first.start(), last.end())

    return value(next(tokens), ())
