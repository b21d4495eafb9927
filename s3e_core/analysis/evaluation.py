"""The S3E paper's Tables 1 to 3 for any run, with intervals and a verdict."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from s3e_core.analysis import correlation as corr
from s3e_core.analysis.targets import Target, find_target
from s3e_core.analysis.tuning import FOLDS, MIN_FOR_FOLDS, Features, Tuning, cross_validated, tune
from s3e_core.errors import InputError
from s3e_core.measures.catalog import label, measure
from s3e_core.records import Array
from s3e_core.settings import require_choice
from s3e_core.store.run import Run

SAME_DATA = "same data"


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """`table` has a row for each measure and α; its `low` and `high` bound `statistic`."""

    table: pd.DataFrame
    verdict: str
    notes: list[str]
    statistic: str
    target: Target
    tuning: Tuning  # from all the tuning data: the one to save
    values: dict[str, Array]  # each measure as reported, so tuned where it can be

    @property
    def best_alpha(self) -> float | None:
        """The tuned α of the best measure that has one."""
        tuned = self.table[self.table["tuned"].notna() & self.table["alpha"].notna()]
        best = tuned.sort_values(self.statistic, ascending=False)["measure"]
        return next((self.tuning.alphas[name] for name in best), None)


def evaluate(
    run: Run,
    tune_on: Run | None = None,
    against: str = "quality",
    *,
    statistic: str = "spearman",
    lower_is_better: bool = False,
    estimator: str | None = None,
) -> Evaluation:
    """α and the blend are tuned on `tune_on`, or else by cross-validation within the run."""
    require_choice(statistic, corr.STATISTICS, "statistic")
    target = find_target(run, against, lower_is_better)
    features, quality = Features.of(run, estimator), target.values
    notes = list(target.notes)
    if not run.finished:
        notes.append(f"Only {run.done:,} of {len(run):,} segments are fully scored so far.")
    if tune_on:
        other = _shared(Features.of(tune_on, estimator or run.estimator), features)
        tuning = tune(other, find_target(tune_on, against, lower_is_better).values, statistic)
        if not tuning.alphas and not tuning.blend:
            raise InputError(
                f"'{tune_on.name}' has none of this run's measures to tune. Score it alike."
            )
        alphas, tuned = tuning.alphas, tuning.predict(features)
        overlap = int(run.texts["source"].isin(tune_on.texts["source"]).sum())
        how = SAME_DATA if overlap > len(run) / 20 else f"on {tune_on.name}"
        notes.append(f"α and the blend were tuned on '{tune_on.name}'.")
        if overlap:
            notes.append(f"{overlap:,} of these segments' sources are in that run too.")
    else:
        tuning = tune(features, quality, statistic)
        if len(np.unique(features.groups[~np.isnan(quality)])) < MIN_FOR_FOLDS:
            how, alphas, tuned = SAME_DATA, tuning.alphas, tuning.predict(features)
            notes.append(f"There are fewer than {MIN_FOR_FOLDS} sources, too few to hold some out.")
        else:
            how, (alphas, tuned) = "cross-validated", cross_validated(features, quality, statistic)
            notes.append(
                f"Tuned rows are from {FOLDS}-fold cross-validation; α is the folds' median."
            )
    if how == SAME_DATA:
        notes.append(
            "The tuned rows were tuned on the data that they report on, which flatters them."
        )

    untuned = features.at(dict.fromkeys(features.grids, 0.0))
    entries: list[tuple[str, float | None, str | None, Array]] = []
    for name, values in untuned.items():
        entries.append((name, 0.0 if name in features.grids else None, None, values))
        entries += [(name, alphas[name], how, tuned[name])] if name in alphas else []
    entries += [("blend", None, how, tuned["blend"])] if "blend" in tuned else []
    table = _table(entries, quality, features.groups, statistic, notes)
    return Evaluation(
        table=table,
        verdict=_verdict(table, statistic),
        notes=notes,
        statistic=statistic,
        target=target,
        tuning=tuning,
        values=untuned | tuned,
    )


def _shared(features: Features, other: Features) -> Features:
    grids = {name: grid for name, grid in features.grids.items() if name in other.grids}
    plain = {name: values for name, values in features.plain.items() if name in other.plain}
    return replace(features, grids=grids, plain=plain)


def _table(
    entries: list[tuple[str, float | None, str | None, Array]],
    quality: Array,
    groups: Array,
    statistic: str,
    notes: list[str],
) -> pd.DataFrame:
    weights = corr.resample_weights(groups)
    rows: list[dict[str, Any]] = []
    columns = []
    for name, alpha, how, values in entries:
        scores = {s: corr.correlation(values, quality, s) for s in (*corr.STATISTICS, "kendall")}
        if np.isnan(scores["spearman"]):
            note = f"{label(name)} is constant or mostly blank here, and is left out."
            notes += [] if note in notes else [note]
            continue
        resampled = corr.bootstrap(values, quality, weights, statistic)
        counted = corr.usable(values, quality, "spearman")
        rows.append(
            {"measure": name, "alpha": alpha, **scores, "n": int(counted.sum())}
            | {"n_infinite": int(np.isinf(values[counted]).sum()), "tuned": how}
            | dict(zip(("low", "high"), corr.interval(resampled), strict=True))
        )
        columns.append((values, resampled))
    if not rows:
        raise InputError("No measure varies over the labelled segments. Score more of them first.")
    table = pd.DataFrame(rows).astype({"alpha": float})
    if infinite := table["n_infinite"].max():
        notes.append(
            f"Up to {infinite} segment(s) have an infinite value, which Pearson leaves out."
        )
    return _against_baseline(table, columns, quality, weights, statistic)


def _against_baseline(
    table: pd.DataFrame,
    columns: list[tuple[Array, Array]],
    quality: Array,
    weights: Array,
    statistic: str,
) -> pd.DataFrame:
    """A paired test of each row against the best baseline, on the segments that both have."""
    table = table.assign(baseline=None, gain=np.nan, gain_low=np.nan, gain_high=np.nan, p=np.nan)
    baselines = table[_is_baseline(table)][statistic].dropna()
    if baselines.empty:
        return table
    best = baselines.idxmax()
    base, base_resampled = columns[best]
    for at, (values, resampled) in enumerate(columns):
        if at == best:
            continue
        mine, theirs = (corr.usable(side, quality, statistic) for side in (values, base))
        shared = np.where(mine & theirs, quality, np.nan)
        differences = resampled - base_resampled
        if (mine != theirs).any():
            both = [corr.bootstrap(side, shared, weights, statistic) for side in (values, base)]
            differences = both[0] - both[1]
        gain = corr.correlation(values, shared, statistic) - corr.correlation(
            base, shared, statistic
        )
        tested = (gain, *corr.interval(differences), corr.p_value(differences))
        table.loc[at, ["gain", "gain_low", "gain_high", "p"]] = tested
    # The verdict picks the best of the rows that could beat the baseline, so they are one family.
    family = _contenders(table) & table["p"].notna()
    table.loc[family, "p"] = corr.holm(table.loc[family, "p"].to_numpy())
    return table.assign(baseline=table["measure"][best])


def _contenders(table: pd.DataFrame) -> pd.Series:
    return table["tuned"].notna() | (table["alpha"].isna() & ~_is_baseline(table))


def _is_baseline(table: pd.DataFrame) -> pd.Series:
    return table["measure"].map(lambda name: measure(name).is_baseline)


def _verdict(table: pd.DataFrame, statistic: str) -> str:
    def said(row: Any) -> str:
        alpha = "" if np.isnan(row["alpha"]) else f" at α = {row['alpha']:g}"
        return f"{label(row['measure'])}{alpha} ({row[statistic]:.3f})"

    ranked = table.sort_values(statistic, ascending=False)
    if not (ranked["low"] > 0).any():
        return "No measure predicts quality on this data: every interval reaches 0 or below."
    if ranked["baseline"].isna().all():
        return f"{said(ranked.iloc[0])} does best. With no probabilities, there is no baseline."
    baseline = ranked[ranked["measure"] == ranked["baseline"]].iloc[0]
    kind = "surprisal" if "surprisal" in baseline["measure"] else "entropy"
    plain = f"{label(baseline['measure']).lower()}, {baseline[statistic]:.3f}"
    contenders = ranked[_contenders(table)[ranked.index]]
    winners = contenders[(contenders["gain"] > 0) & (contenders["p"] < 0.05)]
    scaled = contenders[contenders["alpha"].notna()]
    sentences = []
    if len(winners):
        best = winners.iloc[0]
        sentences.append(f"Use {said(best)}: it beats plain {kind} ({plain}; p = {best['p']:.3f}).")
    if len(scaled) and winners["alpha"].isna().all():
        sentences.append(
            f"S3E and SSS are no better than plain {kind} on this data: "
            f"the best is {said(scaled.iloc[0])}, against {plain}."
        )
    if (table["tuned"] == SAME_DATA).any():
        sentences.append("Tuned and reported on the same data.")
    return " ".join(sentences) or f"Nothing here beats plain {kind} ({plain})."


def rejection_curve(values: Array, quality: Array) -> pd.DataFrame:
    """The mean quality of what is kept, as the most uncertain segments are set aside."""
    keep = corr.usable(values, quality, "spearman")
    quality = quality[keep]
    # Tied segments could come in any order, so each counts as their mean.
    tied = pd.Series(quality).groupby(values[keep]).transform("mean").to_numpy()
    kept = np.unique(np.linspace(1, len(quality), 101).round().astype(int))[::-1]
    orders = {"measure": tied[np.argsort(values[keep])], "perfect": np.sort(quality)[::-1]}
    means = {name: np.cumsum(order)[kept - 1] / kept for name, order in orders.items()}
    return pd.DataFrame({"set_aside": 1 - kept / len(quality), **means, "random": quality.mean()})


def joined(evaluations: dict[str, Evaluation]) -> pd.DataFrame:
    """Several runs in one table, as the paper's: a measure to a row and a run to a column."""
    columns = {}
    for name, evaluation in evaluations.items():
        cells = {}
        for row in evaluation.table.to_dict("records"):
            title, cell = label(row["measure"]), row[evaluation.statistic]
            cell = "–" if np.isnan(cell) else f"{cell:.3f}"
            if not np.isnan(row["alpha"]):
                is_tuned = pd.notna(row["tuned"])
                title += ", tuned (α)" if is_tuned else ", α = 0"
                cell += f" ({row['alpha']:g})" if is_tuned else ""
            cells[title] = cell + (", tuned on the same data" if row["tuned"] == SAME_DATA else "")
        columns[name] = cells
    return pd.DataFrame(columns).fillna("–").rename_axis("measure").reset_index()
