"""Choosing segments for a person to translate: uncertain ones that are unlike each other."""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from s3e_core.analysis.columns import labels_of, uncertainty
from s3e_core.analysis.facets import source_numbers
from s3e_core.errors import InputError, Option
from s3e_core.records.draws import Array
from s3e_core.store.run import Run
from s3e_core.store.vectors import source_vectors


def choose(run: Run, count: int, measure: str, rows: Array | None = None) -> tuple[list[int], str]:
    """Rows, in the order of choice, and a sentence on how they were chosen.

    Each has the largest product of its percentile of uncertainty and its distance to the nearest
    one chosen. No source comes twice. Costs O(count · segments · width).
    """
    if count < 1:
        raise InputError(Option("count"), f" must be 1 or more, not {count}.")
    doubts = pd.Series(uncertainty(run, measure))[slice(None) if rows is None else rows].dropna()
    doubts = doubts.sort_values(ascending=False, kind="stable")
    doubts = doubts[~pd.Index(source_numbers(run)[doubts.index]).duplicated()]
    vectors, texts = source_vectors(run)[doubts.index], run.texts["source"][doubts.index].tolist()
    by_meaning = vectors.any(axis=1).all()
    worth, nearest, chosen = doubts.rank(pct=True).to_numpy(), np.ones(len(doubts)), []
    for _ in range(min(count, len(doubts))):
        chosen.append(at := int((worth * nearest).argmax()))
        if by_meaning:
            distances = 1 - vectors @ vectors[at]
        else:
            distances = cdist([texts[at]], texts, scorer=Indel.normalized_distance)[0]
        nearest = np.minimum(nearest, distances.clip(0))
        nearest[at] = -1
    label = labels_of(run)[measure]
    unlike = "meaning" if by_meaning else "spelling, as the run lacks its sources' embeddings"
    said = f"Chose {len(chosen):,}: uncertain by “{label}”, and unlike each other in {unlike}."
    if len(chosen) < count:
        said += " No other source has that measure."
    return doubts.index[chosen].tolist(), said
