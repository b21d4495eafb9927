"""TSV and CSV, with or without quoting."""

import csv
import io
import re
from typing import NamedTuple

from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.table.columns import HeaderTest
from s3e_core.formats.table.grid import (
    HEADER_DEPTH,
    REVIEW_COLUMNS,
    Table,
    find_header,
    is_empty,
    to_table,
)

Rows = list[list[str]]
_TEXT, _CSV = Option("quotes", "text"), Option("quotes", "csv")
AS_QUOTING = Message(
    "Quotes around cells were read as quoting.", (" If they are text, use ", _TEXT, ".")
)
AS_TEXT = Message(
    "Quotes were read as text.", (" If they join lines into one cell, use ", _CSV, ".")
)
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+"')
# A spreadsheet would run such a cell. Apostrophes count too, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


class Cells(NamedTuple):
    rows: Rows
    separator: str  # with a space, in a typed file that has one after every delimiter
    is_quoted: bool
    notes: list[str]


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table:
    cells = split(file, reading, test)
    table = to_table(file.name, cells.rows, reading, test)
    table.notes.extend(cells.notes)
    if table.rows and {"sss_chrf", "flags"} <= set(table.rows[0]):  # our own export
        table.rows[:] = [{unguard(k): unguard(v) for k, v in row.items()} for row in table.rows]
    for row in table.rows:
        if row.get(REVIEW_COLUMNS[0]):  # a row that we wrote back
            row.update({name: unguard(cell) for name, cell in row.items()})
    return table._replace(bare_delimiter="" if cells.is_quoted else cells.separator[0])


def split(file: File, reading: Reading, test: HeaderTest) -> Cells:
    text = file.text
    ends_differ = len(set(re.findall(line_end(text), text))) > 1
    text = re.sub(r"\Asep=.\n", "", re.sub(line_end(text), "\n", text))
    if not text:
        raise InputError(f"{file.name} is empty. Save or export it again.")
    lines = text.removesuffix("\n").split("\n")
    check_count(file.name, len(lines) - HEADER_DEPTH)
    delimiter = _delimiter(lines[:HEADER_DEPTH], file.suffix, test)
    top = [line.replace('"', "").split(delimiter) for line in lines[:HEADER_DEPTH]]
    start, _ = find_header(top, test)
    spaced = len(top[start]) > 1 and all(cell.startswith(" ") for cell in top[start][1:])
    literal = [re.split(re.escape(delimiter) + " *" * spaced, line) for line in lines]
    quoted, broken_line = _unquoted(text, delimiter, spaced)
    rival = None if broken_line else quoted[start:]
    is_saved = delimiter == "\t" and _saved_by_a_spreadsheet(text, ends_differ)
    quotes = reading.quotes or _quotes(file.name, literal[start:], rival, delimiter, is_saved)
    if quotes == "csv" and broken_line:
        raise AmbiguousInputError(
            Message(
                f"Line {broken_line} of {file.name} has a quote that is not closed properly. Put "
                "the cell in quotes and double those inside it",
                (", or use ", _TEXT),
                ".",
            ),
            "quotes",
            ["text"],
        )
    is_quoted = quotes == "csv"
    notes = [] if reading.quotes or delimiter != "\t" else _doubt(literal, quoted, is_quoted)
    rows = quoted if is_quoted else literal
    return Cells(rows, delimiter + " " * spaced, is_quoted, [] if broken_line else notes)


def _doubt(literal: Rows, quoted: Rows, is_quoted: bool) -> list[str]:
    """Some TSV files are sound both ways, and are read in the far likelier one."""
    if is_quoted and len(quoted) == len(literal) and quoted != [r * (r != [""]) for r in literal]:
        return [AS_QUOTING]
    if not is_quoted and len(quoted) < len(literal):
        return [AS_TEXT]
    return []


def line_end(text: str) -> str:
    """A pattern. A bare CR ends lines only if it ends the first, as in old Mac files."""
    return r"\r*\n|\r" if re.match(r"[^\r\n]*+\r++(?!\n)", text) else r"\r*\n"


