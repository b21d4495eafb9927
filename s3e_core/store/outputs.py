"""Writing a file that the user names, without harm to the one that is there."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from s3e_core.errors import InputError, StoreError
from s3e_core.formats.file import fingerprint
from s3e_core.store import files
from s3e_core.store.folder import RunFolder
from s3e_core.store.workspace import Workspace


def write_output(path: Path, data: bytes) -> None:
    """Write a file. One that is there already stays until the new one is whole."""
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


def write_delivery(path: Path, contents: bytes | Mapping[str, bytes], run: RunFolder) -> None:
    """Write a file, or a folder's files by their names. None is written if one is an input."""
    named = {"": contents} if isinstance(contents, bytes) else contents
    outputs = {path / name: data for name, data in named.items()}
    for place in outputs:
        require_no_input(place, run)
    with suppress(OSError, StoreError):  # first, as a kill may come at any moment
        for place, data in outputs.items():
            files.write_bytes(_receipt(place, data), b"", durable=False)
    for place, data in outputs.items():
        if place != path:
            with files.writing(place):
                place.parent.mkdir(parents=True, exist_ok=True)
        write_output(place, data)


def require_no_input(path: Path, run: RunFolder) -> None:
    """Refuse to write `path` if it has an input's place or content.

    An input may have been edited in its place, or moved and renamed. But a delivery may have the
    content of this run's input too, or of the next version's, so it is known by its receipt.
    """
    with files.writing(path):
        real, known = path.resolve(), run.manifest.input.fingerprints
        if not real.is_file():
            return
        place, data = fingerprint(real), real.read_bytes()
        is_ours = _receipt(real, data).exists() or place in run.annotations.read("copies", dict)
        if (
            run.path in real.parents
            or place in known
            or (fingerprint(data) in known and not is_ours)
        ):
            raise InputError(
                f"{path} is an input of the run '{run.name}', or a copy of one. Write to another "
                "name."
            )


def _receipt(path: Path, data: bytes) -> Path:
    """An empty file in the workspace, which says that this content was delivered to this place."""
    return Workspace.at().path / "delivered" / (fingerprint(path.resolve()) + fingerprint(data))
