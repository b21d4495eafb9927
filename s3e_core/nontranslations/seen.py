"""A segment as the models saw it: without markup, in words, and aligned."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from s3e_core.models.paragraphs.splitting import sentence_edges
from s3e_core.records.draws import Alignment, Array, Span
from s3e_core.similarity.embedders import Calibration
from s3e_core.text.languages import Pair, find_language
from s3e_core.text.words import size, word_spans

# Letters for each letter of English, in NTREX, less what any translation gains on its source.
_WORDINESS = {"en": 1, "de": 1.17, "fr": 1.12, "es": 1.11, "ro": 1.12, "et": 1, "ne": 1, "zh": 1}
_USUAL_WORDINESS, _GAIN = 1.07, 1.04
WEAK_MATCH = 0.3  # of the way from chance to a translation
_LABEL = 20  # letters
_QUOTED = 30  # letters from each end of a long quotation


@dataclass(frozen=True)
class Side:
    """A text as the models see it.

    `matches` says how well the other side answers each word, on the scale of
    `Calibration.matches`. It is NaN for a word that the embedder did not read.
    """

    text: str
    language: str
    gain: float = 1  # how much longer it may be for being a translation
    matches: Array | None = None

    @cached_property
    def spans(self) -> list[Span]:
        return word_spans(self.text)

    @cached_property
    def words(self) -> list[str]:
        return [self.text[start:end].casefold() for start, end in self.spans]

    @cached_property
    def sizes(self) -> Array:
        """For each word, in letters of English. Punctuation has none."""
        letters = np.array([size(self.text[start:end]) for start, end in self.spans])
        return letters / self.gain / _WORDINESS.get(self.language.split("-")[0], _USUAL_WORDINESS)

    @cached_property
    def size(self) -> float:
        return float(self.sizes.sum())

    @cached_property
    def read(self) -> Array:
        """The places of the words that have a match. No punctuation."""
        if self.matches is None:
            return np.zeros(0, int)
        return np.flatnonzero((self.sizes > 0) & ~np.isnan(self.matches))

    @cached_property
    def sentences(self) -> list[Span]:
        return list(pairwise(sentence_edges(self.text, self.language)))

    def mean_match(self, words: Array) -> float:
        """By letters, as one language has many small words that another lacks."""
        assert self.matches is not None
        return float(np.average(self.matches[words], weights=self.sizes[words]))

    @property
    def is_cut(self) -> bool:
        """Whether the text goes on for long after the embedder's limit."""
        return bool(self.read.size and self.sizes[self.read[-1] + 1 :].sum() > _QUOTED)

    @property
    def is_label(self) -> bool:
        """Whether it is a word or two, which a right translation may spell out or put otherwise."""
        return self.size < _LABEL

    @property
    def whole(self) -> Span:
        return 0, len(self.text)

    def span(self, first: int, last: int) -> Span:
        """From one word to another, both included."""
        return self.spans[first][0], self.spans[last][1]

    def words_in(self, span: Span) -> list[int]:
        return [
            at for at, (start, end) in enumerate(self.spans) if start < span[1] and span[0] < end
        ]

    def quote(self, span: Span) -> str:
        """The words in quotation marks; of a long stretch, its start and its end."""
        start, end = span
        shown, words = self.text[start:end], self.words_in(span)
        if self.sizes[words].sum() > 3 * _QUOTED:
            read = np.cumsum(self.sizes[words])
            head, tail = (words[at] for at in read.searchsorted([_QUOTED, read[-1] - _QUOTED]))
            head_end = min(self.spans[head][1], start + 2 * _QUOTED)
            tail_start = max(self.spans[tail][0], end - 2 * _QUOTED)
            shown = f"{self.text[start:head_end]} … {self.text[tail_start:end]}"
        return f"“{' '.join(shown.split())}”"


def may_abbreviate(short: Side, long: Side) -> bool:
    """As FAQ and 24/7 do."""
    return (
        0 < short.size <= 6
        and long.size <= 60
        and not any(map(str.islower, short.text))
        and short.text.isascii()
    )


@dataclass(frozen=True, slots=True)
class Seen:
    """It is `aligned` only where the embedder can be trusted."""

    source: Side
    translation: Side
    calibration: Calibration | None = None
    similarity: float = np.nan  # the cosine of the two texts

    @classmethod
    def of(cls, source: str, translation: str, pair: Pair) -> "Seen":
        before, after = (find_language(code) or code for code in pair)  # less any region
        return cls(Side(source, before), Side(translation, after, _GAIN))

    def aligned(self, alignment: Alignment, similarity: float, calibration: Calibration) -> "Seen":
        return replace(
            self,
            source=replace(self.source, matches=calibration.matches(alignment.coverage)),
            translation=replace(self.translation, matches=calibration.matches(alignment.support)),
            calibration=calibration,
            similarity=similarity,
        )


def is_adrift(seen: Seen) -> bool:
    """Whether the translation has little of the source's words. False if that can't be told."""
    source = seen.source
    return bool(source.read.size and source.mean_match(source.read) < WEAK_MATCH)
