"""What a run's translations are held to: the annotations `terms.json` and `memory.json`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from s3e_core.review.terms.termbase import Term
from s3e_core.store.annotations import Fields
from s3e_core.store.folder import RunFolder


class SavedTerms(NamedTuple):
    terms: tuple[Term, ...] = ()
    name: str = ""  # of the file that they came from


class SavedMemory(NamedTuple):
    pairs: tuple[tuple[str, str], ...] = ()  # sources with their translations
    name: str = ""


def terms_of(run: RunFolder) -> SavedTerms:
    return run.annotations.read("terms", SavedTerms)


def memory_of(run: RunFolder) -> SavedMemory:
    return run.annotations.read("memory", SavedMemory)


def terms_fields(terms: Iterable[Term], name: str = "") -> Fields:
    return {"terms": list(map(asdict, terms)) or None, "name": name or None}


def memory_fields(pairs: Iterable[tuple[str, str]], name: str = "") -> Fields:
    return {"pairs": list(pairs) or None, "name": name or None}
