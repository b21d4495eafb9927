"""A source's distinct draws, in an order that owes nothing to the order of drawing."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from s3e_core.markup import MARKUP
from s3e_core.measures.segment import Distribution
from s3e_core.records import Array, Compared, Output
from s3e_core.words import is_punctuation, word_families, word_spans

# How much a word is likely to say, judged with no knowledge of its language.
SHORT, LONG, NAMING = range(3)
_LETTERS = 4  # of a long word
_RESPELT = 8  # letters of a word that stays the same if it gains one
_ONE_NUMBER = re.compile(r"\d[.,:/-]\d")


def rank(word: str, is_first: bool) -> int:
    """Numbers, names and German nouns rank highest. Scripts with no case have no short words."""
    if word[0].isdigit() or (word[0].isupper() and not is_first):
        return NAMING
    return LONG if len(word) >= _LETTERS or word.lower() == word.upper() else SHORT


def families(vocabulary: list[str]) -> dict[str, int]:
    """Number the words, so that the forms and spellings of one share a number.

    A long word may gain a letter, as Tchaikowsky does, but not at its start, as typical does.
    """
    found = word_families(vocabulary)
    long = [word for word in vocabulary if len(word) >= _RESPELT and word.isalpha()]
    close = cdist(long, long, scorer=Indel.distance, score_cutoff=1) <= 1
    for later, earlier in np.argwhere(np.tril(close, -1)).tolist():
        if long[later][0] == long[earlier][0]:
            found[long[later]] = found[long[earlier]]
    return found


class Layout(NamedTuple):
    spans: list[tuple[int, int]]
    numbers: list[int]  # in `word_spans(text)`, which is how alignments count
    length: int  # of `word_spans(text)`


def _layout(text: str) -> Layout:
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
    return Layout(spans, numbers, len(every))


@lru_cache(maxsize=20_000)
def _words(piece: str) -> list[str]:
    return [piece[start:end] for start, end in _layout(piece).spans]


@dataclass(frozen=True)
class Text:
    """A distinct draw. Its words leave out punctuation, and a number such as 0.5 is one."""

    text: str
    place: int  # in `Compared.texts`
    count: int
    words: list[str]

    @classmethod
    def of(cls, text: str, place: int = 0, count: int = 1) -> "Text":
        # Draws share most of their pieces. Only markup can reach across a space.
        pieces = [text] if "%" in text or MARKUP.search(text) else text.split(" ")
        return cls(text, place, count, [word for piece in pieces for word in _words(piece)])

    @cached_property
    def layout(self) -> Layout:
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
class Drawn:
    """Texts are most probable first. A group is an ascending array of indices into them."""

    texts: list[Text]
    counts: Array  # (texts,)
    families: list[list[int]]  # for each word of each text, its column in `has`
    has: Array  # (texts, families): whether the text has the word, in any spelling or inflection

    @classmethod
    def of(cls, texts: list[Text]) -> "Drawn":
        uses = Counter(chain(*(text.words for text in texts)))
        family = families([word for word, _ in uses.most_common()])
        numbered = [[family[word] for word in text.words] for text in texts]
        has = np.zeros((len(texts), max(family.values(), default=0) + 1), bool)
        rows = np.repeat(np.arange(len(texts)), list(map(len, numbered)))
        has[rows, np.fromiter(chain(*numbered), int)] = True
        return cls(texts, np.array([text.count for text in texts]), numbered, has)

    def size(self, group: Array) -> int:
        return int(self.counts[group].sum())

    def rates(self, group: Array) -> Array:
        """The share of the group's draws that have each word, shape (families,)."""
        return self.counts[group] @ self.has[group] / self.size(group)

    def uses(self, group: Array, family: int) -> list[Use]:
        """A word's first place in each of the group's texts that has it."""
        having = group[self.has[group, family]]
        return [Use(self.texts[at], self.families[at].index(family)) for at in having]


def distinct(compared: Compared) -> list[tuple[str, int, int]]:
    """Each drawn text with its place in `Compared.texts` and its count, most probable first."""
    found = Distribution.of(compared, Output(row=0))
    places, counts = np.flatnonzero(found.counts).tolist(), found.counts.astype(int).tolist()
    weights = counts if np.isnan(found.logprobs[places]).any() else found.logprobs.tolist()
    places.sort(key=lambda at: (-weights[at], -counts[at], found.texts[at]))
    return [(found.texts[at], at, counts[at]) for at in places]
