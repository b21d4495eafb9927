"""A translation of something else: neither its sense nor its words answer the source's."""

from s3e_core.nontranslations.seen import WEAK_MATCH, Seen, may_abbreviate
from s3e_core.review.findings.records import Finding


def unrelated(seen: Seen) -> Finding | None:
    if seen.calibration is None or seen.source.is_label:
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
