"""A reviewer's marks, and the queue as a file to hand to a reviewer."""

import codecs
from typing import Any

import pandas as pd

from s3e_core.analysis.checks import CHECK_NAMES
from s3e_core.analysis.words import Piece, shade
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.measures.segment import Distribution
from s3e_core.settings import require_choice
from s3e_core.store.run import Run

VERDICTS = ("fine", "wrong", "corrected")
_DOUBTFUL = 0.75
_COLOUR = "FFD55E00"


def marks(run: Run) -> dict[int, dict[str, Any]]:
    return {int(row): mark for row, mark in run.annotation("marks", {}).items()}


def mark(run: Run, row: int, verdict: str | None, correction: str | None = None) -> None:
    """Mark a segment and its repeats, which are read only once. None takes a mark away."""
    require_choice(verdict or "fine", VERDICTS, "verdict")
    if verdict and correction is None and marks(run).get(row, {}).get("correction") is not None:
        raise InputError("This segment has a correction. Undo it first, if it should go.")
    texts = run.texts[["source", "hypothesis"]].fillna("")
    same = (texts == texts.loc[row]).all(axis=1)
    rows = texts.index[same & ~run.skipped]
    if correction is not None and (original := run.original):
        from s3e_core.formats import xliff_out

        xliff_out.write(original, run.pair, {}, dict.fromkeys(rows, correction))  # checks the tags
    entry = verdict and {"verdict": verdict, "correction": correction}
    run.annotate("marks", {str(at): entry for at in rows})


def shaded(run: Run, queue: pd.DataFrame) -> dict[int, list[Piece]]:
    texts = queue["hypothesis"].fillna("")
    pieces = {row: [Piece(text)] for row, text in texts.items()}
    for row, compared in run.each_compared(queue.index):
        pieces[row] = shade(texts[row], Distribution.of(compared, compared.output(row)), False)
    return pieces


def review_formats(run: Run) -> tuple[str, ...]:
    return ("xlsx", "csv", "xliff") if (run.path / "original").exists() else ("xlsx", "csv")


def review_file(run: Run, queue: pd.DataFrame, measure: str, kind: str) -> bytes:
    if kind not in review_formats(run):
        raise InputError(
            f"The queue of '{run.name}' can be written as {' or '.join(review_formats(run))}, not "
            f"as '{kind}'. XLIFF goes out only if it came in."
        )
    marked, pieces = marks(run), shaded(run, queue)
    doubtful = {
        row: ", ".join(p.text for p in found if _is_doubtful(p)) for row, found in pieces.items()
    }
    reasons = queue["checks"].map(
        lambda names: "; ".join(map(CHECK_NAMES.__getitem__, names.split()))
    )
    if kind == "xliff":
        return _xliff(run, reasons, doubtful, marked)
    table = queue[["id", "source", "hypothesis", "words", "flags"]].assign(
        **{measure: queue["score"]},
        checks=reasons,
        doubtful_words=pd.Series(doubtful),
        verdict=[marked.get(row, {}).get("verdict") for row in queue.index],
        correction=[marked.get(row, {}).get("correction") for row in queue.index],
    )
    table.insert(0, "rank", range(1, len(table) + 1))
    extras = pd.DataFrame([run.extras[row] for row in queue.index], queue.index, dtype=object)
    table = table.join(extras.rename(columns=lambda n: f"{n}_input" if n in table else n))
    if kind == "csv":
        return codecs.BOM_UTF8 + export(table, kind)  # without it, Excel misreads UTF-8
    from s3e_core.formats.xlsx import Coloured

    coloured = {
        row: Coloured((p.text, _COLOUR if _is_doubtful(p) else None) for p in found)
        for row, found in pieces.items()
        if doubtful[row]
    }
    cells = [coloured.get(row, text) for row, text in queue["hypothesis"].items()]
    return export(table.assign(hypothesis=pd.Series(cells, queue.index, dtype=object)), kind)


def _is_doubtful(piece: Piece) -> bool:
    return (piece.doubt or 0) >= _DOUBTFUL and any(map(str.isalnum, piece.text))


def _xliff(
    run: Run, reasons: pd.Series, doubtful: dict[int, str], marked: dict[int, dict[str, Any]]
) -> bytes:
    from s3e_core.formats import xliff_out

    notes = {row: "Marked as wrong." for row, m in marked.items() if m["verdict"] == "wrong"}
    for place, (row, reason) in enumerate(reasons.items(), 1):
        if marked.get(row, {}).get("verdict") != "fine":
            parts = [
                f"Segment {run.texts['id'][row]} is number {place} in the review queue.",
                reason and f"{reason}.",
                doubtful[row] and f"Doubtful words: {doubtful[row]}.",
                notes.get(row),
            ]
            notes[row] = " ".join(filter(None, parts))
    corrections = {row: m["correction"] for row, m in marked.items() if m["correction"] is not None}
    judged = run.texts["hypothesis"].dropna().to_dict()
    return xliff_out.write(run.original or b"", run.pair, notes, corrections, judged)
