"""A JSON file back out, the same letter for letter outside the values that change."""

import json
from collections.abc import Mapping

from s3e_core.formats.jsonl import key_of_rows
from s3e_core.formats.table.read import stored_file
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.keyed.jsontext import Span, members, spans
from s3e_core.review.formats.tables.cells import changes
from s3e_core.review.formats.writing import Edit, encode_like, spliced
from s3e_core.text.languages import Pair


def check(original: Original, _row: int, _segment: Segment, correction: str) -> None:
    encode_like(stored_file(original), correction)


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    changed = changes(original, edits)
    text = changed.file.text
    escapes = text.isascii() and "\\u" in text
    rows, splices = _rows(text), []
    for at, cells in changed.cells.items():
        held = members(text, rows[at])
        end = max((span.end for span in held.values()), default=rows[at].start + 1)
        for count, (name, cell) in enumerate(cells.items()):
            _, start, stop = held.get(name, (None, end, end))
            key = "" if name in held else f'{", " if held or count else ""}"{name}": '
            splices.append((start, stop, key + json.dumps(cell, ensure_ascii=escapes)))
    return encode_like(changed.file, spliced(text, splices))


def _rows(text: str) -> list[Span]:
    top = list(spans(text))
    if len(top) > 1:
        return top
    key = key_of_rows(top[0].value)
    holder = top[0] if key is None else members(text, top[0])[key]
    return list(members(text, holder).values()) if isinstance(holder.value, list) else top
