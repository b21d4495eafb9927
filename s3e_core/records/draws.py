"""What the models make of one source: its draws, its hypotheses and their distances."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from s3e_core.records.flags import UNSCORABLE

Array = NDArray[Any]
Span = tuple[int, int]  # start and end, in characters
FIRST_ROUND = 16  # draws that every segment gets before any gets more


class NonTranslation(StrEnum):
    """Why a draw is not a translation. It is then no meaning, and no pick."""

    EMPTY = "empty"
    COPY = "copy"
    REFUSAL = "refusal"
    LANGUAGE = "other_language"
    RAN_ON = "ran_on"


@dataclass(frozen=True, slots=True, kw_only=True)
class Decoded:
    """A token sequence with its totals in nats. Texts from elsewhere have no tokens.

    Only a judged translation has `surprisals`: one for each token, the end token included, with
    that token's characters in `spans`.
    """

    text: str
    tokens: tuple[int, ...] = ()
    logprob: float | None = None
    entropy: float | None = None
    flags: tuple[str, ...] = ()
    surprisals: tuple[float, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Draws:
    """A source's distinct sequences in order of first appearance, and which each draw gave."""

    sequences: tuple[Decoded, ...] = ()
    picks: tuple[int, ...] = ()
    flags: tuple[str, ...] = ()  # about the source

    @classmethod
    def of(cls, drawn: list[Decoded], flags: tuple[str, ...] = ()) -> "Draws":
        distinct: dict[tuple[str, tuple[int, ...]], tuple[int, Decoded]] = {}
        picks = [distinct.setdefault((d.text, d.tokens), (len(distinct), d))[0] for d in drawn]
        return cls(tuple(d for _, d in distinct.values()), tuple(picks), flags)

    @property
    def is_scorable(self) -> bool:
        return UNSCORABLE.isdisjoint(self.flags)

    def listed(self) -> list[Decoded]:
        return [self.sequences[pick] for pick in self.picks]

    def first(self, count: int) -> "Draws":
        return Draws.of(self.listed()[:count], self.flags)


class InContext(NamedTuple):
    """A source with what the translator is told beside it."""

    text: str
    context: str

    @classmethod
    def of(cls, source: "SourceText") -> "InContext":
        return cls(source, "") if isinstance(source, str) else source


SourceText = str | InContext  # a source as a translator takes it


class Gain(NamedTuple):
    """A token's characters in a translation, and by how many bits context makes it likelier."""

    start: int
    end: int
    bits: float


class Entity(NamedTuple):
    """A named entity: its character span in a text, its type and its tokens."""

    start: int
    end: int
    label: str
    tokens: list[str]


class Alignment(NamedTuple):
    """A text against its source, by the words of `words.word_spans`.

    A word that the embedder did not read has the partner -1 and the cosine NaN.
    """

    partners: Array  # for each word of the text, the index of its nearest source word
    support: Array  # for each word of the text, its cosine with that word
    coverage: Array  # for each source word, its highest cosine with a word of the text

    @classmethod
    def stored(cls, partners: Any, support: Any, coverage: Any) -> "Alignment":
        cosines = (np.asarray(values, np.float32) for values in (support, coverage))
        return cls(np.asarray(partners, np.int16), *cosines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    """What one segment adds to its source: its hypothesis and reference, as compared."""

    row: int
    hypothesis: Decoded | None = None
    reference: str | None = None
    source_distance: float = np.nan
    flags: tuple[str, ...] = ()
    gains: tuple[Gain, ...] = ()  # of the hypothesis, if its source has context


@dataclass(frozen=True, slots=True, kw_only=True)
class Compared:
    """A source's draws and outputs, with 1 - S between all of their distinct texts."""

    draws: Draws
    outputs: tuple[Output, ...]
    distances: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    entities: list[list[Entity]] | None = None  # for each of `texts`
    source_entities: list[Entity] | None = None
    source: str | None = None  # as the models saw it
    context: str = ""  # what the translator was told beside it
    alignments: list[Alignment] | None = None  # for each of `texts`, with `source`
    source_vector: Array | None = None  # of unit length; empty if there is no text to compare
    non_translations: Mapping[str, NonTranslation] = field(default_factory=dict)  # by drawn text

    @property
    def texts(self) -> list[str]:
        """The matrices' order: draws, then hypotheses, then references."""
        texts = [sequence.text for sequence in self.draws.sequences]
        texts += [out.hypothesis.text for out in self.outputs if out.hypothesis]
        texts += [out.reference for out in self.outputs if out.reference is not None]
        return list(dict.fromkeys(texts))

    def output(self, row: int) -> Output:
        return next(out for out in self.outputs if out.row == row)

    def alignment(self, text: str) -> Alignment | None:
        return self.alignments[self.texts.index(text)] if self.alignments else None

    def has(self, similarity: str) -> bool:
        """Whether it holds all that a similarity gives. The embedder gives more than distances."""
        is_partial = self.alignments is None or self.source_vector is None
        return similarity in self.distances and not (similarity == "embedding" and is_partial)

    def narrowed(self, draws: Draws, outputs: tuple[Output, ...]) -> "Compared":
        """The record of some of its draws and outputs, with what it knows of their texts."""
        record = replace(self, draws=draws, outputs=outputs)
        places = {text: at for at, text in enumerate(self.texts)}
        kept = [places[text] for text in record.texts]
        return replace(
            record,
            distances={name: matrix[np.ix_(kept, kept)] for name, matrix in self.distances.items()},
            entities=self.entities and [self.entities[at] for at in kept],
            alignments=self.alignments and [self.alignments[at] for at in kept],
        )

    def with_distances(self, name: str, distances: Array, **changes: Any) -> "Compared":
        matrices = self.distances | {name: distances.astype(np.float32)}
        return replace(self, distances=matrices, **changes)
