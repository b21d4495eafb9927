"""Files for a reviewer or a client: segments as a table, and the user's own file back."""

import codecs
from collections import defaultdict
from typing import Any

import pandas as pd

from s3e_core.errors import InputError, Message, Option
from s3e_core.formats.catalog import Format
from s3e_core.formats.export import export
from s3e_core.formats.file import is_tree
from s3e_core.review.assurance import approval
from s3e_core.review.findings.catalog import joined
from s3e_core.review.findings.records import Finding
from s3e_core.review.formats.catalog import FORMATS, KEYED, SUFFIXES
from s3e_core.review.formats.tree.members import inside, zipped
from s3e_core.review.formats.writing import Edit, write_back
from s3e_core.review.triage.progress import labels
from s3e_core.review.triage.shading import Piece, shaded
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run

TABLES = (FORMATS["xlsx"], FORMATS["csv"])
ZIP = Format("zip", "zip", (".zip",))  # for a folder too
ONLY_READ = "The delivery has only the files that were read. Copy them over your project's."
_COLOUR = "FFD55E00"


def own_format(run: Run) -> Format | None:
    """The format of the user's file, if that can go back out."""
    kept = run.manifest.input.originals
    if kept and is_tree(run.manifest.input.name):
        return ZIP
    return FORMATS[kept[0]["format"]] if kept else None


def no_own_file(run: Run) -> Message:
    return Message(
        f"The run '{run.name}' has kept no file that corrections could go into. If it came in a "
        "pack, ask its sender for a backup",
        (", made with ", Option("everything", True)),
        ".",
    )


def takes_notes(run: Run) -> bool:
    """Whether any of the user's files has a place for a state or a note."""
    return not all(each["format"] in KEYED for each in run.manifest.input.originals)


def is_own_file(run: Run, suffix: str, asked: bool) -> bool:
    """Whether a file with this suffix is the user's own, and not the queue as a table."""
    kind, own = SUFFIXES.get(suffix.lower()), own_format(run)
    if kind in TABLES and not asked:
        return False
    if own is None and asked:
        raise InputError(no_own_file(run))
    if own is None or suffix.lower() not in (*own.suffixes, own_suffix(run)):
        choices = [own] if own and asked else dict.fromkeys([*TABLES, *filter(None, [own])])
        raise InputError(
            f"This can be written as {' or '.join(each.label for each in choices)}, not as "
            f"'{kind.label if kind else suffix}'. ",
            "A document goes out only if it came in." if own else no_own_file(run),
        )
    return True


def own_suffix(run: Run) -> str:
    name = run.manifest.input.name
    return ".zip" if is_tree(name) else "." + name.rpartition(".")[2].lower()


def queue_table(run: Run, queue: pd.DataFrame, measure: str, blind: bool = False) -> pd.DataFrame:
    """An audit's is `blind`, like its cards: the columns that could sway a reviewer are empty."""
    return _table(run, queue, measure, None if blind else shaded(run, queue))


def _table(
    run: Run, queue: pd.DataFrame, measure: str, pieces: dict[int, list[Piece]] | None
) -> pd.DataFrame:
    state = approval.review_state(run)
    if pieces is None:
        nothing = pd.Series([()] * len(queue), queue.index, object)
        queue = queue.assign(rank=None, flags="", score=None, reasons=nothing, cautions=nothing)
        state, pieces = state.assign(approved=None), {row: [] for row in queue.index}
    table = queue[["rank", "id", "source", "hypothesis", "words", "flags"]].assign(
        **{measure: queue["score"]},
        checks=["; ".join(own) for own in labels(run, queue, ("checks",))],
        reasons=["; ".join(own) for own in labels(run, queue, ("reasons",))],
        why=[_why(run, segment) for segment in queue.itertuples()],
        doubtful_words=[_doubtful_words(pieces[row]) for row in queue.index],
    )
    table = table.join(state)
    extras = pd.DataFrame([run.extras[row] for row in queue.index], queue.index, dtype=object)
    table = table.join(extras.rename(columns=lambda n: f"{n}_input" if n in table else n))
    origin = (name for name in ("file", "key", "note") if name not in table)
    segments = [run.bare_segments[row] for row in queue.index]
    return table.assign(**{name: [getattr(s, name) for s in segments] for name in origin})


