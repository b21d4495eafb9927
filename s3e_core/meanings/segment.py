"""The meanings of one source: its groups of draws, their words and their forks."""

from collections.abc import Iterator
from dataclasses import replace

from s3e_core.config.settings import require_alpha
from s3e_core.meanings import forks, grouping
from s3e_core.meanings.grouping import FINER
from s3e_core.meanings.keywords import dropped, fewest, keywords, typical
from s3e_core.meanings.records import LEANS, Fork, Meaning, Meanings, Rendering
from s3e_core.meanings.sources import AlignedSource, SourceWord
from s3e_core.meanings.texts import Cluster, Text, distinct, grouped_texts, not_translated
from s3e_core.measures.catalog import MEANINGS
from s3e_core.records.draws import Compared


def meanings_of(
    compared: Compared,
    source: str,
    language: str,
    alpha: float,
    similarity: str = "embedding",
    usual: float = MEANINGS,
    with_forks: bool = True,
) -> Meanings:
    """Group the draws at this α. There are no meanings without translations or their distances.

    `language` is that of the draws, and `usual` is the run's α of meanings.
    """
    require_alpha(alpha)
    if similarity not in compared.distances:
        return Meanings(source=source, similarity=similarity)
    draws, failed = len(compared.draws.picks), not_translated(compared)
    if not (texts := grouped_texts(compared, language)):
        return Meanings(source=source, similarity=similarity, draws=draws, not_translated=failed)
    aligned = AlignedSource.of(compared, source)
    translated = sum(d.text not in compared.non_translations for d in compared.draws.listed())
    distances = grouping.between(texts, compared.distances[similarity])
    groups = grouping.meaning_groups(texts, distances, alpha)
    found = [_unnamed(group, draws) for group in groups]
    behind: list[SourceWord] = []
    renderings: list[Rendering] = []
    if len(groups) > 1:
        found, behind, renderings = _named(found, groups, Cluster(texts), aligned)
    elif groups[0].size < LEANS * translated:
        found = [_against_all(found[0], groups[0], texts)]
    return Meanings(
        meanings=tuple(found),
        other=(translated - sum(group.size for group in groups)) / draws,
        source=source,
        source_words=tuple(dict.fromkeys(word.text for word in behind)),
        source_spans=tuple(sorted({word.span for word in behind if word.span})),
        renderings=tuple(renderings),
        forks=tuple(forks_of(groups, draws, aligned)) if with_forks else (),
        draws=draws,
        similarity=similarity,
        are_wordings=similarity != "embedding" or alpha >= usual + FINER,
        not_translated=failed,
    )


def rivals_of(compared: Compared, source: str, language: str, alpha: float) -> Meanings:
    """The same at the α of meanings, and without forks, which cost most of the time."""
    return meanings_of(compared, source, language, alpha, usual=alpha, with_forks=False)


def small_groups(compared: Compared, found: Meanings, language: str, alpha: float) -> list[Meaning]:
    """What makes up `found.other`, largest first. `alpha` is where `found` was grouped."""
    every = [t for t in distinct(compared, language) if t.text not in compared.non_translations]
    taken = {place for meaning in found.meanings for place in meaning.places}
    if not (texts := [text for text in every if text.place not in taken]):
        return []
    tree = grouping.Tree(texts, grouping.between(texts, compared.distances[found.similarity]))
    groups = [Cluster([texts[at] for at in group]) for group in tree.groups(alpha)]
    return [_against_all(_unnamed(group, found.draws), group, every) for group in groups]


def _unnamed(group: Cluster, draws: int) -> Meaning:
    places = tuple(text.place for text in group.texts)
    return Meaning(group.size / draws, group.texts[0].text, places=places)


def _against_all(meaning: Meaning, group: Cluster, every: list[Text]) -> Meaning:
    """Named by its typical word among all the draws."""
    label = typical(group, Cluster([text for text in every if text.place not in meaning.places]))
    return replace(meaning, label=label, text=group.showing(label.split(" / ")[:1]))


def _named(
    found: list[Meaning], groups: list[Cluster], every: Cluster, source: AlignedSource
) -> tuple[list[Meaning], list[SourceWord], list[Rendering]]:
    """Each meaning with its words, and the source words that part the others from the largest."""
    named, behind, renderings = [], [], []
    against = {own: {g: keywords(own, g) for g in groups if g is not own} for own in groups}
    for meaning, group in zip(found, groups, strict=True):
        rival = next(iter(against[group]))
        own, theirs = against[group][rival], against[rival][group]
        sides = [(side, of) for side, of in ((own, group), (theirs, rival)) if side]
        if word := source.behind([of.uses(side.words) for side, of in sides]):
            behind.append(word)
            meaning = replace(meaning, source_word=word.text)
            renderings += [
                Rendering(word.text, written, every.share([key]))
                for side, of in sides
                for key, written in side.words.items()
                if not side.is_mixed and source.behind([of.uses([key])], len(sides) > 1) == word
            ]
        if lacking := dropped(group, rival, own, theirs):
            # The largest group may be right, and its rival add the word.
            verb = "without" if group is groups[0] else "leaves out"
            meaning = replace(meaning, leaves_out=lacking, label=f"{verb} ‘{lacking}’")
        elif told := fewest(group, against[group]):
            words = tuple(dict.fromkeys(word for each in told for word in each.words.values()))
            label, text = " + ".join(each.label for each in told), group.showing(words)
            meaning = replace(
                meaning, words=words, label=label, text=text, is_mixed=told[0].is_mixed
            )
        else:
            meaning = _against_all(meaning, group, every.texts)
        named.append(meaning)
    return named, behind, list(dict.fromkeys(renderings))


def forks_of(groups: list[Cluster], draws: int, source: AlignedSource) -> Iterator[Fork]:
    """Each meaning's in turn, and there the choices between words before those between forms."""
    for at, group in enumerate(groups):
        found = []
        for options in forks.places(group, draws):
            word = source.behind_fork(told := forks.telling(options))
            worded = tuple((option.text, option.count / group.size) for option in options)
            named = word.text if word else None
            found.append(Fork(at, worded, named, forks.terms(options, told, group.size)))
        yield from sorted(found, key=lambda fork: not fork.terms)
