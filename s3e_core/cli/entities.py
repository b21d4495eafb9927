"""The command that lists a run's names."""

from typing import Annotated, Literal

import s3e_core
from s3e_core.cli.options import Json, Output, RunName, option
from s3e_core.cli.slices import Search, Where
from s3e_core.cli.terminal import note, note_extent, print_table, visible, write_table


def entities(
    name: RunName,
    /,
    *,
    status: Annotated[Literal["missed", "added", "recalled"] | None, option("only these")] = None,
    where: Where = (),
    search: Search = "",
    as_json: Json = False,
    output: Annotated[Output, option("write a table: .csv, .xlsx, .jsonl or .parquet")] = None,
) -> None:
    """List each segment's names, and say how many the translations keep."""
    from s3e_core.analysis import entities as names
    from s3e_core.analysis.selection import matching

    run = s3e_core.open_run(name)
    table, rows = run.entities(where, search), matching(run, where, search).tolist()
    table = table[table["status"] == status] if status else table
    if output:
        write_table(table, output)
    elif as_json:
        print_table(table, as_json)
    elif len(table):
        print_table(table.map(lambda c: visible(c) if isinstance(c, str) else c), digits=2)
    said = names.describe(run, names.names_of(run, rows), *names.s3e_and_recall(run, None, rows))
    note(run.signature, names.describe_method(run), *said)
    note_extent(run)
