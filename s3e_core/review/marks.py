"""A reviewer's verdicts."""

from s3e_core.errors import InputError
from s3e_core.formats.writing_back import Edit, write_back
from s3e_core.settings import require_choice
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

VERDICTS = ("fine", "wrong", "corrected")


def mark(run: Run, row: int, verdict: str | None, correction: str | None = None) -> None:
    """Mark a segment and its repeats, which are read only once. None takes a mark away."""
    require_choice(verdict or "fine", VERDICTS, "verdict")
    earlier = run.annotations.marks.get(row)
    if verdict and correction is None and earlier and earlier.correction is not None:
        raise InputError("This segment has a correction. Undo it first, if it should go.")
    texts = run.texts[["source", "hypothesis"]].fillna("")
    rows = texts.index[(texts == texts.loc[row]).all(axis=1) & ~run.skipped]
    if correction is not None and (original := run.original):
        edit = Edit("corrected", correction)
        write_back(original, run.pair, dict.fromkeys(rows, edit))  # refuses what it can't hold
    run.annotations.save("marks", dict.fromkeys(rows, verdict and Mark(verdict, correction)))
