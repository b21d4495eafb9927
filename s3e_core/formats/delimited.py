"""TSV and CSV, with or without quoting."""

import csv
import io
import re

from s3e_core import limits
from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.export import unguard
from s3e_core.formats.grid import HEADER_DEPTH, HeaderTest, Table, find_header, is_empty, to_table
from s3e_core.formats.source import File, Reading, check_count

Rows = list[list[str]]


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table:
    table = _read(file, reading, test)
    if table.rows and {"sss_chrf", "flags"} <= set(table.rows[0]):  # our own export
        table.rows[:] = [{unguard(k): unguard(v) for k, v in row.items()} for row in table.rows]
    return table


def _read(file: File, reading: Reading, test: HeaderTest) -> Table:
    text = re.sub(r"\r+\n", "\n", file.text(reading.encoding))
    text = re.sub(r"\Asep=.\n", "", text if "\n" in text else text.replace("\r", "\n"))
    lines = text.removesuffix("\n").split("\n")
    check_count(file.name, len(lines) - HEADER_DEPTH)
    delimiter = _delimiter(lines[:HEADER_DEPTH], file.suffix, test)
    # A typed file may have a space after every separator. Its header tells.
    top = [line.replace('"', "").split(delimiter) for line in lines[:HEADER_DEPTH]]
    start, _ = find_header(top, test)
    spaced = len(top[start]) > 1 and all(cell.startswith(" ") for cell in top[start][1:])
    literal = [re.split(re.escape(delimiter) + " *" * spaced, line) for line in lines]
    if reading.quotes == "text" or '"' not in text:
        return to_table(file.name, literal, reading, test)
    widths = {len(row) for row in literal[start:] if not is_empty(row)}
    # Between tabs, a row may just lack its empty last cells. A line break in a cell looks the same,
    # but then the quoted reading has fewer rows.
    is_even = len(widths) == 1
    may_be_literal = not reading.quotes and (
        is_even or (delimiter == "\t" and max(widths, default=0) == len(literal[start]))
    )
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline="\n"), delimiter=delimiter, strict=True, skipinitialspace=spaced
    )
    quoted: Rows = []
    line = 0
    try:
        for row in reader:
            quoted.append(row)
            line = reader.line_num
    except csv.Error:
        # In a file that quotes its cells, a broken quote is a fault, not a sign that all are text.
        if not may_be_literal or (delimiter != "\t" and _has_doubled_quotes(literal)):
            raise InputError(
                f"Line {line + 1} of {file.name} has a quote that is not closed properly. Put the "
                "cell in quotes and double those inside it, or use --quotes text."
            ) from None
        return to_table(file.name, literal, reading, test)
    may_be_literal &= is_even or len(quoted) == len(literal)
    if may_be_literal and _quotes_are_text(file.name, literal[start:], quoted[start:], delimiter):
        return to_table(file.name, literal, reading, test)
    return to_table(file.name, quoted, reading, test)


def _delimiter(top: list[str], suffix: str, test: HeaderTest) -> str:
    """The one that gives the best header, or else the most columns; the suffix breaks ties."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [[c.strip(' "') for c in line.split(delimiter)[: limits.COLUMNS]] for line in top]
        start, score = find_header(rows, test)
        return score, len(rows[start]) if score else min(len(r) for r in rows if not is_empty(r))

    if all(not line.strip(' \t,;|"') for line in top):
        return "\t"
    return max(",;\t|" if suffix == ".csv" else "\t,;|", key=merit)


def _is_wrapped(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _has_doubled_quotes(rows: Rows) -> bool:
    return any(_is_wrapped(cell) and '""' in cell[1:-1] for row in rows for cell in row)


def _quotes_are_text(name: str, literal: Rows, quoted: Rows, delimiter: str) -> bool:
    """Both readings work. CSV quotes by rule; most TSV doesn't, but a spreadsheet's does."""
    if any(map(_is_wrapped, literal[0])):
        return False
    if len(quoted) != len(literal):  # a cell with line breaks, or a stray quote that swallows rows
        if delimiter == "\t" and len(literal[0]) > 1:
            return True
        raise _unclear(name, "the quotes that span several lines")
    cells = [cell for row in literal for cell in row]
    wrapped = [cell for cell in cells if _is_wrapped(cell)]
    if delimiter != "\t" or not wrapped:
        return False
    bare = [cell for cell in cells if not _is_wrapped(cell)]
    if any('"' in cell for cell in bare):
        return True
    if _has_doubled_quotes(literal) or '""' in wrapped:
        return False
    if all("," in cell for cell in wrapped) and not any("," in cell for cell in bare):
        # Excel quotes cells with commas even between tabs.
        raise _unclear(name, f"the quotes around {wrapped[0][:40]}")
    return True


def _unclear(name: str, quotes: str) -> AmbiguousInputError:
    return AmbiguousInputError(
        f"In {name}, {quotes} may be text or a spreadsheet's quoting. "
        "Say which with --quotes text or --quotes csv.",
        "quotes",
        ("text", "csv"),
    )
