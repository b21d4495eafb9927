"""How a text departs from a base text, word by word."""

from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from s3e_core.meanings.drawn import Text

Span = tuple[int, int]  # of words; an empty one is the gap before a word


def overlap(first: Span, second: Span) -> bool:
    """A gap overlaps only itself and a span that lies on both of its sides."""
    return first == second or (first[0] < second[1] and second[0] < first[1])


class Edit(NamedTuple):
    """Words `start` to `end` of the base give way to words `first` to `last` of the text."""

    start: int
    end: int
    first: int
    last: int

    @property
    def growth(self) -> int:
        return (self.last - self.first) - (self.end - self.start)


@dataclass(frozen=True, slots=True)
class Change:
    base: Text
    text: Text
    edits: list[Edit]
    spans: list[Span]  # of the base, that the text words differently
    moves: list[Span]  # of the base, that words leave for another of them, or arrive in

    @classmethod
    def of(cls, base: Text, text: Text) -> "Change":
        edits, start, first = [], 0, 0
        recased: list[Span] = []  # such as Sie and sie; a first word has its capital anyway
        for same in Indel.editops(base.lowered, text.lowered).as_matching_blocks():
            if (same.a, same.b) != (start, first):
                edits.append(Edit(start, same.a, first, same.b))
            start, first = same.a + same.size, same.b + same.size
            if base.words[same.a : start] != text.words[same.b : first]:
                pairs = zip(range(same.a, start), range(same.b, first), strict=True)
                recased += [
                    (a, a + 1) for a, b in pairs if a and b and base.words[a] != text.words[b]
                ]
        gone = [set(base.lowered[edit.start : edit.end]) for edit in edits]
        come = [set(text.lowered[edit.first : edit.last]) for edit in edits]
        moved = set().union(*gone) & set().union(*come)
        spans: list[Span] = []
        moves: list[Span] = []
        for edit, old, new in zip(edits, gone, come, strict=True):
            # An article that goes here and comes there is chance, so half of the words must move.
            touched = old | new
            is_move = 2 * len(touched & moved) >= len(touched)
            (moves if is_move else spans).append((edit.start, edit.end))
        return cls(base, text, edits, spans + recased, moves)

    @property
    def moved(self) -> Span | None:
        """The stretch of the base that the text puts in another order."""
        return (self.moves[0][0], self.moves[-1][1]) if len(self.moves) > 1 else None

    def counterpart(self, span: Span) -> Span | None:
        """Where the text has what the base has at `span`, unless that is moved or has no edge."""
        if any(overlap(span, move) for move in self.moves):
            return None
        return self._mapped(span, [edit for edit in self.edits if overlap(span, edit[:2])])

    def rearranged(self, span: Span) -> Span | None:
        """The same for a stretch whose words may move within it, to its very edges."""
        start, end = span
        if any(not start <= a <= b <= end for a, b in self.moves):
            return None
        return self._mapped(
            span, [e for e in self.edits if overlap(span, e[:2]) or e[:2] in self.moves]
        )

    def find(self, phrase: list[str], span: Span) -> Span | None:
        """Where the text has these words, unless the base has them outside `span` as well."""
        wanted = [word.lower() for word in phrase]
        if any(not overlap(span, there) for there in _occurrences(wanted, self.base.lowered)):
            return None
        return next(iter(_occurrences(wanted, self.text.lowered)), None)

    def _mapped(self, span: Span, within: list[Edit]) -> Span | None:
        start, end = span
        # An edit may run over an edge only if it swaps word for word.
        if any(edit.growth and (edit.start < start or edit.end > end) for edit in within):
            return None
        before = sum(e.growth for e in self.edits if e.end <= start and e not in within)
        return start + before, end + before + sum(edit.growth for edit in within)


def _occurrences(phrase: list[str], words: list[str]) -> list[Span]:
    if phrase[0] not in words:
        return []
    size = len(phrase)
    return [(at, at + size) for at in range(len(words)) if words[at : at + size] == phrase]
