"""How a text departs from a base text, word by word."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Indel

from s3e_core.meanings.texts import SHORT, Text, rank

Span = tuple[int, int]  # of words; an empty one is the gap before a word


def cells(spans: Iterable[Span]) -> set[int]:
    """What spans cover, so that those overlap which share a cell. Words are odd, and gaps even."""
    return {cell for start, end in spans for cell in range(2 * start + 1, 2 * end) or [2 * start]}


class Swap(NamedTuple):
    """A span of the base gives way to a span of the text."""

    old: Span
    new: Span

    @property
    def growth(self) -> int:
        return (self.new[1] - self.new[0]) - (self.old[1] - self.old[0])


class Change:
    """The swaps that make a text of the base. Words that only move are kept apart from the rest."""

    def __init__(self, base: list[str], words: list[str], text: Text) -> None:
        self.base, self.words, self.text = base, words, text
        self.swaps: list[Swap] = []
        start = first = 0
        for same in Indel.editops(base, words).as_matching_blocks():
            if (same.a, same.b) != (start, first):
                self.swaps.append(Swap((start, same.a), (first, same.b)))
            start, first = same.a + same.size, same.b + same.size
        sides = [(base[slice(*old)], words[slice(*new)]) for old, new in self.swaps]
        moved = {w for gone, _ in sides for w in gone} & {w for _, come in sides for w in come}
        self.spans: list[Span] = []  # of the base, that the text words differently
        moves = []
        for (old, _), (gone, come) in zip(self.swaps, sides, strict=True):
            if moved and _is_move({*gone, *come}, moved):
                moves.append(old)
            else:
                by_word = [(at, at + 1) for at in range(*old)]
                self.spans += by_word if len(gone) == len(come) else [old]
        self.reworded, self.moved = cells(self.spans), cells(moves)

    @classmethod
    def all_of(cls, texts: list[Text]) -> list["Change"]:
        """The first text is the base. Case counts, as in Sie and sie.

        A first word has its capital anyway, so it takes the case that it mostly has further on.
        """
        inner = Counter(word for text in texts for word in text.words[1:])
        usual = {word.lower(): word for word, _ in reversed(inner.most_common())}
        forms = [
            [usual.get(word.lower(), word.lower()) for word in text.words[:1]] + text.words[1:]
            for text in texts
        ]
        return [cls(forms[0], words, text) for words, text in zip(forms, texts, strict=True)]

    def counterpart(self, span: Span) -> Span | None:
        """Where the text has what the base has at `span`, unless that is moved or has no edge."""
        if self.moved and self.moved & cells([span]):
            return None
        start, end = span
        before = within = 0
        for swap in self.swaps:
            first, last = swap.old
            if swap.old == span or (first < end and start < last):
                # A swap may run over an edge only if it goes word for word.
                if swap.growth and (first < start or last > end):
                    return None
                within += swap.growth
            elif last <= start:
                before += swap.growth
        return start + before, end + before + within

    def find(self, phrase: tuple[str, ...], span: Span) -> Span | None:
        """Where the text has these words, unless the base has them outside `span` as well."""
        there = phrase[0] in self.words and _occurrences(phrase, self.words)
        if there and all(cells([span]) & cells([own]) for own in _occurrences(phrase, self.base)):
            return there[0]
        return None


def _is_move(touched: set[str], moved: set[str]) -> bool:
    """An article that goes here and comes there may be chance, but not if it is all that does."""
    return touched <= moved or any(rank(word, True) > SHORT for word in touched & moved)


def _occurrences(phrase: tuple[str, ...], words: list[str]) -> list[Span]:
    spans = ((at, at + len(phrase)) for at, word in enumerate(words) if word == phrase[0])
    return [(start, end) for start, end in spans if tuple(words[start:end]) == phrase]
