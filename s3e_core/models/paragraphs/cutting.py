"""Cutting a translation into one piece for each sentence of its source.

A cutting is a list of places: 0, one between each two sentences, and the translation's length. A
piece may be empty, or hold several sentences. Lengths propose pieces, and a model picks among them.
"""

import heapq
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import inf

import regex

from s3e_core.models.paragraphs.splitting import sentence_edges
from s3e_core.records.draws import Span
from s3e_core.text.words import UNSPACED

Costs = Sequence[Mapping[Span, float]]  # for each sentence, the cost of each piece that it may get

_CLAUSE = regex.compile(r"[,;:.!?…–—،؛]\s+|[，、；：]")
_WORD = regex.compile(rf"(?<=\s)\S|[{UNSPACED}]")
_VARIANCE = 6.8  # of a translation's length, for each character (Gale and Church, 1993)
# Costs in nats, on the scale of a mismatch in length.
_EMPTY, _MID_SENTENCE, _EXTRA_SENTENCE = 4, 3, 2
_NEAREST = 20  # places that lengths weigh for each cut
_PIECES = 5  # that the model scores for each sentence, on average
_WORDS = 6  # that it then tries for a cut that falls between no two sentences


@dataclass(frozen=True)
class Translation:
    text: str
    language: str
    sources: tuple[str, ...]

    @cached_property
    def edges(self) -> list[int]:
        return sentence_edges(self.text, self.language)

    def proposed(self) -> list[set[Span]]:
        """For each sentence, the pieces that it has in the cuttings that lengths suit best."""
        costs = self._length_costs()
        best = cheapest(costs)
        pieces = [{span} for span in pairwise(best)]
        before, after = _reach(costs, 0), _reach(_reversed(costs), len(self.text))[::-1]
        through = (
            (before[at].get(start, inf) + cost + after[at + 1].get(end, inf), at, (start, end))
            for at, options in enumerate(costs)
            for (start, end), cost in options.items()
        )
        # Where sentences pair off, a cut is only worth moving if that suits the lengths better.
        margin = _MID_SENTENCE + _EXTRA_SENTENCE if best == self.edges else inf
        for total, at, span in heapq.nsmallest(_PIECES * len(costs), through):
            if total < after[0][0] + margin:
                pieces[at].add(span)
        return pieces

    def loosened(self, cutting: list[int]) -> list[set[Span]]:
        """The same pieces, and those that result if a doubtful cut moves to another word."""
        places = [{cut} for cut in cutting]
        for at, (left, right) in enumerate(pairwise(self.sources), 1):
            start, cut, end = cutting[at - 1 : at + 2]
            if cut not in self.edges or cut in (start, end):
                likely = start + (end - start) * len(left) / (len(left) + len(right))
                words = (word.start() for word in _WORD.finditer(self.text, start, end))
                places[at].update(heapq.nsmallest(_WORDS, words, lambda p: abs(p - likely)))  # noqa: B023
        return [
            {(a, b) for a in starts for b in ends if a <= b} for starts, ends in pairwise(places)
        ]

    def paired(self) -> list[tuple[Span, Span]]:
        """By lengths alone: the first and last of some sentences, and their whole translation."""
        cutting = cheapest(self._length_costs())
        # A sentence with no piece of its own may have gone into either neighbour's.
        cuts = [
            at
            for at, cut in enumerate(cutting[1:-1], 1)
            if cut in self.edges and cutting[at - 1] < cut < cutting[at + 1]
        ]
        return [
            ((first, after - 1), (cutting[first], cutting[after]))
            for first, after in pairwise([0, *cuts, len(self.sources)])
        ]

    def is_regrouped(self, cutting: list[int]) -> bool:
        """Whether some sentence has no whole sentences of its own in the translation."""
        return len(set(cutting) & set(self.edges)) < len(cutting)

    def _length_costs(self) -> Costs:
        ranks = {edge: rank for rank, edge in enumerate(self.edges)}
        allowed = sorted({*ranks, *(mark.end() for mark in _CLAUSE.finditer(self.text))})
        last_edge = dict(zip(allowed, accumulate(at in ranks for at in allowed), strict=True))
        ratio = len(self.text) / sum(map(len, self.sources))
        expected = [ratio * len(source) for source in self.sources]
        places = [
            [0],
            *(_around(allowed, at) for at in accumulate(expected[:-1])),
            [len(self.text)],
        ]

        def cost(start: int, end: int, length: float) -> float:
            if start == end:
                return _EMPTY
            extra = last_edge[end] - last_edge[start] - (end in ranks)
            mismatch = (end - start - length) ** 2 / (_VARIANCE * (end - start + length))
            return mismatch + _EXTRA_SENTENCE * extra + _MID_SENTENCE * (end not in ranks)

        return [
            {(a, b): cost(a, b, length) for a in starts for b in ends if a <= b}
            for length, (starts, ends) in zip(expected, pairwise(places), strict=True)
        ]


def cheapest(costs: Costs) -> list[int]:
    """The cutting whose pieces cost the least in all. One must exist, even at infinite cost."""
    reached = _reach(costs, 0)
    cutting = [max(reached[-1])]
    for options, totals in zip(costs[::-1], reached[-2::-1], strict=True):
        ways = (
            (totals[start] + cost, start)
            for (start, end), cost in options.items()
            if end == cutting[-1] and start in totals
        )
        cutting.append(min(ways)[1])
    return cutting[::-1]


def _reach(costs: Costs, origin: int) -> list[dict[int, float]]:
    """The least cost of each place, before the first sentence and after each."""
    reached: list[dict[int, float]] = [{origin: 0}]
    for options in costs:
        totals: dict[int, float] = {}
        for (start, end), cost in options.items():
            if start in reached[-1]:
                totals[end] = min(totals.get(end, inf), reached[-1][start] + cost)
        reached.append(totals)
    return reached


def _reversed(costs: Costs) -> Costs:
    return [{(end, start): c for (start, end), c in options.items()} for options in costs[::-1]]


def _around(places: list[int], middle: float) -> list[int]:
    at = bisect(places, middle)
    return places[max(at - _NEAREST // 2, 0) : at + _NEAREST // 2]
