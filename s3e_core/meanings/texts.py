"""A source's distinct draws as texts, with their words and those words' lemmas."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from s3e_core.meanings.records import NonTranslations
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Compared, NonTranslation, Output
from s3e_core.text.markup import MARKUP
from s3e_core.text.words import function_words, incomplete_spans, is_punctuation, lemma, word_spans

# How much a word is likely to say, judged with no knowledge of its language.
SHORT, LONG, NAMING = range(3)
_LETTERS = 4  # of a long word
_ONE_NUMBER = re.compile(r"\d[.,:/-]\d")


@lru_cache(maxsize=20_000)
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


@dataclass(frozen=True, eq=False)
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
        if end - start <= 1:
            return "".join(self.words[start:end])
        return self.text[self.layout.spans[start][0] : self.layout.spans[end - 1][1]]


class Use(NamedTuple):
    """A word where it stands."""

    text: Text
    at: int

    @property
    def word(self) -> str:
        return self.text.words[self.at]

    @property
    def lemma(self) -> str:
        return self.text.lemmas[self.at]

    @property
    def rank(self) -> int:
        return rank(self.word, self.at == 0)

    @property
    def is_function_word(self) -> bool:
        """A capital within a sentence marks a noun, or a form of address such as Sie."""
        return (self.word if self.at else self.word.lower()) in function_words(self.text.language)


class Cluster:
    """A group of texts, most probable first, and which of them have which lemmas."""

    def __init__(self, texts: list[Text]) -> None:
        self.texts, self.size = texts, sum(text.count for text in texts)

    @cached_property
    def having(self) -> dict[str, list[Text]]:
        found = defaultdict(list)
        for text in self.texts:
            for key in dict.fromkeys(text.lemmas):
                found[key].append(text)
        return dict(found)

    @cached_property
    def rates(self) -> dict[str, float]:
        """The share of its draws that have each lemma."""
        return {key: sum(t.count for t in own) / self.size for key, own in self.having.items()}

    def share(self, keys: Iterable[str]) -> float:
        """Of its draws that have any of these lemmas."""
        return sum(text.count for text in {t for k in keys for t in self.having[k]}) / self.size

    def first(self, key: str) -> Use:
        text = self.having[key][0]
        return Use(text, text.lemmas.index(key))

    def showing(self, words: Sequence[str]) -> str:
        """Its most probable text that has one of these words, or else its most probable."""
        return max(self.texts, key=lambda text: any(word in text.text for word in words)).text

    def uses(self, keys: Iterable[str]) -> Iterator[Use]:
        """Each lemma's first place in each text that has it."""
        return (Use(text, text.lemmas.index(key)) for key in keys for text in self.having[key])


def distinct(compared: Compared, language: str) -> list[Text]:
    """Each drawn text once, most probable first, whatever the order of drawing."""
    found = Distribution.of(compared, Output(row=0))
    places, counts = np.flatnonzero(found.counts).tolist(), found.counts.astype(int).tolist()
    weights = counts if np.isnan(found.logprobs[places]).any() else found.logprobs.tolist()
    places.sort(key=lambda at: (-weights[at], -counts[at], found.texts[at]))
    return [Text(found.texts[at], language, at, counts[at]) for at in places]


def grouped_texts(compared: Compared, language: str) -> list[Text]:
    """The draws that are translations, and have the same incomplete words as most: usually none.

    A word that lacks a character may be the very word that another draw spells out, so it must
    never be what parts two meanings.
    """
    alike = defaultdict(list)
    drawn = distinct(compared, language) if compared.draws.picks else []
    for text in (text for text in drawn if text.text not in compared.non_translations):
        alike[frozenset(text.text[a:b] for a, b in incomplete_spans(text.text))].append(text)
    return max(alike.values(), key=lambda own: sum(text.count for text in own), default=[])


def not_translated(compared: Compared) -> NonTranslations | None:
    """The one group of the draws that are not translations, if there are any."""
    kinds, drawn = compared.non_translations, compared.draws.listed()
    if not (counts := Counter(d.text for d in drawn if d.text in kinds)):
        return None
    texts, shares = [text for text, _ in counts.most_common()], Counter[NonTranslation]()
    for text in texts:
        shares[kinds[text]] += counts[text]
    return NonTranslations(
        share=counts.total() / len(drawn),
        text=texts[0],
        kinds=tuple((kind, count / len(drawn)) for kind, count in shares.most_common()),
        places=tuple(map(compared.texts.index, texts)),
    )
