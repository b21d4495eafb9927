"""The meanings of one source: its groups of draws, their words and their forks."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from s3e_core.errors import InputError
from s3e_core.meanings import forks, grouping
from s3e_core.meanings.alpha import FINER, MEANINGS, meanings_alpha
from s3e_core.meanings.drawn import Drawn, Text, distinct
from s3e_core.meanings.records import Fork, Meaning, Meanings, Rendering
from s3e_core.meanings.sources import Source, SourceWord
from s3e_core.meanings.telling import dropped, mark, marks
from s3e_core.records import Array, Compared

__all__ = ["Fork", "Meaning", "Meanings", "meanings_alpha", "meanings_of", "rivals_of"]


def meanings_of(
    compared: Compared,
    source: str,
    alpha: float,
    similarity: str = "embedding",
    usual: float = MEANINGS,
) -> Meanings:
    """Group the draws at this α. There are no meanings without draws or their distances.

    `usual` is the embedder's α of meanings.
    """
    found = rivals_of(compared, source, alpha, similarity, usual)
    terms_first = sorted(_forks(compared, found), key=lambda fork: (fork.meaning, not fork.terms))
    return replace(found, forks=tuple(terms_first))


def rivals_of(
    compared: Compared,
    source: str,
    alpha: float,
    similarity: str = "embedding",
    usual: float = MEANINGS,
) -> Meanings:
    """The same without forks, which cost most of the time."""
    if not (math.isfinite(alpha) and abs(alpha) <= 50):
        raise InputError(f"α must be a number between -50 and 50, not {alpha}.")
    draws = len(compared.draws.picks)
    if not draws or similarity not in compared.distances:
        return Meanings(source=source, similarity=similarity)
    texts, places, sizes = zip(*distinct(compared), strict=True)
    counts = np.array(sizes)
    distances = grouping.between(list(places), compared.distances[similarity])
    groups = grouping.groups(counts, distances, alpha)
    if len(groups) > 1:
        drawn = Drawn.of(list(map(Text.of, texts, places, sizes)))
        groups = grouping.folded(counts, grouping.rejoined(drawn, groups, distances, alpha))
    found = [
        Meaning(int(counts[g].sum()) / draws, texts[g[0]], places=tuple(places[at] for at in g))
        for g in groups
    ]
    behind: list[SourceWord] = []
    renderings: list[Rendering] = []
    if len(groups) > 1:
        found, behind, renderings = _named(found, drawn, groups, Source.of(compared, source))
    return Meanings(
        meanings=tuple(found),
        other=(draws - sum(int(counts[group].sum()) for group in groups)) / draws,
        source=source,
        source_words=tuple(dict.fromkeys(word.text for word in behind)),
        source_spans=tuple(sorted({word.span for word in behind if word.span})),
        renderings=tuple(renderings),
        draws=draws,
        similarity=similarity,
        are_wordings=similarity != "embedding" or alpha >= usual + FINER,
    )


def _named(
    found: list[Meaning], drawn: Drawn, groups: list[Array], source: Source
) -> tuple[list[Meaning], list[SourceWord], list[Rendering]]:
    """Each meaning with its words, and the source words that part the others from the largest."""
    named, behind, renderings = [], [], []
    rates = drawn.rates(np.arange(len(drawn.texts))).tolist()
    for meaning, group in zip(found, groups, strict=True):
        rivals = [other for other in groups if other is not group]
        sides = mark(drawn, group, rivals[0]), mark(drawn, rivals[0], group)
        word = source.behind([side.uses for side in sides if side])
        if word:
            behind.append(word)
            renderings += [
                Rendering(word.text, written, rates[family])
                for side, of in zip(sides, (group, rivals[0]), strict=True)
                if side and not side.is_mixed
                for written, family in zip(side.words, side.families, strict=True)
                if source.behind([drawn.uses(of, family)], has_rival=all(sides)) == word
            ]
        meaning = replace(meaning, source_word=word.text if word else None)
        if lacking := dropped(drawn, group, rivals[0]):
            # The largest group may be right, and its rival add the word.
            verb = "without" if group is groups[0] else "leaves out"
            meaning = replace(meaning, leaves_out=lacking, name=f"{verb} ‘{lacking}’")
        elif told := marks(drawn, group, rivals):
            meaning = replace(
                meaning,
                words=tuple(dict.fromkeys(word for each in told for word in each.words)),
                name=" + ".join(each.label for each in told),
                is_mixed=told[0].is_mixed,
            )
        named.append(meaning)
    return named, behind, list(dict.fromkeys(renderings))


def _forks(compared: Compared, found: Meanings) -> Iterator[Fork]:
    if not found.meanings:
        return
    source = Source.of(compared, found.source)
    drawn = {place: (text, place, count) for text, place, count in distinct(compared)}
    for at, meaning in enumerate(found.meanings):
        texts = [Text.of(*drawn[place]) for place in meaning.places]
        size = sum(text.count for text in texts)
        for options in forks.places(texts, found.draws):
            word = source.behind_fork([option.uses(options) for option in options])
            worded = tuple((option.text, option.count / size) for option in options)
            terms = forks.terms(options, size)
            yield Fork(at, worded, word.text if word else None, terms)
