"""Writing a file that the user names, without harm to the one that is there."""

import shutil
from datetime import datetime
from pathlib import Path

from s3e_core.errors import InputError
from s3e_core.store import files
from s3e_core.store.folder import RunFolder


def write_output(path: Path, data: bytes) -> None:
    """The old file stays unless the new one is whole."""
    with files.writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(data)
            return
        path = path.resolve()
        draft = path.with_name(f".{path.name}.new")
        try:
            draft.write_bytes(data)
            if path.exists():
                path.open("ab").close()  # a rename would replace even a file that is read-only
                shutil.copymode(path, draft)
            files.patiently(draft.replace, path)
        finally:
            draft.unlink(missing_ok=True)


def require_not_input(path: Path, run: RunFolder) -> None:
    if path.is_file() and (_is_input(path.resolve(), run) or run.path in path.resolve().parents):
        raise InputError(f"{path} is an input of the run '{run.name}'. Give -o another name.")


def _is_input(path: Path, run: RunFolder) -> bool:
    """A run keeps its inputs' names, not their paths. Any file made from it is younger."""
    given, kept = run.manifest.input, run.path / "original"
    if path.name not in (given.name, *given.columns.values()):
        return False
    is_older = path.stat().st_mtime < datetime.fromisoformat(run.manifest.created).timestamp() + 1
    return is_older or (kept.exists() and kept.read_bytes() == path.read_bytes())
