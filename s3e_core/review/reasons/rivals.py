"""A source whose draws fall into meanings that exclude each other."""

from s3e_core.findings.case import Case, Finding


def rival_meanings(case: Case) -> Finding | None:
    found, side = case.meanings, case.translation
    if found is None or not found.torn:
        return None
    places = ((side.text.find(word), word) for rival in found.rivals for word in rival.words)
    spans = {(at, at + len(word)) for at, word in places if at >= 0}
    edges = {edge for span in side.spans for edge in span}
    whole_words = sorted(span for span in spans if edges.issuperset(span))
    return Finding(found.summary, found.source_spans, tuple(whole_words))
