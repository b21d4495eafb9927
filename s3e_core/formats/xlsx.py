"""Excel workbooks, in and out. A text is never taken for a formula."""

import io
import re
import zipfile
from typing import IO, Any

import openpyxl
import pandas as pd
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont, Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option, first_line
from s3e_core.formats import export
from s3e_core.formats.file import File, Reading, check_columns, check_count, unpacked_size
from s3e_core.formats.table.columns import HeaderTest
from s3e_core.formats.table.grid import Table, find_header, is_empty, to_table

_SHEET_ROWS = 1_048_576
CELL_LIMIT = 32_767


class _Strings(dict[int, str]):
    """A workbook's texts by number. They are parsed as rows ask for them, so a limit stops both.

    Each is as stored. openpyxl undoes one escape only, so a typed _x000A_ would become a break.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._nodes = (node for _, node in iterparse(stream) if node.tag.endswith("}si"))

    def __missing__(self, number: int) -> str:
        for node in self._nodes:
            self[len(self)] = Text.from_tree(node).content
            node.clear()
            if number in self:
                return self[number]
        raise IndexError(f"it has no text number {number}")


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings = _Strings(self.archive.open(part.PartName[1:]))


def _load(data: bytes, computed: bool) -> Any:
    reader = _Reader(io.BytesIO(data), read_only=True, data_only=computed)
    reader.read()
    return reader.wb


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            size = unpacked_size(*archive.infolist())
        what = f"The unpacked size of {file.name} in bytes"
        limits.enforce(size, limits.UNPACKED_BYTES, what, "Split the workbook.")
        values, formulas = (_load(file.data, computed) for computed in (True, False))
        sheets = {s.title: _rows(file.name, s, formulas[s.title]) for s in values.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever its zip and XML layers do
        raise InputError(
            f"{file.name} is not a readable xlsx workbook ({first_line(error)}). "
            "Save it again as .xlsx, with no password."
        ) from error
    filled = [title for title, rows in sheets.items() if not all(map(is_empty, rows))]
    titles = [title for title in filled if find_header(sheets[title], test)[1]] or filled
    if reading.sheet in sheets:
        titles = [reading.sheet]
    elif reading.sheet or len(titles) > 1:
        cause = f"no sheet '{reading.sheet}'" if reading.sheet else "several sheets"
        remedy = (" Name one with ", Option("sheet"), ".")
        message = Message(f"{file.name} has {cause} ({', '.join(filled)}).", remedy)
        raise AmbiguousInputError(message, "sheet", filled)
    table = to_table(file.name, sheets[titles[0]] if titles else [], reading, test)
    if len(filled) > 1:
        table.notes.append(f"Only the sheet '{titles[0]}' was read.")
    return table._replace(sheet=titles[0])


def _rows(name: str, values: Any, formulas: Any) -> list[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs write wrong ones, which would cut rows off
    rows, filled = [], 0
    for shown, typed in zip(values.rows, formulas.values, strict=True):
        # A formula with no stored result is, in a test set, a text that starts with "=".
        # One whose result is the empty text has no value either, but the type "str".
        row = [
            _cell(t if s.value is None and s.data_type != "str" else s.value)
            for s, t in zip(shown, typed, strict=True)
        ]
        while row and row[-1] == "":
            row.pop()
        check_columns(name, len(row))
        rows.append(row)
        filled += bool(row)
        check_count(name, filled - 1 if len(rows) <= _SHEET_ROWS else len(rows))
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) if row else row for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return int(value)  # Excel shows a stored 1.0 as 1
    return value if isinstance(value, int | float) else "" if value is None else str(value)


class Coloured(list[tuple[str, str | None]]):
    """A cell's text as runs of (text, RGB colour or None)."""


class _InMemory(ExcelWriter):
    def write_worksheet(self, ws: Any) -> None:
        """openpyxl goes through a temporary file, which a full disk cuts short with no error."""
        writer = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        self._archive.writestr(ws.path[1:], writer.read())
        self.manifest.append(ws)


def escape(text: str) -> str:
    """XML can't hold most control characters; Excel spells them _x000C_."""
    pattern = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return re.sub(pattern, lambda match: f"_x{ord(match.group()):04X}_", text)


def write(frame: pd.DataFrame) -> bytes:
    header, *rows = export.cells(frame)
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    widths = [10] * len(header)
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate([header, *rows], 1):
        for at, value in enumerate(row):
            cell = sheet.cell(number, at + 1)
            cell.alignment = wrapped
            if not isinstance(value, str | Coloured):
                cell.value = value
                continue
            text = escape(value if isinstance(value, str) else "".join(run for run, _ in value))
            what = f"The length of the cell '{header[at]}' in row {number}"
            limits.enforce(len(text), CELL_LIMIT, what, "Excel holds no more: use another format.")
            cell.value = text if isinstance(value, str) else _rich(value)
            cell.data_type = "s"
            widths[at] = max(widths[at], min(len(text) + 2, 60))
    for at, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(at)].width = width
        sheet.cell(1, at).font = Font(bold=True)
    sheet.freeze_panes = "A2"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        _InMemory(book, archive).write_data()
    return buffer.getvalue()


def _rich(runs: Coloured) -> CellRichText:
    # Excel refuses a workbook that has a run of nothing but spaces, so those join a neighbour.
    merged: list[tuple[str, str | None]] = []
    for text, colour in runs:
        if merged and not (text.strip() and merged[-1][0].strip() and colour != merged[-1][1]):
            before, kept = merged.pop()
            text, colour = before + text, kept if before.strip() else colour
        merged.append((text, colour))
    return CellRichText(
        [
            TextBlock(InlineFont(b=True, color=colour), escape(text)) if colour else escape(text)
            for text, colour in merged
        ]
    )
