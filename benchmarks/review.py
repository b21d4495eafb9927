"""How well doubt predicts people's scores, fills a review budget, and finds the wrong words.

    s3e score test20.ende.df.short.tsv --pair en-de --name ende --samples 0 \\
        --model google-t5/t5-small
    python -m benchmarks.review ende --data MLQE_FOLDER

A segment's error is how far its score lies below the best, and a random order catches 20% of it.
Mean surprisal catches 27.0% on en-de and 39.7% on ro-en. `source_distance` alone has a ρ of 0.060
on en-de, 0.700 on ro-en, 0.498 on et-en and 0.679 on ne-en. The manual's figure for SmolLM3-3B is
with `--judge none`, at about 1.5 s a segment on two AVX2 cores.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import s3e_core
from benchmarks import mlqe
from s3e_core.analysis.targets import given_target
from s3e_core.review.triage import queue as review
from s3e_core.review.triage import shading
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run

MEASURES = ("doubt", "surprisal_mean", "surprisal_total", "source_distance")


def segment_figures(run: Run, size: int) -> pd.DataFrame:
    """With several systems, each has its own queue and they are averaged."""
    table, quality = Review(run).segments().loc[: size - 1], given_target(run).values.copy()
    quality[size:] = np.nan
    table = table.assign(reasons=None)  # they would lead under doubt alone, and hide its own order
    systems = [run.extras[row].get("system", "") for row in table.index]
    rows = {}
    for measure, values in review.rankings(run).filter(MEASURES).items():
        curves = [
            review.rank(run, part, measure, None).caught(quality)
            for _, part in table.groupby(systems)
        ]
        rows[measure] = {"Spearman": values.corr(pd.Series(-quality), "spearman")} | {
            f"in {share:.0%} of the words": np.mean(
                [curve["error"][curve["words"] <= share].max() for curve in curves]
            )
            for share in (0.1, 0.2)
        }
    return pd.DataFrame(rows).T


def word_chances(run: Run, data: Path) -> pd.DataFrame:
    """For each of MLQE-PE's tokens, the highest doubt among our words that it overlaps."""
    tags = mlqe.word_tags(run, data)
    rows = []
    for row, _, found in shading.each_signals(run, range(len(run))):
        chances = np.nan_to_num(shading.word_chances(run, row, found))
        highest = (tags[row].shared * chances).max(axis=1, initial=0)
        rows += [(row, *token) for token in zip(highest, tags[row].is_bad, strict=True)]
    return pd.DataFrame(rows, columns=["row", "doubt", "is_bad"])


def word_auc(tokens: pd.DataFrame) -> str:
    bad, good = (tokens["doubt"][tokens["is_bad"] == wanted] for wanted in (True, False))
    auc = mannwhitneyu(bad, good).statistic / len(bad) / len(good)
    return f"Word AUC: {auc:.3f}, over {len(tokens):,} words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="with quality scores")
    parser.add_argument("--first", type=int, help="report on so many segments too")
    parser.add_argument("--data", type=Path, help="MLQE-PE, for its word tags")
    args = parser.parse_args()
    for run in map(s3e_core.open_run, args.runs):
        tokens = (
            word_chances(run, args.data) if args.data and mlqe.has_tags(run, args.data) else None
        )
        for size in sorted({min(args.first or len(run), len(run)), len(run)}):
            print(f"\n{run.name}, {size:,} segments\n{segment_figures(run, size).round(3)}")
            if tokens is not None:
                print(word_auc(tokens[tokens["row"] < size]))


if __name__ == "__main__":
    main()
