"""review, marks, audit, approve and report."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from s3e_core import open_run
from s3e_core.commands.terminal import note, note_extent, write
from s3e_core.errors import InputError, counted
from s3e_core.formats.file import File, Reading
from s3e_core.meanings.corpus import signature
from s3e_core.review.assurance import approval
from s3e_core.review.assurance import audit as auditing
from s3e_core.review.delivery import handoff
from s3e_core.review.delivery.read_back import read_marks
from s3e_core.review.delivery.report import report as render_report
from s3e_core.review.formats.tree.members import is_tree
from s3e_core.review.triage import progress
from s3e_core.review.triage.queue import independent_labels, stand_in_note
from s3e_core.review.triage.review import Review
from s3e_core.review.triage.scope import Scope
from s3e_core.review.versions.changes import changes_of
from s3e_core.store.outputs import write_tree
from s3e_core.store.run import Run


def review(args: Namespace) -> None:
    run, suffix = open_run(args.run, args.workspace), _suffix(args.output)
    if args.own_file and args.output == "-":
        suffix = handoff.own_suffix(run)
    is_own = _is_folder(run, args.output) or handoff.is_own_file(run, suffix, args.own_file)
    if is_own and (unfinished := Review(run).unfinished()):
        marked = ", with a mark for review" * handoff.takes_notes(run)
        note(f"{counted(len(unfinished), 'correction', 'still fail')} a check{marked}.")
    if is_own and not handoff.takes_notes(run):
        _deliver(run, None, args.output)
        note("This format has no place for a state or a note, so only translations are written.")
        return
    if is_own and args.words is None and args.share is None:
        _deliver(run, None, args.output)
        note("With no budget, the file has the marks and the approval, and no queue.")
        return
    scope = Scope(
        system=args.system,
        doc=args.doc,
        skip_matches=args.skip_matches,
        skip_checks=tuple(args.skip_check),
        include_unchanged=args.include_unchanged,
    )
    ranking = Review(run).rank(args.measure, args.alpha, scope)
    queue = ranking.queue(args.words, args.share)
    if is_own:
        _deliver(run, queue, args.output)
    else:
        write(handoff.table_file(run, queue, ranking.measure, suffix), args.output)
    changes = changes_of(run)
    note(signature(run, alpha=args.alpha))
    note(stand_in_note(run), changes.describe() if changes else None)
    note(ranking.describe(queue), ranking.left_out)
    note(progress.describe_reasons(run, queue))
    note_extent(run)
    if labels := independent_labels(run):
        note(ranking.describe_catch(queue, labels[1]))


def _is_folder(run: Run, output: str) -> bool:
    """For a run of many files, a name with no suffix is a folder's."""
    path = Path(output)
    is_new = output.endswith("/") or not (path.suffix or path.exists() or output == "-")
    return is_tree(run.manifest.input.name) and (path.is_dir() or is_new)


def _deliver(run: Run, queue: pd.DataFrame | None, output: str) -> None:
    if _is_folder(run, output):
        write_tree(Path(output), handoff.own_files(run, queue), run)
    else:
        write(handoff.own_file(run, queue), output)
    if handoff.own_format(run) is handoff.ZIP:
        note(handoff.ONLY_READ)


def marks(args: Namespace) -> None:
    run, reading = (
        open_run(args.run, args.workspace),
        Reading(encoding=args.encoding, sheet=args.sheet),
    )
    returned = read_marks(run, File.open(args.file), reading, args.overwrite, args.by)
    if args.json:
        _print(asdict(returned) | {"problems": [each._asdict() for each in returned.problems]})
    note(*returned.replaced, *map(str, returned.problems), returned.describe())
    if returned.conflicts:
        note("To settle the conflicts in the file's favour, add --overwrite.")
    note(approval.lapse(run))


def audit(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    if args.size is None and args.seed is not None:
        raise InputError("--seed draws an audit, so it needs a --size.")
    if args.json and args.output == "-":
        raise InputError("--json takes standard output. Name a file with -o.")
    if args.output:
        handoff.table_format(_suffix(args.output))  # refused before anything is drawn
    if args.size is not None:
        drawn = auditing.draw(run, args.size, args.seed)
        note(auditing.describe_width(len(drawn.sample), len(drawn.population)))
    if args.output:
        sample, measure = auditing.sample_of(run), Review(run).rank().measure
        table = handoff.table_file(run, sample, measure, _suffix(args.output), blind=True)
        write(table, args.output)
    estimate = auditing.estimate(run)
    if args.json:
        _print(estimate.figures())
    (note if args.json or args.output else print)(estimate.describe())
    note(*auditing.caveats(run))


def approve(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    if args.withdraw == (args.max_error is not None):
        raise InputError("Give either --max-error, such as 0.05 for 5%, or --withdraw.")
    earlier = approval.stored(run)
    fields: dict[str, Any]
    if args.withdraw:
        approval.withdraw(run)
        fields, sentence = {"approved": []}, approval.describe_stored(run)
    else:
        approved = approval.approve(run, args.max_error, args.include_suspected)
        fields, sentence = approved.figures(run), approved.describe()
    if args.json:
        _print(fields)
    (note if args.json else print)(sentence)
    if earlier:
        note(f"The earlier approval of {len(earlier.rows):,} segments no longer stands.")


def report(args: Namespace) -> None:
    if Path(args.output or "").suffix.lower() not in ("", ".html", ".htm"):
        raise InputError("The report is HTML: name it .html. For a PDF, print it from a browser.")
    write(render_report(open_run(args.run, args.workspace)).encode(), args.output)


def _suffix(output: str) -> str:
    return Path(output).suffix or ".csv"


def _print(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, indent=1, ensure_ascii=False))
