"""Errors as MQM has them (a span, a category and a severity), as findings and as a penalty."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal
from unicodedata import normalize

import regex
from pydantic import BaseModel, BeforeValidator, ValidationError

from s3e_core.records.draws import Span
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.store.annotations import Fields
from s3e_core.store.run import Run

WEIGHTS = {"critical": 25, "major": 5, "minor": 1}
LOWER = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Error(BaseModel):
    text: str
    severity: Annotated[Literal["critical", "major", "minor"], LOWER]


class _Located(Error):
    start: int = 0
    end: int = 0


def penalty(severities: Iterable[str]) -> float:
    return float(min(sum(WEIGHTS[severity] for severity in severities), WEIGHTS["critical"]))


def places(quote: str, text: str) -> tuple[Span, ...]:
    """Wherever the text has these words: as whole words if it can, and in the same case."""
    words = r"\s+".join(map(regex.escape, quote.split()))
    for case in (0, regex.IGNORECASE) if words else ():
        for pattern in (rf"(?<!\w){words}(?!\w)", words):
            if spans := tuple(match.span() for match in regex.finditer(pattern, text, case)):
                return spans
    return ()


def error_finding(
    judge: str,
    label: str,
    severity: str,
    sentence: str,
    source_spans: tuple[Span, ...] = (),
    translation_spans: tuple[Span, ...] = (),
) -> Finding:
    """A major or critical error is a reason, and a minor one a caution."""
    is_minor = severity == "minor"
    return Finding(
        sentence,
        source_spans,
        translation_spans,
        name=f"{judge}_minor" if is_minor else f"{judge}_error",
        label=f"{label} finds {'a minor' if is_minor else 'an'} error",
        severity=Severity.CAUTION if is_minor else Severity.REASON,
    )


def span_findings(judge: str, errors: Iterable[Any], translation: str) -> list[Finding]:
    """From xCOMET's errors, less those that are malformed or quote another translation."""
    findings = []
    for fields in errors:
        try:
            error = _Located.model_validate(fields)
        except ValidationError:
            continue
        # Its offsets take in the space before a word. Its text has been through a tokenizer.
        held = translation[max(error.start, 0) : error.end]
        start, words = max(error.start, 0) + len(held) - len(held.lstrip()), held.strip()
        fits = words and normalize("NFKC", words).split() == error.text.split()
        if spans := ((start, start + len(words)),) if fits else places(error.text, translation):
            sentence = f"{error.severity.title()} error at “{translation[slice(*spans[0])]}”."
            findings.append(error_finding(judge, judge, error.severity, sentence, (), spans))
    return findings


def error_findings(
    run: Run, predictor: str, errors: Sequence[Sequence[Any]]
) -> tuple[dict[int, list[Fields]], list[str]]:
    """The error spans that come with attached scores, such as xCOMET's, as findings by row."""
    texts, findings_by_row = run.texts["hypothesis"].fillna("").tolist(), {}
    for row, spans in enumerate(errors):
        if found := span_findings(predictor, spans, texts[row]):
            findings_by_row[row] = list(map(asdict, found))
    given, kept = sum(map(len, errors)), sum(map(len, findings_by_row.values()))
    note = f"{kept:,} of {given:,} error spans became findings."
    if kept < given:
        note += " The others are malformed, or don't fit the run's translations."
    return findings_by_row, [note] if given else []
