"""A run's measures at any α, as columns with a value for each segment, and as its export."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from s3e_core import hooks
from s3e_core.analysis.standard_errors import standard_errors
from s3e_core.config.settings import require_alpha, require_choice
from s3e_core.errors import InputError
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.measures.catalog import (
    BLEND,
    EFFECTIVE_MEANINGS,
    Measure,
    Need,
    extra_measures,
    measure,
    measures,
    scaled,
)
from s3e_core.measures.entropy import ALPHAS, ESTIMATORS
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Array
from s3e_core.store.memory import remembered
from s3e_core.store.quality import given_columns, lower_columns
from s3e_core.store.run import Run

_SAME = 0.001  # nats: tables show three decimals
_ORIGIN = ["file", "key", "note"]


def scaled_measures(run: Run) -> list[str]:
    """The run's measures that have an α."""
    return [m.name for m in measures(run.settings.similarities) if m.has_alpha]


def grid(run: Run, name: str, estimator: str | None = None) -> Array:
    """A measure on the α grid, shape (segments, alphas)."""
    require_choice(estimator or run.estimator, ESTIMATORS, "estimator")
    return run.scores.grid(measure(name).column(estimator or run.estimator))


def measure_table(
    run: Run, alpha: float | None = None, estimator: str | None = None, with_wings: bool = True
) -> pd.DataFrame:
    """Every measure, blank where the run lacks it. An α on the grid is a look-up.

    With no α, each similarity has its own.
    """
    if alpha is not None:
        require_alpha(alpha)
    alphas = {m: own for name, own in run.alphas(alpha).items() for m in scaled(name)}
    columns = features(run, {m.name: a for m, a in alphas.items() if a in ALPHAS}, estimator)
    if others := {m: a for m, a in alphas.items() if a not in ALPHAS}:
        columns |= _off_grid(run, others, estimator or run.estimator)
    if with_wings:
        columns |= {c.name: c.values(run) for c in hooks.extra_columns().derived if c.measure}
    if blend := run.annotations.tuning.blend:
        blank = dict.fromkeys(blend.weights, np.full(len(run), np.nan))
        columns[BLEND.name] = blend.apply(blank | features(run, blend.alphas, blend.estimator))
    columns |= run.judged_scores | {EFFECTIVE_MEANINGS.name: effective_meanings(run, estimator)}
    return pd.DataFrame({name: columns.get(name, run.scores.column(name)) for name in run.measures})


@remembered
def effective_meanings(run: Run, estimator: str | None = None, alpha: float | None = None) -> Array:
    """exp(S3E) with the embedding similarity, at the α of meanings (Leinster and Cobbold, 2012)."""
    if "embedding" not in run.settings.similarities:
        return np.full(len(run), np.nan)
    s3e, at = scaled("embedding")[0], run_meanings_alpha(run) if alpha is None else alpha
    with np.errstate(over="ignore"):
        if at in ALPHAS:
            return np.exp(grid(run, s3e.name, estimator)[:, list(ALPHAS).index(at)])
        return np.exp(_off_grid(run, {s3e: at}, estimator or run.estimator)[s3e.name])


@remembered
def _without_wings(run: Run) -> pd.DataFrame:
    table = measure_table(run, with_wings=False)
    return table.assign(**given_columns(run)).dropna(axis=1, how="all")


def measured(run: Run, name: str) -> Array:
    """One of `labels_of`, at the run's own α. A wing's is slow, and so computed only if named."""
    if name in (table := _without_wings(run)):
        return table[name].to_numpy()
    return next(c for c in hooks.extra_columns().derived if c.name == name).values(run)


@remembered
def errors_of(run: Run, name: str, rows: tuple[int, ...]) -> Array | None:
    """The standard error of `measured` in these rows, if it is S3E or effective meanings.

    It is blank where all draws are one text, since their error of 0 would read as exact.
    """
    known, at = run.measures.get(name), list(rows)
    if not (known and known.similarity and (known.curve == "s3e" or known is EFFECTIVE_MEANINGS)):
        return None
    alpha = run.alpha_for(name) if known.has_alpha else run_meanings_alpha(run)
    (errors,) = standard_errors(run, {known.similarity: alpha}, run.estimator, rows).values()
    errors = np.where(run.scores.column("distinct") == 1, np.nan, errors)
    return errors[at] if known.has_alpha else errors[at] * measured(run, name)[at]  # d exp(x)


@remembered
def labels_of(run: Run) -> dict[str, str]:
    """The measures that some segment has and the quality scores, with what a reader calls them."""
    known, held = run.measures, list(_without_wings(run))
    held += [each.name for each in extra_measures() if run.ranked.any()]
    return {name: known[name].label if name in known else name for name in held}


def uncertainty(run: Run, name: str) -> Array:
    """As `measured`, with the sign that makes higher mean more uncertain, or worse."""
    known, values = run.measures.get(name), measured(run, name)
    is_better = known.higher_is_better if known else name not in lower_columns(run)
    return -values if is_better else values


def chosen_measure(run: Run, name: str | None = None) -> str:
    """By default the one that says most about the model's uncertainty, of `labels_of`."""
    names = list(labels_of(run))
    if name:
        require_choice(name, names, "measure of this run")
        return name
    liked = [EFFECTIVE_MEANINGS.name, *scaled_measures(run), "surprisal_mean", "source_distance"]
    held = [name for name in [*liked, *names] if name in names]
    if not held:
        raise InputError(f"No segment of '{run.name}' has a measure yet.")
    return held[0]


