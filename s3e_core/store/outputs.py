"""Writing a file that the user names, without harm to the one that is there."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from s3e_core.errors import InputError, S3EError
from s3e_core.formats.file import File, Reading, fingerprint
from s3e_core.formats.reading import read_corpus
from s3e_core.store import files
from s3e_core.store.folder import RunFolder
from s3e_core.store.run import Run

_EXPORTED = "sss_chrf"  # a column that every export has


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
    if not path.is_file():
        return
    with files.writing(path):
        real = path.resolve()
        if run.path in real.parents or _is_input(real, run):
            raise InputError(f"{path} is an input of the run '{run.name}'. Give -o another name.")


def _is_input(path: Path, run: RunFolder) -> bool:
    """An input may have been edited in its place since, or moved and renamed."""
    given, kept = run.manifest.input, run.path / "original"
    if fingerprint(path) in given.fingerprints:
        return True
    data, has_name = path.read_bytes(), path.name in (given.name, *given.columns.values())
    if kept.exists() and kept.read_bytes() == data:
        # Written back with no correction, an output is the same as its input, but younger.
        return has_name or path.stat().st_mtime_ns <= kept.stat().st_mtime_ns
    if given.fingerprints:
        return fingerprint(data) in given.fingerprints
    started = datetime.fromisoformat(run.manifest.created).timestamp() + 1
    return path.stat().st_mtime < started and _looks_like_input(path, run, has_name)


def _looks_like_input(path: Path, run: RunFolder, has_name: bool) -> bool:
    """For a run with no fingerprints. Its options for reading are lost, so the name counts too."""
    with suppress(S3EError):
        if isinstance(run, Run):
            corpus = read_corpus(File.open(path), Reading(pair=run.pair), limit=len(run))
            if _EXPORTED in corpus.header and _EXPORTED not in run.extras[0]:
                return False
            sources = [segment.source for segment in corpus.segments]
            return has_name or sources == run.input_table["source"].to_pylist()
    return has_name
