"""A nested field as a column of its own, such as `translation.en` or `choices.0.text`."""

from collections.abc import Collection, Iterator
from typing import Any

from s3e_core.formats.file import Reading
from s3e_core.formats.table.grid import Table

_LONGEST_PATH = 200  # each field repeats it


def field(value: Any, path: str) -> Any:
    """None if there is no such field. A list's items count from 0."""
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def flattened(table: Table, reading: Reading, kept: Collection[str] = ()) -> Table:
    """Each object but those `kept` gives way to its fields. A list's items come only by name."""
    named = [name for name in (*reading.columns.values(), *reading.systems) if "." in name]
    objects = {name for row in table.rows for name, cell in row.items() if isinstance(cell, dict)}
    if table.layout or not (named or objects):
        return table
    # A row may have null where the others have an object.
    opened = objects.difference(kept)
    rows = [
        {name: cell for name, cell in _fields(row, "", kept) if name not in opened or cell}
        | {name: cell for name in named if (cell := field(row, name)) is not None}
        for row in table.rows
    ]
    return table._replace(rows=rows)


def _fields(row: dict[str, Any], path: str, kept: Collection[str]) -> Iterator[tuple[str, Any]]:
    for name, cell in row.items():
        if isinstance(cell, dict) and len(path + name) < _LONGEST_PATH and name not in kept:
            yield from _fields(cell, f"{path}{name}.", ())
        else:
            yield path + name, cell
