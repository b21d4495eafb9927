"""Reading marks back: from a table that a reviewer has filled in, or from an edited delivery."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from s3e_core.errors import InputError, counted
from s3e_core.formats.delimited import unguard
from s3e_core.formats.file import File, Reading
from s3e_core.formats.rows import read_table
from s3e_core.formats.table.columns import normalise
from s3e_core.review.delivery.edited import Edited, edited
from s3e_core.review.triage.workbench import VERDICTS, Review
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

_SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".txt")
_COLUMNS = ("id", "source", "hypothesis", "verdict", "correction")
# "Correct" is not among them: it may mean "this is correct" as well as "correct this".
_VERDICTS = {"ok": "fine", "good": "fine", "bad": "wrong"} | {v: v for v in VERDICTS}
_LOCKED = "The run's file says to leave this segment alone."
Cells = dict[str, str]
# An id in the file, and a function that gives its row of the run and the mark that it asks for.
_Request = tuple[str, Callable[[], tuple[int, Mark | None]]]


class Problem(NamedTuple):
    id: str
    kind: str  # unknown_id, changed_source, changed_translation, unclear, refused or conflict
    message: str

    def __str__(self) -> str:
        return f"Segment {self.id}: {self.message}"


@dataclass(frozen=True, slots=True)
class Returned:
    """Counts are of the file's rows. A row with a problem changes nothing."""

    saved: int
    unchanged: int  # the run had the mark already
    blank: int
    replaced: list[str]  # a sentence for each stored mark that gave way
    problems: list[Problem]

    @property
    def conflicts(self) -> int:
        return sum(problem.kind == "conflict" for problem in self.problems)

    def describe(self) -> str:
        rest = [
            f"{len(self.replaced):,} of them replaced another." * bool(self.replaced),
            f"{counted(self.unchanged, 'mark', 'were')} stored already." * bool(self.unchanged),
            f"{counted(self.blank, 'row', 'have')} no mark." * bool(self.blank),
            f"{counted(len(self.problems), 'row', 'were')} not taken." * bool(self.problems),
        ]
        return " ".join([f"Saved {counted(self.saved, 'mark')}.", *filter(None, rest)])


class _Asked(NamedTuple):
    id: str
    row: int
    mark: Mark


class _RowError(Exception):
    """Its arguments are a problem's kind and message."""


def read_marks(
    run: Run,
    file: File,
    reading: Reading | None = None,
    overwrite: bool = False,
    by: str | None = None,
) -> Returned:
    """Store a table's verdicts and corrections, or the translations that a document has changed."""
    requests = _filled_in if file.suffix in _SUFFIXES else _edited
    problems, blank = [], 0
    asked: list[_Asked] = []
    for name, read in requests(run, file, reading or Reading()):
        try:
            row, wanted = read()
        except _RowError as error:
            problems.append(Problem(name, *error.args))
        else:
            asked += [_Asked(name, row, wanted)] if wanted else []
            blank += wanted is None
    with run.annotations.locked():
        held = Review(run).marks()
        new = [each for each in asked if not _adds_nothing(each.mark, held.get(each.row))]
        taken, clashes = _reconcile(run, new, overwrite)
        Review(run).save({each.row: each.mark for each in taken}, by)
    replaced = [
        f"Segment {name}: {wanted} replaced {held[row]}."
        for name, row, wanted in taken
        if row in held
    ]
    return Returned(len(taken), len(asked) - len(new), blank, replaced, problems + clashes)


def _edited(run: Run, file: File, reading: Reading) -> Iterator[_Request]:
    """A translation counts as changed if it is neither the run's nor the one that we deliver."""
    marks = run.annotations.marks

    def read(each: Edited) -> tuple[int, Mark | None]:
        if (row := each.row) is None:
            raise _RowError("changed_source", "The run has no segment with this key and source.")
        if _composed(each.text) == _composed(each.delivered):
            return row, marks[row] if row in marks and marks[row].correction is not None else None
        if _composed(each.text) == _composed(Review(run).translation(row)):
            return row, None
        if run.bare_segments[row].skip:
            raise _RowError("refused", _LOCKED)
        return row, _corrected(run, row, each.text)

    return ((each.id, partial(read, each)) for each in edited(run, file, reading))


def _filled_in(run: Run, file: File, reading: Reading) -> Iterator[_Request]:
    """Rows are found by id, source and translation."""
    by_id = defaultdict(list)
    for row, name in enumerate(run.texts["id"]):
        by_id[_plain(name)].append(row)

    def read(cells: Cells) -> tuple[int, Mark | None]:
        row = _find(run, by_id.get(_plain(cells["id"]), []), cells)
        return row, _mark(run, row, cells)

    return ((cells["id"], partial(read, cells)) for cells in _rows(file, reading))


