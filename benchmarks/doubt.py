"""Fit doubt's weights on runs of MLQE-PE's dev files, and write them to `measures/doubt.json`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression

import s3e_core
from benchmarks import mlqe
from s3e_core.measures import doubt
from s3e_core.review.doubt import embedder_of, signals
from s3e_core.review.queue import suspected
from s3e_core.review.review import Review
from s3e_core.review.shading import each_signals
from s3e_core.settings import DEFAULT_EMBEDDER
from s3e_core.similarity.embedders import language_warning
from s3e_core.store.run import Run

# The weakest match adds most to a translator. With none, the whole alignment carries over better
# to other pairs.
BESIDE, ALONE = ["distance", "unmatched", "copied"], ["distance", "misaligned", "copied"]
# What a run may have. A hosted model gives no entropy, and an older run no alignment.
SEGMENT_VARIANTS = [
    ["surprisal", "entropy", *BESIDE],
    ["surprisal", *BESIDE],
    ["disagreement", *ALONE],
    ["surprisal", "entropy", "distance"],
    ["surprisal", "entropy", "copied"],
    ALONE,
    ["surprisal", "entropy"],
    ["surprisal", "distance"],
    ["disagreement", "distance"],
    ["surprisal"],
    ["disagreement"],
    ["distance"],
]
WORD_VARIANTS = [
    ["segment", *["copied"] * bool(translator or aligner), *translator, *aligner, *draws]
    for translator in (["surprisal", "beside"], [])
    for aligner in (["unmatched"], [])
    for draws in (["lacking"], [])
    if translator or aligner or draws
]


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


def _variant(intercept: float, names: list[str], weights: np.ndarray) -> doubt.Variant:
    values = np.round([intercept, *weights], 2).tolist()
    return dict(zip(["intercept", *names], values, strict=True))


def segment_table(run: Run) -> pd.DataFrame:
    labels = {"pair": str(run.pair), "z": mlqe.z_scores(run), "lost": mlqe.points_lost(run)}
    return pd.DataFrame({**signals(run), **labels})


def fit_segments(tables: Sequence[pd.DataFrame], names: list[str]) -> doubt.Variant | None:
    """Least squares on each pair's own ranks sets the direction, so that a pair of good
    translations counts as much as one of bad ones. The points lost set the scale."""
    if (table := _usable(tables, names)).empty:
        return None
    pairs = table.groupby("pair")
    centred = table[names] - pairs[names].transform("mean")
    direction = nnls(centred, 0.5 - pairs["z"].rank(pct=True))[0]
    intercept, (scale,) = _logistic((table[names] @ direction).to_frame(), table["lost"])
    return _variant(intercept, names, scale * direction)


def word_table(run: Run, data: Path) -> pd.DataFrame:
    tags = mlqe.word_tags(run, data)
    rows = [
        {**found, "bad": (tags[row].is_bad @ tags[row].shared).astype(float)}
        for row, _, found in each_signals(run, range(len(run)))
    ]
    columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    return pd.DataFrame(columns).assign(pair=str(run.pair))


def fit_words(tables: Sequence[pd.DataFrame], names: list[str]) -> doubt.Variant | None:
    """Each pair has an intercept of its own in the fit, and their mean is kept.

    Far fewer words have draws, so those only weigh `lacking` against the others' weighted sum.
    """
    if (table := _usable(tables, names)).empty:
        return None
    basis = np.eye(len(names))
    if names[-1] == "lacking" and (others := fit_words(tables, names[:-1])):
        basis = np.column_stack([[*(others[name] for name in names[:-1]), 0], basis[-1]])
    pairs = pd.get_dummies(table["pair"], drop_first=True, dtype=float)
    intercept, weights = _logistic((table[names] @ basis).join(pairs - pairs.mean()), table["bad"])
    return _variant(intercept, names, basis @ weights[: basis.shape[1]])


def floors(runs: Sequence[Run]) -> dict[str, float]:
    """The mean of the points lost by segments with a reason, and by those with a hint."""
    lost: dict[str, list[float]] = {"reason": [], "hint": []}
    for run in runs:
        table = Review(run).segments()
        for found, rows in zip(lost.values(), suspected(run, table), strict=True):
            found += list(mlqe.points_lost(run)[table.index[rows]])
    print({name: f"{len(points)} segments" for name, points in lost.items()})
    return {name: round(float(np.mean(points)), 2) for name, points in lost.items()}


def is_covered(run: Run) -> bool:
    return not language_warning(embedder_of(run) or "", run.pair)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="for each embedder: quick passes, and some draws")
    parser.add_argument("--data", type=Path, required=True, help="MLQE-PE, a folder for each pair")
    args = parser.parse_args()
    groups: dict[str, list[Run]] = {}
    for run in filter(is_covered, map(s3e_core.open_run, args.runs)):
        groups.setdefault(embedder_of(run) or DEFAULT_EMBEDDER, []).append(run)
    fitted = doubt.published()  # filled in place, since the words' models read the segments'
    fitted |= {"segments": {}, "words": {}}
    for embedder, runs in groups.items():
        tables = [segment_table(run) for run in runs]
        found = (fit_segments(tables, names) for names in SEGMENT_VARIANTS)
        fitted["segments"][embedder] = list(filter(None, found))
    for embedder, runs in groups.items():
        tagged = [run for run in runs if mlqe.has_tags(run, args.data)]
        tables = [word_table(run, args.data) for run in tagged]
        found = (fit_words(tables, names) for names in WORD_VARIANTS)
        fitted["words"][embedder] = list(filter(None, found))
    fitted["floors"] = floors([run for run in groups[DEFAULT_EMBEDDER] if not run.settings.samples])
    text = json.dumps(fitted).replace('{"intercept"', '\n  {"intercept"').replace("], ", "],\n ")
    doubt.WEIGHTS.write_text(text.replace("]}, ", "]},\n").replace(" \n", "\n") + "\n", "utf-8")


if __name__ == "__main__":
    main()