def _off_grid(run: Run, alphas: dict[Measure, float], estimator: str) -> dict[str, Array]:
    require_choice(estimator, ESTIMATORS, "estimator")
    columns = {m.name: np.full(len(run), np.nan) for m in alphas}
    for row, compared in run.each_compared():
        distribution = Distribution.of(compared, compared.output(row))
        for m, alpha in alphas.items():
            if (distances := compared.distances.get(m.similarity or "")) is not None:
                curves = distribution.curves(distances, estimator, np.array([alpha]))
                columns[m.name][row] = curves[m.curve][0]
    return columns


def plain_entropy_notes(
    run: Run, alpha: float | None, estimator: str | None = None, similarity: str | None = None
) -> list[str]:
    """For each similarity whose α is so high that it mostly counts for nothing."""
    plain, notes = run.scores.column("sequence_entropy"), []
    varied = np.isfinite(plain) & (run.scores.column("distinct") > 1)
    for name in [similarity] if similarity else run.settings.similarities:
        s3e, own = scaled(name)[0], run.alpha_of(name) if alpha is None else alpha
        # S3E only rises with α, so what is equal at the grid's step below is equal here.
        at = np.searchsorted(ALPHAS, own, "right") - 1
        same = varied & np.isclose(grid(run, s3e.name, estimator)[:, at], plain, 0, _SAME)
        if at >= 0 and same.sum() > varied.sum() / 2:
            notes.append(
                f"At α = {own:g}, {s3e.label} equals plain entropy for {same.sum():,} of "
                f"{varied.sum():,} segments with varied draws. Only a lower α lets their "
                "similarities count."
            )
    return notes


def features(run: Run, alphas: dict[str, float], estimator: str | None = None) -> dict[str, Array]:
    """What a blend draws on: each scaled measure at its own α, and the other predictors."""
    tuned = {n: grid(run, n, estimator)[:, list(ALPHAS).index(a)] for n, a in alphas.items()}
    plain = (
        m.name for m in measures() if m.compute and not m.needs & (Need.REFERENCES | Need.CONTEXT)
    )
    return tuned | {name: run.scores.column(name) for name in plain} | run.judged_scores


def export_table(
    run: Run, alpha: float | None = None, estimator: str | None = None, with_samples: bool = False
) -> pd.DataFrame:
    """In the input's order: each segment's fields, its measures, flags, α and standard errors."""
    fields = run.texts.assign(**{"quality": np.nan} | given_columns(run))
    computed = measure_table(run, alpha, estimator).assign(flags=run.flags)
    optional = [m.name for m in run.measures.values() if not (m.has_alpha or m.is_baseline)]
    fields = fields.drop(columns=[n for n in ("reference", "quality") if fields[n].isna().all()])
    computed = computed.drop(columns=[n for n in optional if computed[n].isna().all()])
    alphas = {f"alpha_{name}": float(own) for name, own in run.alphas(alpha).items()}
    added = {c.name: c.values(run) for c in hooks.extra_columns().derived if not c.measure}
    added = {name: cells for name, cells in added.items() if cells is not None}
    errors = standard_errors(run, run.alphas(alpha), estimator or run.estimator)
    computed = computed.assign(**added, **alphas, meanings_alpha=run_meanings_alpha(run))
    computed = computed.assign(**{f"s3e_{name}_se": own for name, own in errors.items()})
    extras = own_columns(run, {*fields, *computed}, list(computed))
    table = pd.concat([fields, extras, computed], axis=1)
    if with_samples:
        samples = _samples(run)
        table = table.drop(columns=samples.columns, errors="ignore").join(samples)
    # Only where they say something: a lone file needs no naming.
    origin = pd.DataFrame([(s.file, s.key, s.note) for s in run.bare_segments], columns=_ORIGIN)
    says = ~origin.isin({"file": [run.manifest.input.name, ""], "key": [""], "note": [""]}).all()
    return table.join(origin[[name for name in _ORIGIN if says[name] and name not in table]])


def own_columns(run: Run, taken: Collection[str], computed: Collection[str]) -> pd.DataFrame:
    """The input's columns that have no role. One whose name is `taken` gets the ending _input.

    If the input is our own export, its `computed` columns are left out.
    """
    extras = pd.DataFrame(run.extras, dtype=object)
    if "sss_chrf" in extras:
        extras = extras.drop(columns=list(computed), errors="ignore")
    return extras.rename(columns=lambda name: f"{name}_input" if name in taken else name)


def _samples(run: Run) -> pd.DataFrame:
    """`hypothesis_logprob` and `samples`, in the form that reads back in as input."""
    rows: list[dict[str, Any]] = [{"hypothesis_logprob": None, "samples": []}] * len(run)
    for row, compared in run.each_compared():
        output = compared.output(row)
        found = Distribution.of(compared, output)
        drawn = zip(found.texts, found.counts, found.logprobs.tolist(), strict=True)
        rows[row] = {
            "hypothesis_logprob": output.hypothesis and output.hypothesis.logprob,
            "samples": [
                {"text": text, "count": int(n), "logprob": None if math.isnan(p) else p}
                for text, n, p in drawn
                if n
            ],
        }
    return pd.DataFrame(rows)
