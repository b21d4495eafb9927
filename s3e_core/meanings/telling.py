"""The words that tell one group of draws from another."""

import numpy as np

from s3e_core.meanings.drawn import Drawn
from s3e_core.records import Array
from s3e_core.words import is_unspaced

TELLING = 0.5  # how much more of a group's draws than of its rival's must have the word
FULL_WORD = 5  # letters; shorter words count for less, so that a noun beats its article


def telling_word(drawn: Drawn, group: Array, rival: Array) -> int | None:
    """The family of the word that best marks `group`, or None if it has no word of its own."""
    gaps = drawn.rates(group) - drawn.rates(rival)

    def worth(family: int) -> float:
        text, at = drawn.uses(group, family)[0]
        return gaps[family] * weight(text.words[at])

    return max(np.flatnonzero(gaps >= TELLING).tolist(), key=worth, default=None)


def weight(word: str) -> float:
    return 1.0 if is_unspaced(word) or word[0].isdigit() else min(len(word) / FULL_WORD, 1)


def written(drawn: Drawn, group: Array, rival: Array, family: int) -> str:
    """A telling word as the group's most probable text has it.

    Where each character is a word, it takes in the neighbours that are telling too.
    """
    having = group[drawn.has[group, family]][0]
    text, families = drawn.texts[having], drawn.families[having]
    telling = drawn.rates(group) - drawn.rates(rival) >= TELLING

    def joins(at: int) -> bool:
        return (
            0 <= at < len(families) and bool(telling[families[at]]) and is_unspaced(text.words[at])
        )

    start = end = families.index(family)
    while joins(start) and joins(start - 1):
        start -= 1
    while joins(end) and joins(end + 1):
        end += 1
    return text.stretch(start, end + 1)
