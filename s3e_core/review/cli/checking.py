"""The commands that look for errors, and those that give them terms and switches."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict, Unpack

import s3e_core
from s3e_core.cli import scoring
from s3e_core.cli.options import (
    Columns,
    Count,
    Device,
    Encoding,
    Encodings,
    Endpoint,
    File,
    Json,
    Model,
    Names,
    Number,
    Output,
    RunName,
    TableOptions,
    assignments,
    option,
)
from s3e_core.cli.terminal import note, print_json, print_table, progress_bar, write_table
from s3e_core.errors import InputError, counted
from s3e_core.review.judges.kinds import JUDGES

Memory = Annotated[File, option("earlier translations to trust, such as a TMX file")]


class TermOptions(TypedDict, total=False):
    terms: Annotated[File, option("required and forbidden terms, as CSV, xlsx or TBX")]
    memory: Memory


class ScoreOptions(scoring.ScoreOptions, TermOptions, total=False):
    """Those of the core's `score`, with Review's two."""


def score(path: scoring.TestSet, /, **options: Unpack[ScoreOptions]) -> None:
    """Score a test set. The same command again resumes it."""
    scoring.score(path, **options)  # type: ignore[misc]  # it passes on what it doesn't know


class LintOptions(TermOptions, TableOptions, total=False):
    hypothesis: Annotated[File, option("the translations, if PATH holds only the sources", "PATH")]
    pair: Annotated[str, option("such as en-de (default: each pair that the files or paths name)")]
    skip_checks: Annotated[Names, option("leave this check out", name="--skip-check")]
    columns: Columns
    encoding: Encodings


def lint(
    paths: Annotated[list[str], option("files, folders or zips", name="PATH")],
    /,
    *,
    as_json: Json = False,
    **options: Unpack[LintOptions],
) -> int:
    """Check translations with no model. Exits with 1 on a failure."""
    from s3e_core.review.findings.records import Severity

    linted = s3e_core.lint(paths, **options)
    note(*linted.notes)
    if as_json:
        print_json([problem._asdict() for problem in linted.problems])
    for problem in () if as_json else linted.problems:
        print(problem)
    counts = Counter(problem.severity for problem in linted.problems)
    tally = ", ".join(counted(counts[severity], severity) for severity in Severity)
    note(f"Checked {counted(linted.segments, 'segment')}: {tally}.")
    return int(linted.failed)


class JudgeOptions(TypedDict, total=False):
    lower_is_better: Annotated[bool, option("if your own function gives a penalty")]
    model: Annotated[Model, option("a hub id, a folder, or the name that the endpoint knows")]
    endpoint: Endpoint
    words: Annotated[Count, option("only the top of the queue, in source words")]
    share: Annotated[Number, option("the same, as a share of all words")]
    dry_run: Annotated[bool, option("only say what it would cost")]
    device: Device


def judge(
    name: RunName,
    judge: Annotated[str, option(f"{', '.join(JUDGES)}, or [NAME=]MODULE:FUNCTION")],
    /,
    **options: Unpack[JudgeOptions],
) -> None:
    """Add a judge's scores and findings to a run."""
    from s3e_core.api.arguments import named

    with progress_bar() as show:
        run = s3e_core.judge(name, judge, progress=show, **options)
    if options.get("dry_run"):
        return
    judged = run.judged.get(next(iter(named(judge))))
    count, found = (judged.has_verdict.sum(), len(judged.findings)) if judged else (0, 0)
    faults = f", and finds fault with {found:,}" if judge in JUDGES else ""
    note(f"The judge has read {count:,} of {len(run):,} segments{faults}.")


def terms(
    name: RunName,
    file: Annotated[File, option("CSV, xlsx or TBX, in place of the run's terms")] = None,
    /,
    *,
    memory: Memory = None,
    set: Annotated[Names, option("require one; TERM= undoes it", "TERM=TEXT")] = (),
    clear: Sequence[Literal["terms", "memory"]] = (),
    encoding: Encoding = None,
    as_json: Json = False,
    output: Annotated[Output, option("write the terms, as .csv or .xlsx")] = None,
    **reading: Unpack[TableOptions],
) -> None:
    """Give a run its terms or its memory, or list its terms."""
    from s3e_core.formats.file import File, Reading
    from s3e_core.review.api import store_findings
    from s3e_core.review.terms.editing import describe, read_given, store

    run, picked = s3e_core.open_run(name), assignments(set, "TERM=TEXT")
    paths: dict[str, str | None] = {"terms": file, "memory": memory}
    if both := [kind for kind in clear if paths[kind]]:
        raise InputError(f"A file replaces the run's {both[0]}. Leave out --clear, or the file.")
    # Both are read before either is saved.
    read = {kind: read_given(kind, None, run.pair) for kind in map(str, clear)}
    for kind, path in paths.items():
        if path:
            read[kind] = read_given(
                kind, File.open(path, encoding), run.pair, Reading(**reading), run.originals
            )
    for kind, given in read.items():
        store(run, kind, given.fields)
        note(*given.notes)
    for source, translation in picked:
        run.set_term(source, translation or None)
    if read or picked:
        store_findings(run)
    table = run.terms()
    if output:
        write_table(table, output)
    elif as_json or not (read or picked or table.empty):
        print_table(table, as_json)
    note(describe(run))


def checks(
    name: RunName,
    /,
    *,
    off: Annotated[Names, option("switch this check off for the run")] = (),
    on: Annotated[Names, option("switch it on again")] = (),
    as_json: Json = False,
) -> None:
    """Count what each check finds, or switch checks off."""
    import pandas as pd

    from s3e_core.review.findings.switches import kinds, switched_off

    run = s3e_core.open_run(name)
    run.switch_checks(off, on)
    silenced = switched_off(run)
    rows = [
        (check, str(kind.severity), "off" if check in silenced else "on", kind.segments, kind.label)
        for check, kind in kinds(run).items()
    ]
    columns = ["check", "kind", "state", "segments", "meaning"]
    print_table(pd.DataFrame(rows, columns=columns), as_json)


COMMANDS = (lint, judge, terms, checks)
