"""Given the same draws, do fast and exact precision rank segments alike?"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import s3e_core
from benchmarks import harness
from s3e_core.measures.segment import Distribution
from s3e_core.records import Compared, Decoded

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run in fast precision, with embeddings and no markup")
    parser.add_argument("--segments", type=int, default=200)
    args = parser.parse_args()
    harness.start()
    from s3e_core.devices import pick_device
    from s3e_core.models.forcing import Forced, force
    from s3e_core.models.loading import Network
    from s3e_core.models.local import LocalTranslator
    from s3e_core.similarity.embedding import Embedder, cosine_matrix

    run, device = s3e_core.open_run(args.run), pick_device()
    translator = LocalTranslator(
        Network(run.checkpoints["model"], "exact", device), run.pair, run.settings
    )
    embedder = Embedder(run.checkpoints["embedder"], run.settings.pooling, "exact", device)
    codec, fast, exact = translator.codec, [], []

    def rescored(source: str, sequences: list[Decoded]) -> list[Decoded]:
        items = [Forced(tuple(codec.source(source)), codec.start, d.tokens) for d in sequences]
        totals = force(translator.model, items, codec.banned)
        return [replace(d, logprob=p) for d, (p, _) in zip(sequences, totals, strict=True)]

    for row, stored in run.each_compared(range(min(args.segments, len(run)))):
        output = stored.outputs[0]
        assert output.hypothesis is not None
        own, *drawn = rescored(
            run.segments[row].source, [output.hypothesis, *stored.draws.sequences]
        )
        vectors = embedder.embed(stored.texts)
        distances = 1 - cosine_matrix([vectors[text][0] for text in stored.texts])
        again = Compared(
            draws=replace(stored.draws, sequences=tuple(drawn)),
            outputs=(replace(output, hypothesis=own), *stored.outputs[1:]),
            distances={"embedding": distances.astype(np.float32)},
        )
        fast.append(measures(stored))
        exact.append(measures(again))
    print(f"Spearman's ρ over {len(fast)} segments with {run.settings.samples} draws:")
    print(pd.DataFrame(fast).corrwith(pd.DataFrame(exact), method="spearman").round(4).to_string())


if __name__ == "__main__":
    main()
