"""A TSV or CSV file back out, the same letter for letter outside the cells that change."""

import re
from collections.abc import Mapping

from s3e_core.errors import InputError
from s3e_core.formats.delimited import guard, line_end
from s3e_core.formats.table.grid import WRITTEN_COLUMNS
from s3e_core.formats.table.read import stored_file
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.tables.cells import changes, in_grid
from s3e_core.review.formats.writing import Edit, encode_like
from s3e_core.text.languages import Pair


def check(original: Original, _row: int, _segment: Segment, correction: str) -> None:
    encode_like(stored_file(original), correction)
    if delimiter := original.options["bare_delimiter"]:
        _typed(correction, delimiter, is_quoted=False, was_wrapped=False)


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    changed = changes(original, edits, guard)
    file, separator, is_quoted = changed.file, changed.table.separator, changed.table.is_quoted
    if not is_quoted:  # our own notes can do without the delimiter
        for cells in changed.cells.values():
            for name in cells.keys() & WRITTEN_COLUMNS:
                cells[name] = cells[name].replace(separator[0], " ")
    text = file.text
    ends = line_end(text)
    start = hint.end() if (hint := re.match(f"sep=.(?:{ends})", text)) else 0
    rows = _typed_rows(text[start:], separator, ends, is_quoted)
    for number, new in in_grid(changed).items():
        row = rows[number]
        for at, value in sorted(new.items()):
            while len(row) <= at:
                row[-1:] = [(row[-1][0], separator), ("", row[-1][1])]
            typed, ending = row[at]
            row[at] = _typed(value, separator[0], is_quoted, typed.startswith('"')), ending
    return encode_like(
        file, text[:start] + "".join(cell + end for row in rows for cell, end in row)
    )


def _typed_rows(
    text: str, separator: str, ends: str, is_quoted: bool
) -> list[list[tuple[str, str]]]:
    """Each cell as it was typed, with the separator or line end that follows it."""
    spaces = " *" * separator.endswith(" ")
    wrapped = f'(?:{spaces}"[^"]*(?:""[^"]*)*")?' * is_quoted
    pattern = rf"({wrapped}.*?)({re.escape(separator[0])}{spaces}|{ends}|\Z)"
    rows: list[list[tuple[str, str]]] = [[]]
    for cell, ending in re.findall(pattern, text, re.DOTALL):
        rows[-1].append((cell, ending))
        if not ending.startswith(separator[0]):
            rows.append([])
    return rows


def _typed(text: str, delimiter: str, is_quoted: bool, was_wrapped: bool) -> str:
    breaks_row = any(mark in text for mark in (delimiter, "\n", "\r"))
    if is_quoted and (breaks_row or was_wrapped or '"' in text or text.startswith(" ")):
        return '"' + text.replace('"', '""') + '"'
    if breaks_row:
        what = "a tab" if delimiter == "\t" else f"'{delimiter}'"
        raise InputError(
            f"The file doesn't quote its cells, so none can hold {what} or a line break. "
            f"Take it out of '{text[:40]}'."
        )
    return text
