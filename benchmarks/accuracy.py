"""Do fast and exact precision rank segments alike, given the same draws and with their own?"""

import argparse
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

import s3e_core
from benchmarks import harness
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Compared, Decoded
from s3e_core.store.run import Run

ALPHAS = np.array([0.0, 6, 10])


def measures(compared: Compared) -> dict[str, float]:
    output = compared.outputs[0]
    assert output.hypothesis is not None
    curves = Distribution.of(compared, output).curves(
        compared.distances["embedding"], "xhat", ALPHAS
    )
    return {"surprisal": -(output.hypothesis.logprob or 0)} | {
        f"{kind} at α = {alpha:g}": value
        for kind, curve in curves.items()
        for alpha, value in zip(ALPHAS, curve, strict=True)
    }


def measured(run: Run, segments: int) -> pd.DataFrame:
    rows = {row: measures(stored) for row, stored in run.each_compared(range(segments))}
    return pd.DataFrame(rows).T


def scored_exactly(run: Run, segments: int, seed: int) -> Run:
    settings = asdict(replace(run.settings, precision="exact", seed=seed))
    corpus = replace(run.corpus, segments=run.segments[:segments])
    return s3e_core.score(corpus, name=f"{run.name}-exact-{seed}", **settings)


def remeasured_exactly(run: Run, segments: int) -> pd.DataFrame:
    """The run's own draws, with their probabilities and embeddings computed again in float32."""
    from s3e_core.models.forcing import Forced, force
    from s3e_core.models.loading import Network
    from s3e_core.models.local import LocalTranslator
    from s3e_core.runtime.devices import pick_device
    from s3e_core.similarity.embedder import Embedder
    from s3e_core.similarity.embedding import cosine_matrix

    device = pick_device()
    translator = LocalTranslator(
        Network(run.manifest.models["model"], "exact", device), run.pair, run.settings
    )
    embedder = Embedder(
        run.manifest.models["embedder"], replace(run.settings, precision="exact"), str(device)
    )
    codec, rows = translator.codec, {}

    def rescored(source: str, sequences: list[Decoded]) -> list[Decoded]:
        items = [Forced(tuple(codec.source(source)), codec.start, d.tokens) for d in sequences]
        totals = force(translator.model, items, codec.banned)
        return [replace(d, logprob=t.logprob) for d, t in zip(sequences, totals, strict=True)]

    for row, stored in run.each_compared(range(segments)):
        output = stored.outputs[0]
        assert output.hypothesis is not None
        if sum(token in codec.ends for token in output.hypothesis.tokens) > 1:
            continue  # a paragraph, whose sentences were scored one by one
        own, *drawn = rescored(
            stored.source or run.segments[row].source, [output.hypothesis, *stored.draws.sequences]
        )
        vectors = embedder.embed(stored.texts)
        distances = 1 - cosine_matrix([vectors[text] for text in stored.texts])
        again = Compared(
            draws=replace(stored.draws, sequences=tuple(drawn)),
            outputs=(replace(output, hypothesis=own), *stored.outputs[1:]),
            distances={"embedding": distances.astype(np.float32)},
        )
        rows[row] = measures(again)
    return pd.DataFrame(rows).T


def compare_quick_passes(run: Run, segments: int) -> None:
    fast, exact = (
        pd.Series(own.scores.table["surprisal_total"].to_pylist()[:segments], dtype=float)
        for own in (run, scored_exactly(run, segments, run.settings.seed))
    )
    gaps, rho = (fast - exact).abs(), fast.corr(exact, method="spearman")
    print(
        f"Surprisal over {segments} segments: Spearman's ρ {rho:.4f}, median {exact.median():.1f}"
    )
    print(f"Fast is off by {gaps.median():.2f} nats at the median, and {gaps.max():.2f} at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run in fast precision, with embeddings")
    parser.add_argument("--segments", type=int, default=200)
    args = parser.parse_args()
    harness.start()
    run = s3e_core.open_run(args.run)
    size = min(args.segments, len(run))
    if not run.settings.samples:
        compare_quick_passes(run, size)
        return
    fast = measured(run, size)
    one, other = (measured(scored_exactly(run, size, run.settings.seed + n), size) for n in (1, 2))

    def agreement(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
        return first.corrwith(second, method="spearman")

    def shortfall(rows: pd.Index) -> pd.Series:
        a, b, c = (run.loc[rows].reset_index(drop=True) for run in (fast, one, other))
        return agreement(b, c) - (agreement(a, b) + agreement(a, c)) / 2

    resampled = (fast.sample(frac=1, replace=True, random_state=n).index for n in range(1000))
    low, high = pd.DataFrame(map(shortfall, resampled)).quantile([0.025, 0.975]).to_numpy()
    table = {
        "same draws": agreement(fast, remeasured_exactly(run, size)),
        "own draws": (agreement(fast, one) + agreement(fast, other)) / 2,
        "two exact seeds": agreement(one, other),
        "shortfall, 95% from": low,
        "to": high,
    }
    print(f"Spearman's ρ over {size} segments with {run.settings.samples} draws:")
    print(pd.DataFrame(table).round(4).to_string())


if __name__ == "__main__":
    main()
