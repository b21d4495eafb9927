"""The source word behind a choice, from the stored alignments.

The words that matter here are those that the embedder aligns worst: it may know only one sense of
"seal", and pair "Siegel" with "the". So a link counts only if it is the best in both directions,
and a word without one takes the source word that nothing else translates.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from s3e_core.meanings.texts import SHORT, Text, Use
from s3e_core.records.draws import Alignment, Compared
from s3e_core.text.words import is_unspaced

ASKED = 8  # texts of each side, the most probable first
_AGREED = 0.45  # share of the votes that the word needs: one side of two may be silent
_RUNNER_UP = 0.4  # the most votes that another may have, as a share of the winner's
_ROUNDING = 1e-3  # cosines are stored in half precision


@dataclass(frozen=True, slots=True)
class SourceWord:
    text: str
    span: tuple[int, int] | None  # in the user's source; None if a tag lies inside the word


@dataclass(frozen=True, slots=True)
class AlignedSource:
    given: Text  # as the user wrote it
    seen: Text  # as the models saw it
    alignments: list[Alignment]

    @classmethod
    def of(cls, compared: Compared, source: str) -> "AlignedSource":
        return cls(Text(source), Text(compared.source or ""), compared.alignments or [])

    def behind(self, sides: Sequence[Iterable[Use]], has_rival: bool = False) -> SourceWord | None:
        """The word that all sides translate, each with a like vote. None where unsure."""
        if not (self.alignments and self.seen.words):
            return None
        asked = [side for uses in sides if (side := list(islice(uses, ASKED)))]
        votes: dict[int, float] = defaultdict(float)
        first: dict[int, Use] = {}
        for side in asked:
            draws = sum(use.text.count for use in side)
            for use in side:
                if (found := self._vote(use, has_rival or len(asked) > 1)) is not None:
                    votes[found] += use.text.count / draws / len(asked)
                    first.setdefault(found, use)
        most, second, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
        if most < _AGREED or second > _RUNNER_UP * most:
            return None
        best = max(votes, key=votes.__getitem__)
        return self._word(best, first[best])

    def behind_fork(self, sides: list[list[Use]]) -> SourceWord | None:
        """Forks are many and slight: the commonest side must agree, and one side be linked."""
        word = self.behind(sides)
        agrees = word and word == self.behind(sides[:1], has_rival=all(sides))
        return word if agrees and any(self.behind([side]) == word for side in sides) else None

    def _links(self, text: Text) -> tuple[Alignment, list[int]]:
        """With each word's partner where each is the other's best, and else -1."""
        partners, support, coverage = alignment = self.alignments[text.place]
        return alignment, np.where(support >= coverage[partners] - _ROUNDING, partners, -1).tolist()

    def _vote(self, use: Use, may_infer: bool) -> int | None:
        """The source word that this one translates."""
        stored, numbers = self.alignments[use.text.place], self.seen.layout.numbers
        if (len(stored.partners), len(stored.coverage)) != (
            use.text.layout.length,
            self.seen.layout.length,
        ):
            return None  # it was stored under other rules for what a word is
        (_, support, coverage), links = self._links(use.text)
        at = use.text.layout.numbers[use.at]
        found = [links[at]] if links[at] in numbers else []
        if may_infer and not found:  # a word that has no rival may translate nothing at all
            # If it is their best partner, their coverage can't pass its cosine with its own best.
            possible = coverage <= support[at] + _ROUNDING
            found = [n for n in numbers if possible[n] and n not in links]
        if len(found) > 1:  # then the one beside its neighbour's partner
            steps = [s for s in (-1, 1) if 0 <= at + s < len(links) and links[at + s] >= 0]
            found = [n for n in found if any(n == links[at + step] - step for step in steps)]
        if len(found) != 1:
            return None
        word = Use(self.seen, numbers.index(found[0]))
        if use.rank == SHORT == word.rank and use.at + 1 < len(use.text.words):
            return None  # articles differ because their nouns do
        return word.at

    def _word(self, at: int, use: Use) -> SourceWord:
        """In a script with no spaces, with the neighbours that no other word translates."""
        (_, support, coverage), links = self._links(use.text)
        numbers, own = use.text.layout.numbers, support[use.text.layout.numbers[use.at]]

        def joins(other: int) -> bool:
            if not (0 <= other < len(self.seen.words) and is_unspaced(self.seen.words[other])):
                return False
            number = self.seen.layout.numbers[other]
            takers = [Use(use.text, i) for i, n in enumerate(numbers) if links[n] == number]
            is_free = coverage[number] <= own + _ROUNDING
            return bool(is_free) and all(taker.rank == SHORT for taker in takers)

        start, end = at, at + 1
        if is_unspaced(self.seen.words[at]):
            start, end = start - joins(at - 1), end + joins(at + 1)
        span = None
        if self.given.words == self.seen.words:
            span = self.given.layout.spans[start][0], self.given.layout.spans[end - 1][1]
        return SourceWord(self.seen.stretch(start, end), span)
