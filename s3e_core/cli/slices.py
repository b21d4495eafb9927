"""The commands that look at a whole test set: its slices, and a choice of its segments."""

from typing import Annotated

import s3e_core
from s3e_core.cli.options import WHOLE, Json, Name, Names, Output, RunName, option
from s3e_core.cli.terminal import note, note_extent, print_table, write_table

Measure = Annotated[Name, option("default: effective_meanings, if the run has it")]
Where = Annotated[Names, option("only the segments of this slice", "COLUMN=VALUE")]
Search = Annotated[str, option("only the segments with this text", "TEXT")]


def slices(
    name: RunName,
    /,
    *,
    by: Annotated[Name, option("a column of the file, length, document, names or flags")] = None,
    measure: Measure = None,
    where: Where = (),
    search: Search = "",
    as_json: Json = False,
) -> None:
    """Show a measure's mean in each group of a column, or else which groups stand out."""
    from s3e_core.analysis.columns import chosen_measure
    from s3e_core.analysis.selection import matching
    from s3e_core.analysis.slices import left_out
    from s3e_core.analysis.standouts import NONE_CLEAR

    run = s3e_core.open_run(name)
    table = run.slices(by, measure := chosen_measure(run, measure), where=where, search=search)
    if table.empty and not as_json:
        note("No segment is selected." if by else NONE_CLEAR)
    else:
        print_table(table, as_json)
    rows = matching(run, where, search)
    note(run.signature, f"The measure is {measure}.", left_out(run, measure, rows))
    note_extent(run)


def select(
    name: RunName,
    /,
    *,
    count: Annotated[int, WHOLE, option("how many to choose")],
    measure: Measure = None,
    where: Where = (),
    search: Search = "",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Choose segments that are uncertain and unlike each other, for a person to translate."""
    run = s3e_core.open_run(name)
    table = run.select(count, measure, where=where, search=search)
    if as_json and not output:
        print_table(table, as_json)
    else:
        write_table(table, output, "jsonl" if as_json else None)
    note(run.signature, table.attrs["note"])
    note_extent(run)
