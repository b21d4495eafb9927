"""Two models' draws of one source, grouped together, and what that says of the source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import compress
from math import comb, log

import numpy as np

from s3e_core.meanings.grouping import SMALLEST
from s3e_core.meanings.records import LEANS, SCATTERED
from s3e_core.meanings.segment import rivals_of, small_groups
from s3e_core.measures.disagreement import disagreement, p_of_luck
from s3e_core.records.draws import Array, Compared, Span

# The disagreement of two sure models whose answers only just part into two meanings (S_α = ½).
APART = log(4 / 3)
_LEVEL = 0.05


class Verdict(StrEnum):
    DISAGREE = "disagree"
    PARTLY = "differ in part"
    TORN_ALIKE = "torn alike"
    AGREE = "agree"
    UNCLEAR = "unclear"
    NO_TRANSLATION = "no translation"


_SAID = {
    Verdict.DISAGREE: "The models disagree{over}: at least one may not know this source.",
    Verdict.PARTLY: "The models differ in part{over}: their draws overlap, in unlike shares.",
    Verdict.TORN_ALIKE: "The models are torn alike{over}: the source may be ambiguous, or these "
    "may be near-synonyms.",
    Verdict.AGREE: "The models mostly agree. Both can still be wrong, or miss a second meaning.",
    Verdict.UNCLEAR: "The draws are too few or too scattered for a verdict.",
    Verdict.NO_TRANSLATION: "Most draws of {mute} are not translations, so there is no verdict.",
}


@dataclass(frozen=True, slots=True)
class Pool:
    """Places are those in `texts`, and each pair is of the first model and the second."""

    texts: list[str]
    counts: tuple[list[int], list[int]]  # how often each text was drawn
    points: list[list[float]]  # on a map
    groups: list[tuple[str, list[int]]]  # each meaning's label and places, the largest first
    failures: list[int]  # the places of the draws that are not translations
    source_words: tuple[str, ...]  # behind the split
    source_spans: tuple[Span, ...]
    disagreement: float
    p: float

    @classmethod
    def of(
        cls, both: Compared, count: int, source: str, language: str, alpha: float, points: Array
    ) -> "Pool":
        """The first `count` draws of `both` are the first model's."""
        texts, picks = both.texts, np.array(both.draws.picks)
        sides = np.sort(picks[:count]), np.sort(picks[count:])
        places = np.array([texts.index(drawn.text) for drawn in both.draws.sequences])
        first, second = (np.bincount(places[side], minlength=len(texts)) for side in sides)
        # The model with fewer draws has some repeated, or the other's would decide the groups.
        most = max(map(len, sides))
        even = np.concatenate([side[np.arange(most) * len(side) // most] for side in sides])
        both = replace(both, draws=replace(both.draws, picks=tuple(even.tolist())))
        joint = rivals_of(both, source, language, alpha)
        # What is small in the pool may be large for one model.
        shares = np.stack([first / first.sum(), second / second.sum()])
        small = small_groups(both, joint, language, alpha)
        kept = [m for m in small if shares[:, m.places].sum(axis=1).max() >= SMALLEST]
        similarity = 1 - both.distances["embedding"].astype(np.float64)
        return cls(
            texts=texts,
            counts=(first.tolist(), second.tolist()),
            points=points.round(4).tolist(),
            groups=[(m.label, list(m.places)) for m in (*joint.meanings, *kept)],
            failures=[at for at, text in enumerate(texts) if text in both.non_translations],
            source_words=joint.source_words,
            source_spans=joint.source_spans,
            disagreement=float(disagreement(similarity, first, second, alpha)),
            p=p_of_luck(similarity, first, second, alpha),
        )

    def swapped(self) -> "Pool":
        return replace(self, counts=self.counts[::-1])

    @property
    def draws(self) -> list[int]:
        return list(map(sum, self.counts))

    def share_of(self, places: Sequence[int]) -> Array:
        """Each model's."""
        return np.array(self.counts)[:, places].sum(axis=1) / self.draws

    @property
    def shares(self) -> Array:
        """Shape (meanings, 2)."""
        return np.reshape([self.share_of(places) for _, places in self.groups], (-1, 2))

    @property
    def verdict(self) -> Verdict:
        """A difference counts only if it is large, and luck can't explain it."""
        if (self.share_of(self.failures) > SCATTERED).any():
            return Verdict.NO_TRANSLATION
        if 2 / comb(sum(self.draws), self.draws[0]) > _LEVEL:  # no difference could be shown
            return Verdict.UNCLEAR
        shares, is_apart = self.shares, self.disagreement >= APART
        shared = shares.min(axis=1)
        if shared.max() >= LEANS:  # whatever the embedder makes of that meaning's wordings
            return Verdict.AGREE
        if is_apart or np.ptp(shares, axis=1).max() > 1 - LEANS:
            found = Verdict.DISAGREE if is_apart else Verdict.PARTLY
            return found if self.p <= _LEVEL else Verdict.UNCLEAR
        if shared.sum() <= SCATTERED:
            return Verdict.UNCLEAR
        is_torn = (shared >= SMALLEST).sum() > 1 and shares.max() < LEANS
        return Verdict.TORN_ALIKE if is_torn else Verdict.AGREE

    def said(self, names: Sequence[str]) -> str:
        """The verdict in words. `names` are the two models'."""
        over = " and ".join(f"‘{word}’" for word in self.source_words)
        mute = " and ".join(compress(names, self.share_of(self.failures) > SCATTERED))
        return _SAID[self.verdict].format(over=over and f" over {over}", mute=mute)
