"""The commands that hand segments to a person, take their marks back, and vouch for the rest."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

import s3e_core
from s3e_core.cli.options import (
    Alpha,
    Count,
    Encoding,
    Json,
    Name,
    Number,
    Output,
    RunName,
    option,
)
from s3e_core.cli.terminal import note, note_extent, print_json, write
from s3e_core.errors import InputError, counted

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.store.run import Run

_QUEUE_OR_DELIVERY = "the queue as .xlsx or .csv; or your own file, folder or zip, corrected"


class ScopeOptions(TypedDict, total=False):
    system: Annotated[Name, option("only this system's segments")]
    doc: Annotated[Name, option("only this document's segments")]
    skip_matches: Annotated[bool, option("leave out the file's 100% matches")]
    include_unchanged: Annotated[bool, option("in a run that was scored with --since")]
    skip_checks: Annotated[tuple[str, ...], option("as `s3e checks` names it", name="--skip-check")]


def review(
    name: RunName,
    /,
    *,
    words: Annotated[Count, option("the budget, in source words")] = None,
    share: Annotated[Number, option("the budget, as a share of all words")] = None,
    measure: Annotated[Name, option("default: the saved blend, or else doubt")] = None,
    alpha: Alpha = None,
    own_file: Annotated[bool, option("write your own table, corrected, not the queue")] = False,
    output: Annotated[str, option(_QUEUE_OR_DELIVERY, "FILE", alias="-o")],
    **scope: Unpack[ScopeOptions],
) -> None:
    """Write the segments that a person should read first."""
    from s3e_core.meanings.corpus import signature
    from s3e_core.review.delivery import handoff
    from s3e_core.review.triage import progress
    from s3e_core.review.triage.queue import Scope, independent_labels, stand_in_note
    from s3e_core.review.triage.workbench import Review

    run = s3e_core.open_run(name)
    suffix = handoff.own_suffix(run) if own_file and output == "-" else _suffix(output)
    is_own = _is_folder(run, output) or handoff.is_own_file(run, suffix, own_file)
    if is_own and not handoff.takes_notes(run):
        _deliver(run, None, output)
        note("This format has no place for a state or a note, so only translations are written.")
        return
    if is_own and words is None and share is None:
        _deliver(run, None, output)
        note("With no budget, the file has the marks and the approval, and no queue.")
        return
    ranking = Review(run).rank(measure, alpha, Scope(**scope))
    queue = ranking.queue(words, share)
    if is_own:
        _deliver(run, queue, output)
    else:
        write(handoff.table_file(run, queue, ranking.measure, suffix), output)
    changes = run.changes()
    note(signature(run, alpha=alpha), stand_in_note(run), changes.describe() if changes else None)
    note(ranking.describe(queue), ranking.left_out, progress.describe_reasons(run, queue))
    note(progress.describe_outside(run, queue))
    note_extent(run)
    if labels := independent_labels(run):
        note(ranking.describe_catch(queue, labels[1]))


def _suffix(output: str) -> str:
    return Path(output).suffix or ".csv"


def _is_folder(run: "Run", output: str) -> bool:
    """Whether the output is a folder. For a run of many files, a new name with no suffix is."""
    from s3e_core.formats.file import is_tree

    path = Path(output)
    is_new = output.endswith("/") or not (path.suffix or path.exists() or output == "-")
    return is_tree(run.manifest.input.name) and (path.is_dir() or is_new)


def _deliver(run: "Run", queue: "pd.DataFrame | None", output: str) -> None:
    from s3e_core.review.assurance import approval
    from s3e_core.review.delivery import handoff
    from s3e_core.review.formats.keyed.dialect import some
    from s3e_core.review.triage.progress import describe_left
    from s3e_core.review.triage.workbench import Review
    from s3e_core.store.outputs import write_delivery

    if _is_folder(run, output):
        write_delivery(Path(output), handoff.own_files(run, queue), run)
    elif output == "-":
        write(handoff.own_file(run, queue), output)
    else:
        write_delivery(Path(output), handoff.own_file(run, queue), run)
    if ids := run.texts["id"][sorted(Review(run).unfinished())].tolist():
        marked = ", with a mark for review" if handoff.takes_notes(run) else ""
        failing = counted(len(ids), "correction", "still fail")
        note(f"{failing} a check{marked}: {some(ids)}.")
    note(describe_left(run), approval.lapse(run))
    if handoff.own_format(run) is handoff.ZIP:
        note(handoff.ONLY_READ)


class MarkOptions(TypedDict, total=False):
    by: Annotated[Name, option("sign the marks with this name")]
    overwrite: Annotated[bool, option("let the file's marks replace stored ones")]
    encoding: Encoding
    sheet: Name


def marks(
    name: RunName,
    file: Annotated[str, option("a queue or audit with verdict or correction, or a delivery")],
    /,
    *,
    as_json: Json = False,
    **options: Unpack[MarkOptions],
) -> None:
    """Read marks back from a table, or from a delivery, whose edits become corrections."""
    from s3e_core.review.assurance import approval

    run = s3e_core.open_run(name)
    returned = run.read_marks(file, **options)
    if as_json:
        print_json(asdict(returned) | {"problems": [each._asdict() for each in returned.problems]})
    note(*returned.replaced, *map(str, returned.problems), returned.describe())
    if returned.conflicts:
        note("To settle the conflicts in the file's favour, add --overwrite.")
    note(approval.lapse(run))


def audit(
    name: RunName,
    /,
    *,
    size: Annotated[Count, option("draw the audit, or change its size")] = None,
    seed: Annotated[Count, option("another seed starts another audit (at first, 0)")] = None,
    output: Annotated[Output, option("write the sample, as .xlsx or .csv")] = None,
    as_json: Json = False,
) -> None:
    """Sample the unreviewed segments, or say how good they are."""
    from s3e_core.review.assurance import audit as auditing
    from s3e_core.review.delivery import handoff
    from s3e_core.review.triage.workbench import Review

    run = s3e_core.open_run(name)
    if size is None and seed is not None:
        raise InputError("--seed draws an audit, so it needs a --size.")
    if as_json and output == "-":
        raise InputError("--json takes standard output. Name a file with -o.")
    if output:
        handoff.table_format(_suffix(output))  # refused before anything is drawn
    if size is not None:
        drawn = auditing.draw(run, size, seed)
        note(auditing.describe_width(len(drawn.sample), len(drawn.population)))
    if output:
        sample, measure = auditing.sample_of(run), Review(run).rank().measure
        write(handoff.table_file(run, sample, measure, _suffix(output), blind=True), output)
    estimate = auditing.estimate(run)
    if as_json:
        print_json(estimate.figures())
    (note if as_json or output else print)(estimate.describe())
    note(*auditing.caveats(run))


def approve(
    name: RunName,
    /,
    *,
    max_error: Annotated[Number, option("the tolerated share of wrong segments")] = None,
    include_suspected: Annotated[bool, option("also those with a suspected error")] = False,
    withdraw: Annotated[bool, option("take the approval back")] = False,
    as_json: Json = False,
) -> None:
    """Approve what the audit shows to be safe to skip."""
    from s3e_core.review.assurance import approval

    run = s3e_core.open_run(name)
    if withdraw == (max_error is not None):
        raise InputError("Give either --max-error, such as 0.05 for 5%, or --withdraw.")
    earlier = approval.stored(run)
    fields: dict[str, Any]
    if max_error is None:
        approval.withdraw(run)
        fields, sentence = {"approved": []}, approval.describe_stored(run)
    else:
        approved = approval.approve(run, max_error, include_suspected)
        fields, sentence = approved.figures(run), approved.describe()
    if as_json:
        print_json(fields)
    (note if as_json else print)(sentence)
    if earlier:
        note(f"The earlier approval of {len(earlier.rows):,} segments no longer stands.")


def report(name: RunName, /, *, output: Output = None) -> None:
    """Write a report of the review, as one HTML page."""
    if Path(output or "").suffix.lower() not in ("", ".html", ".htm"):
        raise InputError("The report is HTML: name it .html. For a PDF, print it from a browser.")
    write(s3e_core.open_run(name).report().encode(), output)


COMMANDS = (review, marks, audit, approve, report)
