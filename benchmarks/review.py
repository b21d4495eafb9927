"""How much labelled error a review budget catches, and how well shading finds the wrong words."""

import argparse
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import s3e_core
from s3e_core.formats.lines import read_lines
from s3e_core.formats.source import File
from s3e_core.review import queue as review
from s3e_core.review.shading import shaded
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run


def caught(run: Run, shares: list[float]) -> pd.DataFrame:
    """For each way to rank. With several systems, each has its own queue and they are averaged."""
    table, quality = review.checked(run), quality_columns(run)["quality"]
    systems = [run.extras[row].get("system", "") for row in table.index]
    rows = {}
    for measure in review.rankings(run):
        curves = [
            review.rank(run, measure, None, part).caught(quality)
            for _, part in table.groupby(systems)
        ]
        rows[measure] = {
            f"{share:.0%}": np.mean([c["error"][c["words"] <= share].max() for c in curves])
            for share in shares
        }
    return pd.DataFrame(rows).T


def word_auc(run: Run, stem: str) -> str:
    """Against MLQE-PE's OK/BAD tags. Their tokens are matched to our words through characters."""
    tokens, tags = (
        read_lines(File.open(Path(f"{stem}.{suffix}")), None) for suffix in ("mt", "tags")
    )
    scores: dict[str, list[float]] = {"OK": [], "BAD": []}
    for row, pieces in shaded(run, run.texts).items():
        ours = [(c, piece.doubt or 0) for piece in pieces for c in piece.text if not c.isspace()]
        theirs = [(c, at) for at, token in enumerate(tokens[row].split()) for c in token]
        doubts = [0.0] * len(tokens[row].split())
        matcher = SequenceMatcher(None, [c for c, _ in ours], [c for c, _ in theirs], False)
        for start, other, size in matcher.get_matching_blocks():
            for (_, doubt), (_, at) in zip(
                ours[start : start + size], theirs[other:], strict=False
            ):
                doubts[at] = max(doubts[at], doubt)
        for doubt, tag in zip(doubts, tags[row].split()[1::2], strict=True):
            scores[tag].append(doubt)
    bad, good = scores["BAD"], scores["OK"]
    auc = mannwhitneyu(bad, good).statistic / len(bad) / len(good)
    return f"Word-level AUC: {auc:.3f}, over {len(bad) + len(good):,} words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run with quality scores")
    parser.add_argument(
        "--tags", metavar="STEM", help="MLQE-PE's post-editing files, less .mt and .tags"
    )
    args = parser.parse_args()
    run = s3e_core.open_run(args.run)
    print(caught(run, [0.1, 0.15, 0.2]).round(3))
    if args.tags:
        print(word_auc(run, args.tags))


if __name__ == "__main__":
    main()
