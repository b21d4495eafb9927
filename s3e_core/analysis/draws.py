"""One segment's draws as tables, and the segments that make the idea plain."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel

from s3e_core import hooks
from s3e_core.analysis.columns import grid
from s3e_core.config.settings import require_alpha
from s3e_core.errors import InputError
from s3e_core.meanings.corpus import (
    chosen_similarity,
    default_meanings_alpha,
    run_meanings_alpha,
    segment_meanings,
)
from s3e_core.meanings.records import Meaning
from s3e_core.meanings.segment import meanings_of
from s3e_core.measures.catalog import EFFECTIVE_MEANINGS, scaled
from s3e_core.measures.entropy import ALPHAS, least_risk
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Array, Compared, Decoded, Span
from s3e_core.store.memory import remember, remembered
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run
from s3e_core.text.words import word_spans

_LOOKED_AT = 48


@dataclass(frozen=True, slots=True)
class SegmentView:
    compared: Compared
    distribution: Distribution
    estimator: str

    @classmethod
    def of(cls, run: Run, row: int, similarity: str | None = None) -> "SegmentView | None":
        """None if the segment has no draws, or lacks the similarity so far."""
        compared = run.compared(row)
        if (
            compared is None
            or not compared.draws.picks
            or similarity not in (None, *compared.distances)
        ):
            return None
        return cls.within(compared, row, run.estimator)

    @classmethod
    def within(cls, compared: Compared, row: int, estimator: str) -> "SegmentView":
        return cls(compared, Distribution.of(compared, compared.output(row)), estimator)

    def texts(self, similarity: str, alpha: float) -> pd.DataFrame:
        """The draws, hypothesis and reference, least SSS first, indexed by place in the
        matrices.
        """
        distribution = self.distribution
        distances = self.compared.distances[similarity]
        _, sss = distribution.all_curves(distances, self.estimator, np.array([alpha]))
        table = pd.DataFrame(
            {
                "text": distribution.texts,
                "count": distribution.counts.astype(int),
                "logprob": distribution.logprobs,
            }
        )
        table = table.assign(
            sss=sss[0],
            is_hypothesis=table.index == distribution.hypothesis,
            is_reference=table.index == distribution.reference,
        )
        shown = (table["count"] > 0) | table["is_hypothesis"] | table["is_reference"]
        return table[shown].sort_values("sss", kind="stable")

    def error(self, similarity: str, alpha: float) -> float:
        """S3E's standard error."""
        return self.distribution.error(self.compared.distances[similarity], self.estimator, alpha)

    def best_draw(self, similarity: str, alpha: float) -> str | None:
        """The minimum-Bayes-risk choice among the translations. It is None if no draw is one."""
        failed = self.compared.non_translations
        counts = self.distribution.counts * [text not in failed for text in self.distribution.texts]
        if not counts.any():
            return None
        alike = 1 - self.compared.distances[similarity].astype(np.float64)
        return self.distribution.texts[least_risk(alike, counts, alpha)]

    def matrix(self, similarity: str, alpha: float, meanings: Sequence[Meaning]) -> pd.DataFrame:
        """S_α between the segment's texts, by meaning, with similar ones as neighbours."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        places = self.texts(similarity, 0).index.to_numpy()
        distances = self.compared.distances[similarity].astype(np.float64)
        if len(places) > 2:
            within = distances[np.ix_(places, places)]
            condensed = (within + within.T)[np.triu_indices(len(places), 1)]
            places = places[leaves_list(linkage(condensed, "average"))]
        group = {place: number for number, m in enumerate(meanings) for place in m.places}
        places = sorted(places, key=lambda place: group.get(place, len(meanings)))
        texts = [self.distribution.texts[place] for place in places]
        return pd.DataFrame((1 - distances[np.ix_(places, places)]) ** np.exp(alpha), texts, texts)

    def curves(self, similarity: str, alphas: Array = ALPHAS) -> dict[str, Array]:
        return self.distribution.curves(self.compared.distances[similarity], self.estimator, alphas)


class Matrix(NamedTuple):
    """A segment's distinct texts: its draws, and with a count of 0 any other that was compared."""

    texts: list[str]
    counts: Array
    logprobs: Array  # NaN where there is none
    similarities: Array  # not scaled by α; row i is the text being judged


def matrix_of(run: Run, row: int, similarity: str | None) -> Matrix:
    similarity = chosen_similarity(run, similarity)
    if (view := SegmentView.of(run.fullest(row), row, similarity)) is None:
        raise InputError(f"That segment of '{run.name}' has no draws, or is not scored yet.")
    found, distances = view.distribution, view.compared.distances[similarity].astype(np.float64)
    return Matrix(found.texts, found.counts.astype(int), found.logprobs, 1 - distances)


