"""The table of reasons."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from s3e_core.findings.case import Case, Finding, Span
from s3e_core.findings.chatter import chatter
from s3e_core.findings.gaps import addition, omission
from s3e_core.findings.language import wrong_language
from s3e_core.findings.negation import negation
from s3e_core.findings.repetition import repetition
from s3e_core.findings.unrelated import unrelated
from s3e_core.review.reasons.rivals import rival_meanings


class Kind(NamedTuple):
    label: str
    find: Callable[[Case], Finding | None]
    unless: tuple[str, ...] = ()  # reasons above it that would explain the same signs


REASONS = {
    "wrong_language": Kind("Wrong language", wrong_language),
    "unrelated": Kind("Unrelated to the source", unrelated, ("wrong_language",)),
    "omission": Kind("Something left out", omission),
    "repetition": Kind("Words repeated", repetition),
    "chatter": Kind("Comment by the engine", chatter),
    "addition": Kind("Something added", addition, ("repetition", "chatter")),
    "negation": Kind(
        "Negation changed",
        negation,
        ("wrong_language", "unrelated", "omission", "repetition", "chatter", "addition"),
    ),
    "rival_meanings": Kind("Rival meanings", rival_meanings),
}


@dataclass(frozen=True, slots=True)
class Reason:
    """A suspicion, never a verdict. Spans are (start, end) in characters, and may be absent."""

    name: str
    sentence: str  # plain text, which quotes the user's words
    source_spans: tuple[Span, ...] = ()
    translation_spans: tuple[Span, ...] = ()

    @property
    def label(self) -> str:
        return REASONS[self.name].label


def find_reasons(case: Case) -> list[Reason]:
    """Their spans point into the case's texts."""
    found: dict[str, Finding] = {}
    for name, kind in REASONS.items():
        if found.keys().isdisjoint(kind.unless) and (finding := kind.find(case)):
            found[name] = finding
    return [Reason(name, *finding) for name, finding in found.items()]
