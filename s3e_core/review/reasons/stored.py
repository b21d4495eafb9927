"""A run's reasons, which scoring stored. A run that lacks the column has none."""

from s3e_core.review.reasons.catalog import REASONS, Reason
from s3e_core.store.run import Run


def reasons_of(run: Run, row: int) -> list[Reason]:
    """A segment's reasons, gravest first. Their spans point into `run.texts`."""
    stored = run.scores.table["reasons"][row].as_py() if "reasons" in run.scores else None
    return [
        Reason(
            reason["name"],
            reason["sentence"],
            tuple(map(tuple, reason["source_spans"])),
            tuple(map(tuple, reason["translation_spans"])),
        )
        for reason in stored or ()
        if reason["name"] in REASONS
    ]


def reason_names(run: Run) -> list[list[str]]:
    """The names of each segment's reasons."""
    return [
        [reason["name"] for reason in stored or () if reason["name"] in REASONS]
        for stored in run.scores.listed("reasons")
    ]
