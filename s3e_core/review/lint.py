"""Every finder that needs no model, on files and with no run."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from typing import NamedTuple, TypeVar

from s3e_core.config.settings import require_choice
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option, Part
from s3e_core.formats.aligned import PathLike, open_all, with_encodings
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import File, Reading, is_tree
from s3e_core.formats.reading import read_corpus
from s3e_core.records.test_set import Corpus
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import FINDERS, explained, find
from s3e_core.review.findings.records import Severity
from s3e_core.review.formats.catalog import WRITERS
from s3e_core.review.formats.keyed.read import keyed_format
from s3e_core.review.formats.tree.locales import spelt_by
from s3e_core.review.formats.tree.read import read_each_language
from s3e_core.review.terms.files import read_memory, read_terms
from s3e_core.text.languages import Pair, parse_pair

Held = TypeVar("Held")
Languages = tuple[Pair | None, str]  # a pair, and how it is spelt with its region


class Problem(NamedTuple):
    """`key` is the segment's id where its file has no keys."""

    file: str
    key: str
    severity: Severity
    name: str
    message: str
    source: str
    hypothesis: str

    def __str__(self) -> str:
        line = f"{self.file}:{self.key}: {self.severity}: {self.message} [{self.name}]"
        return "".join(c if c.isprintable() or c == "\u00a0" else ascii(c)[1:-1] for c in line)


@dataclass(frozen=True, slots=True)
class Linted:
    problems: list[Problem]
    segments: int  # that were checked
    notes: list[str]

    @property
    def failed(self) -> bool:
        return any(problem.severity is Severity.FAILURE for problem in self.problems)


def lint(
    paths: PathLike | Sequence[PathLike],
    *,
    hypothesis: PathLike | None = None,
    terms: PathLike | None = None,
    memory: PathLike | None = None,
    pair: str | None = None,
    skip_checks: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | Mapping[str, str] | None = None,
    quotes: str | None = None,
    sheet: str | None = None,
) -> Linted:
    """Check files, folders or zips. With no `pair`, each of their target languages is checked."""
    skipped = {skip_checks} if isinstance(skip_checks, str) else set(skip_checks)
    for name in skipped:
        require_choice(name, list(FINDERS), "check")
    reading = Reading(
        columns=dict(columns or {}),
        quotes=quotes,
        sheet=sheet,
        pair=parse_pair(pair) if pair else None,
        spelt=pair or "",
    )
    given = list(dict.fromkeys([paths] if isinstance(paths, str | os.PathLike) else paths))
    opened = {"paths": list(map(File.open, given)), "hypothesis": open_all(hypothesis)}
    files = with_encodings(opened, encoding, {"terms": open_all(terms), "memory": open_all(memory)})
    if not given or (hypothesis and len(given) > 1):
        raise InputError("Give one path of sources", (" for ", Option("hypothesis")), ".")
    corpora = list(_corpora(given, files["paths"], files["hypothesis"], reading))
    if all(s.hypothesis is None for corpus in corpora for s in corpus.segments):
        raise InputError(
            "There are no translations to check. Give a folder with both languages",
            (", or name the translations with ", Option("hypothesis")),
            ".",
        )
    notes = [_fitting(note) for corpus in corpora for note in corpus.notes]
    pairs = [_languages_of(corpus, reading.spelt) for corpus in corpora]
    by_pair = _by_pair(read_terms, files["terms"], pairs, notes)
    memories = _by_pair(read_memory, files["memory"], pairs, notes)
    problems, checked = [], 0
    for corpus, languages in zip(corpora, pairs, strict=True):
        segments = (replace(s, hypothesis=s.hypothesis or "") for s in corpus.segments)
        project = Project(
            pair=corpus.pair or Pair("und", "und"),
            segments=dict(enumerate(segments)),
            terms=by_pair.get(languages, ()),
            memory=memories.get(languages, ()),
        )
        for case in project.cases():
            own, checked = case.segment, checked + 1
            place, texts = (own.file, own.key or own.id), (own.source, case.translation)
            problems += [
                Problem(*place, found.severity, found.name, str(found), *texts)
                for found in explained(find(case))
                if found.name not in skipped
            ]
    return Linted(problems, checked, list(dict.fromkeys(notes)))


def _corpora(
    paths: Sequence[PathLike], files: list[File], translations: list[File], reading: Reading
) -> Iterator[Corpus]:
    """Several paths are one tree, so that en.json finds de.json. A table stands alone."""
    members: list[File] = []
    for path, file in zip(paths, files, strict=True):
        typed = os.fspath(path).replace(os.sep, "/").rstrip("/")
        named = file if is_tree(file.name) else replace(file, name=typed)
        if len(files) == 1 or _is_table(file, reading):
            yield from _languages(named, translations, reading)
        elif file.members is None:
            members.append(named)
        else:
            members += [replace(each, name=f"{typed}/{each.name}") for each in file.members]
    if members:
        yield from read_each_language(File("the input", b"", members=tuple(members)), reading)


def _is_table(file: File, reading: Reading) -> bool:
    if file.members is not None or keyed_format(file, reading, is_paired=True):
        return False
    return not ((kind := format_of(file)) and kind.read and kind.name in WRITERS)


def _languages(file: File, translations: list[File], reading: Reading) -> Iterator[Corpus]:
    if file.members is not None and not translations:
        yield from read_each_language(file, reading)
        return
    aligned = {"hypothesis": translations}
    try:
        yield read_corpus(file, reading, aligned=aligned)
    except AmbiguousInputError as error:
        sources = {parse_pair(each).source for each in error.choices if error.option == "pair"}
        if reading.pair or len(sources) != 1:
            raise
        for choice in error.choices:
            chosen = replace(reading, pair=parse_pair(choice), spelt=choice)
            corpus = read_corpus(file, chosen, aligned=aligned)
            named = (replace(s, file=f"{s.file} ({choice})") for s in corpus.segments)
            yield replace(corpus, segments=tuple(named))


def _languages_of(corpus: Corpus, spelt: str) -> Languages:
    paths = (original.name for original in corpus.originals)
    return (corpus.pair, (corpus.pair and spelt_by(paths, corpus.pair)) or spelt)


def _by_pair(
    read: Callable[[File, Pair, Reading], tuple[Held, tuple[str, ...]]],
    files: list[File],
    pairs: list[Languages],
    notes: list[str],
) -> dict[Languages, Held]:
    """Among several languages, it is no error that the terms or the memory lack some."""
    found: dict[Languages, Held] = {}
    errors = []
    for pair, spelt in dict.fromkeys(pairs) if files else ():
        if pair is None:
            raise InputError(
                f"To use {files[0].name}, name the languages with ", Option("pair"), "."
            )
        try:
            found[pair, spelt], said = read(files[0], pair, Reading(spelt=spelt))
            notes += said
        except InputError as error:
            errors.append(error)
            notes.append(f"{files[0].name} is not used for {pair}: {error}")
    if errors and not found:
        raise errors[0]
    return found


def _fitting(note: str) -> str:
    """Without its asides on options that only scoring has."""

    def fits(part: Part) -> bool:
        named = (p.argument for p in part if isinstance(p, Option)) if type(part) is tuple else ()
        return {*named} <= {*signature(lint).parameters}

    return Message(*filter(fits, note.parts)) if isinstance(note, Message) else note
