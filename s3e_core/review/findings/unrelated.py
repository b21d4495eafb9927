"""A translation of something else: neither its sense nor its words answer the source's."""

from s3e_core.nontranslations.seen import Seen, may_abbreviate
from s3e_core.review.findings.records import Finding

_MATCH = 0.3  # of the way from chance to a translation


def unrelated(seen: Seen) -> Finding | None:
    if seen.calibration is None or seen.source.is_label:
        return None
    sides = seen.translation, seen.source
    if may_abbreviate(*sides):
        return None
    if seen.similarity < seen.calibration.unrelated and all(
        side.read.size and side.mean_match(side.read) < _MATCH for side in sides
    ):
        sentence = "Little in the translation answers the source; it may be about something else."
        return Finding(sentence, (), (seen.translation.whole,))
    return None


def is_adrift(seen: Seen) -> bool:
    """Whether the translation has little of the source's words. False if that can't be told."""
    source = seen.source
    return bool(source.read.size and source.mean_match(source.read) < _MATCH)