def _rows(file: File, reading: Reading) -> list[Cells]:
    def score(header: list[str]) -> int:
        named = set(map(normalise, header)).intersection(_COLUMNS)
        return len(named) if "id" in named and named & {"verdict", "correction"} else 0

    is_text = file.suffix not in (".xlsx", ".xlsm")
    # A spreadsheet quotes its cells by rule, as the queue's own CSV does.
    table = read_table(file, replace(reading, quotes=reading.quotes or "csv"), score)
    if table is None or (table.rows and not score(list(table.rows[0]))):
        raise InputError(
            f"{file.name} needs the columns id, and verdict or correction. Fill in a queue or "
            "audit file of this run, and keep its header."
        )
    return [
        {normalise(name): unguard(str(c)) if is_text else str(c) for name, c in row.items()}
        for row in table.rows
    ]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _plain(text: str) -> str:
    """Less what a spreadsheet changes on saving: spaces, line ends, and 007 or 1,50 as a number."""
    text = " ".join(_composed(text).split())
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?", text):
        return str(float(text.replace(",", ".")))
    return text.upper() if text.casefold() in ("true", "false") else text


def _find(run: Run, rows: list[int], cells: Cells) -> int:
    """Ids may repeat in a run, as when it has several systems."""
    if not rows:
        raise _RowError("unknown_id", "The run has no segment with this id.")
    rows = [row for row in rows if not run.skipped[row]]
    if not rows:
        raise _RowError("refused", _LOCKED)
    if "source" in cells:
        rows = [r for r in rows if _plain(run.texts["source"][r]) == _plain(cells["source"])]
        if not rows:
            raise _RowError("changed_source", "The source is not the one in the run.")
    if "hypothesis" in cells:
        rows = [
            r for r in rows if _plain(Review(run).translation(r)) == _plain(cells["hypothesis"])
        ]
        if not rows:
            message = "The translation is not the one in the run. Put a new one under 'correction'."
            raise _RowError("changed_translation", message)
    rows = [row for row in rows if run.texts["id"][row] == cells["id"]] or rows
    if not set(rows) <= set(Review(run).copies(rows[0])):
        message = "Several segments have this id. Keep the columns 'source' and 'hypothesis'."
        raise _RowError("unclear", message)
    return rows[0]


def _mark(run: Run, row: int, cells: Cells) -> Mark | None:
    typed, correction = cells.get("verdict", "").strip(), cells.get("correction", "")
    verdict = _VERDICTS.get(typed.casefold().rstrip(".!"))
    if typed and verdict is None:
        raise _RowError("unclear", f"'{typed}' is no verdict. Write fine or wrong.")
    held, translation = run.annotations.marks.get(row), Review(run).translation(row)
    if correction.strip() and held and _is_trimmed(correction, held.correction or ""):
        correction = held.correction or ""
    elif _is_trimmed(correction, translation):
        # Only where the source lacks them too is it taken that a person removed the spaces.
        is_mended = verdict != "fine" and _edges(correction) == _edges(run.texts["source"][row])
        correction = (
            correction if is_mended and _edges(correction) != _edges(translation) else translation
        )
    if correction.strip() and correction != translation:
        if verdict == "fine":
            raise _RowError("unclear", "It is marked fine, but has a correction. Remove one.")
        return held if held and held.correction == correction else _corrected(run, row, correction)
    if verdict in ("fine", "wrong"):
        return Mark(verdict)
    if verdict and held and held.correction is not None and not held.correction.strip():
        return held  # an empty correction, which was confirmed
    if verdict or correction.strip():
        cause = "the same as the translation" if correction.strip() else "empty"
        raise _RowError("unclear", f"The correction is {cause}. Mark it fine or wrong instead.")
    return None


def _corrected(run: Run, row: int, correction: str) -> Mark:
    try:
        Review(run).check_correction(row, correction)
    except InputError as error:
        raise _RowError("refused", str(error)) from error
    return Mark("corrected", correction)


def _is_trimmed(cell: str, text: str) -> bool:
    """Whether a spreadsheet could have made the cell of the text, by its edges and line ends."""
    cell, text = (each.replace("\r\n", "\n") for each in (cell, text))
    return cell in text and cell.strip() == text.strip() != ""


def _edges(text: str) -> tuple[str, str]:
    return text.removesuffix(text.lstrip()), text.removeprefix(text.rstrip())


def _adds_nothing(mark: Mark, other: Mark | None) -> bool:
    """A correction says that the translation is wrong, and more."""
    if other is None or mark.correction is None:
        return other is not None and mark.is_wrong == other.is_wrong
    return mark.correction == other.correction


def _reconcile(run: Run, new: list[_Asked], overwrite: bool) -> tuple[list[_Asked], list[Problem]]:
    """The rows that agree with their copies in the file, and with the store. And the others."""
    held, taken, problems = Review(run).marks(), [], []
    versions = defaultdict(list)
    for each in new:
        versions[Review(run).copies(each.row)[0]].append(each.mark)
    for name, row, own in new:
        rivals = versions[Review(run).copies(row)[0]]
        wanted = next((mark for mark in rivals if mark.correction is not None), own)
        if not all(_adds_nothing(mark, wanted) for mark in rivals):
            message = "The file has the same source and translation again, with another mark."
            problems.append(Problem(name, "unclear", message))
        elif row in held and not (overwrite or _adds_nothing(held[row], wanted)):
            message = f"The file has {wanted}, but the run keeps "
            problems.append(Problem(name, "conflict", f"{message}{held[row]}."))
        else:
            taken.append(_Asked(name, row, wanted))
    return taken, problems
