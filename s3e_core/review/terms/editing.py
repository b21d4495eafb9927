"""Giving a run its terms and its memory, and listing the terms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from s3e_core.errors import InputError, counted
from s3e_core.formats.file import File, Reading
from s3e_core.records.test_set import Original
from s3e_core.review.findings.stored import all_findings
from s3e_core.review.formats.tree.locales import spelt_by
from s3e_core.review.terms.files import check_terms, read_memory, read_terms
from s3e_core.review.terms.stored import memory_fields, memory_of, terms_fields, terms_of
from s3e_core.review.terms.termbase import Term
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Fields
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair


class Given(NamedTuple):
    """A file as read. Its `fields` go into the annotation "terms" or "memory"."""

    fields: Fields
    notes: tuple[str, ...] = ()


def read_given(
    kind: str,
    file: File | None,
    pair: Pair,
    reading: Reading | None = None,
    originals: Iterable[Original] = (),
) -> Given:
    """With no file, the fields take away what the run has.

    The paths of the run's `originals` may name a region, which chooses among the file's.
    """
    reading = reading or Reading()
    if spelt := spelt_by((original.name for original in originals), pair):
        reading = replace(reading, spelt=spelt)
    if file is None:
        return Given(terms_fields(()) if kind == "terms" else memory_fields(()))
    if kind == "terms":
        terms, notes = read_terms(file, pair, reading)
        said = f"{counted(len(terms), 'term', 'were')} read from {file.name}."
        return Given(terms_fields(terms, file.name), (said, *notes))
    pairs, notes = read_memory(file, pair, reading)
    said = f"{counted(len(pairs), 'earlier translation', 'were')} read from {file.name}."
    return Given(memory_fields(pairs, file.name), (said, *notes))


def give(run: Run, kind: str, file: File | None, reading: Reading | None = None) -> tuple[str, ...]:
    """In place of the terms or the memory that the run has. Gives the reader's notes."""
    given = read_given(kind, file, run.pair, reading, run.originals)
    store(run, kind, given.fields)
    return given.notes


def store(run: Run, kind: str, fields: Fields) -> None:
    """Change the terms or the memory. No mark vouches for what only the new ones find."""
    with run.annotations.locked():
        Review(run).pin()
        run.annotations.save(kind, fields)


def set_term(run: Run, source: str, translation: str | None) -> None:
    """Make this the one translation of a source term. None requires none. Forbidden words stay."""
    source, wanted = " ".join(source.split()), " ".join((translation or "").split())
    if not source or (translation is not None and not wanted):
        raise InputError("A term needs a source and a translation.")
    with run.annotations.locked():
        terms, name = terms_of(run)
        held = next((t for t in terms if t.source.casefold() == source.casefold()), Term(source))
        forbidden = tuple(word for word in held.forbidden if word.casefold() != wanted.casefold())
        changed = [term for term in terms if term != held]
        if wanted or forbidden:
            changed.append(replace(held, allowed=(wanted,) * bool(wanted), forbidden=forbidden))
        check_terms("The run", changed)
        store(run, "terms", terms_fields(changed, name if changed else ""))


def terms_table(run: Run) -> pd.DataFrame:
    """Laid out as a file of terms, so that it can be edited and read again."""
    rows = [
        (t.source, " | ".join(t.allowed), " | ".join(t.forbidden), "yes" * t.exact, t.note)
        for t in terms_of(run).terms
    ]
    return pd.DataFrame(rows, columns=[*run.pair, "forbidden", "exact", "note"])


def describe(run: Run) -> str:
    (terms, name), (pairs, memory) = terms_of(run), memory_of(run)
    found = Counter(n for each in all_findings(run).values() for n in {f.name for f in each})
    said = "The run has no terms."
    if terms:
        said = (
            f"The run has {counted(len(terms), 'term')}{f' ({name})' * bool(name)}. "
            f"{counted(found['term_forbidden'], 'segment', 'have')} a forbidden one, and "
            f"{counted(found['term_missing'], 'segment', 'lack')} a required one."
        )
    if pairs:
        said += f" Its memory has {counted(len(pairs), 'translation')} ({memory})."
    if found["inconsistent"] or pairs:
        said += f" {counted(found['inconsistent'], 'segment', 'are')} inconsistent."
    return said
