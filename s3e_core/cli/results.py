"""The commands that read a scoring run, or attach scores to it."""

import sys
from pathlib import Path
from typing import Annotated, Literal, Unpack

from cyclopts import Parameter

import s3e_core
from s3e_core.cli.options import (
    Alpha,
    Columns,
    Device,
    Encoding,
    Estimator,
    Json,
    LowerIsBetter,
    Name,
    Names,
    Number,
    Output,
    RunName,
    TableOptions,
    option,
)
from s3e_core.cli.terminal import (
    current_workspace,
    note,
    note_extent,
    print_table,
    progress_bar,
    write,
    write_table,
)
from s3e_core.errors import AmbiguousInputError, DamagedError, InputError, StoreError, counted
from s3e_core.formats.catalog import EXPORTS


def export(
    name: RunName,
    /,
    *,
    alpha: Alpha = None,
    estimator: Estimator = None,
    format: Annotated[Name, option("default: by -o, or csv", choices=list(EXPORTS))] = None,
    with_samples: Annotated[bool, option("add the draws; reads back in as input")] = False,
    output: Output = None,
) -> None:
    """Write a run's table, one row a segment."""
    from s3e_core.analysis.columns import plain_entropy_notes
    from s3e_core.formats.export import format_of
    from s3e_core.meanings.corpus import signature

    kind = format or format_of(output)
    if kind in ("parquet", "xlsx") and not output and sys.stdout.isatty():
        raise InputError(f"{kind} is not text. Name a file with -o.")
    try:
        run = s3e_core.open_run(name)
        _ = run.input_table
    except DamagedError as error:
        outcome = _export_what_is_left(name, alpha, estimator, output, kind)
        raise StoreError(error.message, f" {outcome}".rstrip()) from error
    write_table(run.table(alpha, estimator, with_samples), output, kind)
    note(signature(run, estimator, alpha), *plain_entropy_notes(run, alpha, estimator))
    note_extent(run)


def _export_what_is_left(
    name: str, alpha: float | None, estimator: str | None, output: str | None, kind: str
) -> str:
    """Write the readable rows of a run that won't open. Gives a sentence on what was done."""
    from s3e_core.store.salvage import salvage

    folder = current_workspace().folder(name)
    assert folder
    table, how = salvage(folder, alpha, estimator)
    if table.empty:
        return ""
    if output and Path(output).is_file():  # it may be a whole export, or the input
        return f"To export the {len(table):,} rows that can be read, give -o a new name."
    write_table(table, output, kind)
    return f"The {len(table):,} rows that could be read were exported ({how})."


def pick(
    name: RunName,
    /,
    *,
    similarity: Annotated[Name, option("the utility (default: the run's first)")] = None,
    alpha: Annotated[Number, option("0 leaves it unscaled (default: the run's α)")] = None,
    as_json: Annotated[Json, option("JSON Lines, with ids, sources and own translations")] = False,
    output: Output = None,
) -> None:
    """Pick each segment's most central draw (MBR), one a line."""
    picks = (run := s3e_core.open_run(name)).pick(similarity, alpha)
    if as_json:
        write_table(picks.table, output, "jsonl")
    else:
        write("".join(" ".join(text.splitlines()) + "\n" for text in picks.texts).encode(), output)
        if broken := sum(len(text.splitlines()) > 1 for text in picks.texts):
            which = counted(broken, "pick")
            note(f"The line breaks of {which} are written as spaces. --json keeps them.")
    note(picks.signature, *picks.notes)
    note_extent(run)


class LabelOptions(TableOptions, total=False):
    predictor: Annotated[bool, option("a model's scores, to use as a measure")]
    match: Annotated[Literal["id", "order", "source"], option("default: by id, or else by order")]
    columns: Columns
    encoding: Encoding
    lower_is_better: LowerIsBetter


def label(
    run_name: RunName,
    file: Annotated[str, option("a number a line, a table, or comet-score's output")],
    /,
    *,
    name: Annotated[str, option("the name of the new column")] = "quality",
    **options: Unpack[LabelOptions],
) -> None:
    """Attach quality scores to a run."""
    from s3e_core.analysis.targets import default_target
    from s3e_core.formats.matching import MATCHES, UnmatchedError

    run = s3e_core.open_run(run_name)
    try:
        note(*run.label(file, name, **options))
    except UnmatchedError as error:
        raise InputError(error.message, f" Choose with --match {'|'.join(MATCHES)}.") from error
    except AmbiguousInputError as error:
        if error.option != "quality":
            raise
        raise InputError(error.message, " Name one with --column quality=NAME.") from error
    if not options.get("predictor") and name != default_target(run):
        note(f"Evaluate against them with --against {name}.")


def direction(name: RunName, column: str, better: Literal["lower", "higher"], /) -> None:
    """Say which way a column of scores points."""
    notes = s3e_core.open_run(name).set_direction(column, better == "lower")
    note(f"In '{column}', {better} is better.", *notes)


def blend(name: RunName, /, *, source: Annotated[str, Parameter("--from", metavar="RUN")]) -> None:
    """Give a run the blend that was saved with another."""
    from s3e_core.analysis.tuning import save_blend

    save_blend(s3e_core.open_run(name), s3e_core.open_run(source).annotations.tuning.blend)
    note(f"'{name}' now has the blend of '{source}'.")


def compare(
    first: Annotated[str, option("a run")],
    second: Annotated[str, option("another run")],
    /,
    *,
    measure: Annotated[Name, option("default: sss_embedding, if both have it")] = None,
    alpha: Alpha = None,
    system: Annotated[Names, option("for each run with several")] = (),
    meanings: Annotated[bool, option("pool their draws, and say where they disagree")] = False,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Compare two runs on the same sources."""
    if meanings and (measure or system or alpha is not None):
        raise InputError(
            "--meanings compares the draws themselves, at the first run's α of meanings. "
            "Leave out --measure, --alpha and --system."
        )
    run, other = s3e_core.open_run(first), s3e_core.open_run(second)
    if meanings:
        with progress_bar() as progress:
            pooled = run.compare_meanings(other, device=device, progress=progress)
        table, notes = pooled.segments, [*pooled.signatures, pooled.summary]
        notes += [f"'{r.name}' is unfinished. {r.extent}" for r in (run, other) if r.extent]
    else:
        result = run.compare(other, measure, alpha, system)
        table, notes = result.segments, [*result.signatures, result.summary, result.quadrants]
        notes.append(result.warning and f"Warning: {result.warning}")
    if as_json:
        print_table(table, as_json)
    else:
        write_table(table, None)
    note(*notes)


COMMANDS = (export, pick, label, direction, blend, compare)
