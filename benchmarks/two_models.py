"""How well two models' disagreement parts sentences with a rare term from ambiguous ones.

The sentences in two_models.tsv are model-written, in pairs that differ in one word. Nothing was
fitted on them. Runs are kept in the workspace, and scored only once.

Each model makes 64 draws. The verdicts for ambiguous words / rare terms are: disagree 1 / 4, differ
in part 15 / 19, torn alike 2 / 1, agree 29 / 11, and the rest 3 / 15. With one half of a model's
draws set against the other, none of 200 cases is `disagree`, and 3 are `differ in part`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import s3e_core
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.meanings.pool import Pool
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

SENTENCES = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t")
IS_RARE = (SENTENCES["kind"] == "rare").to_numpy()
MODELS = ("t5-small", "t5-base")


def auc(rare: Array, ambiguous: Array) -> float:
    """The chance that a rare term's sentence has the higher value. A tie counts half."""
    return float(np.sign(rare[:, None] - ambiguous).mean() + 1) / 2


def spelt(values: Array, baseline: Array | None = None) -> str:
    """The AUC, or its lead on a baseline's, with a 95% bootstrap interval over the pairs."""

    def statistic(pairs: Array) -> float:
        own = auc(values[IS_RARE][pairs], values[~IS_RARE][pairs])
        if baseline is None:
            return own
        return own - auc(baseline[IS_RARE][pairs], baseline[~IS_RARE][pairs])

    pairs = np.arange(IS_RARE.sum())
    low, high = stats.bootstrap([pairs], statistic, rng=0).confidence_interval
    return f"{statistic(pairs):.2f} ({low:.2f} to {high:.2f})"


def against_itself(run: Run) -> pd.DataFrame:
    """The first half of each source's draws against the second: any disagreement is luck."""
    alpha, pools = run_meanings_alpha(run), []
    for row, compared in run.each_compared():
        half, source = len(compared.draws.picks) // 2, run.texts["source"][row]
        pools.append(Pool.of(compared, half, source, run.pair.target, alpha, np.zeros(0)))
    return pd.DataFrame({"disagreement": p.disagreement, "verdict": p.verdict} for p in pools)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace")
    workspace = parser.parse_args().workspace
    runs = [
        s3e_core.score(
            SENTENCES["source"].tolist(),
            name=f"two-models-{model}",
            pair="en-de",
            model=f"google-t5/{model}",
            samples=64,
            similarities=("embedding",),
            judge="none",
            workspace=workspace,
            device="cpu",
        )
        for model in MODELS
    ]
    found = runs[0].compare_meanings(runs[1], device="cpu").segments.sort_index()
    disagreement = found["disagreement"].to_numpy()
    print("AUC of disagreement:", spelt(disagreement))
    for model, run in zip(MODELS, runs, strict=True):
        # It is blank where most draws are no translations, which is as unsure as can be.
        alone = run.table()["effective_meanings"].fillna(1e9).to_numpy()
        print(f"AUC of {model}'s effective meanings:", spelt(alone))
        print("  disagreement leads it by", spelt(disagreement, alone))
    print(found.groupby(SENTENCES["kind"])["disagreement"].median().round(2).to_string())
    print(pd.crosstab(found["verdict"], SENTENCES["kind"]))
    luck = pd.concat(map(against_itself, runs))
    print(f"A model against itself: median {luck['disagreement'].median():.3f}")
    print(luck["verdict"].value_counts().to_string())


if __name__ == "__main__":
    main()
