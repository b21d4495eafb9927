"""Why a segment is in the queue, in the same words on the page and in every file."""

from itertools import groupby
from typing import Any, NamedTuple

from s3e_core.records import FLAG_HELP, Flag
from s3e_core.review.checked import details, plural_numbers, switched_off
from s3e_core.review.checks import CHECKS, Unit, faults
from s3e_core.review.reasons import reasons_of
from s3e_core.store.run import Run

_UNSCORED = (Flag.TOO_LONG, Flag.HYPOTHESIS_TOO_LONG)


class Cause(NamedTuple):
    kind: str  # failure, reason or caution
    label: str
    sentence: str  # plain text, which quotes the user's


def causes(run: Run, segment: Any) -> list[Cause]:
    """Certain failures, then suspicions, then cautions. `segment` is a row of the queue."""
    row, named = int(segment.Index), f"{segment.checks} {segment.cautions}".split()
    found = [
        _of_check(name, [detail.sentence for detail in each])
        for name, each in groupby(details(run, row) if named else [], lambda d: d.check)
        if name in named
    ]
    found += [Cause("reason", reason.label, reason.sentence) for reason in reasons_of(run, row)]
    found += [
        Cause("reason", "Not scored", FLAG_HELP[flag])
        for flag in _UNSCORED
        if flag in segment.flags.split()
    ]
    return sorted(found, key=lambda cause: ("failure", "reason", "caution").index(cause.kind))


def of_correction(run: Run, row: int, correction: str) -> list[Cause]:
    """The certain checks that a correction fails in its turn."""
    off = switched_off(run)
    unit = Unit(run.texts["source"][row], correction, run.pair, plural_numbers(run, row))
    return [
        _of_check(name, sentences)
        for name, sentences in faults(unit).items()
        if CHECKS[name].is_certain and name not in off
    ]


def _of_check(name: str, sentences: list[str]) -> Cause:
    check = CHECKS[name]
    return Cause("failure" if check.is_certain else "caution", check.label, " ".join(sentences))


def in_words(found: list[Cause]) -> str:
    return " ".join(
        sentence if sentence == f"{label}." else f"{label}: {sentence}"
        for _, label, sentence in found
    )
