"""A translation of something else: neither its sense nor its words answer the source's."""

from s3e_core.findings.case import Case, Finding, may_abbreviate

_MATCH = 0.3  # of the way from chance to a translation


def unrelated(case: Case) -> Finding | None:
    if case.calibration is None or case.source.is_label:
        return None
    sides = case.translation, case.source
    if may_abbreviate(*sides):
        return None
    if case.similarity < case.calibration.unrelated and all(
        side.read.size and side.mean_match(side.read) < _MATCH for side in sides
    ):
        sentence = "Little in the translation answers the source; it may be about something else."
        return Finding(sentence, (), (case.translation.whole,))
    return None