def _delimiter(top: list[str], suffix: str, test: HeaderTest) -> str:
    """The one that gives the best header, or else the most columns; the suffix breaks ties."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [[c.strip(' "') for c in line.split(delimiter)[: limits.COLUMNS]] for line in top]
        start, score = find_header(rows, test)
        fewest = min((len(row) for row in rows if not is_empty(row)), default=limits.COLUMNS)
        return score, len(rows[start]) if score else fewest

    return max(",;\t|" if suffix == ".csv" else "\t,;|", key=merit)


def _unquoted(text: str, delimiter: str, spaced: bool) -> tuple[Rows, int | None]:
    """The rows by CSV's rules, and the line of the first row that breaks them."""
    csv.field_size_limit(limits.FILE_BYTES)
    stream = io.StringIO(text, newline="\n")
    reader = csv.reader(stream, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    rows, line = [], 1
    try:
        for row in reader:
            rows.append(row)
            line = reader.line_num + 1
    except csv.Error:
        return rows, line
    return rows, None


def _saved_by_a_spreadsheet(tsv: str, ends_differ: bool) -> bool:
    """It leaves no quote bare. And it doubles quotes, puts one alone between tabs, or ends its
    rows otherwise than the lines within a cell.
    """
    if '"' in _QUOTED_CELL.sub("", tsv):
        return False
    return ends_differ or re.search(r'""|(?<![^\t\n])"(?![^\t\n])', tsv) is not None


def _quotes(name: str, literal: Rows, quoted: Rows | None, delimiter: str, is_saved: bool) -> str:
    """Are quotes "text" or "csv"? CSV quotes by rule. Most TSV doesn't, but a spreadsheet's does.

    Both readings start at the header. `quoted` is None where a quote breaks CSV's rules.
    """
    header, tabs = literal[0], delimiter == "\t"
    if any(map(_is_wrapped, header)) or not all(is_empty(row[len(header) :]) for row in literal):
        return "csv"  # the header is quoted, or a line has too many cells without quoting
    lines_are_rows = all(len(row) >= len(header) for row in literal if not is_empty(row))
    cells = [cell for row in literal for cell in row]
    wrapped = [cell for cell in cells if _is_wrapped(cell)]
    doubles_quotes = any('""' in cell[1:-1] or cell == '""' for cell in wrapped)
    if quoted is None:
        return "text" if tabs or (lines_are_rows and not doubles_quotes) else "csv"
    hides_tab = tabs and any("\t" in cell for row in quoted for cell in row)
    if len(quoted) < len(literal):  # a cell with line breaks, or a stray quote that swallows rows
        if lines_are_rows and hides_tab and not is_saved:
            return "text"
        if lines_are_rows or hides_tab:
            raise _unclear(name, "the quotes that span several lines")
        return "csv"
    if not tabs or (hides_tab and all(len(row) >= len(header) for row in quoted if row)):
        return "csv"
    bare = "".join(cell for cell in cells if not _is_wrapped(cell))
    if '"' in bare:  # a spreadsheet would have quoted that cell
        return "text"
    if wrapped and not doubles_quotes and "," not in bare and all("," in c for c in wrapped):
        raise _unclear(name, f"the quotes around {wrapped[0][:40]}")  # Excel quotes commas
    if '""' in wrapped and not any('""' in cell[1:-1] for cell in wrapped):
        raise _unclear(name, 'the quotes of the cell ""')
    return "csv" if doubles_quotes else "text"


def _is_wrapped(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _unclear(name: str, quotes: str) -> AmbiguousInputError:
    message = f"In {name}, {quotes} may be text or a spreadsheet's quoting."
    remedy = (" Say which with ", _TEXT, " or ", _CSV, ".")
    return AmbiguousInputError(Message(message, remedy), "quotes", ("text", "csv"))


def guard(text: str) -> str:
    is_number = re.fullmatch(r"-\d+\.?\d*(e[-+]?\d+)?", text)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