def draws_table(
    run: Run, row: int, alpha: float | None = None, meanings_alpha: float | None = None
) -> pd.DataFrame:
    """A segment's distinct draws, the commonest first. Meanings count from 1; "other" is blank."""
    columns = ["text", "count", "share", "logprob", "sss", "meaning"]
    run, similarity = run.fullest(row), chosen_similarity(run)
    view = SegmentView.of(run, row, similarity)
    if view is None:
        return pd.DataFrame(columns=columns)
    found = segment_meanings(run, row, meanings_alpha).meanings
    numbers = {place: number for number, m in enumerate(found, 1) for place in m.places}
    require_alpha(alpha := run.alpha if alpha is None else alpha)
    table = view.texts(similarity, alpha).query("count > 0")
    table = table.assign(
        share=table["count"] / table["count"].sum(), meaning=pd.Series(numbers, dtype="Int64")
    )
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)[columns]


def word_probabilities(translation: Decoded) -> list[tuple[Span, float]]:
    """Each word's probability, given the words before it. Words that share a token count as one."""
    text, tokens = translation.text, translation.spans
    inside = {at for start, end in tokens for at in range(start + 1, end)}
    ends = [end for _, end in word_spans(text) if end not in inside] if tokens else []
    surprisals = np.zeros(len(ends) + 1)  # the last is for the end of the sentence
    for (start, _), surprisal in zip(tokens, translation.surprisals, strict=True):
        surprisals[bisect_right(ends, start)] += surprisal
    spans = [(end - len(text[start:end].lstrip()), end) for start, end in pairwise([0, *ends])]
    return list(zip(spans, np.exp(-surprisals).tolist(), strict=False))


@remembered
def _main_measures(run: Run, similarity: str) -> list[str]:
    """S3E and SSS, or if the run has neither, two measures that need no draws."""
    names = [m.name for m in scaled(similarity) if not np.isnan(grid(run, m.name)).all()]
    return names or ["surprisal_mean", "source_distance"]


def segment_scores(
    run: Run, row: int, similarity: str, alpha: float, meanings_alpha: float
) -> dict[str, tuple[float, float]]:
    """One segment's main measures and quality scores, less the blank ones.

    Each comes with its standard error, or NaN.
    """
    errors = {}
    if embedded := SegmentView.of(run, row, "embedding"):
        at = meanings_alpha if similarity == "embedding" else run_meanings_alpha(run)
        s3e = embedded.curves("embedding", np.array([at]))["s3e"][0]
        scores = {EFFECTIVE_MEANINGS.name: np.exp(s3e)}
        errors[EFFECTIVE_MEANINGS.name] = np.exp(s3e) * embedded.error("embedding", at)
    else:
        scores = {c.name: c.values(run)[row] for c in hooks.extra_columns().derived if c.measure}
    view = SegmentView.of(run, row, similarity)
    for measure in map(run.measures.__getitem__, _main_measures(run, similarity)):
        if not measure.has_alpha:
            scores[measure.name] = run.scores.column(measure.name)[row]
        elif view:
            scores[measure.name] = view.curves(similarity, np.array([alpha]))[measure.curve][0]
            errors[measure.name] = (
                view.error(similarity, alpha) if measure.curve == "s3e" else np.nan
            )
    scores |= {name: values[row] for name, values in remember(given_columns, run).items()}
    scores.pop("marks", None)  # a verdict, which is no score
    return {n: (float(v), errors.get(n, np.nan)) for n, v in scores.items() if not np.isnan(v)}


def _opening_candidates(run: Run) -> dict[int, Compared]:
    """The first segments that have draws, by row."""
    rows = np.flatnonzero(run.scores.column("draws") > 0)[:_LOOKED_AT].tolist()
    return dict(sorted(run.each_compared(rows)))


def showcase(run: Run) -> int:
    """The row to open on: among the first, the one most evenly torn over a word that is known.

    Rivals that are spelt alike, as Montag and montags are, may mean the same, so they count less.
    """
    first, similarity = _opening_candidates(run), chosen_similarity(run)
    alpha = default_meanings_alpha(run, similarity)

    def merit(row: int) -> tuple[bool, bool, float]:
        source = run.texts["source"][row]
        found = meanings_of(
            first[row], source, run.pair.target, alpha, similarity, with_forks=False
        )
        if not found.splits:
            return False, False, 0
        best, rival = found.meanings[:2]
        unlike = Indel.normalized_distance(best.label, rival.label, processor=str.casefold)
        return bool(found.source_words), True, unlike * (rival.share - found.other)

    return max(first, key=merit, default=int(run.complete.argmax()))
