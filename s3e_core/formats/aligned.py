"""Translations, references and scores in files of their own."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.formats.catalog import readers
from s3e_core.formats.detection import xml_root
from s3e_core.formats.file import File, Reading, is_tree, storable
from s3e_core.formats.matching import matched
from s3e_core.formats.pairs import of_other_pairs
from s3e_core.formats.rows import ask_for_column, read_rows, readable_format
from s3e_core.formats.scores import read_labels
from s3e_core.formats.table.cells import as_text, read_logprob, read_samples
from s3e_core.formats.table.columns import TEXTS, candidates, language_of, normalise
from s3e_core.formats.table.read import lists_draws, rows_of_pair
from s3e_core.formats.table.systems import names_of_files, stack
from s3e_core.records.test_set import Corpus, Segment

PathLike = str | os.PathLike[str]


class Lines(NamedTuple):
    """A file's name, and its text for each segment, perhaps with the fields of its draws."""

    name: str
    texts: list[str]
    draws: Sequence[dict[str, Any]] = ()


FilesByRole = Mapping[str, Sequence[File]]
LinesByRole = Mapping[str, Sequence[Lines | File]]  # a file is still to be read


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
        path = Path(key.removesuffix(".gz"))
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


def has_columns(file: File, name: str) -> bool:
    """Whether a column's `name` can be meant for this file."""
    first = "" if readable_format(file) else file.text.partition("\n")[0]
    return bool(readable_format(file)) or "\t" in first or first.strip() == name


def align(corpus: Corpus, files: LinesByRole, reading: Reading, systems: int) -> Corpus:
    """`systems` is the number of rows that a wide table has given each source, or else 0."""
    given = files.get("hypothesis", ())
    if systems and given:
        raise InputError("Give the systems as columns or as files, not both.")
    if len(files.get("reference", ())) > 1:
        raise InputError("Give one file of references.")
    wanted, notes = systems or len(given) or 1, list[str]()
    sources = _of_system(corpus.segments[::systems]) if systems else corpus.segments
    has_ids = "id" in corpus.columns or any(s.id != str(n) for n, s in enumerate(sources, 1))
    reading = replace(reading, pair=corpus.pair, systems=(), header=True)
    read = {
        role: [
            _lines(f, role, _for(f, role, reading), sources, has_ids, notes)
            if isinstance(f, File)
            else f
            for f in files.get(role, ())
        ]
        for role in ("hypothesis", "reference")
    }
    if len(given) > 1:
        if drawn := [own.name for own in read["hypothesis"] if own.draws]:
            raise InputError(f"{drawn[0]} has draws, and a run has one engine's. Give it alone.")
        texts = [own.texts for own in read.pop("hypothesis")]
        names = names_of_files([file.name for file in given])
        corpus = replace(stack(corpus, dict(zip(names, texts, strict=True)), {}), originals=())
    for role, own in ((role, group[0]) for role, group in read.items() if group):
        cells = [{role: text or (None if role == "reference" else "")} for text in own.texts]
        for cell, draws in zip(cells, own.draws, strict=False):
            cell |= draws
        corpus = _filled(corpus, role, own.name, [cell for cell in cells for _ in range(wanted)])
    if scores := [file for file in files.get("quality", ()) if isinstance(file, File)]:
        name = Path(given[0].name).stem if len(given) == 1 else "quality"
        values = _scores(scores, name, reading, corpus.segments, wanted, has_ids, notes)
        name = scores[0].name if len(scores) == 1 else "quality"
        corpus = _filled(corpus, "quality", name, [{"quality": value} for value in values])
    return replace(corpus, notes=(*corpus.notes, *dict.fromkeys(notes)))


def _filled(corpus: Corpus, role: str, name: str, cells: list[dict[str, Any]]) -> Corpus:
    segments = tuple(replace(s, **cell) for s, cell in zip(corpus.segments, cells, strict=True))
    return replace(corpus, segments=segments, columns=corpus.columns | {role: name})


def _of_system(segments: Sequence[Segment]) -> list[Segment]:
    """One system's rows, under the ids of their sources."""
    return [replace(s, id=s.id.removesuffix(f"/{s.extras['system']}")) for s in segments]


