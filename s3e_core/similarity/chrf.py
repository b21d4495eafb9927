"""chrF++ (Popović, 2017) between all pairs of texts, equal to sacreBLEU's `CHRF(word_order=2)`."""

import string
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from s3e_core.records.draws import Array, Compared

_CHARACTER_ORDER, _WORD_ORDER, _BETA = 6, 2, 2
_CELLS = 2**24  # of the 0/1 table, at a time


def compare(records: Sequence[Compared], _sources: object, _context: object) -> list[Compared]:
    return [record.with_distances("chrf", 1 - chrf_matrix(record.texts)) for record in records]


def chrf_matrix(texts: Sequence[str]) -> Array:
    """Shape (k, k), within [0, 1]: row i is the hypothesis, column j the reference."""
    if not texts:
        return np.zeros((0, 0))
    characters = ["".join(text.split()) for text in texts]
    codes = np.frombuffer("".join(characters).encode("utf-32-le", "surrogatepass"), np.uint32)
    words = [_words(text) for text in texts]
    vocabulary: dict[str, int] = {}
    word_codes = [vocabulary.setdefault(word, len(vocabulary)) for row in words for word in row]
    precision, recall, orders = np.zeros((3, len(texts), len(texts)))
    for matches in chain(
        _matches(codes, [len(row) for row in characters], _CHARACTER_ORDER),
        _matches(np.array(word_codes), [len(row) for row in words], _WORD_ORDER),
    ):
        totals = matches.diagonal()
        precision += matches / np.maximum(totals, 1)[:, None]
        recall += matches / np.maximum(totals, 1)
        orders += np.outer(totals > 0, totals > 0)  # an order counts if both texts reach it
    denominator = (_BETA**2 * precision + recall) * orders
    score = (1 + _BETA**2) * precision * recall / np.where(denominator > 0, denominator, 1)
    identity = np.array([vocabulary.setdefault(text, len(vocabulary)) for text in texts])
    return np.where(identity[:, None] == identity, 1.0, np.minimum(score, 1))


def _words(text: str) -> list[str]:
    """As chrF++ splits them: one mark comes off a word's end or, failing that, its start."""
    words: list[str] = []
    for word in text.split():
        cut = -1 if word[-1] in string.punctuation else int(word[0] in string.punctuation)
        words += (word[:cut], word[cut:]) if cut and len(word) > 1 else (word,)
    return words


def _matches(symbols: Array, lengths: list[int], max_order: int) -> Iterator[Array]:
    """For each order, the (k, k) clipped n-gram matches of k texts laid end to end.

    With a 0/1 column for each (n-gram, occurrence), Σ min(count_i, count_j) is a dot product.
    """
    owner = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    ends = np.cumsum(lengths)
    starts, grams = np.arange(len(symbols), dtype=np.int32), np.zeros(len(symbols), np.int32)
    for order in range(max_order):
        fits = starts + order < ends[owner[starts]]
        if not fits.any():
            return
        starts, grams = _lengthened(starts[fits], grams[fits], symbols[order:])
        texts = owner[starts]
        yield _shared(texts, _columns(grams, texts), len(lengths))


def _lengthened(starts: Array, grams: Array, following: Array) -> tuple[Array, Array]:
    """The starts, sorted by their n-gram with one symbol more, and those n-grams' numbers."""
    keys = grams.astype(np.int64) << 32 | following[starts]
    # Stable, so that an n-gram's occurrences stay in the order of their texts.
    ranking = np.argsort(keys, kind="stable")
    return starts[ranking], np.cumsum(_changes(keys[ranking]), dtype=np.int32) - 1


def _columns(grams: Array, texts: Array) -> Array:
    """A number for each (n-gram, occurrence of it within a text)."""
    position, new_gram = np.arange(len(grams), dtype=np.int32), _changes(grams)
    occurrence = position - np.maximum.accumulate(position * (new_gram | _changes(texts)))
    widths = np.maximum.reduceat(occurrence, position[new_gram]) + 1
    return (np.cumsum(widths, dtype=np.int32) - widths)[grams] + occurrence


def _changes(values: Array) -> Array:
    return np.r_[True, values[1:] != values[:-1]]


def _shared(texts: Array, columns: Array, count: int) -> Array:
    """How many columns each two texts share, shape (count, count), from the table's ones."""
    holders = np.bincount(columns)
    is_common = holders[columns] > 1  # the rest count only on the diagonal
    matches = np.diag(np.bincount(texts[~is_common], minlength=count).astype(np.float64))
    renumbered = np.cumsum(holders > 1, dtype=np.int32) - 1
    texts, columns = texts[is_common], renumbered[columns[is_common]]
    width = min(max(_CELLS // count, 1), columns.max(initial=0) + 1)
    for start in range(0, columns.max(initial=-1) + 1, width):
        within = (columns >= start) & (columns < start + width)
        table = np.zeros((count, width), np.float32)
        table[texts[within], columns[within] - start] = 1
        matches += table @ table.T
    return matches
