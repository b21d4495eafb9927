"""A translation that has a forbidden word, or lacks the term that its source calls for."""

from collections.abc import Iterator

from s3e_core.records.draws import Span
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding
from s3e_core.review.terms.termbase import Term, Use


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


def missing(case: Case) -> Iterator[Finding]:
    termbase, text = case.project.termbase, case.translation
    lacking = [u for u in case.terms if u.term.allowed and not termbase.is_met(u.term, text)]
    failed = dict(termbase.forbidden_in(text, case.terms)) if lacking else {}
    for use in (use for use in lacking if use.term not in failed):
        advice, source = _advice(use.term), _quoted(case.segment.source, use.spans[:1])
        if spans := _in_its_place(case, use):
            sentence = f"{_quoted(text, spans)} seems to stand for {source}: {advice}."
        else:
            sentence = f"The source has {source}: {advice}."
        yield Finding(sentence, use.spans, spans)


def _in_its_place(case: Case, use: Use) -> tuple[Span, ...]:
    """The whole translation if the source is just the term, or else the word aligned with it."""
    start, end = use.spans[0]
    source, text = case.segment.source, case.translation
    if not any(map(str.isalnum, source[:start] + source[end:])):
        letters = [at for at, character in enumerate(text) if character.isalnum()]
        return ((letters[0], letters[-1] + 1),) if letters else ()
    links = [link for link in case.links if start <= link.source[0] < end]
    if not links:
        return ()
    first, last = min(link.translation for link in links), max(link.translation for link in links)
    best = max(links, key=lambda link: link.match)
    is_one_stretch = len(text[first[0] : last[1]].split()) <= len(links)
    return ((first[0], last[1]) if is_one_stretch else best.translation,)