def _for(file: File, role: str, reading: Reading) -> Reading:
    """Of the columns that the user has named, those that are meant for this file too."""
    named = {
        key: name for key, name in reading.columns.items() if key == "id" or (key == role and name)
    }
    if role in named and not has_columns(file, named[role]):
        del named[role]
    return replace(reading, columns=named)


def text_columns(role: str, header: list[str], reading: Reading) -> list[str]:
    """The columns that could fill a role, in a file that is given for it."""
    target = reading.pair and reading.pair.target
    if role in reading.columns:
        return candidates(role, header, reading)
    own = replace(reading, pair=None)
    return (
        candidates(role, header, own)
        or candidates("hypothesis", header, own)
        or [name for name in header if target and language_of(name) == target]
        or [name for name in header if normalise(name) in TEXTS]
    )


def _lines(
    file: File,
    role: str,
    reading: Reading,
    segments: Sequence[Segment],
    has_ids: bool,
    notes: list[str],
) -> Lines:
    def test(cells: list[str]) -> int:
        return len(text_columns(role, cells, reading))

    table = read_rows(file, reading, test, role)
    kept, _ = rows_of_pair(file.name, table.rows, reading)
    notes += [*table.notes, *of_other_pairs(len(table.rows) - len(kept), "row")]
    table = table._replace(rows=[table.rows[at] for at in kept])
    if len(found := text_columns(role, table.header, reading)) != 1 and table.rows:
        raise ask_for_column(file, role, Option("columns", {role: "NAME"}), table.header)
    rows, said = matched(file.name, table, reading, segments, None, has_ids)
    notes += said
    if len(table.header) > 1 and not candidates(role, found, reading):
        notes.append(f"Of {file.name}, the column '{found[0]}' is read.")
    texts = [as_text(file.name, role, row.get(found[0])) or "" for row in rows]
    if table.header == [role] and all("\t" in text for text in texts):
        notes.append(
            Message(
                f"Every line of {file.name} has a tab, and is read whole.",
                (" For one column, give its number, as in ", Option("columns", {role: "2"}), "."),
            )
        )
    if role == "reference" or not lists_draws(rows):
        return Lines(file.name, texts)
    draws = [
        {
            "samples": read_samples(where, row.get("samples") or []),
            "hypothesis_logprob": read_logprob(where, row.get("hypothesis_logprob")),
        }
        for number, row in enumerate(rows, 1)
        if (where := f"{file.name}, segment {number}")
    ]
    return Lines(file.name, texts, draws)


def _scores(
    files: list[File],
    name: str,
    reading: Reading,
    segments: Sequence[Segment],
    systems: int,
    has_ids: bool,
    notes: list[str],
) -> list[float | None]:
    """From a file for each system, or from one that names them."""
    too_few = InputError(
        f"The files give {counted(systems, 'system')}, but {counted(len(files), 'file')} of "
        "scores. Give one for each system, in the same order."
    )
    if len(files) not in (1, systems):
        raise too_few
    values: list[float | None] = [None] * len(segments)
    names = [str(s.extras["system"]) for s in segments[:systems]] if len(files) > 1 else []
    for at, file in enumerate(files):
        own = segments if len(files) == 1 else _of_system(segments[at :: len(files)])
        refusal = too_few if len(files) < systems else None
        labels = read_labels(
            file, _for(file, "quality", reading), own, name, None, has_ids, refusal
        )
        values[at :: len(files)] = labels.values
        notes += labels.notes
        if (theirs := _named_in(labels.system, names)) and names[at] not in theirs:
            raise InputError(
                f"{file.name} has the scores of {theirs[0]}, but is given for {names[at]}. "
                "Give the files of scores in the systems' order."
            )
    return values


def _named_in(said: str, systems: list[str]) -> list[str]:
    """Those that a name or a path has as a part. A number names none: tools count differently."""

    def parts(name: str) -> str:
        return re.sub(r"[./\\]", "/", f"/{normalise(name)}/")

    return [name for name in systems if not name.isdigit() and parts(name) in parts(said)]
