"""Choosing α and fitting the blend on one set of labels, and predicting another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from s3e_core.analysis import columns
from s3e_core.analysis.columns import scaled_measures
from s3e_core.analysis.correlation import by_part
from s3e_core.analysis.targets import Target, default_target, stored_sign
from s3e_core.errors import InputError
from s3e_core.measures.blend import Blend
from s3e_core.measures.catalog import EFFECTIVE_MEANINGS, Need
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

BORROWED = ["", 0]  # as `fitted_to`, for a blend that was fitted on another run
FOLDS = 5
MIN_FOR_FOLDS = 20


@dataclass(frozen=True, slots=True)
class Features:
    """A run's measures as arrays."""

    grids: dict[str, Array]  # those with an α
    plain: dict[str, Array]  # the others that a blend draws on
    reported: dict[str, Array]  # all the others that predict quality; higher is more doubtful
    searched: Array  # which of ALPHAS tuning may pick
    groups: Array  # segments with one source never straddle a split
    estimator: str

    @classmethod
    def of(cls, run: Run, estimator: str | None = None) -> "Features":
        grids = {name: columns.grid(run, name, estimator) for name in scaled_measures(run)}
        table = columns.measure_table(run, 0.0, estimator)
        reported = {
            m.name: table[m.name].to_numpy() * (-1 if m.higher_is_better else 1)
            for m in run.measures.values()
            if not m.has_alpha and not m.needs & (Need.REFERENCES | Need.LABELS)
            if m is not EFFECTIVE_MEANINGS  # it is S3E at one α, which the grids hold
        }
        return cls(
            _held(run, grids),
            _held(run, columns.features(run, {})),
            _held(run, reported),
            ALPHAS % 1 == 0 if run.settings.preset else np.full(len(ALPHAS), True),
            pd.factorize(run.texts["source"])[0],
            estimator or run.estimator,
        )

    @property
    def covered(self) -> dict[str, Array]:
        """For each measure, whether each segment has it."""
        columns = {name: grid[:, 0] for name, grid in self.grids.items()} | self.reported
        return {name: ~np.isnan(values) for name, values in columns.items()}

    def at(self, alphas: dict[str, float]) -> dict[str, Array]:
        return {n: self.grids[n][:, list(ALPHAS).index(a)] for n, a in alphas.items()} | self.plain


def _held(run: Run, measured: dict[str, Array]) -> dict[str, Array]:
    """In an unfinished run, all for the same rows: those that have had their quick pass."""
    known, lacking = run.measures, Need.DRAWS if run.awaits_draws else Need.NOTHING
    cut = {
        name: np.where(run.ranked, values.T, np.nan).T
        for name, values in measured.items()
        if not known[name].needs & lacking
    }
    return {name: values for name, values in cut.items() if not np.isnan(values).all()}


@dataclass(frozen=True, slots=True)
class Tuning:
    alphas: dict[str, float]
    blend: Blend | None

    def predict(self, features: Features) -> dict[str, Array]:
        values = features.at(self.alphas)
        blended = {"blend": self.blend.apply(values)} if self.blend else {}
        return {name: values[name] for name in self.alphas} | blended


def tune(features: Features, quality: Array, statistic: str) -> Tuning:
    """Sees only the segments whose quality is not NaN."""
    return _tuned(features, quality, [np.full(len(quality), True)], statistic)[0]


def _tuned(features: Features, quality: Array, parts: list[Array], statistic: str) -> list[Tuning]:
    """One on each part of the segments."""
    curves = {
        name: by_part(grid[:, features.searched], quality, parts, statistic)
        for name, grid in features.grids.items()
    }
    tunings = []
    for at, part in enumerate(parts):
        alphas = {
            name: float(ALPHAS[features.searched][np.nanargmax(curve[at])])
            for name, curve in curves.items()
            if not np.isnan(curve[at]).all()
        }
        blend = Blend.fit(features.at(alphas), np.where(part, quality, np.nan), alphas)
        tunings.append(Tuning(alphas, blend and replace(blend, estimator=features.estimator)))
    return tunings


def cross_validated(
    features: Features, quality: Array, statistic: str
) -> tuple[Tuning, dict[str, Array]]:
    """The tuning on all segments, and each one's values from a tuning that never saw its label."""
    labelled = np.random.default_rng(0).permutation(np.unique(features.groups[~np.isnan(quality)]))
    fold_of = np.zeros(features.groups.max() + 1, int)
    fold_of[labelled] = np.arange(len(labelled)) % FOLDS
    folds = fold_of[features.groups]
    *tunings, whole = _tuned(features, quality, [folds != k for k in range(FOLDS + 1)], statistic)
    names = [name for name in features.grids if all(name in t.alphas for t in tunings)]
    alphas = {name: float(np.median([t.alphas[name] for t in tunings])) for name in names}
    common = features.at(alphas)
    held_out = {name: np.full(len(quality), np.nan) for name in (*names, "blend")}
    for fold, tuning in enumerate(tunings):
        for name, values in tuning.predict(features).items():
            if name in alphas and tuning.alphas[name] != alphas[name]:
                values = _on_scale_of(common[name], values)
            if name in held_out:
                held_out[name][folds == fold] = values[folds == fold]
    return whole, held_out


def _on_scale_of(scale: Array, values: Array) -> Array:
    """The order of `values` in the units of `scale`, so that folds with unlike α can be pooled."""
    known = ~np.isnan(values)
    mapped = np.full(len(values), np.nan)
    mapped[known] = np.sort(scale)[np.searchsorted(np.sort(values[known]), values[known])]
    return mapped


def save_alphas(run: Run, alphas: Mapping[str, float | None], how: str) -> None:
    """By similarity, with how they were chosen. None brings a default back."""
    with run.annotations.locked():
        saved = {name: run.annotations.saved_alpha(name) for name in run.settings.similarities}
        kept = {name: alpha for name, alpha in {**saved, **alphas}.items() if alpha is not None}
        run.annotations.save("tuning", {"alphas": kept, "alpha": None})  # format 2's, for all
        methods = {f"alpha:{name}": how if name in kept else None for name in alphas}
        run.annotations.save("methods", methods)


def save_blend(run: Run, blend: Blend | None, target: Target | None = None) -> None:
    """Give a run a blend. With no `target`, it was fitted on another run."""
    if blend is None:
        raise InputError("There is no blend to use. Evaluate a run, and save its blend.")
    values = columns.features(run, blend.alphas, blend.estimator)
    if lacking := [name for name in blend.weights if np.isnan(values.get(name, np.nan)).all()]:
        raise InputError(
            f"The blend draws on {', '.join(lacking)}, which '{run.name}' lacks. "
            "Score both runs with the same similarities and judges."
        )
    fitted_to = [target.column, target.sign] if target else BORROWED
    run.annotations.save("tuning", {"blend": blend, "fitted_to": fitted_to})


def drop_blend(run: Run, column: str, sign: int = 0) -> list[str]:
    """If it was fitted to this column, unless with this sign. Gives a note if it goes."""
    saved = run.annotations.tuning
    assumed = default_target(run)  # for a blend that doesn't say
    name, fitted = saved.fitted_to or (assumed, stored_sign(run, assumed))
    if not saved.blend or name != column or fitted == sign:
        return []
    return forget_blend(run, f"'{column}' as it was")


def forget_blend(run: Run, fitted_to: str) -> list[str]:
    """Remove the saved blend, and give a note that names what it was fitted to."""
    run.annotations.save("tuning", {"blend": None, "fitted_to": None})
    return [f"The saved blend was fitted to {fitted_to}, so it is gone. Evaluate again."]