def table_format(suffix: str) -> Format:
    kind = SUFFIXES.get(suffix.lower())
    if kind is None or kind not in TABLES:
        raise InputError(f"Name a file that ends in .xlsx or .csv, not in '{suffix}'.")
    return kind


def table_file(
    run: Run, queue: pd.DataFrame, measure: str, suffix: str, blind: bool = False
) -> bytes:
    kind, pieces = table_format(suffix), None if blind else shaded(run, queue)
    table = _table(run, queue, measure, pieces)
    if kind is FORMATS["csv"]:
        return codecs.BOM_UTF8 + export(table, "csv")  # without it, Excel misreads UTF-8
    from s3e_core.formats.xlsx import Coloured

    coloured = {
        row: Coloured((p.text, _COLOUR if p.is_doubtful else None) for p in found)
        for row, found in (pieces or {}).items()
        if _doubtful_words(found)
    }
    cells = [coloured.get(row, text) for row, text in queue["hypothesis"].items()]
    return export(table.assign(hypothesis=pd.Series(cells, queue.index, dtype=object)), "xlsx")


def own_file(run: Run, queue: pd.DataFrame | None = None) -> bytes:
    """The user's file with marks, corrections and approval, and a note on what is in `queue`."""
    files = own_files(run, queue)
    return zipped(files) if own_format(run) is ZIP else next(iter(files.values()), b"")


def own_files(run: Run, queue: pd.DataFrame | None = None) -> dict[str, bytes]:
    """By their paths. Sources that came in the same tree go out with it."""
    if not run.originals:
        raise InputError(no_own_file(run))
    edits: dict[int, dict[int, Edit]] = defaultdict(dict)
    for row, edit in _edits(run, queue).items():
        edits[id(run.original_of(row))][row] = edit
    files = {}
    for original in run.originals:
        if original.options.get("with_source") and original.source:
            files[original.options["source_name"]] = original.source
        if data := write_back(original, run.pair, edits[id(original)]):
            files[original.name] = data
    if own_format(run) is not ZIP:
        return files
    return {inside(name, f"The run '{run.name}'"): files[name] for name in sorted(files)}


def _edits(run: Run, queue: pd.DataFrame | None) -> dict[int, Edit]:
    marks, judged = Review(run).marks(), run.texts["hypothesis"].dropna()
    edits = {}
    # An earlier delivery may have called these fine, so they are flagged even with no queue.
    notes = {row: _in_words(Review(run).findings(row)) for row in Review(run).reopened()}
    notes |= {} if queue is None else _notes(run, queue)
    for row, note in notes.items():
        edits[row] = Edit("queued", judged.get(row), note)
    if approved := approval.stored(run):
        note = f"With 95% confidence, at most {approved.tolerance} of those approved are wrong."
        edits |= {row: Edit("approved", judged[row], note) for row in approval.approved_rows(run)}
    for row, mark in marks.items():
        if mark.correction is not None:  # what was said of the old text no longer holds
            left = _in_words(Review(run).still_failing(row, mark.correction))
            note = f"Corrected in review. {left}".strip()
            edits[row] = Edit("corrected", mark.correction, note, unfinished=bool(left))
        elif mark.is_wrong:
            note = f"Marked as wrong. {notes.get(row, '')}".strip()
            edits[row] = Edit("wrong", judged.get(row), note)
        else:
            edits[row] = Edit("fine", judged.get(row))
    return edits


def _notes(run: Run, queue: pd.DataFrame) -> dict[int, str]:
    pieces, notes = shaded(run, queue), {}
    for segment in queue.itertuples():
        doubtful = _doubtful_words(pieces[segment.Index])
        parts = [
            f"Segment {segment.id} is number {segment.rank} in the review queue.",
            _why(run, segment),
            doubtful and f"Doubtful words: {doubtful}.",
        ]
        notes[segment.Index] = " ".join(filter(None, parts))
    return notes


def _why(run: Run, segment: Any) -> str:
    return _in_words(Review(run).causes(segment))


def _in_words(findings: list[Finding]) -> str:
    return " ".join(map(str, joined(findings)))


def _doubtful_words(pieces: list[Piece]) -> str:
    return ", ".join(piece.text for piece in pieces if piece.is_doubtful)
