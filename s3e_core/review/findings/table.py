"""`findings.parquet`: what each finder found, and what it read at the time."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import pyarrow as pa

from s3e_core.review.findings.records import Finding
from s3e_core.store import files, migrations, schema
from s3e_core.store.folder import FINDINGS
from s3e_core.store.run import Run

_SCHEMA = pa.schema({"finder": pa.string(), "row": pa.int32(), "finding": schema.FINDING})


@dataclass(frozen=True, slots=True)
class Found:
    parts: list[str | None]  # for each row, the part that was its newest
    versions: dict[str, Any] = field(default_factory=dict)  # of the finders that have run
    findings: dict[str, dict[int, list[Finding]]] = field(default_factory=dict)  # by finder and row


def read(run: Run) -> Found:
    """Without a sound file, only the rows whose parts hold reasons count as looked at."""
    try:
        table = files.read_table(run.path / FINDINGS)
        head = json.loads(table.schema.metadata[b"found"])
        found, rows = Found(head["parts"], head["versions"]), table.to_pylist()
    except files.DAMAGE:
        reasons = run.scores.listed("reasons")
        versions, rows = migrations.findings_from_2(reasons)
        parts = zip(run.scores.listed("part"), reasons, strict=True)
        found = Found([None if held is None else part for part, held in parts], versions)
    for row in rows:
        of_finder = found.findings.setdefault(row["finder"], {})
        of_finder.setdefault(row["row"], []).append(Finding.from_dict(row["finding"]))
    return found


def write(run: Run, found: Found) -> None:
    rows = [
        {"finder": finder, "row": row, "finding": asdict(finding)}
        for finder, by_row in found.findings.items()
        for row, findings in by_row.items()
        for finding in findings
    ]
    head = {"found": json.dumps({"parts": found.parts, "versions": found.versions})}
    files.write_table(run.path / FINDINGS, pa.Table.from_pylist(rows, _SCHEMA.with_metadata(head)))
