"""A sheet of cells as people lay it out: perhaps a title, then a header, with empty rows
between.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from s3e_core.config import limits
from s3e_core.errors import InputError, counted
from s3e_core.formats.file import Reading, check_columns
from s3e_core.formats.table.columns import HeaderTest, names_a_role

HEADER_DEPTH = 30
WRITTEN_COLUMNS = ("s3e_review", "s3e_note")  # added to a table that goes back out


class Layout(NamedTuple):
    """Where a table lies in its sheet, counting from 0."""

    header: int | None
    rows: list[int]
    columns: dict[str, int]
    width: int


class Table(NamedTuple):
    rows: list[dict[str, Any]]
    notes: list[str]
    layout: Layout | None = None
    sheet: str | None = None
    separator: str = ""  # of a file of text: its delimiter, and the space that may follow it
    is_quoted: bool = False
    counts_lines: bool = False  # an engine wrote it, and its ids number the lines of its input

    @property
    def header(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def bare_delimiter(self) -> str:
        """The delimiter of a file that quotes no cell, so that none can hold it."""
        return "" if self.is_quoted else self.separator[:1]


def is_empty(row: Sequence[Any]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in row)


def header_cells(row: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]


def find_header(rows: Sequence[Sequence[Any]], test: HeaderTest) -> tuple[int, int]:
    """The header's position and score. Failing the test, it is the first of the widest rows."""
    top = [header_cells(row[: limits.COLUMNS]) for row in rows[:HEADER_DEPTH]]
    scores = [test([cell for cell in row if cell]) for row in top]
    widths = [sum(map(bool, row)) for row in top]
    # A row further down may hold the words "source" and "target" as text to translate.
    first_wide = next((at for at, width in enumerate(widths) if width == max(widths)), 0)
    best = max(range(first_wide + 1), key=lambda at: (scores[at], at), default=0) if top else 0
    if top and not scores[best] and any(scores):
        best = scores.index(max(scores))
    return best, scores[best] if top else 0


def to_table(name: str, rows: Sequence[Sequence[Any]], reading: Reading, test: HeaderTest) -> Table:
    if all(map(is_empty, rows)):
        raise InputError(f"{name} is empty.")
    # A number means that there is no header, unless the first row names a role as headers do.
    top = header_cells(next(row for row in rows if not is_empty(row))[: limits.COLUMNS])
    by_number = reading.columns.get("source", "").isdecimal()
    numbered = not reading.header or (by_number and not names_a_role(top))
    start, _ = find_header(rows, (lambda _: 0) if by_number else test)
    header = [""] * max(map(len, rows[:HEADER_DEPTH])) if numbered else header_cells(rows[start])
    check_columns(name, len(header))
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        if cell and cell in names and test([cell]):
            raise InputError(f"{name} has two columns named '{cell}'. Rename one.")
        names.append(f"{cell} ({number})" if cell in names else cell or str(number))
    first = 0 if numbered else start + 1
    body = [
        (number, row) for number, row in enumerate(rows[first:], first + 1) if not is_empty(row)
    ]
    for number, row in body:
        if not is_empty(row[len(names) :]):
            raise InputError(
                f"Row {number} of {name} has {len(row)} cells, but the header has {len(names)}. "
                "Put quotes around a text that holds the separator, or name the extra column."
            )
    kept = [
        at
        for at, cell in enumerate(header)
        if cell or not all(is_empty(r[at : at + 1]) for _, r in body)
    ]
    notes = []
    if titles := sum(not is_empty(row) for row in rows[: max(first - 1, 0)]):
        notes.append(
            f"{counted(titles, 'row', 'were')} taken as a title, above the header (row {first})."
        )
    if empty := len(rows) - first - len(body):
        notes.append(f"{counted(empty, 'empty row', 'were')} passed over.")
    if short := [number for number, row in body if len(row) <= kept[-1]]:
        notes.append(
            f"{counted(len(short), 'row', 'have')} fewer cells than the header, first row "
            f"{short[0]}."
        )
    cells = [{names[at]: row[at] if at < len(row) else "" for at in kept} for _, row in body]
    width = max([len(names), *(len(row) for _, row in body)])
    places, columns = [number - 1 for number, _ in body], {names[at]: at for at in kept}
    return Table(cells, notes, Layout(None if numbered else start, places, columns, width))
