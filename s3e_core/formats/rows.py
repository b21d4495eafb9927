"""Any file as rows, whatever it is given for."""

from dataclasses import replace

from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.formats.catalog import TSV, Format, readers
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import ROLES, File, Reading, check_columns, check_names, is_tree
from s3e_core.formats.lines import read_lines
from s3e_core.formats.table.columns import HeaderTest, language_of, normalise
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.nested import flattened

_UNREAD = (
    *(".xls", ".ods", ".doc", ".docx", ".pdf", ".pptx", ".odt", ".rtf", ".arrow"),
    *(".tar", ".tgz", ".bz2", ".xz", ".zst"),
    *(".stringsdict", ".mo", ".mqxlz", ".sdlppx", ".sdlrpx", ".sdltm"),
)


def readable_format(file: File) -> Format | None:
    if file.suffix in _UNREAD or is_tree(file.name):
        raise InputError(
            f"{file.name} is in a format that is not read. Save it as plain text, or as one of: "
            f"{', '.join(sorted(readers().by_suffix))}."
        )
    return format_of(file)


def read_table(file: File, reading: Reading, test: HeaderTest) -> Table | None:
    """The file's rows, or None if it is plain text."""
    kind = readable_format(file)
    if kind and not kind.read_table:
        raise InputError(f"{file.name} is {kind.label}, but a table or plain text is needed here.")
    read = (kind or TSV).read_table
    assert read
    if kind is None:
        # Excel saves tab-separated sheets as .txt.
        top = [line.split("\t", limits.COLUMNS)[: limits.COLUMNS] for line in read_lines(file)[:5]]
        named = any(len(cells) > 1 and test(cells) for cells in top)
        named |= any(len(set(filter(language_of, cells))) > 1 for cells in top[:1])
        if reading.header and not any(reading.columns.values()) and not named:
            return None
    table = read(file, reading, test)
    check_columns(file.name, len(header := table.header))
    check_names(file.name, header, repeats=len(table.rows))
    return table


def read_rows(file: File, reading: Reading, test: HeaderTest, role: str) -> Table:
    """A file that is to fill one role. Plain text, or a bare column, is a column of that name."""
    if (kind := readable_format(file)) and kind.read:
        segments = kind.read(file, reading).segments
        held = [name for name in ROLES if any(getattr(s, name) is not None for s in segments)]
        return Table([{name: getattr(s, name) for name in held} for s in segments], [])
    wanted = reading.columns.get(role, "")
    # A named source makes a table of plain text, and a numbered one says that it has no header.
    is_told = not kind or wanted.isdecimal()
    own = replace(reading, systems=(), columns={"source": wanted} if wanted and is_told else {})
    if (table := read_table(file, own, test)) is None:
        return Table([{role: line} for line in read_lines(file)], [])
    if not table.layout or len(table.layout.columns) > 1:
        return _with_system(flattened(table, reading))
    # In a lone column, an empty row is a blank cell.
    ((name, _),), header = table.layout.columns.items(), table.layout.header
    cells = {at: row[name] for at, row in zip(table.layout.rows, table.rows, strict=True)}
    if header is not None and not test([name]):
        cells, name, header = cells | {header: name}, role, None
    places = range(0 if header is None else header + 1, max(cells, default=0) + 1)
    return Table([{name: cells.get(at, "")} for at in places], [])


def _with_system(table: Table) -> Table:
    """Rows are paired by their `system`, however the header spells it."""
    names = [name for name in table.header if normalise(name) == "system"]
    if not names or "system" in names:
        return table
    rows = [{"system" if k == names[0] else k: v for k, v in row.items()} for row in table.rows]
    return table._replace(rows=rows)


def ask_for_column(file: File, option: str, named: Option, header: list[str]) -> InputError:
    listed = ", ".join(column[:40] for column in header[:30])
    cause = f"It is not clear which column of {file.name} to read (found: {listed})."
    return AmbiguousInputError(Message(cause, (" Name one with ", named, ".")), option, header)
