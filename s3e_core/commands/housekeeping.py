"""Commands about the workspace: runs, delete, pack, import, project and cache."""

from argparse import Namespace

from s3e_core.commands.terminal import note, write
from s3e_core.commands.wording import in_terminal
from s3e_core.errors import InputError, Message, Option
from s3e_core.store.listing import COLUMNS, list_runs
from s3e_core.store.workspace import Workspace


def runs(args: Namespace) -> None:
    workspace = Workspace.at(args.workspace)
    note(f"Runs in {workspace.path}")
    listed = (COLUMNS, *list_runs(workspace))
    rows = [["–" if cell is None else in_terminal(cell) for cell in row] for row in listed]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def delete(args: Namespace) -> None:
    Workspace.at(args.workspace).delete(args.run)
    note(f"Deleted '{args.run}'.")


def pack(args: Namespace) -> None:
    from s3e_core.analysis import sharing

    run = Workspace.at(args.workspace).locate(args.run)
    write(sharing.pack(run, args.everything), args.output)
    if not args.everything and (lacking := sharing.left_out(run)):
        note(lacking, Message("For a backup, use ", Option("everything"), "."))


def import_(args: Namespace) -> None:
    from s3e_core.api.packs import import_run

    name = import_run(args.file, name=args.name, workspace=args.workspace)
    note(f"Imported '{name}'.")


def project(args: Namespace) -> None:
    from s3e_core import open_run
    from s3e_core.analysis.projection import store_projections

    if Workspace.at(args.workspace).is_example(args.run):
        raise InputError("The example ships with its layouts, and is never written.")
    store_projections(open_run(args.run, args.workspace))


def cache(args: Namespace) -> None:
    store = Workspace.at(args.workspace).cache
    if args.clear:
        store.clear()
    entries, size = store.size()
    print(f"{entries:,} entries, {size / 1e6:,.1f} MB, in {store.folder}")
