"""A sentence's XMI, word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.records.draws import Span
from s3e_core.store.memory import remembered
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.words import display_spans

# Each token's place in the text, and its bits. The end token has bits, which come last.
Tokens = tuple[Sequence[Span], Sequence[float]]


class Word(NamedTuple):
    """The end of the sentence is a word too, with no text."""

    text: str
    start: int
    h_lm: float
    h_mt: float

    @property
    def xmi(self) -> float:
        return self.h_lm - self.h_mt


def word_bits(text: str, language_model: Tokens, translator: Tokens) -> list[Word]:
    """Words that a token of either model runs across count as one, so no token's bits are split.

    In a script without spaces, that joins the characters that a model reads together.
    """
    starts, ends = zip(*display_spans(text), strict=True)
    cuts, firsts = set(range(len(starts) + 1)), []
    for spans, _ in (language_model, translator):
        firsts.append([min(bisect_right(ends, start), len(starts) - 1) for start, _ in spans])
        for first, (_, end) in zip(firsts[-1], spans, strict=True):
            cuts.difference_update(range(first + 1, bisect_left(starts, end)))
    h_lm, h_mt = (
        np.bincount([*own, len(starts)], bits)
        for own, (_, bits) in zip(firsts, (language_model, translator), strict=True)
    )
    found = [
        Word(text[starts[a] : ends[b - 1]], starts[a], h_lm[a:b].sum(), h_mt[a:b].sum())
        for a, b in pairwise(sorted(cuts))
    ]
    return [*found, Word("", len(text), h_lm[-1], h_mt[-1])]


def sentence_words(run: XmiRun, source: str, target: str, row: int) -> list[Word] | None:
    """None if a term of this sentence has no tokens."""
    terms = [_tokens(run).loc[row, side, target] for side in ("", source)]
    if any(term["token_bits"] is None for term in terms):
        return None
    text = run.texts[target][row].strip()
    return word_bits(text, *((term["spans"], term["token_bits"]) for term in terms))


@remembered
def _tokens(run: XmiRun) -> pd.DataFrame:
    return run.terms.set_index(["row", "src", "tgt"])[["spans", "token_bits"]].sort_index()


@remembered
def direction_words(run: XmiRun, source: str, target: str) -> list[list[Word] | None]:
    """Of each sentence that counts."""
    return [sentence_words(run, source, target, row) for row in run.kept]


def least_helped(run: XmiRun, source: str, target: str) -> pd.DataFrame:
    """Each distinct word but punctuation, with its mean bits and the line of its least XMI."""
    rows = [
        (word.text, row + 1, word.h_lm, word.h_mt, word.xmi)
        for row, words in zip(run.kept, direction_words(run, source, target), strict=True)
        for word in words or ()
        if any(map(str.isalnum, word.text))
    ]
    each = pd.DataFrame(rows, columns=["word", "line", "h_lm", "h_mt", "xmi"]).sort_values("xmi")
    means = {term: (term, "mean") for term in ("xmi", "h_lm", "h_mt")}
    table = each.groupby("word").agg(**means, count=("line", "size"), line=("line", "first"))
    return table.sort_values("xmi").reset_index()
