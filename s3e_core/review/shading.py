"""How doubtful each word of a translation is."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from s3e_core.measures.segment import Distribution
from s3e_core.store.run import Run
from s3e_core.words import in_place_of, word_spans, words


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text. For a word, `doubt` is the share of draws that lack it."""

    text: str
    doubt: float | None = None
    instead: tuple[tuple[str, float], ...] = ()  # "" where the draws just leave it out


def shade(text: str, distribution: Distribution, alternatives: bool = True) -> list[Piece]:
    """The whole text in pieces, each word with its doubt and its most common rivals."""
    total = distribution.counts.sum()
    if not total:
        return [Piece(text)]
    own = words(text)
    lacking: list[Counter[str]] = [Counter() for _ in own]
    for draw, count in zip(distribution.texts, distribution.counts, strict=True):
        if count:
            present = set(words(draw))
            rivals = in_place_of(text, draw) if alternatives else [""] * len(own)
            for word, rival, tally in zip(own, rivals, lacking, strict=True):
                if word not in present:
                    tally[rival] += count
    pieces, done = [], 0
    for (start, end), tally in zip(word_spans(text), lacking, strict=True):
        instead = tuple((rival, float(count / total)) for rival, count in tally.most_common(4))
        pieces += [Piece(text[done:start]), Piece(text[start:end], tally.total() / total, instead)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def shaded(run: Run, queue: pd.DataFrame) -> dict[int, list[Piece]]:
    texts = queue["hypothesis"].fillna("")
    pieces = {row: [Piece(text)] for row, text in texts.items()}
    for row, compared in run.each_compared(queue.index):
        pieces[row] = shade(texts[row], Distribution.of(compared, compared.output(row)), False)
    return pieces


def shade_row(run: Run, row: int) -> list[Piece]:
    text, compared = run.texts["hypothesis"].fillna("")[row], run.compared(row)
    if compared is None:
        return [Piece(text)]
    return shade(text, Distribution.of(compared, compared.output(row)))
