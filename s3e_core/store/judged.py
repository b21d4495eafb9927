"""`judges/NAME/`: a judge's verdicts on some or all of a run's segments, in numbered parts."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from s3e_core.config.settings import Column
from s3e_core.config.validation import parsed
from s3e_core.records.draws import Array
from s3e_core.store import files, schema
from s3e_core.store.annotations import Annotations, Fields
from s3e_core.store.folder import RunFolder


@dataclass(frozen=True, slots=True, kw_only=True)
class Declaration:
    """Stored with the verdicts, so that a run opens without the judge's code."""

    name: str
    label: str
    model: str
    version: str  # of all else that changes a verdict
    columns: tuple[Column, ...]

    def renaming(self, rename: Callable[[str], str]) -> "Declaration":
        return replace(self, model=rename(self.model))


@dataclass(frozen=True, slots=True, eq=False)
class Judged:
    """The verdicts under the newest declaration. Those of another model or version don't mix."""

    declaration: Declaration
    has_verdict: Array  # for each segment
    scores: dict[str, Array]  # by column, and NaN where there is none
    findings: dict[int, list[Fields]]  # by row, as stored: only a wing reads them


def _parts(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.parquet"))


def _newest(folder: Path) -> dict[Path, pa.Table]:
    """A part that is damaged, or was merged while we read, leaves its rows to be judged again."""
    tables = {}
    for path in _parts(folder):
        try:
            tables[path] = files.read_table(path)
        except files.DAMAGE:
            continue
    last = next(reversed(tables.values()), None)
    return {p: t for p, t in tables.items() if last and t.schema.metadata == last.schema.metadata}


def read_judged(run: RunFolder) -> dict[str, Judged]:
    found = (_newest(folder) for folder in sorted(run.path.glob("judges/*/")))
    judged = (_judged(pa.concat_tables(parts.values()), len(run)) for parts in found if parts)
    return {each.declaration.name: each for each in judged}


def _judged(table: pa.Table, segments: int) -> Judged:
    declared = parsed(Declaration, json.loads(table.schema.metadata[b"judge"]))
    rows = table["row"].to_numpy()
    scores = {column.name: np.full(segments, np.nan) for column in declared.columns}
    for name, values in scores.items():
        values[rows] = table[f"score_{name}"].to_numpy()
    listed = dict(zip(rows.tolist(), table["findings"].to_pylist(), strict=True))
    findings = {row: found for row, found in listed.items() if found}
    return Judged(declared, np.isin(np.arange(segments), rows), scores, findings)


def verdicts_table(
    declaration: Declaration, verdicts: Mapping[int, tuple[dict[str, float], Sequence[Any]]]
) -> pa.Table:
    """From each row's scores by column, and its findings, which are dataclasses."""
    scores = {f"score_{column.name}": pa.float64() for column in declaration.columns}
    layout = {"row": pa.int32(), "findings": pa.list_(schema.FINDING), **scores}
    rows = [
        {"row": row, "findings": list(map(asdict, findings))}
        | {f"score_{name}": score for name, score in scored.items()}
        for row, (scored, findings) in verdicts.items()
    ]
    return pa.Table.from_pylist(rows, pa.schema(layout, {"judge": json.dumps(asdict(declaration))}))


def add_verdicts(run_path: Path, table: pa.Table) -> None:
    """The caller holds the run's lock."""
    if len(table):
        folder = run_path / "judges" / json.loads(table.schema.metadata[b"judge"])["name"]
        number = max((int(path.stem) for path in _parts(folder)), default=0) + 1
        files.write_table(folder / f"{number:06}.parquet", table)


def copy_verdicts(run_path: Path, to: Path, rename: Callable[[str], str]) -> None:
    """Only those that count, with each judge's model renamed."""
    for folder in run_path.glob("judges/*/"):
        if parts := _newest(folder):
            table = pa.concat_tables(parts.values())
            fields = json.loads(table.schema.metadata[b"judge"])
            head = json.dumps(fields | {"model": rename(fields["model"])})
            add_verdicts(to, table.replace_schema_metadata({"judge": head}))


def merge_verdicts(run_path: Path) -> None:
    """Leave one part for each judge, so that pages need not open hundreds."""
    for folder in run_path.glob("judges/*/"):
        if len(before := _parts(folder)) > 1 and (parts := _newest(folder)):
            add_verdicts(run_path, pa.concat_tables(parts.values()))
            for path in before:
                files.remove(path)


@dataclass(frozen=True, slots=True)
class Predictor:
    """Scores that a model gave elsewhere. They are annotations, read as a judge's verdicts."""

    file: str
    values: Sequence[float | None]  # for each segment
    findings: Mapping[int, list[Fields]]  # by row
    higher_is_better: bool

    def judged(self, name: str) -> Judged:
        meaning = f"Scores from elsewhere, attached from {self.file}."
        columns = (Column(name, name, meaning, self.higher_is_better),)
        declared = Declaration(name=name, label=name, model=self.file, version="", columns=columns)
        values = np.array(self.values, np.float64)
        return Judged(declared, ~np.isnan(values), {name: values}, dict(self.findings))


def read_predictors(annotations: Annotations) -> dict[str, Judged]:
    attached = annotations.read("predictors", dict[str, Predictor])
    return {name: predictor.judged(name) for name, predictor in attached.items()}


def turn_predictor(annotations: Annotations, name: str, higher_is_better: bool) -> None:
    with annotations.locked():
        fields = annotations.read("predictors", dict)[name]
        annotations.save("predictors", {name: fields | {"higher_is_better": higher_is_better}})
