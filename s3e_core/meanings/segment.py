"""The meanings of one source: its groups of draws, their words and their forks."""

import math

from s3e_core.errors import InputError
from s3e_core.hub import Checkpoint
from s3e_core.meanings import forks, grouping
from s3e_core.meanings.drawn import Drawn
from s3e_core.meanings.records import Fork, Meaning, Meanings
from s3e_core.meanings.telling import telling_word, written
from s3e_core.records import Array, Compared

__all__ = ["Fork", "Meaning", "Meanings", "meanings_alpha", "meanings_of"]

MOST_WORDS = 3


def meanings_alpha(embedder: Checkpoint | None = None, similarity: str = "embedding") -> float:
    """The α at which groups are meanings, not wordings."""
    return 1.5 if similarity == "embedding" else -0.25


def meanings_of(
    compared: Compared, source: str, alpha: float, similarity: str = "embedding"
) -> Meanings:
    """Group the draws at this α. There are no meanings without draws or their distances."""
    if not (math.isfinite(alpha) and abs(alpha) <= 50):
        raise InputError(f"α must be a number between -50 and 50, not {alpha}.")
    draws = len(compared.draws.picks)
    if not draws or similarity not in compared.distances:
        return Meanings(source=source, similarity=similarity)
    drawn = Drawn.of(compared)
    groups = grouping.folded(drawn, grouping.between(drawn, compared.distances[similarity]), alpha)
    found = [
        Fork(at, tuple((option.text, option.count / drawn.size(group)) for option in options))
        for at, group in enumerate(groups)
        for options in forks.places([drawn.texts[text] for text in group], draws)
    ]
    return Meanings(
        meanings=tuple(_meaning(drawn, group, groups) for group in groups),
        other=(draws - sum(map(drawn.size, groups))) / draws,
        source=source,
        forks=tuple(found),
        draws=draws,
        similarity=similarity,
    )


def _meaning(drawn: Drawn, group: Array, groups: list[Array]) -> Meaning:
    words = [
        written(drawn, group, rival, family)
        for rival in groups
        if (family := telling_word(drawn, group, rival)) is not None
    ]
    dropped = None if words else telling_word(drawn, groups[0], group)
    return Meaning(
        share=drawn.size(group) / int(drawn.counts.sum()),
        text=drawn.texts[group[0]].text,
        words=tuple(dict.fromkeys(words))[:MOST_WORDS],
        places=tuple(drawn.texts[at].place for at in group),
        leaves_out=None if dropped is None else written(drawn, groups[0], group, dropped),
    )
