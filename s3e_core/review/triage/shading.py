"""How doubtful each word of a translation is, and why."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.measures.segment import Distribution, Evidence
from s3e_core.records.draws import Array
from s3e_core.review.triage import doubt as segments
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.review.triage.word_signals import damped, word_signals
from s3e_core.store.run import Run
from s3e_core.text.words import in_place_of, word_spans, words

_LIKELY = 0.5  # only a word that is more likely wrong than right is shaded
# The least value of a signal that is worth a sentence.
_WHY = {
    "unmatched": (0.1, "It has no close match in the source."),
    "surprisal": (damped(3), "The translation model finds it unlikely here."),
    "copied": (1, "It is copied from the source."),
    "lacking": (0.25, "{:.0%} of the draws lack it."),
}

Rivals = tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text. For a word, `doubt` is the chance that it is wrong."""

    text: str
    doubt: float | None = None
    why: tuple[str, ...] = ()
    instead: Rivals = ()  # with their shares of the draws; "" where those just leave it out

    @property
    def strength(self) -> float:
        """Of its shading, from 0 to 1."""
        return (self.doubt or 0) if self.is_doubtful else 0

    @property
    def is_doubtful(self) -> bool:
        return (self.doubt or 0) >= _LIKELY and any(map(str.isalnum, self.text))


def each_signals(run: Run, rows: Iterable[int]) -> Iterator[tuple[int, Evidence, doubt.Signals]]:
    """Of those rows that scoring has reached."""
    texts, of_segments = run.texts.fillna({"hypothesis": ""}), segments.measured(run)
    smoothing = run.manifest.smoothing
    for row, compared in run.each_compared(rows):
        evidence = Evidence.of(compared, compared.output(row))
        text, source = texts["hypothesis"][row], texts["source"][row]
        yield row, evidence, word_signals(text, source, evidence, of_segments[row], smoothing)


def word_chances(run: Run, row: int, signals: doubt.Signals) -> Array:
    own = doubt.log_odds("words", signals, segments.embedder_of(run))
    return doubt.chance(own + segments.added(run, "words")[row])


def shaded(run: Run, queue: pd.DataFrame, with_rivals: bool = False) -> dict[int, list[Piece]]:
    """Each row's whole translation, in pieces."""
    texts = run.texts["hypothesis"][queue.index].fillna("")
    pieces = {row: [Piece(text)] for row, text in texts.items()}
    for row, evidence, signals in each_signals(run, queue.index):
        text, chances = texts[row], word_chances(run, row, signals)
        rivals = _rivals(text, evidence.distribution) if with_rivals else [()] * len(chances)
        found, done = [], 0
        for at, (start, end) in enumerate(word_spans(text)):
            if not np.isnan(chances[at]):
                word = Piece(text[start:end], float(chances[at]), _why(signals, at), rivals[at])
                found += [Piece(text[done:start]), word]
                done = end
        pieces[row] = [piece for piece in [*found, Piece(text[done:])] if piece.text]
    return pieces


def shade_row(run: Run, row: int) -> list[Piece]:
    return shaded(run, run.texts.loc[[row]], with_rivals=True)[row]


def _why(signals: doubt.Signals, at: int) -> tuple[str, ...]:
    return tuple(
        sentence.format(signals[name][at])
        for name, (least, sentence) in _WHY.items()
        if signals[name][at] >= least
    )


def _rivals(text: str, drawn: Distribution) -> list[Rivals]:
    """For each word, what most often stands in its place in the draws that lack it."""
    own = words(text)
    tallies: list[Counter[str]] = [Counter() for _ in own]
    for draw, count in zip(drawn.texts, drawn.counts, strict=True):
        if count:
            present = set(words(draw))
            for word, rival, tally in zip(own, in_place_of(text, draw), tallies, strict=True):
                if word not in present:
                    tally[rival] += count
    total = drawn.counts.sum()
    return [tuple((rival, float(n / total)) for rival, n in t.most_common(4)) for t in tallies]
