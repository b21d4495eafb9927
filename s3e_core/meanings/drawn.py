"""A source's distinct draws, in an order that owes nothing to the order of drawing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s3e_core.measures.segment import Distribution
from s3e_core.records import Array, Compared, Output
from s3e_core.words import is_punctuation, word_families, word_spans


@dataclass(frozen=True, slots=True)
class Text:
    """A distinct draw. The lists run over its words, without punctuation."""

    text: str
    place: int  # in `Compared.texts`
    count: int
    words: list[str]
    lowered: list[str]
    spans: list[tuple[int, int]]
    numbers: list[int]  # in `word_spans(text)`, which is how alignments count

    def stretch(self, start: int, end: int) -> str:
        """Words `start` to `end`, as written."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]] if end > start else ""


@dataclass(frozen=True, slots=True)
class Drawn:
    """Texts are most probable first. A group is an ascending array of indices into them."""

    texts: list[Text]
    counts: Array  # (texts,)
    families: list[list[int]]  # for each word of each text, its column in `has`
    has: Array  # (texts, families): whether the text has the word, in any spelling or inflection

    @classmethod
    def of(cls, compared: Compared) -> "Drawn":
        found = Distribution.of(compared, Output(row=0))
        places = np.flatnonzero(found.counts).tolist()
        known = not np.isnan(found.logprobs[places]).any()
        weights = found.logprobs if known else found.counts
        places.sort(key=lambda at: (-weights[at], -found.counts[at], found.texts[at]))
        texts = [_text(found.texts[at], at, int(found.counts[at])) for at in places]
        uses = Counter(word for text in texts for word in text.words)
        family = word_families([word for word, _ in uses.most_common()])
        families = [[family[word] for word in text.words] for text in texts]
        has = np.zeros((len(texts), max(family.values(), default=0) + 1), bool)
        for row, columns in zip(has, families, strict=True):
            row[columns] = True
        return cls(texts, found.counts[places].astype(int), families, has)

    def size(self, group: Array) -> int:
        return int(self.counts[group].sum())

    def rates(self, group: Array) -> Array:
        """The share of the group's draws that have each word, shape (families,)."""
        return self.counts[group] @ self.has[group] / self.size(group)

    def uses(self, group: Array, family: int) -> Sequence[tuple[Text, int]]:
        """The group's texts that have a word, each with the word's first position."""
        having = group[self.has[group, family]]
        return [(self.texts[at], self.families[at].index(family)) for at in having]


def _text(text: str, place: int, count: int) -> Text:
    spans = word_spans(text)
    numbers = [at for at, (start, _) in enumerate(spans) if not is_punctuation(text[start])]
    spans = [spans[at] for at in numbers]
    words = [text[start:end] for start, end in spans]
    return Text(text, place, count, words, [word.lower() for word in words], spans, numbers)
