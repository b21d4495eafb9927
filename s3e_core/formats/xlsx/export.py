"""A table as a new Excel workbook. A text is never taken for a formula."""

import io
import re
import zipfile
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from s3e_core.config import limits
from s3e_core.formats import export

CELL_LIMIT = 32_767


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
