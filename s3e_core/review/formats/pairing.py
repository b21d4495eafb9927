"""A source whose translations are paired with it by key or by path, and not by line."""

from collections.abc import Sequence
from dataclasses import replace

from s3e_core.errors import InputError, Message, Option
from s3e_core.formats.aligned import FilesByRole, Lines, LinesByRole
from s3e_core.formats.file import File, Reading, is_tree
from s3e_core.records.test_set import Corpus
from s3e_core.review.formats.keyed import read as keyed
from s3e_core.review.formats.keyed.read import keyed_format
from s3e_core.review.formats.tree.locales import named_pair
from s3e_core.review.formats.tree.read import read_tree
from s3e_core.text.languages import find_pair


def read_paired(
    file: File, aligned: FilesByRole, reading: Reading
) -> tuple[Corpus, LinesByRole] | None:
    """A tree or a keyed file with its translation, and the lines of any further files."""
    given, others = aligned.get("hypothesis", ()), [f for own in aligned.values() for f in own]
    if any(is_tree(each.name) for each in (file, *others)):
        if len(others) > len(given[:1]) or not all(is_tree(f.name) for f in (file, *others)):
            raise InputError(
                "A folder or a zip goes only with one other folder or zip, of its translations."
            )
        reading, notes = _with_named_pair(file, given, reading)
        corpus = read_tree(file, next(iter(given), None), reading)
        return replace(corpus, notes=(*corpus.notes, *notes)), {}
    texts = [*given, *aligned.get("reference", ())]
    kinds = {other: own for other in texts if (own := keyed_format(other, reading, is_paired=True))}
    kind = keyed_format(file, reading, is_paired=bool(kinds))
    for other, own in kinds.items():
        if own is not kind:
            raise InputError(
                f"{other.name} is {own.label}, which is paired by key, but {file.name} is not. "
                "Give both in the same format."
            )
    if kind is None:
        return None
    reading, notes = _with_named_pair(file, given, reading)
    target = given[0] if len(given) == 1 and given[0] in kinds else None
    corpus = replace(keyed.read(kind, file, target, reading), name=file.name)

    def lines_of(other: File) -> Lines | File:
        if other in kinds:
            return Lines(other.name, keyed.texts_in(other, corpus, reading, notes))
        return other

    left = {role: own for role, own in aligned.items() if role != "hypothesis" or not target}
    lines = {role: list(map(lines_of, own)) for role, own in left.items()}
    return replace(corpus, notes=(*corpus.notes, *notes)), lines


def _with_named_pair(
    file: File, given: Sequence[File], reading: Reading
) -> tuple[Reading, list[str]]:
    """As in en/ and de/, or en.json and de.json."""
    if reading.pair or len(given) != 1:
        return reading, []
    paths = (
        (each.path.as_posix() + "/" * each.name.endswith("/") if each.path else each.name)
        for each in (file, *given)
    )
    if not (pair := (named := named_pair(*paths)) and find_pair(*named)):
        return reading, []
    said = Message(f"The paths name the pair {pair}", ("; ", Option("pair"), " overrides"), ".")
    return replace(reading, pair=pair), [said]
