"""The S3E paper's Figures 1 and 2: what more draws buy, from disjoint subsets of the stored
ones.
"""

from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import scaled_measures
from s3e_core.analysis.correlation import MIN_SEGMENTS, correlation
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError
from s3e_core.measures import catalog
from s3e_core.measures.entropy import ESTIMATORS
from s3e_core.measures.segment import Evidence
from s3e_core.records.draws import Array, Draws
from s3e_core.store.run import Run

_SIZES = (8, 16, 32, 64, 128)
_SUBSETS = 4
_SEGMENTS = 500
_ENOUGH = 0.01  # of correlation, given up for fewer draws
_STEADY = 0.95
_BASELINES = {
    m.name: m.compute for m in catalog.BASELINES if catalog.Need.DRAWS in m.needs and m.compute
}


@dataclass(frozen=True, slots=True)
class Stability:
    """`table`: estimator, draws, alpha, rho (against quality) and self_rho (between subsets).

    `baselines` has the same figures for each `measure` among the baselines on the draws.
    """

    table: pd.DataFrame
    advice: str
    segments: int
    baselines: pd.DataFrame


def stability(
    run: Run,
    measure: str,
    alpha: float,
    quality: Array | None,
    other_seed: Run | None = None,
    estimator: str | None = None,
) -> Stability:
    """`other_seed`, the same job with another seed, gives self-ρ at the full number of draws
    too.
    """
    require_choice(measure, [*scaled_measures(run), *_BASELINES], "measure of the draws")
    runs = [run, *([other_seed] if other_seed else [])]
    if other_seed and (
        not run.texts["source"].equals(other_seed.texts["source"])
        or run.settings.seed == other_seed.settings.seed
        or run.manifest.models != other_seed.manifest.models
        or (measure in scaled_measures(run)) != (measure in scaled_measures(other_seed))
    ):
        raise InputError(
            f"'{other_seed.name}' must have the same sources, models and similarities, "
            "and another seed."
        )
    draws = np.min([np.nan_to_num(r.scores.column("draws")) * r.comparable for r in runs], axis=0)
    most = int(np.median(draws[draws > 0])) if draws.any() else 0
    rows = np.flatnonzero((draws >= most) & (True if quality is None else ~np.isnan(quality)))
    if most < _SIZES[0] or len(rows) < MIN_SEGMENTS:
        raise InputError(
            f"This needs {measure} for {MIN_SEGMENTS} or more segments with at least 8 draws each."
        )
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_SEGMENTS])
    sizes = sorted({size for size in _SIZES if size < most} | {most})
    alphas = np.union1d(np.arange(-1.0, 11), [alpha])
    per_run = [_subset_curves(r, rows, measure, sizes, alphas) for r in runs]
    records = []
    for key in per_run[0]:
        subsets = np.concatenate([curves[key] for curves in per_run])  # (subsets, rows, alphas)
        for at, value in enumerate(alphas if key[0] in ESTIMATORS else [np.nan]):
            columns = subsets[:, :, at]
            against = [] if quality is None else [correlation(c, quality[rows]) for c in columns]
            agreement = [-correlation(a, b) for a, b in combinations(columns, 2)]
            records.append(
                (*key, value, *(pd.Series(x, dtype=float).mean() for x in (against, agreement)))
            )
    table = pd.DataFrame(records, columns=["estimator", "draws", "alpha", "rho", "self_rho"])
    is_plain = table["alpha"].isna()
    baselines = table[is_plain].rename(columns={"estimator": "measure"}).drop(columns="alpha")
    if measure in _BASELINES:
        table = chosen = table[table["estimator"] == measure].assign(estimator=None)
    else:
        table = table[~is_plain].reset_index(drop=True)
        chosen = table[
            (table["estimator"] == (estimator or run.estimator)) & (table["alpha"] == alpha)
        ]
    return Stability(table, _advice(chosen.set_index("draws")), len(rows), baselines)


def _subset_curves(
    run: Run, rows: Array, measure: str, sizes: list[int], alphas: Array
) -> dict[tuple[str, int], Array]:
    """By estimator or baseline, and number of draws. Shape (subsets, rows, alphas)."""
    studied = catalog.measure(measure)
    estimators = list(ESTIMATORS) if studied.has_alpha else []
    counts = {size: min(sizes[-1] // size, _SUBSETS) for size in sizes}
    keys = product((*estimators, *_BASELINES), sizes)
    curves = {(name, n): np.empty((counts[n], len(rows), len(alphas))) for name, n in keys}
    position = {row: at for at, row in enumerate(rows.tolist())}
    for row, compared in run.each_compared(position):
        # Draws that came in a file are grouped by text, so their order is not random.
        order = np.random.default_rng(row).permutation(compared.draws.picks).tolist()
        for size, count in counts.items():
            for subset in range(count):
                # As if the others had never been drawn. Their texts keep their places.
                fewer = Draws(compared.draws.sequences, (*order[subset * size :][:size],))
                evidence = Evidence.of(replace(compared, draws=fewer), compared.output(row))
                for name, compute in _BASELINES.items():
                    curves[name, size][subset, position[row]] = compute(evidence)
                for estimator in estimators:
                    distances = compared.distances[studied.similarity or ""]
                    found = evidence.distribution.curves(distances, estimator, alphas)
                    curves[estimator, size][subset, position[row]] = found[studied.curve]
    if measure in _BASELINES and np.isnan(curves[measure, sizes[-1]]).all():
        raise InputError(f"The draws of '{run.name}' lack the probabilities that {measure} needs.")
    return curves


def _advice(by_draws: pd.DataFrame) -> str:
    most, rho, agreement = by_draws.index[-1], by_draws["rho"], by_draws["self_rho"].dropna()
    sentences = []
    if rho.notna().all() and len(rho) > 1:
        enough = next(size for size in rho.index if (rho.loc[size:] >= rho[most] - _ENOUGH).all())
        sentences.append(
            f"To predict quality, {enough} draws are enough: ρ is {rho[enough]:.3f}, "
            f"against {rho[most]:.3f} with {most}."
            if enough < most
            else f"The correlation is still rising at {most} draws ({rho[most]:.3f}): try more."
        )
    if len(steady := agreement[agreement >= _STEADY]):
        sentences.append(
            f"For a ranking that stays put, use {steady.index[0]} draws or more "
            f"(self-ρ {steady.iloc[0]:.3f})."
        )
    elif len(agreement):
        size = agreement.index[-1]
        sentences.append(
            f"Two sets of {size} draws rank the segments differently (self-ρ "
            f"{agreement[size]:.3f}), so use more than {size} if the order matters."
        )
    return " ".join(sentences) or "There are too few draws to say how many are needed: try 32."
