"""A workbook back out. Cells are changed in the sheet's own XML, since loading and saving it with
openpyxl would drop charts, pictures and the results of formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple

from s3e_core.config import limits
from s3e_core.formats import xml
from s3e_core.formats.file import File
from s3e_core.formats.xlsx import CELL_LIMIT, escape
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.tables.cells import changes, in_grid
from s3e_core.review.formats.writing import Edit
from s3e_core.text.languages import Pair

# Excel builds its list of formulas anew if there is none, but objects to one that is out of date.
_FORMULA_LIST = re.compile(rb"<(?:Override|Relationship)\b[^>]*calcChain\.xml[^>]*/>")


def check(_original: Original, _row: int, _segment: Segment, correction: str) -> None:
    limits.enforce(len(correction), CELL_LIMIT, "The correction's length", "Excel holds no more.")


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    changed = changes(original, edits)
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(original.data)) as old, zipfile.ZipFile(buffer, "w") as new:
        path = _sheet_path(old, changed.table.sheet)
        sheet = _parse(old, path)
        formulas = len(sheet.findall(".//{*}f"))
        _fill(sheet, in_grid(changed))
        lost_formula = len(sheet.findall(".//{*}f")) < formulas
        for member in old.infolist():
            data = old.read(member)
            if member.filename == path:
                data = etree.tostring(sheet, encoding="UTF-8", standalone=True)
            elif lost_formula and member.filename.endswith("calcChain.xml"):
                continue
            elif lost_formula and member.filename.endswith((".rels", "[Content_Types].xml")):
                data = _FORMULA_LIST.sub(b"", data)
            new.writestr(member, data)
    return buffer.getvalue()


def _parse(archive: zipfile.ZipFile, path: str) -> Any:
    return xml.parse(File("the original workbook", archive.read(path)))


def _related(archive: zipfile.ZipFile, path: str) -> list[tuple[Any, str]]:
    """The links of a part of the workbook, each with the path that it leads to."""
    folder, name = posixpath.split(path)
    links = _parse(archive, posixpath.join(folder, "_rels", f"{name}.rels")).iter("{*}Relationship")
    return [
        (link, posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/"))
        for link in links
    ]


def _sheet_path(archive: zipfile.ZipFile, title: str | None) -> str:
    book = next(p for link, p in _related(archive, "") if link.get("Type").endswith("Document"))
    sheet = next(s for s in _parse(archive, book).iter("{*}sheet") if s.get("name") == title)
    wanted = next(value for name, value in sheet.items() if name.endswith("}id"))
    return next(path for link, path in _related(archive, book) if link.get("Id") == wanted)


def _fill(sheet: Any, grid: dict[int, dict[int, str]]) -> None:
    number = width = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        cells, column = {}, 0
        for cell in row.iterfind("{*}c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        for at, text in grid.get(number - 1, {}).items():
            if at + 1 not in cells and text:
                cells[at + 1] = xml.sibling(row, "c")
                row.insert(sorted(cells).index(at + 1), cells[at + 1])
                row.attrib.pop("spans", None)
            if at + 1 in cells:
                _set_text(cells[at + 1], f"{get_column_letter(at + 1)}{number}", text)
        width = max([width, *cells])
    for size in sheet.iterfind("{*}dimension"):
        size.set("ref", f"A1:{get_column_letter(width)}{number}")


def _unshare(shared: Any, place: str) -> None:
    """A formula that was filled down is stored once, in its first cell. Give each its own."""
    formula = Translator(f"={shared.text}", place)
    for own in shared.getroottree().findall(f".//{{*}}f[@si='{shared.get('si')}']"):
        own.attrib.clear()
        own.text = formula.translate_formula(own.getparent().get("r"))[1:]


def _set_text(cell: Any, place: str, text: str) -> None:
    """As an inline string, which is never a formula. The cell keeps its style."""
    if (shared := cell.find("{*}f[@t='shared'][@ref]")) is not None:
        _unshare(shared, place)
    cell.attrib.pop("cm", None)  # the mark of a formula that spills
    limits.enforce(len(text), CELL_LIMIT, f"The length of cell {place}", "Excel holds no more.")
    cell[:] = [xml.sibling(cell, "is")]
    cell[0].append(xml.sibling(cell, "t", escape(text)))
    cell[0][0].set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    cell.attrib.update({"r": place, "t": "inlineStr"})
