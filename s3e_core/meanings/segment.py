"""The meanings of one source: its groups of draws, their words and their forks."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from s3e_core.errors import InputError
from s3e_core.meanings import forks, grouping
from s3e_core.meanings.alpha import WORDINGS, meanings_alpha
from s3e_core.meanings.drawn import SHORT, Drawn, Text, Use, distinct, families
from s3e_core.meanings.records import Fork, Meaning, Meanings
from s3e_core.meanings.sources import Source, SourceWord
from s3e_core.meanings.telling import dropped, mark, marks
from s3e_core.records import Array, Compared

__all__ = ["Fork", "Meaning", "Meanings", "meanings_alpha", "meanings_of", "rivals_of"]


def meanings_of(
    compared: Compared, source: str, alpha: float, similarity: str = "embedding"
) -> Meanings:
    """Group the draws at this α. There are no meanings without draws or their distances."""
    found = rivals_of(compared, source, alpha, similarity)
    terms_first = sorted(_forks(compared, found), key=lambda fork: (fork.meaning, not fork.terms))
    return replace(found, forks=tuple(terms_first))


def rivals_of(
    compared: Compared, source: str, alpha: float, similarity: str = "embedding"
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
    if len(groups) > 1:
        found, behind = _named(found, drawn, groups, Source.of(compared, source))
    return Meanings(
        meanings=tuple(found),
        other=(draws - sum(int(counts[group].sum()) for group in groups)) / draws,
        source=source,
        source_words=tuple(dict.fromkeys(word.text for word in behind)),
        source_spans=tuple(sorted({word.span for word in behind if word.span})),
        draws=draws,
        similarity=similarity,
        are_wordings=similarity != "embedding" or alpha >= WORDINGS,
    )


def _named(
    found: list[Meaning], drawn: Drawn, groups: list[Array], source: Source
) -> tuple[list[Meaning], list[SourceWord]]:
    """Each meaning with its words, and the source words that part the others from the largest."""
    named, behind = [], []
    for meaning, group in zip(found, groups, strict=True):
        rivals = [other for other in groups if other is not group]
        sides = mark(drawn, group, rivals[0]), mark(drawn, rivals[0], group)
        word = source.behind([side.uses for side in sides if side])
        behind += [word] if word else []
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
    return named, behind


def _forks(compared: Compared, found: Meanings) -> Iterator[Fork]:
    if not found.meanings:
        return
    source = Source.of(compared, found.source)
    drawn = {place: (text, place, count) for text, place, count in distinct(compared)}
    for at, meaning in enumerate(found.meanings):
        texts = [Text.of(*drawn[place]) for place in meaning.places]
        size = sum(text.count for text in texts)
        for options in forks.places(texts, found.draws):
            sides = [option.uses(options) for option in options]
            word = source.behind(sides)
            shares = [option.count / size for option in options]
            worded = zip((option.text for option in options), shares, strict=True)
            yield Fork(at, tuple(worded), word.text if word else None, _terms(sides, shares))


def _terms(sides: list[list[Use]], shares: list[float]) -> tuple[tuple[str, float], ...]:
    """The options' chief words, with the forms of one word added up, if two or more are left."""
    chief = [
        (s[0], share) for s, share in zip(sides, shares, strict=True) if s and s[0].rank > SHORT
    ]
    family = families([use.word for use, _ in chief])
    terms: dict[int, tuple[str, float]] = {}
    for use, share in chief:
        word, total = terms.get(family[use.word], (use.word, 0.0))
        terms[family[use.word]] = word, total + share
    return tuple(terms.values()) if len(terms) > 1 else ()
