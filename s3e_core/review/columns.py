"""The columns that Review adds to a run's tables.

The core reads this list even for a measure's label, so the functions import what they need.
"""

from functools import partial
from typing import TYPE_CHECKING

from s3e_core.hooks import ExtraColumns
from s3e_core.measures.catalog import ExtraColumn, Measure
from s3e_core.records.draws import Array
from s3e_core.review.judges.kinds import JUDGES

if TYPE_CHECKING:
    from s3e_core.store.run import Run

DOUBT = Measure(
    name="doubt",
    label="Doubt",
    meaning="The share of full quality that a rater is expected to take off. Needs no labels.",
)


def extra_columns() -> ExtraColumns:
    findings = ("reasons", "checks", "cautions")
    derived = [
        ExtraColumn(DOUBT.name, _doubt, DOUBT),
        *(ExtraColumn(column, partial(_findings, column)) for column in findings),
        ExtraColumn("approved", _approved),
    ]
    return ExtraColumns(derived, [column for judge in JUDGES.values() for column in judge.columns])


def _doubt(run: "Run") -> Array:
    from s3e_core.review.triage import doubt

    return doubt.values(run)


def _findings(column: str, run: "Run") -> list[list[str] | None]:
    """Each segment's findings, by name. Reasons are blank, not empty, until it is scored."""
    from s3e_core.review.triage.workbench import Review

    names = Review(run).segments()[column].to_dict()
    return [
        list(names.get(row, ())) or (None if column == "reasons" and part is None else [])
        for row, part in enumerate(run.scores.listed("part"))
    ]


def _approved(run: "Run") -> list[bool] | None:
    from s3e_core.review.assurance import approval

    if not approval.stored(run):
        return None
    rows = set(approval.approved_rows(run))
    return [row in rows for row in range(len(run))]
