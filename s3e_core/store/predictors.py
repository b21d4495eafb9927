"""Scores that a model gave elsewhere. They are annotations, and are read as a judge's verdicts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from s3e_core.config.settings import Column
from s3e_core.store.annotations import Annotations, Fields
from s3e_core.store.judged import Declaration, Judged


def _judged(name: str, held: dict[str, Any]) -> Judged:
    meaning = f"Scores from elsewhere, attached from {held['file']}."
    column = Column(name, name, meaning, held["higher_is_better"])
    declared = Declaration(name=name, label=name, model=held["file"], version="", columns=(column,))
    values = np.array(held["values"], np.float64)
    found = {int(row): own for row, own in held["findings"].items()}
    return Judged(declared, ~np.isnan(values), {name: values}, found)


def _predictors(held: dict[str, Any]) -> dict[str, Judged]:
    return {name: _judged(name, fields) for name, fields in held.items()}


def read_predictors(annotations: Annotations) -> dict[str, Judged]:
    return annotations.read("predictors", _predictors)


def save_predictor(
    annotations: Annotations,
    name: str,
    file: str,
    values: Sequence[float | None],
    findings: Mapping[int, list[Fields]],
    higher_is_better: bool,
) -> None:
    scores = {"file": file, "higher_is_better": higher_is_better, "values": values}
    annotations.save("predictors", {name: scores | {"findings": findings}})


def turn_predictor(annotations: Annotations, name: str, higher_is_better: bool) -> None:
    with annotations.locked():
        held = annotations.read("predictors", dict)[name]
        annotations.save("predictors", {name: held | {"higher_is_better": higher_is_better}})
