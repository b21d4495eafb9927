"""How often S3E ± 2 standard errors covers its mean over seeds, from a run's stored draws.

A segment's draws are split into m disjoint sets of 32, which are as independent as m seeds. Their
mean holds each of them, and so lies too close: a set's gap from it is widened by √(m / (m − 1)).
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import s3e_core
from s3e_core.measures.entropy import ESTIMATORS
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Array, Compared

_ROUNDING = 1e-9


def covered(sets: list[Distribution], distances: Array, estimator: str, alpha: float) -> Array:
    values = np.array([s.curves(distances, estimator, np.array([alpha]))["s3e"][0] for s in sets])
    errors = np.array([s.error(distances, estimator, alpha) for s in sets])
    with np.errstate(invalid="ignore"):
        gaps = (values - values.mean()) * np.sqrt(len(sets) / (len(sets) - 1))
    return np.where(np.isfinite(gaps), abs(gaps) <= 2 * errors + _ROUNDING, np.nan)


def split(compared: Compared, row: int, size: int) -> list[Distribution]:
    """Each set knows the probabilities of its own draws alone."""
    picks, output = compared.draws.picks, compared.output(row)
    sets = (picks[at : at + size] for at in range(0, len(picks) - size + 1, size))
    draws = (replace(compared.draws, picks=own) for own in sets)
    return [Distribution.of(replace(compared, draws=own), output) for own in draws]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=["example", "example-t5-base"])
    parser.add_argument("--draws", type=int, default=32)
    args, records = parser.parse_args(), []
    for run in map(s3e_core.open_run, args.runs):
        cases = {*run.alphas().items(), ("embedding", run.meanings_alpha()), ("embedding", 10)}
        for row, compared in run.each_compared():
            sets = split(compared, row, args.draws)
            texts = [np.count_nonzero(each.counts) for each in sets]
            for (name, alpha), estimator in product(cases, ESTIMATORS):
                hits = covered(sets, compared.distances[name], estimator, alpha)
                each = zip(texts, hits, strict=True)
                records += [(run.name, name, alpha, estimator, *own) for own in each]
    keys = ["run", "similarity", "alpha", "estimator"]
    table = pd.DataFrame(records, columns=[*keys, "texts", "covered"])
    table["texts"] = pd.cut(table["texts"], [0, 1, 4, 8, 16, np.inf])  # the distinct ones of a set
    for by in (keys, ["estimator", "texts"]):
        print(table.groupby(by)["covered"].agg(["mean", "count"]).round(3).to_string())


if __name__ == "__main__":
    main()
