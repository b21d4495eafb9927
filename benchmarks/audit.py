"""Simulated audits: does the interval cover the truth, and do approved sets keep their promise?

A segment is wrong if its quality score lies in the run's lowest fifth. The run is not changed.

RUN is one of `benchmarks.review`'s. With 200 marks, for a tolerance of 5% / 10% / 15%:

            Audits that approve   Mean share approved   Audits that approve too bad a set
    ro-en   88% / 100% / 100%     43% / 71% / 82%       0.5% / 1.1% / 0%
    en-de   0% / 18% / 29%        0% / 3% / 11%         0% / 2.3% / 1.8%
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import s3e_core
from s3e_core.analysis.targets import given_target
from s3e_core.records.draws import Array
from s3e_core.review.assurance import approval, audit, bounds
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

SIZES = (100, 200)
TOLERANCES = (0.05, 0.1, 0.15)


def judge(run: Run, rows: Iterable[int], wrong: Array) -> None:
    Review(run).save({row: Mark("wrong" if wrong[row] else "fine") for row in rows})


def approved(run: Run, drawn: audit.Audit, wrong: Array, tolerance: float) -> Array:
    """What `approval.propose` would give, without writing a thousand audits to the store."""
    rows = np.array(drawn.candidates)
    sampled = np.isin(rows, drawn.sample)
    read = np.isin(rows, [copy for row in drawn.sample for copy in Review(run).copies(row)])
    safe = bounds.safe_count(sampled, read, wrong[rows] & read, tolerance)
    return np.sort(rows[:safe][~read[:safe]])


def trials(run: Run, share: float, size: int, audits: int) -> Iterator[dict[str, float]]:
    quality, ranking = given_target(run).values, Review(run).rank()
    wrong = quality <= np.nanquantile(quality, 0.2)
    judge(run, ranking.queue(share=share).index if share else (), wrong)
    first = audit.draw(run, size, 0)
    judge(run, first.sample, wrong)
    barred = approval.suspected_rows(run)
    first = replace(first, candidates=[row for row in first.candidates if row not in barred])
    for tolerance in TOLERANCES:
        stored = approval.propose(run, tolerance).rows
        assert stored == approved(run, first, wrong, tolerance).tolist()
    population = np.array(first.population)
    for seed in range(audits):
        drawn = replace(first, population=bounds.sample_order(population, seed).tolist())
        low, high = bounds.interval(wrong[drawn.sample].sum(), size)
        for tolerance in TOLERANCES:
            rows = approved(run, drawn, wrong, tolerance)
            yield {
                "queue": share,
                "marks": size,
                "tolerance": tolerance,
                "truth": wrong[population].mean(),
                "covered": low <= wrong[population].mean() <= high,
                "some approved": len(rows) > 0,
                "share approved": len(rows) / (len(population) - size),
                "over tolerance": wrong[rows].sum() > tolerance * len(rows),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run with quality scores, such as MLQE-PE test20")
    parser.add_argument("--audits", type=int, default=1000)
    parser.add_argument(
        "--queue", type=float, default=0, metavar="F", help="the share of words to review first"
    )
    args = parser.parse_args()
    results: list[dict[str, float]] = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as annotations:
            run = Run(s3e_core.open_run(args.run).path, Path(annotations))
            results += trials(run, args.queue, size, args.audits)
    means = pd.DataFrame(results).groupby(["queue", "marks", "tolerance"]).mean()
    print(means.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
