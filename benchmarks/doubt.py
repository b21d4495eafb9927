"""Fit doubt's weights, and write them to `review/triage/doubt_model.json`.

It reads runs of MLQE-PE's dev files, and those of `python -m benchmarks.planted tune`.
A weight whose signal none of the runs has, such as those of the draws, stays as it is.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize, nnls
from sklearn.linear_model import LogisticRegression

import s3e_core
from benchmarks import mlqe, planted
from benchmarks.entailment import ERROR_RATE
from s3e_core.config.settings import DEFAULT_EMBEDDER
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.review.triage.doubt import embedder_of, signals, suspicions
from s3e_core.review.triage.shading import each_signals
from s3e_core.similarity.embedders import language_warning
from s3e_core.store.run import Run
from s3e_core.text.words import words

# The weakest match adds most to a translator. With none, the whole alignment carries over better
# to other pairs.
BESIDE, ALONE = ["distance", "unmatched", "copied"], ["distance", "misaligned", "copied"]
SEGMENT_VARIANTS = [["surprisal", "entropy", *BESIDE], ["disagreement", *ALONE], ALONE]
WORD_VARIANTS = [
    ["surprisal", "beside", "unmatched", "copied", "segment"],
    ["unmatched", "copied", "segment"],
]
FINDINGS = ["intercept", "reason", "hint", "contradiction", "others"]


def _usable(tables: Sequence[pd.DataFrame], names: list[str]) -> pd.DataFrame:
    """The rows that have these signals, from each pair's run that has most."""
    whole = sorted((table.dropna(subset=names) for table in tables), key=len)
    largest = {table["pair"].iloc[0]: table for table in whole if len(table)}
    return pd.concat(largest.values(), ignore_index=True) if largest else pd.DataFrame()


def _logistic(features: pd.DataFrame, share: pd.Series) -> tuple[float, np.ndarray]:
    """A share counts as a success with its own weight, and as a failure with the rest."""
    model = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(
        np.r_[features, features], np.repeat([1, 0], len(share)), np.r_[share, 1 - share]
    )
    return model.intercept_[0], model.coef_[0]


def _variant(intercept: float, names: list[str], weights: np.ndarray) -> dict[str, float]:
    values = np.round([*weights, intercept], 2).tolist()
    return dict(zip([*names, "intercept"], values, strict=True))


def segment_table(run: Run) -> pd.DataFrame:
    table = pd.DataFrame({**signals(run), **suspicions(run), "pair": str(run.pair), "weight": 1.0})
    if "kind" not in run.extras[0]:
        return table.assign(z=mlqe.z_scores(run), lost=mlqe.points_lost(run))
    wrong = planted.kinds_of(run) != "sound"  # it loses all its points
    share = np.where(wrong, ERROR_RATE, 1 - ERROR_RATE)
    return table.assign(lost=1.0 * wrong, weight=share / wrong.map(wrong.value_counts(True)))


def fit_segments(tables: Sequence[pd.DataFrame], names: list[str]) -> dict[str, float] | None:
    """Least squares on each pair's own ranks sets the direction, so that a pair of good
    translations counts as much as one of bad ones. The points lost set the scale."""
    if (table := _usable(tables, names)).empty:
        return None
    pairs = table.groupby("pair")
    centred = table[names] - pairs[names].transform("mean")
    direction = nnls(centred, 0.5 - pairs["z"].rank(pct=True))[0]
    intercept, (scale,) = _logistic((table[names] @ direction).to_frame(), table["lost"])
    return _variant(intercept, names, scale * direction)


def _added(table: pd.DataFrame, names: list[str]) -> dict[str, float]:
    """Weights for signals that are added to log odds, `total`, which stay as they are."""
    features, total, lost = (table[n].fillna(0).to_numpy() for n in (names, "total", "lost"))

    def loss(weights: np.ndarray) -> float:
        odds = total + features @ weights
        return np.average(np.logaddexp(0, odds) - lost * odds, weights=table["weight"])

    # No finding may lower doubt, and no correction may turn a signal round.
    least = [
        0 if n in ("any", *FINDINGS[1:]) else -1 if n.endswith("slope") else None for n in names
    ]
    fitted = minimize(loss, np.zeros(len(names)), bounds=[(low, None) for low in least], tol=1e-12)
    return dict(zip(names, fitted.x.round(2).tolist(), strict=True))


