"""A run as one zip file, to carry to another workspace."""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from s3e_core.config import limits
from s3e_core.errors import Command, InputError, StoreError, first_line
from s3e_core.formats.file import unpacked_size
from s3e_core.runtime.hub import Checkpoint, without_path
from s3e_core.store import files, originals
from s3e_core.store.folder import RunFolder
from s3e_core.store.manifest import read_manifest
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, open_folder
from s3e_core.store.writer import damaged_parts

# Only these names are ever unpacked, so none can lead outside the run's folder.
_MEMBER = re.compile(
    rf"manifest\.json|{originals.PATTERN}|annotations/[a-z]+\.json"
    r"|(segments|scores|findings|entities|projections|map|torn|(parts|contrasts|judges/\w+)/\d+)\.parquet"
)


def require_sound(run: RunFolder) -> None:
    """Refuse a run that has a damaged file."""
    _ = run.done, run.input_table, isinstance(run, Run) and run.originals
    if faults := run.annotations.faults:
        raise StoreError(faults[0])
    if damaged := [part.name for part in damaged_parts(run.path)]:
        raise StoreError(
            f"These parts of the run are damaged: {', '.join(damaged)}. Compute them again with ",
            Command("resume"),
            ", and then pack it.",
        )


def pack(run: RunFolder) -> bytes:
    """The whole run as a zip file."""
    require_sound(run)
    return zipped(members(run))


def members(run: RunFolder) -> dict[str, Path]:
    """All of a run's files, by their names in a zip."""
    paths = {path.relative_to(run.path).as_posix(): path for path in run.path.rglob("*")}
    paths |= {f"annotations/{path.name}": path for path in run.annotations.folder.glob("*.json")}
    return {name: path for name, path in paths.items() if _MEMBER.fullmatch(name)}


def zipped(paths: Mapping[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:  # Parquet is compressed
        for name in sorted(paths):
            archive.write(paths[name], name)
    return buffer.getvalue()


def unpack(source: Path | BinaryIO, name: str, workspace: Workspace) -> None:
    path = workspace.run_path(name)
    draft = path.with_name(f".{name}.new")
    with workspace.lock(name):
        if workspace.find(name):
            raise InputError(f"The run '{name}' already exists. Import it under another name.")
        try:
            shutil.rmtree(draft, ignore_errors=True)
            _extract(source, draft)
            _try_opening(draft)
            _find_model_folders(draft, workspace)
            files.patiently(draft.rename, path)
        except (
            *files.DAMAGE,
            TypeError,
            IndexError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise StoreError(
                f"Can't import '{name}' ({first_line(error)}). Give a zip made by ",
                Command("pack"),
                ".",
            ) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _try_opening(folder: Path) -> None:
    try:
        require_sound(open_folder(folder))
    except StoreError as error:  # its remedy is for a run in the workspace
        raise ValueError(first_line(error.__cause__ or error)) from error


def _find_model_folders(folder: Path, workspace: Workspace) -> None:
    """Give a packed run the paths of its models' folders, if a run here used the same files.

    A pack has only the folders' names and hashes.
    """
    manifest, paths = read_manifest(folder), {}
    for name in workspace.names():
        with suppress(StoreError):
            for model in read_manifest(workspace.run_path(name)).models.values():
                packed = Checkpoint(without_path(model.id), model.revision)
                if packed != model and packed in manifest.models.values():
                    paths[packed.id] = model.id
    if paths:
        manifest.renaming(lambda model: paths.get(model, model)).write(folder)


def _extract(source: Path | BinaryIO, folder: Path) -> None:
    with zipfile.ZipFile(source) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        for member in members:
            if not _MEMBER.fullmatch(member.filename):
                raise ValueError(f"it holds '{member.filename[:60]}', which is no part of a run")
        size = unpacked_size(*members)
        limits.enforce(
            size, limits.RUN_BYTES, "The unpacked size in bytes", "Copy the folder instead."
        )
        with files.writing(folder):
            archive.extractall(folder, members)
