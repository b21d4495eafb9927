"""A translation that has a forbidden word, or lacks the term that its source calls for."""

from collections.abc import Iterator

from s3e_core.records.draws import Span
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding
from s3e_core.review.terms.termbase import Term


def _advice(term: Term) -> str:
    if term.is_kept:
        return f"keep “{term.source}” as it is"
    return "use " + " or ".join(f"“{word}”" for word in term.allowed)


def _quoted(text: str, spans: tuple[Span, ...]) -> str:
    return ", ".join(dict.fromkeys(f"“{text[start:end]}”" for start, end in spans))


def forbidden(case: Case) -> Iterator[Finding]:
    in_source = dict(case.terms)
    for term, spans in case.project.termbase.forbidden_in(case.translation, case.terms):
        said = _quoted(case.translation, spans)
        sentence = f"{said}: {_advice(term)}." if term.allowed else f"{said} is not allowed."
        yield Finding(sentence, in_source.get(term, ()), spans)


def in_compound(case: Case) -> Iterator[Finding]:
    """Only a suspicion, as a compound may mean something else: Reihenfolge is no Folge."""
    in_source, text = dict(case.terms), case.translation
    for term, spans in case.project.termbase.forbidden_in(text, case.terms, inside=True):
        words = " or ".join(f"“{word}”" for word in term.forbidden)
        advice = f": {_advice(term)}" if term.allowed else ""
        sentence = f"{_quoted(text, spans)} may be made of {words}{advice}."
        yield Finding(sentence, in_source.get(term, ()), spans)


def missing(case: Case) -> Iterator[Finding]:
    termbase, text = case.project.termbase, case.translation
    for term, spans in case.terms:
        if not term.allowed or termbase.is_met(term, text):
            continue
        named = (
            use for way in (False, True) for use in termbase.forbidden_in(text, case.terms, way)
        )
        if all(use.term != term for use in named):
            source = _quoted(case.segment.source, spans[:1])
            yield Finding(f"The source has {source}: {_advice(term)}.", spans)
