"""TSV and CSV, with or without quoting."""

import csv
import io
import re

from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.formats.file import File, Reading, check_columns, check_count
from s3e_core.formats.table import grid
from s3e_core.formats.table.columns import HeaderTest

Rows = list[list[str]]
_TEXT, _CSV = Option("quotes", "text"), Option("quotes", "csv")
AS_QUOTING = Message(
    "Quotes around cells were read as quoting.", (" If they are text, use ", _TEXT, ".")
)
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]++|"")*+"')
# A spreadsheet would run such a cell. Apostrophes count too, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def read_table(file: File, reading: Reading, test: HeaderTest) -> grid.Table:
    count = file.text.count
    check_count(file.name, max(count("\n"), count("\r") - count("\r\n")) - grid.HEADER_DEPTH)
    text = re.sub(r"\Asep=.\n", "", re.sub(line_end(file.text), "\n", file.text))
    if not text:
        raise InputError(f"{file.name} is empty. Save or export it again.")
    lines = text.removesuffix("\n").split("\n")
    start, separator = _header_line(lines[: grid.HEADER_DEPTH], file.suffix, test)
    delimiter, is_spaced = separator[0], separator.endswith(" ")
    check_columns(file.name, re.sub('"[^"]*"', "", lines[start]).count(delimiter) + 1)
    literal = [re.split(re.escape(delimiter) + " *" * is_spaced, line) for line in lines]
    quoted, broken_line = _unquoted(text, delimiter, is_spaced)
    rival = None if broken_line else quoted[start:]
    is_quoted = (reading.quotes or _quotes(file, literal[start:], rival, delimiter)) == "csv"
    if is_quoted and broken_line:
        cause = f"Line {broken_line} of {file.name} has a quote that is not closed properly."
        remedy = " Put the cell in quotes and double those inside it"
        message = Message(cause, remedy, (", or use ", _TEXT), ".")
        raise AmbiguousInputError(message, "quotes", ["text"])
    table = grid.to_table(file.name, quoted if is_quoted else literal, reading, test)
    is_sound_as_text = len(quoted) == len(literal) and delimiter == "\t" and not reading.quotes
    if is_quoted and is_sound_as_text and quoted != [[] if r == [""] else r for r in literal]:
        table.notes.append(AS_QUOTING)
    return table._replace(rows=_unguarded(table.rows), separator=separator, is_quoted=is_quoted)


def _unguarded(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Undo `guard` in a table that we exported, and in each row that we wrote back."""
    is_export = rows and {"sss_chrf", "flags"} <= rows[0].keys()
    return [
        {unguard(name) if is_export else name: unguard(cell) for name, cell in row.items()}
        if is_export or row.get(grid.WRITTEN_COLUMNS[0])
        else row
        for row in rows
    ]


def line_end(text: str) -> str:
    """A pattern. A bare CR ends lines only if it ends the first, as in old Mac files."""
    return r"\r*\n|\r" if re.match(r"[^\r\n]*+\r++(?!\n)", text) else r"\r*\n"


def _header_line(top: list[str], suffix: str, test: HeaderTest) -> tuple[int, str]:
    """The header's position, and its delimiter with the space that may follow every one.

    That delimiter gives the best header, or else the most columns. The suffix breaks ties.
    """
    found = []
    for delimiter in ",;\t|" if suffix == ".csv" else "\t,;|":
        rows = [line.replace('"', "").split(delimiter, limits.COLUMNS) for line in top]
        start, score = grid.find_header(rows, test)
        fewest = min((len(row) for row in rows if not grid.is_empty(row)), default=limits.COLUMNS)
        is_spaced = len(rows[start]) > 1 and all(cell.startswith(" ") for cell in rows[start][1:])
        merit = score, len(rows[start]) if score else fewest
        found.append((merit, start, f"{delimiter} " if is_spaced else delimiter))
    return max(found, key=lambda each: each[0])[1:]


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


def _quotes(file: File, literal: Rows, quoted: Rows | None, delimiter: str) -> str:
    """Are quotes "text" or "csv"? CSV quotes by rule. Most TSV doesn't, but a spreadsheet's does.

    Both readings start at the header. `quoted` is None where a quote breaks CSV's rules.
    """
    header, tabs = literal[0], delimiter == "\t"
    lines_fit = all(grid.is_empty(row[len(header) :]) for row in literal)
    if any(map(_is_wrapped, header)) or not lines_fit:
        return "csv"
    lines_are_rows = all(len(row) >= len(header) for row in literal if not grid.is_empty(row))
    cells = [cell for row in literal for cell in row]
    wrapped = [cell for cell in cells if _is_wrapped(cell)]
    doubles_quotes = any('""' in cell[1:-1] or cell == '""' for cell in wrapped)
    if quoted is None:
        return "text" if tabs or (lines_are_rows and not doubles_quotes) else "csv"
    hides_tab = tabs and any("\t" in cell for row in quoted for cell in row)
    if len(quoted) < len(literal):  # a cell with line breaks, or a stray quote that swallows rows
        # A spreadsheet leaves no quote bare, and makes no row longer than the header.
        is_typed = '"' in _QUOTED_CELL.sub("", file.text) or max(map(len, quoted)) > len(header)
        if lines_are_rows and hides_tab and is_typed:
            return "text"
        if lines_are_rows or hides_tab:
            raise _unclear(file.name, "the quotes that span several lines")
        return "csv"
    if not tabs or (hides_tab and all(len(row) >= len(header) for row in quoted if row)):
        return "csv"
    bare = "".join(cell for cell in cells if not _is_wrapped(cell))
    if '"' in bare:  # a spreadsheet would have quoted that cell
        return "text"
    if wrapped and not doubles_quotes and "," not in bare and all("," in c for c in wrapped):
        raise _unclear(file.name, f"the quotes around {wrapped[0][:40]}")  # Excel quotes commas
    if '""' in wrapped and not any('""' in cell[1:-1] for cell in wrapped):
        raise _unclear(file.name, 'the quotes of the cell ""')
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
