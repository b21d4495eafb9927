"""Embedders by their agreement with people's scores, and by their speed.

Spearman's ρ of `source_distance` (negated) / `source_coverage` on MLQE-PE's dev sets, and the time
for 200 English sentences on one busy AVX-512 thread:

             en-de         ro-en         et-en         ne-en         Seconds
    MiniLM   0.12 / 0.12   0.71 / 0.68   0.55 / 0.51   0.26 / 0.33   1.5
    LaBSE    0.07 / 0.07   0.57 / 0.65   0.57 / 0.58   0.67 / 0.65   4.2
"""

import argparse
import time

import pandas as pd
import torch

import s3e_core
from s3e_core.similarity.embedder import Embedder
from s3e_core.store.run import Run

MEASURES = {"source_distance": -1, "source_coverage": 1}  # the sign that makes higher better
TIMED = 200


def agreement(run: Run) -> dict[str, object]:
    quality = pd.Series([segment.quality for segment in run.segments], dtype=float)
    rhos = {
        name: sign * quality.corr(pd.Series(run.scores.column(name)), method="spearman")
        for name, sign in MEASURES.items()
    }
    return {"embedder": run.settings.embedder, "pair": str(run.pair), "segments": len(run), **rhos}


def seconds(run: Run, sentences: list[str]) -> float:
    """Processor time on one thread, without loading."""
    torch.set_num_threads(1)
    embedder = Embedder(run.manifest.models["embedder"], run.settings, "cpu")
    embedder.embed(["Warm up."])
    start = time.process_time()
    embedder.embed(sentences)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="runs with quality scores; the first is timed")
    runs = [s3e_core.open_run(name) for name in parser.parse_args().runs]
    print(pd.DataFrame(map(agreement, runs)).round(3).to_string(index=False))
    sentences = [segment.source for segment in runs[0].segments[:TIMED]]
    for name, run in {run.settings.embedder: run for run in runs}.items():
        print(f"{name}: {seconds(run, sentences):.1f} s for {len(sentences)} sources")


if __name__ == "__main__":
    main()
