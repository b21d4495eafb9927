"""Plain text in a folder, paired by line."""

import re
from collections.abc import Sequence

from s3e_core.errors import InputError
from s3e_core.formats.lines import read_lines
from s3e_core.review.formats.keyed.dialect import BothSides, Change, Dialect, KeyedText, Side
from s3e_core.review.formats.writing import spliced


def _scan(side: Side) -> list[KeyedText]:
    entries, at = [], 0
    for number, line in enumerate(read_lines(side.file), 1):
        entries.append(KeyedText((number,), line, (at, at + len(line))))
        at = side.text.find("\n" if "\n" in side.text else "\r", at) + 1
    return entries


def _entries(source: Side, target: Side) -> BothSides:
    ours, theirs = _scan(source), _scan(target)
    if len(ours) != len(theirs):
        raise InputError(
            f"{target.file.name} has {len(theirs):,} lines, but its source has {len(ours):,}. "
            "Give one line for each, in the same order."
        )
    return ours, theirs


def _check(change: Change) -> None:
    if re.search("[\r\n]", change.text):
        raise ValueError("it has a line break, and the file has one segment a line")


def _written(_source: Side, target: Side, changes: Sequence[Change]) -> str:
    return spliced(
        target.text, ((held.place[0], held.place[1], text) for _, held, text in changes if held)
    )


DIALECT = Dialect(_entries, _written, _check)
