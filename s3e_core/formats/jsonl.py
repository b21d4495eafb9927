"""JSON Lines, and JSON that holds a list of objects."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import InputError, counted
from s3e_core.formats.engines import with_replies
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.table.cells import read_samples
from s3e_core.formats.table.columns import ALIASES, HeaderTest
from s3e_core.formats.table.grid import Table

_NOT_SPACE = re.compile(r"\S")
# The next bracket or comma outside a string, or else the end.
_PUNCTUATION = re.compile(r'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.?)*+"?)*+(.?)', re.DOTALL)
_CUT_SHORT = re.compile(r'"finish_reason": ?"length"')


def read_table(file: File, reading: Reading, _test: HeaderTest) -> Table:
    values = json_values(file.name, file.text, parse_constant=_constant)
    top = list(islice(values, 2))
    rows = _unwrapped(top[0]) if len(top) == 1 else chain(top, values)
    table = Table([_row(file.name, number, row) for number, row in enumerate(rows, 1)], [])
    table = with_replies(file, table, reading)
    if cut := len(_CUT_SHORT.findall(file.text)):
        said = f"In {file.name}, {counted(cut, 'text', 'were')} cut short"
        table.notes.append(f"Warning: {said} by the engine's limit on tokens. Raise that.")
    return table


def _constant(word: str) -> str | None:
    """Python writes these though JSON lacks them. NaN is a blank; an infinity stays, as text."""
    return None if word == "NaN" else word


def key_of_rows(value: Any) -> str | None:
    """ "segments", if the file's one value is {"segments": [...]}."""
    if isinstance(value, dict) and not any(key in value for key in ALIASES["source"]):
        keys = [key for key, held in value.items() if isinstance(held, list) and key != "samples"]
        if len(keys) == 1 and value[keys[0]] and isinstance(value[keys[0]][0], dict):
            return keys[0]
    return None


def _unwrapped(value: Any) -> list[Any]:
    """The rows of a file with one value: a list, an object around one, or a single row."""
    rows = value if (key := key_of_rows(value)) is None else value[key]
    return rows if isinstance(rows, list) else [rows]


def _row(name: str, number: int, row: Any) -> dict[str, Any]:
    check_count(name, number)
    if not isinstance(row, dict):
        raise InputError(
            f'Item {number} of {name} is not an object. Write each as {{"source": "…"}}.'
        )
    drawn = {}
    if isinstance(row.get("samples"), list):  # as dictionaries, they take thrice the memory
        drawn["samples"] = read_samples(f"{name}, segment {number}", row["samples"])
    check_value(row, f"item {number} of {name}")
    return row | drawn


def check_members(name: str, text: str) -> None:
    """Refuse too long a list or object unparsed, since `json` builds each one whole."""
    most = 2 * limits.SEGMENTS  # an ARB file has two keys for each text
    commas = [0]  # in each open bracket
    for found in _PUNCTUATION.finditer(text) if text.count(",") > most else ():
        if found[1] == ",":
            commas[-1] += 1
            if commas[-1] > most:
                check_count(name, commas[-1])
        elif found[1] in ("[", "{"):
            commas.append(0)
        elif len(commas) > 1:
            commas.pop()


def json_values(name: str, text: str, **options: Any) -> Iterator[Any]:
    """Every JSON value in the text, however they are spread over lines. `options` go to `json`."""
    check_members(name, text)
    decoder = json.JSONDecoder(**options)
    at = 0
    while start := _NOT_SPACE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno} of {name} is not valid JSON ({error.msg}, at column "
                f"{error.colno}). Correct it and try again."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{name} is nested more than {limits.NESTING} deep, or has a huge number."
            ) from None
        yield value


def check_value(value: Any, where: str, depth: int = 1) -> None:
    if isinstance(value, str):
        if not value.isascii() and value != value.encode(errors="replace").decode():
            raise InputError(
                f"A text in {where} has half of a surrogate pair. Correct the \\u escape."
            )
    elif isinstance(value, dict | list):
        limits.enforce(depth, limits.NESTING, f"The nesting of {where}", "Flatten it.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            check_value(item, where, depth + 1)
