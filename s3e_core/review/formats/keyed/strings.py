"""Apple's .strings files."""

import re
from collections.abc import Iterator, Sequence

from s3e_core.review.formats.keyed.dialect import (
    Change,
    Dialect,
    KeyedText,
    Side,
    appended,
    each,
    joined_surrogates,
)
from s3e_core.review.formats.writing import spliced

_COMMENT = r"/\*(?s:.*?)\*/|//[^\r\n]*"
_GAP = rf"(?:\s|{_COMMENT})*+"
_TEXT = r'"(?:[^"\\]|\\(?s:.))*+"|[\w$:./-]++'
_ENTRY = re.compile(
    rf"(?P<above>{_GAP})(?P<key>{_TEXT})(?:{_GAP}={_GAP}(?P<value>{_TEXT}))?{_GAP};"
    rf"(?P<beside>[ \t]*(?:{_COMMENT})(?=[ \t]*(?:[\r\n]|\Z)))?"
)
_ESCAPE = re.compile(r"\\(?:[Uu]([\da-fA-F]{4})|(.))", re.DOTALL)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\""} | {c: f"\\{k}" for k, c in _LETTERS.items()})
_NO_COMMENT = "No comment provided by engineer."  # Xcode's own


def _text(typed: str) -> str:
    def meant(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _LETTERS.get(escape[2], escape[2])

    inner = typed[1:-1].replace("\r\n", "\n") if typed.startswith('"') else typed
    return joined_surrogates(_ESCAPE.sub(meant, inner))


def _scan(side: Side) -> Iterator[KeyedText]:
    at = 0
    while found := _ENTRY.match(side.text, at):
        above = re.split(r"\n\s*\n(?=\s*(?:/[*/]|\Z))", found["above"])[-1]
        comments = re.findall(_COMMENT, f"{above}\n{found['beside'] or ''}")
        note = "\n".join(comment[2:].removesuffix("*/").strip() for comment in comments)
        place = found.span("value") if found["value"] else (found.end("key"),) * 2
        key, text = _text(found["key"]), _text(found["value"] or found["key"])
        yield KeyedText((key,), text, place, note.replace(_NO_COMMENT, "").replace("\r", ""))
        at = found.end()
    if (rest := re.compile(_GAP).match(side.text, at)) and rest.end() < len(side.text):
        raise side.broken(rest.end(), 'is not of the form "key" = "text";')


def _written(_source: Side, target: Side, changes: Sequence[Change]) -> str:
    splices, added = [], ""
    for entry, held, text in changes:
        value = f'"{text.translate(_ESCAPES)}"'
        if held:
            start, end = held.place
            splices.append((start, end, " = " * (start == end) + value))
        else:
            added += f'"{entry.key.translate(_ESCAPES)}" = {value};\n'
    return spliced(target.text, [*splices, appended(target.text, added)])


DIALECT = Dialect(each(_scan), _written)
