"""Carrying a run to another workspace."""

from pathlib import Path

from s3e_core.analysis import sharing
from s3e_core.api.arguments import PathLike
from s3e_core.store import archive
from s3e_core.store.outputs import require_no_input, write_output
from s3e_core.store.workspace import Workspace


def pack(
    name: PathLike, path: PathLike, *, everything: bool = False, workspace: PathLike | None = None
) -> str | None:
    """Write what was scored, with its marks, as a zip file. Gives a note on what is left out.

    With `everything`, the run is whole: its input files, its memory and its reviewers' names too.
    """
    run = Workspace.at(workspace).locate(name)
    require_no_input(Path(path), run)
    write_output(Path(path), sharing.pack(run, everything))
    return None if everything else sharing.left_out(run)


def import_run(
    path: PathLike, *, name: str | None = None, workspace: PathLike | None = None
) -> str:
    """Add a packed run to the workspace. Gives its name, which is by default the file's."""
    name = name or Path(path).stem
    archive.unpack(Path(path), name, Workspace.at(workspace))
    return name
