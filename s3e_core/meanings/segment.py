"""The meanings of one source: its groups of draws, their words and their forks."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from s3e_core.errors import InputError
from s3e_core.meanings import forks, grouping
from s3e_core.meanings.alpha import FINER, MEANINGS, meanings_alpha
from s3e_core.meanings.keywords import dropped, fewest_keywords, keywords
from s3e_core.meanings.records import Fork, Meaning, Meanings, Rendering
from s3e_core.meanings.sources import Source, SourceWord
from s3e_core.meanings.texts import Text, Vocabulary, distinct
from s3e_core.records import Array, Compared

__all__ = ["Fork", "Meaning", "Meanings", "meanings_alpha", "meanings_of", "rivals_of"]


def meanings_of(
    compared: Compared,
    source: str,
    language: str,
    alpha: float,
    similarity: str = "embedding",
    usual: float = MEANINGS,
    with_forks: bool = True,
) -> Meanings:
    """Group the draws at this α. There are no meanings without draws or their distances.

    `language` is that of the draws, and `usual` is the embedder's α of meanings.
    """
    if not (math.isfinite(alpha) and abs(alpha) <= 50):
        raise InputError(f"α must be a number between -50 and 50, not {alpha}.")
    draws = len(compared.draws.picks)
    if not draws or similarity not in compared.distances:
        return Meanings(source=source, similarity=similarity)
    texts, aligned = distinct(compared, language), Source.of(compared, source)
    counts = np.array([text.count for text in texts])
    distances = grouping.between([text.place for text in texts], compared.distances[similarity])
    groups = grouping.groups(counts, distances, alpha)
    if len(groups) > 1:
        vocabulary = Vocabulary.of(texts)
        groups = grouping.folded(counts, grouping.rejoined(vocabulary, groups, distances, alpha))
    members = [[texts[at] for at in group.tolist()] for group in groups]
    sizes = [sum(text.count for text in own) for own in members]
    found = [
        Meaning(size / draws, own[0].text, places=tuple(text.place for text in own))
        for size, own in zip(sizes, members, strict=True)
    ]
    behind: list[SourceWord] = []
    renderings: list[Rendering] = []
    if len(groups) > 1:
        found, behind, renderings = _named(found, vocabulary, groups, aligned)
    return Meanings(
        meanings=tuple(found),
        other=(draws - sum(sizes)) / draws,
        source=source,
        source_words=tuple(dict.fromkeys(word.text for word in behind)),
        source_spans=tuple(sorted({word.span for word in behind if word.span})),
        renderings=tuple(renderings),
        forks=tuple(_forks(members, draws, aligned)) if with_forks else (),
        draws=draws,
        similarity=similarity,
        are_wordings=similarity != "embedding" or alpha >= usual + FINER,
    )


def rivals_of(compared: Compared, source: str, language: str, alpha: float) -> Meanings:
    """The same without forks, which cost most of the time."""
    return meanings_of(compared, source, language, alpha, with_forks=False)


def _named(
    found: list[Meaning], vocabulary: Vocabulary, groups: list[Array], source: Source
) -> tuple[list[Meaning], list[SourceWord], list[Rendering]]:
    """Each meaning with its words, and the source words that part the others from the largest."""
    named, behind, renderings = [], [], []
    rates = vocabulary.rates(np.arange(len(vocabulary.texts))).tolist()
    for meaning, group in zip(found, groups, strict=True):
        rivals = [other for other in groups if other is not group]
        sides = keywords(vocabulary, group, rivals[0]), keywords(vocabulary, rivals[0], group)
        word = source.behind([side.uses for side in sides if side])
        if word:
            behind.append(word)
            renderings += [
                Rendering(word.text, written, rates[column])
                for side, of in zip(sides, (group, rivals[0]), strict=True)
                if side and not side.is_mixed
                for written, column in zip(side.words, side.columns, strict=True)
                if source.behind([vocabulary.uses(of, column)], has_rival=all(sides)) == word
            ]
        meaning = replace(meaning, source_word=word.text if word else None)
        if lacking := dropped(vocabulary, group, rivals[0]):
            # The largest group may be right, and its rival add the word.
            verb = "without" if group is groups[0] else "leaves out"
            meaning = replace(meaning, leaves_out=lacking, name=f"{verb} ‘{lacking}’")
        elif told := fewest_keywords(vocabulary, group, rivals):
            meaning = replace(
                meaning,
                words=tuple(dict.fromkeys(word for each in told for word in each.words)),
                name=" + ".join(each.label for each in told),
                is_mixed=told[0].is_mixed,
            )
        named.append(meaning)
    return named, behind, list(dict.fromkeys(renderings))


def _forks(members: list[list[Text]], draws: int, source: Source) -> Iterator[Fork]:
    """Each meaning's in turn, and there the choices between words before those between forms."""
    for at, texts in enumerate(members):
        size, found = sum(text.count for text in texts), []
        for options in forks.places(texts, draws):
            word = source.behind_fork([option.uses(options) for option in options])
            worded = tuple((option.text, option.count / size) for option in options)
            found.append(Fork(at, worded, word.text if word else None, forks.terms(options, size)))
        yield from sorted(found, key=lambda fork: not fork.terms)
