"""The commands that look after the workspace."""

from typing import Annotated

import s3e_core
from s3e_core.cli.options import Name, Output, RunName, option
from s3e_core.cli.terminal import current_workspace, in_terminal, note, write
from s3e_core.errors import InputError, Message, Option


def runs() -> None:
    """List the runs."""
    from s3e_core.store.workspace import LISTING, list_runs

    workspace = current_workspace()
    note(f"Runs in {workspace.path}")
    listed = (LISTING, *list_runs(workspace))
    rows = [["–" if cell is None else in_terminal(cell) for cell in row] for row in listed]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def delete(name: RunName, /) -> None:
    """Delete a run."""
    from s3e_core.pipeline.jobs import require_unfollowed

    require_unfollowed(current_workspace(), name)
    current_workspace().delete(name)
    note(f"Deleted '{name}'.")


def pack(
    name: RunName,
    /,
    *,
    everything: Annotated[bool, option("a backup: input files, memory and names too")] = False,
    output: Output,
) -> None:
    """Write what was scored, with its marks, as a zip."""
    from s3e_core.analysis import sharing

    run = current_workspace().locate(name)
    write(sharing.pack(run, everything), output)
    if not everything and (lacking := sharing.left_out(run)):
        note(lacking, Message("For a backup, use ", Option("everything"), "."))


def import_(file: str, /, *, name: Annotated[Name, option("default: the file's")] = None) -> None:
    """Add a run from a zip file."""
    note(f"Imported '{s3e_core.import_run(file, name=name)}'.")


def project(name: RunName, /) -> None:
    """Store with a run the UMAP of its sources, and of each segment's draws."""
    from s3e_core.analysis.projection import store_projections
    from s3e_core.analysis.source_map import make_map

    if current_workspace().is_example(name):
        raise InputError("The example ships with its layouts, and is never written.")
    store_projections(run := s3e_core.open_run(name))
    make_map(run.path)


def cache(*, clear: Annotated[bool, option("empty it; no run is lost")] = False) -> None:
    """Show the cache's size."""
    store = current_workspace().cache
    if clear:
        store.clear()
    entries, size = store.size()
    print(f"{entries:,} entries, {size / 1e6:,.1f} MB, in {store.folder}")


COMMANDS = (runs, delete, pack, import_, project, cache)
