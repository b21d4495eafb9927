"""A source whose draws fall into meanings that exclude each other."""

from collections.abc import Iterator

from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding


def rival_meanings(case: Case) -> Iterator[Finding]:
    seen, found = case.seen, case.project.meanings(case.row)
    if seen is None or found is None or not found.torn:
        return
    side = seen.translation
    places = ((side.text.find(word), word) for rival in found.rivals for word in rival.words)
    spans = {(at, at + len(word)) for at, word in places if at >= 0}
    edges = {edge for span in side.spans for edge in span}
    whole_words = sorted(span for span in spans if edges.issuperset(span))
    finding = Finding(found.summary, found.source_spans, tuple(whole_words))
    yield case.placed(finding, seen.source.text, side.text)
