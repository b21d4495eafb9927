"""Commands that read a scoring run: export, pick, alpha, label, direction, blend and compare."""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from s3e_core import open_run
from s3e_core.analysis.columns import plain_entropy_notes
from s3e_core.commands.terminal import assignments, note, note_extent, print_table, write
from s3e_core.errors import AmbiguousInputError, DamagedError, InputError, StoreError, counted
from s3e_core.formats import export as tables
from s3e_core.formats.file import File, Reading
from s3e_core.formats.scores.matching import MATCHES, UnmatchedError
from s3e_core.meanings.corpus import signature
from s3e_core.store.salvage import salvage
from s3e_core.store.workspace import Workspace


def export(args: Namespace) -> None:
    kind = args.format or tables.format_of(args.output)
    if kind in ("parquet", "xlsx") and not args.output and sys.stdout.isatty():
        raise InputError(f"{kind} is not text. Name a file with -o.")
    try:
        run = open_run(args.run, args.workspace)
        _ = run.input_table
    except DamagedError as error:
        raise StoreError(error.message, f" {_salvaged(args, kind)}".rstrip()) from error
    write(
        tables.export(run.table(args.alpha, args.estimator, args.with_samples), kind), args.output
    )
    note(signature(run, args.estimator, args.alpha))
    note(*plain_entropy_notes(run, args.alpha, args.estimator))
    note_extent(run)


def _salvaged(args: Namespace, kind: str) -> str:
    """Write what is left of a run that won't open, and say so."""
    folder = Workspace.at(args.workspace).folder(args.run)
    assert folder
    table, how = salvage(folder, args.alpha, args.estimator)
    if table.empty:
        return ""
    if args.output and Path(args.output).is_file():  # it may be a whole export, or the input
        return f"To export the {len(table):,} rows that can be read, give -o a new name."
    write(tables.export(table, kind), args.output)
    return f"The {len(table):,} rows that could be read were exported ({how})."


def pick(args: Namespace) -> None:
    picks = open_run(args.run, args.workspace).pick(args.similarity, args.alpha)
    lines = "".join(" ".join(text.splitlines()) + "\n" for text in picks.texts)
    write(tables.export(picks.table, "jsonl") if args.json else lines.encode(), args.output)
    if not args.json and (broken := sum(len(text.splitlines()) > 1 for text in picks.texts)):
        note(
            f"The line breaks of {counted(broken, 'pick')} are written as spaces. --json keeps "
            "them."
        )
    note(picks.signature, *picks.notes)


def alpha(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    if args.save is not None and args.save_meanings is not None:
        raise InputError("Give either --save or --save-meanings.")
    if args.save is not None:
        run.save_alpha(args.save, args.similarity)
    if args.save_meanings is not None:
        run.save_meanings_alpha(args.save_meanings, args.similarity)
    rows = [(name, float(own), run.meanings_alpha(name)) for name, own in run.alphas().items()]
    print_table(pd.DataFrame(rows, columns=["similarity", "alpha", "meanings_alpha"]), args.json, 2)


def label(args: Namespace) -> None:
    from s3e_core.analysis.labelling import attach_labels
    from s3e_core.analysis.targets import default_target

    run = open_run(args.run, args.workspace)
    columns = dict(assignments(args.column, "ROLE=NAME"))
    reading = Reading(columns=columns, encoding=args.encoding, quotes=args.quotes, sheet=args.sheet)
    file = File.open(args.file)
    try:
        how = args.name, args.lower_is_better, args.match, args.predictor
        note(*attach_labels(run, file, reading, *how))
    except UnmatchedError as error:
        raise InputError(error.message, f" Choose with --match {'|'.join(MATCHES)}.") from error
    except AmbiguousInputError as error:
        if error.option != "quality":
            raise
        raise InputError(error.message, " Name one with --column quality=NAME.") from error
    if not args.predictor and args.name != default_target(run):
        note(f"Evaluate against them with --against {args.name}.")


def direction(args: Namespace) -> None:
    from s3e_core.analysis.labelling import set_direction

    notes = set_direction(open_run(args.run, args.workspace), args.column, args.better == "lower")
    note(f"In '{args.column}', {args.better} is better.", *notes)


def blend(args: Namespace) -> None:
    from s3e_core.analysis.tuning import save_blend

    run, source = (open_run(name, args.workspace) for name in (args.run, args.source))
    save_blend(run, source.annotations.tuning.blend)
    note(f"'{args.run}' now has the blend of '{args.source}'.")


def compare(args: Namespace) -> None:
    first, second = (open_run(name, args.workspace) for name in (args.first, args.second))
    result = first.compare(second, args.measure, args.alpha, args.systems)
    write(tables.export(result.segments, "csv"), None)
    note(*result.signatures, result.summary, f"Warning: {result.warning}")
