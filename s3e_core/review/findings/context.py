"""The word of a translation that its context speaks against."""

from collections.abc import Iterator

from s3e_core.meanings.shifts import shifts
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding

# Fitted by `benchmarks.context`, with SmolLM3-3B.
AGAINST_BITS = 6.0


def against_context(case: Case) -> Iterator[Finding]:
    compared = case.project.compared(case.row)
    if compared is None or not compared.context or (seen := case.seen) is None:
        return
    for worst in shifts(compared.output(case.row))[:1]:
        if worst.bits <= -AGAINST_BITS:
            said = f"The context makes ‘{worst.word}’ about {worst.times} times less likely."
            finding = Finding(said, (), (worst.span,))
            yield case.placed(finding, seen.source.text, seen.translation.text)
