"""Reasons to suspect a translation: its language, its subject, its meanings and its context."""

from collections.abc import Iterator

from s3e_core.meanings.contrast import shifts
from s3e_core.nontranslations.chatter import comments
from s3e_core.nontranslations.language import other_language
from s3e_core.nontranslations.seen import WEAK_MATCH, Seen, is_adrift, may_abbreviate
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding
from s3e_core.text.languages import language_name

# Fitted by `benchmarks.context`, with SmolLM3-3B.
AGAINST_BITS = 6.0
# Letters. Fitted on Wagtail's and Weblate's strings, which are rightly put in other or more words.
_PHRASE = 35


def is_phrase(seen: Seen) -> bool:
    """Whether the source is too short for the alignment to show an addition or another subject."""
    return seen.source.size < _PHRASE


def wrong_language(seen: Seen) -> Finding | None:
    side = seen.translation
    if not (found := other_language(side.text, seen.source.text, side.language)):
        return None
    languages = f"{language_name(found)}, not {language_name(side.language)}"
    return Finding(f"{side.quote(side.whole)} looks like {languages}.", (), (side.whole,))


def unrelated(seen: Seen) -> Finding | None:
    """A translation of something else: neither its sense nor its words answer the source's."""
    if seen.calibration is None or is_phrase(seen):
        return None
    sides = seen.translation, seen.source
    if may_abbreviate(*sides):
        return None
    if seen.similarity < seen.calibration.unrelated and all(
        side.read.size and side.mean_match(side.read) < WEAK_MATCH for side in sides
    ):
        sentence = "Little in the translation answers the source; it may be about something else."
        return Finding(sentence, (), (seen.translation.whole,))
    return None


def chatter(seen: Seen) -> Finding | None:
    """What a language model says around its translation, or in place of it."""
    side = seen.translation
    if not (spans := comments(side.text, seen.source.text, side.language, is_adrift(seen))):
        return None
    quoted = " and ".join(map(side.quote, spans))
    return Finding(
        f"{quoted} may be the engine's own comment, not a translation.", (), tuple(spans)
    )


def rival_meanings(case: Case) -> Iterator[Finding]:
    """A source whose draws fall into meanings that exclude each other."""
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


def against_context(case: Case) -> Iterator[Finding]:
    compared = case.project.compared(case.row)
    if compared is None or not compared.context or (seen := case.seen) is None:
        return
    for worst in shifts(compared.output(case.row))[:1]:
        if worst.bits <= -AGAINST_BITS:
            said = f"The context makes ‘{worst.word}’ about {worst.times} times less likely."
            finding = Finding(said, (), (worst.span,))
            yield case.placed(finding, seen.source.text, seen.translation.text)
