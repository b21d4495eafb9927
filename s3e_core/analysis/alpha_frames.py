"""A run's ranking and one segment's groups at every α, so that a browser can play them back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.analysis.alpha_curves import Rows, drawn_rows
from s3e_core.analysis.columns import grid
from s3e_core.analysis.draws import SegmentView
from s3e_core.meanings.corpus import segment_meanings
from s3e_core.meanings.records import Meanings
from s3e_core.measures.catalog import scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

ORDERS = ("Most uncertain", "Climbers", "Fallers")
_BINS = 40
_CELLS = 128  # along a side of the matrix


@dataclass(frozen=True, slots=True)
class Ranking:
    """Tables have a row for each segment with an S3E, and a column for each α."""

    s3e: pd.DataFrame
    ranks: pd.DataFrame  # 1 is the most uncertain
    climbs: pd.DataFrame  # places gained on the ranking by plain entropy; NaN without it
    edges: Array  # of the histogram's bins: the same at every α, and even in log(1 + S3E)
    counts: Array  # shape (alphas, bins); an infinite S3E is in none

    def first(self, order: str, count: int) -> Array:
        """The rows that lead in one of `ORDERS`, shape (alphas, count or fewer)."""
        keys = dict(zip(ORDERS, (self.ranks, -self.climbs, self.climbs), strict=True))[order]
        return np.array([keys[alpha].nsmallest(count).index for alpha in ALPHAS], int)


@remembered
def ranking(run: Run, similarity: str, rows: Rows = None) -> Ranking:
    kept = drawn_rows(run, rows)
    s3e = pd.DataFrame(grid(run, scaled(similarity)[0].name)[kept], kept, ALPHAS).dropna()
    plain = pd.Series(run.scores.column("sequence_entropy"))[s3e.index]
    ranks, by_plain = (each.rank(ascending=False, method="first") for each in (s3e, plain))
    values = s3e.to_numpy()
    most = max(values[np.isfinite(values)].max(initial=0), 1) + 1e-6
    edges = np.expm1(np.linspace(0, np.log1p(most), _BINS + 1))
    counts = np.array([np.histogram(column, edges)[0] for column in values.T])
    return Ranking(s3e, ranks.astype(int), ranks.rsub(by_plain, axis=0), edges, counts)


@dataclass(frozen=True, slots=True)
class Parting:
    """One segment's draws, in an order that keeps its groups together at every α."""

    meanings: list[Meanings]  # at each α
    texts: list[str]
    similarities: Array  # not scaled, shape (texts, texts)
    groups: Array  # each text's meaning, or their number if it has none, shape (alphas, texts)
    cells: Array  # the text of each draw, or with many draws of evenly spaced ones


@remembered
def parting(run: Run, similarity: str, row: int) -> Parting | None:
    """None if the segment has no draws."""
    if (view := SegmentView.of(run, row, similarity)) is None:
        return None
    found = [segment_meanings(run, row, a, similarity, with_forks=False) for a in ALPHAS.tolist()]
    texts, counts = view.distribution.texts, view.distribution.counts.astype(int)
    groups = np.array([np.full(len(texts), len(each.meanings)) for each in found])
    for own, each in zip(groups, found, strict=True):
        for number, meaning in enumerate(each.meanings):
            own[list(meaning.places)] = number
    alike = np.array([texts.index(text) for text in view.matrix(similarity, 0, ()).index])
    order = alike[np.lexsort(groups[::-1, alike])]
    draws = np.repeat(order, counts[order])
    spaced = draws[np.linspace(0, len(draws) - 1, min(len(draws), _CELLS)).round().astype(int)]
    places, cells = np.unique(spaced, return_inverse=True)
    distances = view.compared.distances[similarity][np.ix_(places, places)].astype(np.float64)
    return Parting(found, [texts[at] for at in places], 1 - distances, groups[:, places], cells)
