"""A reviewer's verdicts."""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from weakref import WeakKeyDictionary

from s3e_core.errors import InputError
from s3e_core.formats import writing
from s3e_core.markup.compare import require_sound
from s3e_core.markup.unit import Unit
from s3e_core.review.checked import plural_numbers
from s3e_core.settings import require_choice
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

VERDICTS = ("fine", "wrong", "corrected")
Unknown = Enum("Unknown", "MARK")
_COPIES: WeakKeyDictionary[Run, list[list[int]]] = WeakKeyDictionary()


class ConflictError(InputError):
    """The segment has got another mark since the reviewer saw it."""


class EmptyCorrectionError(InputError):
    """It may be meant, so it can be confirmed."""


class UnchangedCorrectionError(InputError):
    """The reviewer probably means that the translation is fine."""


def copies(run: Run, row: int) -> list[int]:
    """The segment and its repeats, which are read only once, less those that are locked."""
    if run not in _COPIES:
        texts = run.texts[["source", "hypothesis"]].fillna("")
        units = list(zip(texts["source"], texts["hypothesis"], strict=True))
        rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, (unit, is_skipped) in enumerate(zip(units, run.skipped, strict=True)):
            rows[unit] += [] if is_skipped else [at]
        _COPIES[run] = [rows[unit] for unit in units]
    return _COPIES[run][row]


def translation(run: Run, row: int) -> str:
    text = run.texts["hypothesis"][row]
    return text if isinstance(text, str) else ""


def describe(mark: Mark | None) -> str:
    if mark is None:
        return "no mark"
    return f"the mark {mark.verdict}" if mark.correction is None else f"“{mark.correction}”"


def mark(
    run: Run,
    row: int,
    verdict: str | None,
    correction: str | None = None,
    *,
    seen: Mark | Unknown | None = Unknown.MARK,
    allow_empty: bool = False,
) -> None:
    """Mark a segment and its repeats. A verdict of None takes the mark away.

    `seen` is the mark that the reviewer was shown, or None for none: any other is not replaced.
    """
    require_choice(verdict or "fine", VERDICTS, "verdict")
    if not 0 <= row < len(run):
        raise InputError(f"The run has the rows 0 to {len(run) - 1}, and no row {row}.")
    if run.skipped[row]:
        raise InputError("The file says to leave this segment alone, so it takes no mark.")
    if (verdict == "corrected") != (correction is not None):
        raise InputError("The verdict 'corrected' needs a correction, and no other takes one.")
    if correction is not None:
        check_correction(run, row, correction, allow_empty)
    wanted = Mark(verdict, correction) if verdict else None
    with run.annotations.locked():
        held = run.annotations.marks.get(row)
        if seen is not Unknown.MARK and held not in (seen, wanted):
            raise ConflictError(
                "Someone changed this segment meanwhile, perhaps in another tab. "
                f"It now has {describe(held)}."
            )
        if wanted and correction is None and held and held.correction is not None:
            raise InputError("This segment has a correction. Undo it first, if it should go.")
        save(run, {row: wanted})


def save(run: Run, marks: Mapping[int, Mark | None]) -> None:
    """Store marks that have been checked, each on all copies of its segment."""
    run.annotations.save("marks", {c: m for row, m in marks.items() for c in copies(run, row)})


def check_correction(run: Run, row: int, correction: str, allow_empty: bool = False) -> None:
    if correction.strip() == translation(run, row).strip():
        raise UnchangedCorrectionError("The correction is the same as the translation.")
    if not correction.strip() and not allow_empty:
        raise EmptyCorrectionError("The correction is empty.")
    segment = run.bare_segments[row]
    numbers = plural_numbers(run, row)
    unit = Unit(segment.source, correction, run.pair, numbers, segment.syntax, segment.max_length)
    require_sound(unit, translation(run, row))
    for copy in copies(run, row):
        if held := [original for original in run.originals if original.first_row <= copy]:
            writing.check_correction(held[-1], run.pair, copy, run.bare_segments[copy], correction)
