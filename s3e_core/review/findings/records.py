"""What a finder or a judge says of a translation."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import NamedTuple

from s3e_core.records.draws import Span


class Severity(StrEnum):
    """Gravest first."""

    FAILURE = "failure"  # almost never intended: it leads the queue, and bars approval
    REASON = "reason"  # suspected, for a person to judge
    CAUTION = "caution"  # may well be right

    @property
    def column(self) -> str:
        """Of the export, and of a ranking."""
        return "checks" if self is Severity.FAILURE else f"{self}s"


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is wrong with a translation, or may be.

    A finder gives the first fields, and its row in the table of finders gives the rest.
    """

    sentence: str  # plain text, which quotes the user's
    source_spans: tuple[Span, ...] = ()
    translation_spans: tuple[Span, ...] = ()
    fix: str | None = None  # a whole translation without the fault
    _: KW_ONLY
    name: str = ""
    label: str = ""
    severity: Severity = Severity.REASON

    def __str__(self) -> str:
        is_all = self.sentence == f"{self.label}."
        return self.sentence if is_all else f"{self.label}: {self.sentence}"


class Verdict(NamedTuple):
    """What a judge says of one segment: a value for each of its columns, and its findings."""

    scores: dict[str, float]
    findings: tuple[Finding, ...] = ()
