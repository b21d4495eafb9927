"""The queue as a file to hand to a reviewer."""

import codecs
from dataclasses import replace

import pandas as pd

from s3e_core.errors import InputError
from s3e_core.formats.catalog import FORMATS, SUFFIXES, Format
from s3e_core.formats.export import export
from s3e_core.formats.writing_back import Edit, write_back
from s3e_core.review.checks import CHECKS
from s3e_core.review.shading import Piece, shaded
from s3e_core.store.run import Run

TABLES = ("xlsx", "csv")
_DOUBTFUL = 0.75
_COLOUR = "FFD55E00"


def review_formats(run: Run) -> list[Format]:
    """The queue as a table, or the user's own file if it can go back out."""
    own = [original["format"]] if (original := run.manifest.input.original) else []
    return [FORMATS[name] for name in (*TABLES, *own)]


def review_file(run: Run, queue: pd.DataFrame, measure: str, suffix: str) -> bytes:
    kind = SUFFIXES.get(suffix.lower())
    if kind not in review_formats(run) or kind is None:
        names = " or ".join(each.label for each in review_formats(run))
        raise InputError(
            f"The queue of '{run.name}' can be written as {names}, not as "
            f"'{kind.label if kind else suffix}'. A document goes out only if it came in."
        )
    marks, pieces = run.annotations.marks, shaded(run, queue)
    doubtful = {
        row: ", ".join(p.text for p in found if _is_doubtful(p)) for row, found in pieces.items()
    }
    reasons = queue["checks"].map(lambda names: "; ".join(CHECKS[n].label for n in names.split()))
    if kind.name not in TABLES and (original := run.original):
        return write_back(original, run.pair, _edits(run, reasons, doubtful))
    table = queue[["id", "source", "hypothesis", "words", "flags"]].assign(
        **{measure: queue["score"]},
        checks=reasons,
        doubtful_words=pd.Series(doubtful),
        verdict=[marks[row].verdict if row in marks else None for row in queue.index],
        correction=[marks[row].correction if row in marks else None for row in queue.index],
    )
    table.insert(0, "rank", range(1, len(table) + 1))
    extras = pd.DataFrame([run.extras[row] for row in queue.index], queue.index, dtype=object)
    table = table.join(extras.rename(columns=lambda n: f"{n}_input" if n in table else n))
    if kind.name == "csv":
        return codecs.BOM_UTF8 + export(table, "csv")  # without it, Excel misreads UTF-8
    from s3e_core.formats.xlsx import Coloured

    coloured = {
        row: Coloured((p.text, _COLOUR if _is_doubtful(p) else None) for p in found)
        for row, found in pieces.items()
        if doubtful[row]
    }
    cells = [coloured.get(row, text) for row, text in queue["hypothesis"].items()]
    return export(table.assign(hypothesis=pd.Series(cells, queue.index, dtype=object)), "xlsx")


def _is_doubtful(piece: Piece) -> bool:
    return (piece.doubt or 0) >= _DOUBTFUL and any(map(str.isalnum, piece.text))


def _edits(run: Run, reasons: pd.Series, doubtful: dict[int, str]) -> dict[int, Edit]:
    marks, judged = run.annotations.marks, run.texts["hypothesis"].dropna()
    edits = {
        row: Edit("corrected", mark.correction)
        if mark.correction is not None
        else Edit("wrong", judged.get(row), "Marked as wrong.")
        for row, mark in marks.items()
        if mark.verdict != "fine"
    }
    for place, (row, reason) in enumerate(reasons.items(), 1):
        if row in edits or row not in marks:
            edit = edits.get(row, Edit("queued", judged.get(row)))
            parts = [
                f"Segment {run.texts['id'][row]} is number {place} in the review queue.",
                reason and f"{reason}.",
                doubtful[row] and f"Doubtful words: {doubtful[row]}.",
                edit.comment,
            ]
            edits[row] = replace(edit, comment=" ".join(filter(None, parts)))
    return edits
