"""Scores that a model gave elsewhere. They are annotations, and are read as a judge's verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from s3e_core.config.settings import Column
from s3e_core.store.annotations import Annotations, Fields
from s3e_core.store.judged import Declaration, Judged


@dataclass(frozen=True, slots=True)
class Predictor:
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
