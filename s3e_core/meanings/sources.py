"""The source word behind a choice, from the stored alignments.

The words that matter here are those that the embedder aligns worst: it may know only one sense of
"seal", and pair "Siegel" with "the". So a link counts only if it is the best in both directions,
and a word without one takes the source word that nothing else translates.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from s3e_core.meanings.drawn import SHORT, Text, Use
from s3e_core.records import Alignment, Array, Compared
from s3e_core.words import is_unspaced

_ASKED = 8  # texts of each side, the most probable first
_AGREED = 0.45  # share of the votes that the word needs: one side of two may be silent
_RUNNER_UP = 0.4  # the most votes that another may have, as a share of the winner's
_ROUNDING = 1e-3  # cosines are stored in half precision


@dataclass(frozen=True, slots=True)
class SourceWord:
    text: str
    span: tuple[int, int] | None  # in the user's source; None if a tag lies inside the word


@dataclass(frozen=True, slots=True)
class Source:
    given: Text  # as the user wrote it
    seen: Text  # as the models saw it
    alignments: list[Alignment]

    @classmethod
    def of(cls, compared: Compared, source: str) -> "Source":
        return cls(Text.of(source), Text.of(compared.source or ""), compared.alignments or [])

    def behind(self, sides: Sequence[Sequence[Use]]) -> SourceWord | None:
        """The word that all sides translate, each with a like vote. None where unsure."""
        sides = [side[:_ASKED] for side in sides if side]
        if not (self.alignments and self.seen.words and sides):
            return None
        votes: dict[tuple[int, int], float] = defaultdict(float)
        for side in sides:
            draws = sum(use.text.count for use in side)
            for use in side:
                if (found := self._vote(use, may_infer=len(sides) > 1)) is not None:
                    votes[found] += use.text.count / draws / len(sides)
        most, second, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
        if most < _AGREED or second > _RUNNER_UP * most:
            return None
        return self._word(*max(votes, key=votes.__getitem__))

    def _vote(self, use: Use, may_infer: bool) -> tuple[int, int] | None:
        """The source words `start` to `end` that this word translates."""
        partners, support, coverage = self.alignments[use.text.place]
        if (len(partners), len(coverage)) != (use.text.length, self.seen.length):
            return None  # it was stored under other rules for what a word is
        at, numbers = use.text.numbers[use.at], self.seen.numbers
        mutual = support >= coverage[partners] - _ROUNDING
        taken = set(partners[mutual].tolist())
        # If it is their best partner, their coverage can't pass its cosine with its own best.
        free = [n for n in numbers if n not in taken and coverage[n] <= support[at] + _ROUNDING]
        linked = mutual[at] and partners[at] in numbers
        # A word that has no rival may translate nothing at all.
        found = [int(partners[at])] if linked else free if may_infer else []
        if len(found) > 1:
            found = [n for n in found if n in _beside(at, partners, mutual)]
        if len(found) != 1:
            return None
        start = end = numbers.index(found[0])
        if use.rank == SHORT == Use(self.seen, start).rank and use.at + 1 < len(use.text.words):
            return None  # articles differ because their nouns do

        def joins(other: int) -> bool:
            return 0 <= other < len(numbers) and numbers[other] in free and self._unspaced(other)

        if self._unspaced(start):
            start, end = start - joins(start - 1), end + joins(end + 1)
        return start, end + 1

    def _unspaced(self, at: int) -> bool:
        return is_unspaced(self.seen.words[at])

    def _word(self, start: int, end: int) -> SourceWord:
        span = None
        if self.given.words == self.seen.words:
            span = self.given.spans[start][0], self.given.spans[end - 1][1]
        return SourceWord(self.seen.stretch(start, end), span)


def _beside(at: int, partners: Array, mutual: Array) -> set[int]:
    """The source words that follow the partner of the word before, or precede that of the next."""
    steps = [step for step in (-1, 1) if 0 <= at + step < len(partners) and mutual[at + step]]
    return {int(partners[at + step]) - step for step in steps}
