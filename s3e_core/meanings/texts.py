"""A source's distinct draws as texts, with their words and those words' lemmas."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from s3e_core.markup import MARKUP
from s3e_core.measures.segment import Distribution
from s3e_core.records import Array, Compared, Output
from s3e_core.words import is_punctuation, lemma, word_spans

# How much a word is likely to say, judged with no knowledge of its language.
SHORT, LONG, NAMING = range(3)
_LETTERS = 4  # of a long word
_ONE_NUMBER = re.compile(r"\d[.,:/-]\d")


def rank(word: str, is_first: bool) -> int:
    """Numbers, names and German nouns rank highest. Scripts with no case have no short words."""
    if word[0].isdigit() or (word[0].isupper() and not is_first):
        return NAMING
    return LONG if len(word) >= _LETTERS or word.lower() == word.upper() else SHORT


class WordLayout(NamedTuple):
    spans: list[tuple[int, int]]
    numbers: list[int]  # in `word_spans(text)`, which is how alignments count
    length: int  # of `word_spans(text)`


def _layout(text: str) -> WordLayout:
    every = word_spans(text)
    spans: list[tuple[int, int]] = []
    numbers = []
    for at, (start, end) in enumerate(every):
        if is_punctuation(text[start]):
            continue
        if spans and _ONE_NUMBER.fullmatch(text, spans[-1][1] - 1, start + 1):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
            numbers.append(at)
    return WordLayout(spans, numbers, len(every))


@lru_cache(maxsize=20_000)
def _words(piece: str) -> list[str]:
    return [piece[start:end] for start, end in _layout(piece).spans]


@dataclass(frozen=True)
class Text:
    """A distinct draw, or a source. Its words are split and looked up only when asked for."""

    text: str
    language: str = ""
    place: int = 0  # in `Compared.texts`
    count: int = 1

    @cached_property
    def words(self) -> list[str]:
        """Without punctuation. A number such as 0.5 is one word."""
        # Draws share most of their pieces. Only markup can reach across a space.
        text = self.text
        pieces = [text] if "%" in text or MARKUP.search(text) else text.split(" ")
        return [word for piece in pieces for word in _words(piece)]

    @cached_property
    def lemmas(self) -> list[str]:
        return [lemma(word, self.language) for word in self.words]

    @cached_property
    def layout(self) -> WordLayout:
        return _layout(self.text)

    def stretch(self, start: int, end: int) -> str:
        """Words `start` to `end`, as written."""
        spans = self.layout.spans
        return self.text[spans[start][0] : spans[end - 1][1]] if end > start else ""


class Use(NamedTuple):
    """A word where it stands."""

    text: Text
    at: int

    @property
    def word(self) -> str:
        return self.text.words[self.at]

    @property
    def rank(self) -> int:
        return rank(self.word, self.at == 0)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Which texts have which lemmas. A group is an ascending array of indices into `texts`."""

    texts: list[Text]  # most probable first
    counts: Array  # (texts,)
    columns: list[list[int]]  # for each word of each text, its lemma's column in `has`
    has: Array  # (texts, lemmas): whether the text has the word, in any form

    @classmethod
    def of(cls, texts: list[Text]) -> "Vocabulary":
        known: dict[str, int] = {}
        columns = [[known.setdefault(key, len(known)) for key in text.lemmas] for text in texts]
        has = np.zeros((len(texts), max(len(known), 1)), bool)
        rows = np.repeat(np.arange(len(texts)), list(map(len, columns)))
        has[rows, np.fromiter(chain(*columns), int)] = True
        return cls(texts, np.array([text.count for text in texts]), columns, has)

    def size(self, group: Array) -> int:
        return int(self.counts[group].sum())

    def rates(self, group: Array) -> Array:
        """The share of the group's draws that have each word, shape (lemmas,)."""
        return self.counts[group] @ self.has[group] / self.size(group)

    def uses(self, group: Array, column: int) -> list[Use]:
        """A word's first place in each of the group's texts that has it."""
        having = group[self.has[group, column]]
        return [Use(self.texts[at], self.columns[at].index(column)) for at in having]


def distinct(compared: Compared, language: str) -> list[Text]:
    """Each drawn text once, most probable first, whatever the order of drawing."""
    found = Distribution.of(compared, Output(row=0))
    places, counts = np.flatnonzero(found.counts).tolist(), found.counts.astype(int).tolist()
    weights = counts if np.isnan(found.logprobs[places]).any() else found.logprobs.tolist()
    places.sort(key=lambda at: (-weights[at], -counts[at], found.texts[at]))
    return [Text(found.texts[at], language, at, counts[at]) for at in places]
