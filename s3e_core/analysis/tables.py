"""Several evaluations in one table, as the S3E paper's: a measure to a row, a run to a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from s3e_core.analysis.correlation import STATISTICS
from s3e_core.analysis.evaluation import Evaluation, evaluate
from s3e_core.analysis.verdict import SAME_DATA
from s3e_core.errors import InputError, Option
from s3e_core.formats.export import latex
from s3e_core.meanings.corpus import signature
from s3e_core.measures.catalog import label
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True)
class Evaluations:
    results: list[tuple[Run, Evaluation]]
    estimator: str | None = None

    @property
    def table(self) -> pd.DataFrame:
        """Every evaluation's rows, with their `run`, `target` and tuned `statistic`."""
        tables = (
            result.table.assign(
                run=run.name, target=result.target.column, statistic=result.statistic
            )
            for run, result in self.results
        )
        return pd.concat(tables, ignore_index=True)

    @property
    def _kinds(self) -> tuple[list[str], list[str]]:
        results = [result for _, result in self.results]
        targets = dict.fromkeys(result.target.label for result in results)
        return list(targets), list(dict.fromkeys(r.statistic.capitalize() for r in results))

    @property
    def labelled(self) -> pd.DataFrame:
        """The table as a reader sees it."""
        (targets, statistics), columns = self._kinds, {}
        for run, result in self.results:
            title = [f"{run.pair} ({run.name})", *[result.target.label] * (len(targets) > 1)]
            title += [result.statistic.capitalize()] * (len(statistics) > 1)
            columns[", ".join(title)] = dict(_cells(result))
        return pd.DataFrame(columns).fillna("–").rename_axis("Measure").reset_index()

    @property
    def title(self) -> str:
        targets, statistics = self._kinds
        return f"{' and '.join(statistics)} correlation with {' and '.join(targets)}"

    @property
    def signatures(self) -> list[str]:
        runs = {run.path: run for run, _ in self.results}
        return [signature(run, self.estimator) for run in runs.values()]

    def latex(self) -> str:
        return latex(self.labelled, self.signatures, self.title)


def _cells(result: Evaluation) -> Iterator[tuple[str, str]]:
    for row in result.table.to_dict("records"):
        title, cell = label(row["measure"]), row[result.statistic]
        cell = "–" if np.isnan(cell) else f"{cell:.3f}"
        if not np.isnan(row["alpha"]):
            is_tuned = pd.notna(row["tuned"])
            title += ", tuned (α)" if is_tuned else ", α = 0"
            cell += f" ({row['alpha']:g})" if is_tuned else ""
        yield title, cell + (", tuned on the same data" if row["tuned"] == SAME_DATA else "")


def evaluate_all(
    runs: Sequence[Run],
    tune_on: Sequence[Run],
    targets: Sequence[str],
    statistic: str,
    **options: Any,
) -> Evaluations:
    """The lists pair in order, but a lone run or target goes with all. `statistic` may be both."""
    if not runs:
        raise InputError("Give at least one run to evaluate.")
    if len(tune_on) not in (0, len(runs)):
        raise InputError("Give ", Option("tune_on"), " once for each run, in the same order.")
    if not targets or (len(runs) > 1 and len(targets) not in (1, len(runs))):
        raise InputError("Give ", Option("against"), " once, or once for each run, in their order.")
    count = max(len(runs), len(targets))
    asked = list(zip(cycle(runs), cycle(tune_on or [None]), cycle(targets), range(count)))
    if len({(run.name, target) for run, _, target, _ in asked}) < count:
        raise InputError("A run is named twice, against the same scores. Give each once.")
    results = [
        (run, evaluate(run, other, target, statistic=each, **options))
        for run, other, target, _ in asked
        for each in (STATISTICS if statistic == "both" else [statistic])
    ]
    return Evaluations(results, options.get("estimator"))
