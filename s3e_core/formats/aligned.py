"""Translations, references and scores in files of their own, one line a segment."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from s3e_core.errors import InputError, Option, counted
from s3e_core.formats.catalog import readers
from s3e_core.formats.detection import xml_root
from s3e_core.formats.file import File, is_tree, storable
from s3e_core.formats.lines import read_lines
from s3e_core.formats.table.cells import describe_wordy, read_numbers
from s3e_core.formats.table.systems import stack
from s3e_core.records.test_set import Corpus

PathLike = str | os.PathLike[str]


class Lines(NamedTuple):
    """A file's name, and its text for each segment."""

    name: str
    texts: list[str]


FilesByRole = Mapping[str, Sequence[File]]
LinesByRole = Mapping[str, Sequence[Lines]]


def open_all(given: PathLike | Sequence[PathLike] | None) -> list[File]:
    """Files of the same name are told apart by their folders."""
    paths = [given] if isinstance(given, str | os.PathLike | File) else list(given or ())
    files = [File.open(path) for path in paths if path]
    if len({file.name for file in files}) == len(files) or any(is_tree(f.name) for f in files):
        return files
    named = zip(files, paths, strict=True)
    return [replace(file, name=Path(path).absolute().as_posix()) for file, path in named]


def with_encodings(
    files: FilesByRole, encoding: str | Mapping[str, str] | None, apart: FilesByRole | None = None
) -> dict[str, list[File]]:
    """The files, each with the encoding that the user has named for it.

    A mapping is keyed by a file's name or path, which may lie within a folder or a zip. Its key ""
    stands for every other one of `files`. Those `apart`, such as terms, take only their own.
    """
    named = dict(encoding) if isinstance(encoding, Mapping) else {"": encoding or ""}
    common = named.pop("", None) or None
    opened = readers().opened
    groups = {role: list(map(opened, own)) for role, own in {**files, **(apart or {})}.items()}
    every = [each for group in groups.values() for f in group for each in (f, *(f.members or ()))]

    def is_meant(file: File, key: str) -> bool:
        path = Path(key)
        if file.path and len(path.parts) > 1 and path.exists():
            return file.path == path.resolve()
        return file.name in map(storable, (path.name, path.as_posix(), path.absolute().as_posix()))

    def settled(file: File, outer: str | None) -> File:
        own = next((named[key] for key in reversed(named) if is_meant(file, key)), None)
        own = own or file.encoding
        if outer and not own and len(every) > 1 and not file.members:
            _require_not_utf8(replace(file, encoding=outer))
        own = own or outer
        members = file.members and tuple(settled(member, own) for member in file.members)
        return replace(file, encoding=own, members=members)

    for key in named:
        if not any(is_meant(file, key) for file in every):
            raise InputError(f"An encoding is given for {key}, which is not among the files.")
    return {
        role: [settled(file, common if role in files else None) for file in group]
        for role, group in groups.items()
    }


def _require_not_utf8(file: File) -> None:
    """Most encodings would take a UTF-8 file among the others without complaint, and garble it."""
    with suppress(UnicodeDecodeError):
        if not (
            file.data.isascii() or xml_root(file) or file.data.decode("utf-8-sig") == file.text
        ):
            named = Option("encoding", {"FILE": file.encoding})
            raise InputError(
                f"{file.name} is UTF-8, but {file.encoding} is given for all files.",
                (" Name the file that needs it: ", named, "."),
            )


def read_aligned(file: File) -> Lines:
    if root := xml_root(file):
        raise InputError(f"{file.name} is XML (<{root}>). Give plain text, a line a segment.")
    return Lines(file.name, read_lines(file))


def align(corpus: Corpus, files: LinesByRole, systems: int) -> Corpus:
    """`systems` is the number of rows that a wide table has given each source, or else 0."""
    given = files.get("hypothesis", ())
    if systems and given:
        raise InputError("Give the systems as columns or as files, not both.")
    wanted = systems or len(given) or 1
    if "quality" in files and len(files["quality"]) != wanted:
        raise InputError(
            f"The files give {counted(wanted, 'system')}, but "
            f"{counted(len(files['quality']), 'file')} of scores. Give one for each system, in the "
            "same order."
        )
    if len(files.get("reference", ())) > 1:
        raise InputError("Give one file of references.")
    count, notes = len(corpus.segments) // (systems or 1), list(corpus.notes)
    cells = {
        role: [_cells(corpus, count, role, file, notes) for file in group]
        for role, group in files.items()
    }
    corpus = replace(corpus, notes=tuple(notes))
    if len(given) > 1:
        names = names_of_files([file.name for file in given])
        texts = dict(zip(names, cells.pop("hypothesis"), strict=True))
        corpus = replace(stack(corpus, texts, {}), originals=())
    for role, columns in cells.items():
        segments = tuple(
            replace(segment, **{role: columns[at % len(columns)][at // wanted]})
            for at, segment in enumerate(corpus.segments)
        )
        name = files[role][0].name if len(columns) == 1 else role
        corpus = replace(corpus, segments=segments, columns=corpus.columns | {role: name})
    return corpus


def _cells(corpus: Corpus, count: int, role: str, file: Lines, notes: list[str]) -> list[Any]:
    cells = file.texts
    if len(cells) != count:
        raise InputError(
            f"{corpus.name} has {count:,} segments, but {file.name} has {len(cells):,} lines. "
            "Give one line for each segment, in the same order."
        )
    if role != "quality":
        return [cell or None for cell in cells] if role == "reference" else cells
    values, wordy = read_numbers(file.name, cells)
    notes += describe_wordy(file.name, cells, wordy)
    return values


def names_of_files(paths: Sequence[str]) -> list[str]:
    """What tells the files apart: A and B, for `news.A.de` and `news.B.de`."""
    parts = [re.split(r"(?<=[./])|(?=[./])", path) for path in paths]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({each[end] for each in parts}) == 1:
            for each in parts:
                del each[end]
    names = ["".join(each) for each in parts]
    if len(set(names)) < len(names):
        raise InputError(
            f"Each system is named after its file, but some of these have the same name: "
            f"{', '.join(paths)}. Give each file once, under a name of its own."
        )
    return names
