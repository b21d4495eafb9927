"""Aligning the words of a text with those of its source, by an embedder's token states.

Each word takes its nearest word on the other side, as in SimAlign (Jalili Sabet et al., 2020).
"""

from collections.abc import Sequence

import numpy as np

from s3e_core.records import Alignment, Array
from s3e_core.words import word_spans


def word_states(text: str, read: str, offsets: Sequence[tuple[int, int]], states: Array) -> Array:
    """The unit mean of each word's tokens, shape (words, width), and 0 for a word with none.

    `offsets` point into `read`, which is `text` with a prefix and with spaces put in.
    """
    # Counted in visible characters from the end, a place is the same in both strings.
    words = _from_the_end(text)[np.array(word_spans(text), int).reshape(-1, 2)]
    tokens = _from_the_end(read)[np.array(offsets, int).reshape(-1, 2)]
    shared = np.minimum.outer(words[:, 1], tokens[:, 1]) > np.maximum.outer(
        words[:, 0], tokens[:, 0]
    )
    summed = shared.astype(np.float32) @ states
    return summed / np.maximum(np.linalg.norm(summed, axis=1, keepdims=True), 1e-12)


def _from_the_end(text: str) -> Array:
    """For each place in the text, minus the number of visible characters after it."""
    before = np.cumsum([0, *(not character.isspace() for character in text)])
    return before - before[-1]


def align(text: Array, source: Array) -> Alignment:
    """From the `word_states` of both. A word with nothing to face has a cosine of 0."""
    read, source_read = text.any(axis=1), source.any(axis=1)
    cosines = np.where(np.outer(read, source_read), text @ source.T, -1)
    partners = cosines.argmax(axis=1) if source_read.any() else -1
    return Alignment.stored(
        np.where(read, partners, -1),
        np.where(read, cosines.max(axis=1, initial=0), np.nan).astype(np.float16),
        np.where(source_read, cosines.max(axis=0, initial=0), np.nan).astype(np.float16),
    )
