"""A run's measures at any α, as columns with a value for each segment."""

import math

import numpy as np
import pandas as pd

from s3e_core.errors import InputError
from s3e_core.measures.catalog import BLEND, Measure, Need, measure, measures
from s3e_core.measures.entropy import ALPHAS, ESTIMATORS
from s3e_core.measures.segment import Distribution
from s3e_core.records import Array
from s3e_core.review import doubt
from s3e_core.settings import require_choice
from s3e_core.store.run import Run


def scaled_measures(run: Run) -> list[str]:
    """The run's measures that have an α."""
    return [m.name for m in measures(run.settings.similarities) if m.has_alpha]


def grid(run: Run, name: str, estimator: str | None = None) -> Array:
    """A measure on the α grid, shape (segments, alphas)."""
    require_choice(estimator or run.estimator, ESTIMATORS, "estimator")
    return run.scores.grid(measure(name).column(estimator or run.estimator))


def measure_table(
    run: Run, alpha: float | None = None, estimator: str | None = None
) -> pd.DataFrame:
    """Every measure, blank where the run lacks it. An α on the grid is a look-up."""
    alpha = run.alpha if alpha is None else alpha
    if not (math.isfinite(alpha) and abs(alpha) <= 50):
        raise InputError(f"α must be a number between -50 and 50, not {alpha}.")
    scaled = [m for m in measures() if m.has_alpha]
    if alpha in ALPHAS:
        columns = features(run, {m.name: alpha for m in scaled}, estimator)
    else:
        columns = _off_grid(run, scaled, alpha, estimator or run.estimator) | features(run, {})
    columns["doubt"] = doubt.values(run)
    if blend := run.annotations.tuning.blend:
        blank = dict.fromkeys(blend.weights, np.full(len(run), np.nan))
        columns[BLEND.name] = blend.apply(blank | features(run, blend.alphas, blend.estimator))
    columns |= run.judged_scores
    return pd.DataFrame({name: columns.get(name, run.scores.column(name)) for name in run.measures})


def _off_grid(run: Run, scaled: list[Measure], alpha: float, estimator: str) -> dict[str, Array]:
    require_choice(estimator, ESTIMATORS, "estimator")
    columns = {m.name: np.full(len(run), np.nan) for m in scaled}
    for row, compared in run.each_compared():
        distribution = Distribution.of(compared, compared.output(row))
        for similarity, distances in compared.distances.items():
            curves = distribution.curves(distances, estimator, np.array([alpha]))
            for m in scaled:
                if m.similarity == similarity:
                    columns[m.name][row] = curves[m.curve][0]
    return columns


def features(run: Run, alphas: dict[str, float], estimator: str | None = None) -> dict[str, Array]:
    """What a blend draws on: each scaled measure at its own α, and the other predictors."""
    scaled = {n: grid(run, n, estimator)[:, list(ALPHAS).index(a)] for n, a in alphas.items()}
    plain = (
        m.name for m in measures() if m.compute and not m.needs & (Need.REFERENCES | Need.CONTEXT)
    )
    return scaled | {name: run.scores.column(name) for name in plain} | run.judged_scores
