"""How doubtful each word of a translation is, and why."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.measures.segment import Distribution, Evidence, copied, of_real_words
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models.spans import carried
from s3e_core.records.draws import Array
from s3e_core.review.triage import doubt as segments
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.store.run import Run
from s3e_core.text.words import in_place_of, word_spans, words


def damped(nats: Array | float) -> Array:
    """A word's surprisal on the scale where each step adds about as much to its log odds."""
    return np.log(0.1 + nats)


_LIKELY = 0.5  # the least chance of being wrong at which a word is shaded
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
    """Each row's whole translation, in pieces. Only a translator or its draws can shade a word."""
    texts = run.texts["hypothesis"][queue.index].fillna("")
    pieces = {row: [Piece(text)] for row, text in texts.items()}
    for row, evidence, signals in each_signals(run, queue.index):
        if np.isnan([signals["surprisal"], signals["lacking"]]).all():
            continue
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


def word_signals(
    text: str, source: str, evidence: Evidence, segment: float, smoothing: Smoothing = NO_SMOOTHING
) -> doubt.Signals:
    """For the words of `text` as the user has it. `segment` is the log odds of its doubt."""
    own, judged = words(text), evidence.output.hypothesis
    surprisal = unmatched = lacking = np.full(len(own), np.nan)
    if judged and own:
        places = _places(text, judged.text)
        if judged.surprisals:
            tokens = smoothing.surprisal(np.array(judged.surprisals))
            surprisal = damped(_overlap(places, judged.spans) @ tokens)
        if (alignment := evidence.alignment) and len(alignment.support):
            usual = of_real_words(alignment.support, judged.text)
            shortfall = (usual.mean() if len(usual) else np.nan) - alignment.support
            shared = _overlap(places, word_spans(judged.text))
            unmatched = np.where(shared, shortfall, 0).sum(axis=1) / shared.sum(axis=1).clip(1)
    drawn = evidence.distribution
    if drawn.counts.any():
        has = [list(map(set(words(draw)).__contains__, own)) for draw in drawn.texts]
        lacking = 1 - drawn.counts @ np.array(has, float) / drawn.counts.sum()
    return {
        "segment": np.full(len(own), segment),
        "surprisal": surprisal,
        "beside": (np.r_[surprisal[:1], surprisal[:-1]] + np.r_[surprisal[1:], surprisal[-1:]]) / 2,
        "unmatched": unmatched,
        "copied": copied(text, source).astype(float),
        "lacking": lacking,
    }


def _places(text: str, seen: str) -> list[tuple[int, int]]:
    """Where each word of `text` stands in `seen`, which lacks its markup and may be normalised."""
    if text == seen:
        return word_spans(text)
    own = words(text)
    ends = np.cumsum([len(word) + 1 for word in own]) - 1
    spans = [(end - len(word), end) for word, end in zip(own, ends.tolist(), strict=True)]
    return list(carried(spans, " ".join(own), seen))


def _overlap(rows: Sequence[tuple[int, int]], columns: Sequence[tuple[int, int]]) -> Array:
    """Whether spans share a character, shape (rows, columns)."""
    a, b = (np.array(spans, int).reshape(-1, 2) for spans in (rows, columns))
    return np.minimum.outer(a[:, 1], b[:, 1]) > np.maximum.outer(a[:, 0], b[:, 0])
