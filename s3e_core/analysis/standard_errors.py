"""How far each segment's S3E would move with another seed, as its own draws tell."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

import numpy as np

from s3e_core.errors import StoreError
from s3e_core.measures.catalog import error_column
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

MEANING = (
    "The standard error: another seed would typically move the figure by about this much. It comes "
    "from the segment's own draws. Where they are all one text, they can tell none."
)


def standard_errors(
    run: Run, alphas: dict[str, float], estimator: str, rows: Iterable[int] | None = None
) -> dict[str, Array]:
    """Of S3E, by similarity and at its α. Only `rows`, if given, are sure to have theirs.

    Scoring stores those at a default α. Any others are computed from the draws.
    """
    errors = {s: run.scores.column(error_column(s, estimator, a)) for s, a in alphas.items()}
    lacking = np.isnan([*errors.values()]).any(axis=0) & run.scores.has_draws
    wanted = np.flatnonzero(lacking) if rows is None else [row for row in rows if lacking[row]]
    part_of = run.scores.listed("part").__getitem__
    for _, own in groupby(sorted(map(int, wanted), key=part_of), part_of):
        with suppress(StoreError):  # a run with a damaged part still has its scores
            for row, compared in run.each_compared(own):
                found = Distribution.of(compared, compared.output(row))
                for name in alphas.keys() & compared.distances.keys():
                    errors[name][row] = found.error(
                        compared.distances[name], estimator, alphas[name]
                    )
    return errors
