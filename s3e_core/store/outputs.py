"""Writing a file that the user names, without harm to the one that is there."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from s3e_core.errors import InputError, StoreError
from s3e_core.formats.file import fingerprint
from s3e_core.store import files
from s3e_core.store.folder import RunFolder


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


def write_tree(folder: Path, contents: Mapping[str, bytes], run: RunFolder) -> None:
    """Write files into `folder`, by their names. None is written if one would replace an input."""
    with ExitStack() as stack:
        for name in contents:
            stack.enter_context(sparing_inputs(folder / name, run))
        for name, data in contents.items():
            with files.writing(folder / name):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_output(folder / name, data)


@contextmanager
def sparing_inputs(path: Path, run: RunFolder) -> Iterator[None]:
    """Around the writing of `path`: refuse it if it has an input's place or content.

    An input may have been edited in its place, or moved and renamed. But a file that is written
    back with no correction has its input's content too, so the run notes the places of those.
    """
    with files.writing(path):
        real, known = path.resolve(), set(run.manifest.input.fingerprints)
        place = fingerprint(real)
        is_copy = _has_content(real, known) and place not in run.annotations.read("copies", dict)
        if real.is_file() and (run.path in real.parents or place in known or is_copy):
            raise InputError(f"{path} is an input of the run '{run.name}'. Write to another name.")
    yield
    with suppress(OSError, StoreError):  # the output is whole, even if the run is read-only
        if _has_content(real, known):
            run.annotations.save("copies", {place: True})


def _has_content(path: Path, known: set[str]) -> bool:
    return path.is_file() and fingerprint(path.read_bytes()) in known
