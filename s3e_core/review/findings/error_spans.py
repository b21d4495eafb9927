"""The error spans that come with attached scores, such as xCOMET's, as findings."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from s3e_core.review.judges.mqm import span_findings
from s3e_core.store.annotations import Fields
from s3e_core.store.run import Run


def error_findings(
    run: Run, predictor: str, errors: Sequence[Sequence[Any]]
) -> tuple[dict[int, list[Fields]], list[str]]:
    texts, findings_by_row = run.texts["hypothesis"].fillna("").tolist(), {}
    for row, spans in enumerate(errors):
        if found := span_findings(predictor, spans, texts[row]):
            findings_by_row[row] = list(map(asdict, found))
    given, kept = sum(map(len, errors)), sum(map(len, findings_by_row.values()))
    note = f"{kept:,} of {given:,} error spans became findings."
    if kept < given:
        note += " The others are malformed, or don't fit the run's translations."
    return findings_by_row, [note] if given else []
