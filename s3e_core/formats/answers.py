"""A table of answers on whether two translations mean the same."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from s3e_core.errors import InputError
from s3e_core.formats.delimited import unguard
from s3e_core.formats.file import File, Reading
from s3e_core.formats.rows import read_table
from s3e_core.formats.table.columns import normalise

COLUMNS = ["id", "first", "second", "same"]
VERDICTS = (
    dict.fromkeys(("true", "yes", "y", "1", "1.0"), True)
    | dict.fromkeys(("false", "no", "n", "0", "0.0"), False)
    | {"": None}
)


class Given(NamedTuple):
    id: str
    first: str
    second: str
    same: bool | None


def read_answers(file: File) -> list[Given]:
    table = read_table(file, Reading(), lambda cells: len({*map(normalise, cells)} & {*COLUMNS}))
    return answers_in(table.rows if table else [], file.name)


def answers_in(rows: Iterable[Mapping[Any, Any]], name: str) -> list[Given]:
    cells = [{normalise(k): "" if v is None else str(v) for k, v in row.items()} for row in rows]
    if lacking := [column for column in COLUMNS if not any(column in row for row in cells)]:
        lack = f"no column {', '.join(lacking)}" if cells else "no table of answers"
        raise InputError(f"{name} has {lack}. Give a row for each, with {', '.join(COLUMNS)}.")
    given = []
    for number, row in enumerate(cells, 1):
        id, first, second, same = (row.get(column, "") for column in COLUMNS)
        if (verdict := same.strip().casefold()) not in VERDICTS:
            raise InputError(
                f"Answer {number} of {name} has '{same[:40]}' as `same`. Write yes or no, true or "
                "false, or 1 or 0, or leave it blank."
            )
        given.append(Given(unguard(id), first, second, VERDICTS[verdict]))
    return given
