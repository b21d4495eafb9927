"""Which cells of a user's own table change. Each format then writes those cells and no others."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from s3e_core.formats.file import File
from s3e_core.formats.table.grid import WRITTEN_COLUMNS, Layout, Table
from s3e_core.formats.table.read import stored_file, stored_table
from s3e_core.records.test_set import Original
from s3e_core.review.formats.writing import Edit, writable_note
from s3e_core.review.markup.compare import UNPLACED, lacks_markup


class Changes(NamedTuple):
    file: File
    table: Table
    cells: dict[int, dict[str, str]]  # by position in `table.rows`, then by column


def changes(
    original: Original, edits: Mapping[int, Edit], guard: Callable[[str], str] = str
) -> Changes:
    """The review columns are added only if there is more to say than the translations do."""
    file, (table, kept) = stored_file(original), stored_table(original)
    header = table.header
    spare = "s3e_translation" if "translation" in header else "translation"
    columns = [column or spare for column in original.options["translations"]]
    cells: dict[int, dict[str, str]] = defaultdict(dict)
    reviews: dict[int, list[list[str]]] = defaultdict(list)
    says_more = WRITTEN_COLUMNS[0] in header
    for row, edit in sorted(edits.items()):
        at, column = kept[row // len(columns)], columns[row % len(columns)]
        held = table.rows[at].get(column)
        held = "" if held is None else str(held)
        text, note = edit.replacement(held), writable_note(edit.note(held), file.codec)
        source = str(table.rows[at].get(original.options["source"]))
        if text and edit.state != "corrected" and lacks_markup(source, text):
            note = f"{note} {UNPLACED}".strip()
        cells[at] |= {} if text is None else {column: guard(text)}
        system = f"{column}: " * (len(columns) > 1)
        reviews[at].append([system + edit.label, note and system + note])
        says_more |= bool(note or edit.needs_review or (text and guard(text) != text))
    for at in reviews if says_more else ():
        for name, said in zip(WRITTEN_COLUMNS, zip(*reviews[at], strict=True), strict=True):
            cells[at][name] = guard("; ".join(filter(None, said)))
    return Changes(file, table, cells)


def in_grid(changed: Changes) -> dict[int, dict[int, str]]:
    """The new cells by row and column of the sheet. A new column fills every row of the table."""
    layout = changed.table.layout
    assert isinstance(layout, Layout)
    names = dict.fromkeys(name for cells in changed.cells.values() for name in cells)
    new = sorted((n for n in names if n not in layout.columns), key=WRITTEN_COLUMNS.__contains__)
    added = {name: at for at, name in enumerate(new, layout.width)}
    grid = {row: dict.fromkeys(added.values(), "") for row in layout.rows if added}
    if added and layout.header is not None:
        grid[layout.header] = {at: name for name, at in added.items()}
    columns = layout.columns | added
    for at, cells in changed.cells.items():
        grid.setdefault(layout.rows[at], {}).update({columns[n]: t for n, t in cells.items()})
    return grid
