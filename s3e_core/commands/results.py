"""Commands that read a scoring run: export, label, blend, compare and review."""

import sys
from argparse import Namespace
from pathlib import Path

from s3e_core.api import open_run
from s3e_core.commands.terminal import assignments, note, write
from s3e_core.errors import InputError
from s3e_core.formats import export as tables
from s3e_core.formats.source import File, Reading


def export(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    kind = args.format or tables.format_of(args.output)
    if kind in ("parquet", "xlsx") and not args.output and sys.stdout.isatty():
        raise InputError(f"{kind} is not text. Name a file with -o.")
    table = run.table(args.alpha, args.estimator)
    if args.with_samples:
        samples = run.samples_table()
        table = table.drop(columns=samples.columns, errors="ignore").join(samples)
    write(tables.export(table, kind), args.output)
    alpha = run.alpha if args.alpha is None else args.alpha
    note(f"{run.signature_with(args.estimator)}|alpha:{alpha:g}")
    if not run.finished:
        note(f"Only {run.done:,} of {len(run):,} segments are scored. `s3e resume` does the rest.")


def label(args: Namespace) -> None:
    from s3e_core.analysis.labelling import attach_labels

    run = open_run(args.run, args.workspace)
    columns = dict(assignments(args.column, "ROLE=NAME"))
    reading = Reading(columns=columns, encoding=args.encoding, quotes=args.quotes, sheet=args.sheet)
    note(*attach_labels(run, File.open(args.file), reading, args.name, args.lower_is_better))


def blend(args: Namespace) -> None:
    from s3e_core.analysis.tuning import save_blend

    save_blend(open_run(args.run, args.workspace), open_run(args.source, args.workspace).blend)
    note(f"'{args.run}' now has the blend of '{args.source}'.")


def compare(args: Namespace) -> None:
    from s3e_core.analysis import comparison

    first, second = (open_run(name, args.workspace) for name in (args.first, args.second))
    result = comparison.compare(
        first, second, args.measure, first.alpha if args.alpha is None else args.alpha
    )
    write(tables.export(result.segments, "csv"), None)
    note(result.summary)


def review(args: Namespace) -> None:
    from s3e_core.analysis.handoff import review_file
    from s3e_core.analysis.review import independent_labels, rank, stand_in_note

    run = open_run(args.run, args.workspace)
    ranking = rank(run, args.measure, args.alpha)
    queue = ranking.queue(args.words, args.share)
    suffix = Path(args.output).suffix.lower().lstrip(".") or "csv"
    kind = "xliff" if suffix in ("xlf", "sdlxliff") else suffix
    write(review_file(run, queue, ranking.measure, kind), args.output)
    note(stand_in_note(run), ranking.describe(queue))
    if not run.finished:
        note(f"Only {run.done:,} of {len(run):,} segments are fully scored so far.")
    if labels := independent_labels(run):
        note(ranking.describe_catch(queue, labels[1]))
