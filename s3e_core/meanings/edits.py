"""How a text departs from a base text, word by word."""

from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from s3e_core.meanings.texts import SHORT, Text, rank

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
    base: list[str]  # in lower case, as is `words`
    words: list[str]
    text: Text
    edits: list[Edit]
    spans: list[Span]  # of the base, that the text words differently
    moves: list[Span]  # of the base, that words leave for another of them, or arrive in

    @classmethod
    def all_of(cls, texts: list[Text]) -> list["Change"]:
        """The first text is the base."""
        old = list(map(str.lower, texts[0].words))
        return [cls._of(texts[0], old, text) for text in texts]

    @classmethod
    def _of(cls, base: Text, old: list[str], text: Text) -> "Change":
        new = list(map(str.lower, text.words))
        edits, start, first = [], 0, 0
        spans: list[Span] = []
        for same in Indel.editops(old, new).as_matching_blocks():
            if (same.a, same.b) != (start, first):
                edits.append(Edit(start, same.a, first, same.b))
            start, first = same.a + same.size, same.b + same.size
            if base.words[same.a : start] != text.words[same.b : first]:
                # Such as Sie and sie. A first word has its capital anyway.
                pairs = zip(range(same.a, start), range(same.b, first), strict=True)
                spans += [
                    (a, a + 1) for a, b in pairs if a and b and base.words[a] != text.words[b]
                ]
        gone = {word for edit in edits for word in old[edit.start : edit.end]}
        moved = {word for edit in edits for word in new[edit.first : edit.last] if word in gone}
        moves: list[Span] = []
        for start, end, first, last in edits:
            if moved and _is_move(old[start:end], new[first:last], moved):
                moves.append((start, end))
            elif end - start == last - first:
                spans += [(at, at + 1) for at in range(start, end)]
            else:
                spans.append((start, end))
        return cls(old, new, text, edits, spans, moves)

    def counterpart(self, span: Span) -> Span | None:
        """Where the text has what the base has at `span`, unless that is moved or has no edge."""
        if self.moves and any(overlap(span, move) for move in self.moves):
            return None
        start, end = span
        before = within = 0
        for edit in self.edits:
            if overlap(span, edit[:2]):
                # An edit may run over an edge only if it swaps word for word.
                if edit.growth and (edit.start < start or edit.end > end):
                    return None
                within += edit.growth
            elif edit.end <= start:
                before += edit.growth
            else:
                break
        return start + before, end + before + within

    def find(self, phrase: list[str], span: Span) -> Span | None:
        """Where the text has these words, unless the base has them outside `span` as well."""
        if phrase[0] not in self.words:
            return None
        there = next(iter(_occurrences(phrase, self.words)), None)
        if there and all(overlap(span, own) for own in _occurrences(phrase, self.base)):
            return there
        return None


def _is_move(gone: list[str], come: list[str], moved: set[str]) -> bool:
    """An article that goes here and comes there may be chance, but not if it is all that does."""
    touched = {*gone, *come}
    return touched <= moved or any(rank(word, True) > SHORT for word in touched & moved)


def _occurrences(phrase: list[str], words: list[str]) -> list[Span]:
    size = len(phrase)
    return [
        (at, at + size)
        for at, word in enumerate(words)
        if word == phrase[0] and words[at : at + size] == phrase
    ]
