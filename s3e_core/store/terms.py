"""A run's terms, in the annotation `terms.json`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from s3e_core.records import Term
from s3e_core.store.folder import RunFolder


class SavedTerms(NamedTuple):
    terms: tuple[Term, ...]
    name: str  # of the file that they came from


def _terms(held: dict[str, Any]) -> SavedTerms:
    terms = (
        Term(**row | {name: tuple(row[name]) for name in ("allowed", "forbidden")})
        for row in held.get("terms", ())
    )
    return SavedTerms(tuple(terms), held.get("name", ""))


def terms_of(run: RunFolder) -> SavedTerms:
    return run.annotations.read("terms", _terms)


def save_terms(run: RunFolder, terms: Iterable[Term], name: str = "") -> None:
    """In place of those that it has."""
    run.annotations.save("terms", {"terms": list(map(asdict, terms)) or None, "name": name or None})