def fit_findings(runs: Sequence[Run]) -> dict[str, dict[str, float]]:
    """What findings add to the variants' sums, and in place, each variant's terms for short texts.

    A run counts under each variant that it could have.
    """
    parts, own = [], {}
    for run in runs:
        table = segment_table(run)
        for variant in doubt.variants("segments", embedder_of(run)):
            rows = table.dropna(subset=[next(iter(variant)), "contradiction"])
            if len(rows):
                key, total = id(variant), doubt.weighted_sum("segments", rows, variant)
                own[key] = variant
                short = {
                    f"{key} short_intercept": rows["short"],
                    f"{key} short_slope": rows["short"] * total,
                }
                parts.append(rows.assign(total=total, intercept=1.0, **short))
    table = pd.concat(parts, ignore_index=True)
    short_terms = [name for name in table if " short_" in name]
    # No data has every kind of reason, so each counts as much as the average one does by itself.
    alone = _added(table, ["intercept", "any", "hint", *short_terms])
    table["total"] += alone["any"] * table["reason"] + alone["hint"] * table["hint"]
    weights = _added(table, ["intercept", "contradiction", "others", *short_terms])
    weights |= {"reason": alone["any"], "hint": alone["hint"]}
    for number, name in map(str.split, short_terms):
        own[int(number)][name] = weights[f"{number} {name}"]  # type: ignore[index]
    raters = _added(table[table["z"].notna()], ["intercept", "contradiction"])
    queue = {name: weights[name] for name in FINDINGS}
    return {"segments": queue | raters | {"others": 0}, "queue": queue}


def word_table(run: Run, data: Path) -> pd.DataFrame:
    if "kind" in run.extras[0]:
        changed = (words(extras.get("changed") or "") for extras in run.extras)
        bad = [
            np.isin(words(text), own)
            for text, own in zip(run.texts["hypothesis"], changed, strict=True)
        ]
    else:
        bad = [tags.is_bad @ tags.shared for tags in mlqe.word_tags(run, data)]
    rows = [
        {**found, "bad": bad[row].astype(float), "row": np.full(len(bad[row]), row)}
        for row, _, found in each_signals(run, range(len(run)))
    ]
    columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    return pd.DataFrame(columns).assign(pair=str(run.pair))


def fit_words(tables: Sequence[pd.DataFrame], names: list[str]) -> dict[str, float] | None:
    """Each pair has an intercept of its own in the fit, and their mean is kept."""
    if (table := _usable(tables, names)).empty:
        return None
    pairs = pd.get_dummies(table["pair"], drop_first=True, dtype=float)
    intercept, weights = _logistic(table[names].join(pairs - pairs.mean()), table["bad"])
    return _variant(intercept, names, weights[: len(names)])


def fit_word_findings(runs: Sequence[Run], data: Path) -> dict[str, float]:
    """MLQE-PE has no right but free translations, and the planted runs have."""
    parts = []
    for run in runs:
        is_planted = "kind" in run.extras[0]
        if "gross" not in run.name if is_planted else mlqe.has_tags(run, data):
            table = word_table(run, data)
            own = segment_table(run)[["contradiction", "weight"]].loc[table["row"]]
            total = doubt.log_odds("words", table, embedder_of(run))
            parts.append(own.assign(total=total, lost=table["bad"].to_numpy(), intercept=1.0))
    return _added(pd.concat(parts).dropna(), ["intercept", "contradiction"])


def _update(held: list[dict[str, float]], fitted: Sequence[dict[str, float] | None]) -> None:
    by_signal = {next(iter(variant)): variant for variant in held}
    for variant in filter(None, fitted):
        by_signal[next(iter(variant))] |= variant


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="quick passes over MLQE-PE, for each embedder")
    parser.add_argument("--data", type=Path, required=True, help="MLQE-PE, a folder for each pair")
    args = parser.parse_args()
    rated = [s3e_core.open_run(name) for name in args.runs]
    groups: dict[str, list[Run]] = {}
    for run in rated:
        if not language_warning(embedder := embedder_of(run) or DEFAULT_EMBEDDER, run.pair):
            groups.setdefault(embedder, []).append(run)
    fitted = doubt.published()  # filled in place, since each step reads those before it
    for embedder, runs in groups.items():
        tables = [segment_table(run) for run in runs]
        _update(fitted["segments"][embedder], [fit_segments(tables, n) for n in SEGMENT_VARIANTS])
    means = pd.concat(map(segment_table, groups[DEFAULT_EMBEDDER])).mean(numeric_only=True)
    lacked = {name for names in SEGMENT_VARIANTS for name in names[1:]} | {"contradiction"}
    fitted["typical"]["segments"] |= means[sorted(lacked)].round(2).to_dict()
    judged = [run for run in (*rated, *planted.runs("tune-")) if "entailment" in run.judged]
    fitted["findings"] |= fit_findings(judged)
    for embedder, runs in groups.items():
        tables = [word_table(run, args.data) for run in runs if mlqe.has_tags(run, args.data)]
        if tables and embedder == DEFAULT_EMBEDDER:
            fitted["typical"]["words"] = (
                pd.concat(tables)[WORD_VARIANTS[0][:3]].mean().round(2).to_dict()
            )
        _update(fitted["words"][embedder], [fit_words(tables, names) for names in WORD_VARIANTS])
    fitted["findings"]["words"] = fit_word_findings(judged, args.data)
    doubt.WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
