"""What counts as a name in a translation, given what a tagger marked in it or in its source."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence

from rapidfuzz.distance import Indel

from s3e_core.records.draws import Alignment, Array, Entity, Span
from s3e_core.text.words import MISSING, incomplete_spans, is_punctuation, word_spans, words

# What English and some other taggers mark beside names.
_AMOUNTS = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
ALIKE = 0.5  # the `likeness` from which two words may be one name
# Both were fitted on the tuning half of `benchmarks.names`, with the default embedder.
_LEAST_MATCH = 0.2  # a word's cosine with its source word, times its `closeness`
_GAP = 3  # words and marks that may stand within a name, and translate no part of it


def carried(
    text: str, source: str, in_source: Sequence[Entity], alignment: Alignment
) -> list[Entity]:
    """The stretches of the text that translate the source's entities."""
    spans, source_spans, own = word_spans(text), word_spans(source), words(text)
    close = closeness(alignment)
    partners = [source_spans[at][0] if at >= 0 else -1 for at in alignment.partners]
    is_taken = [
        is_best and word[0].isalnum() and source[partner].isalnum()
        for is_best, word, partner in zip(close >= 1, own, partners, strict=True)
    ]
    found: list[Entity] = []
    for entity in in_source:
        runs: list[list[int]] = []
        for at, word in enumerate(own):
            if (
                entity.start <= partners[at] < entity.end
                and (is_taken[at] or has_capital(word))
                and alignment.support[at] * close[at] >= _LEAST_MATCH
            ):
                between = is_taken[runs[-1][-1] + 1 : at] if runs else [True]
                if any(between) or len(between) > _GAP:
                    runs.append([])
                runs[-1].append(at)
        for run in runs:
            start, end = _whole(text, spans[run[0]][0], spans[run[-1]][1])
            if has_capital(text[start:end]) and not _overlapping(found, start, end):
                tokens = [word for word in words(text[start:end]) if not is_punctuation(word[0])]
                found.append(Entity(start, end, entity.label, tokens))
    return sorted(found)


def closeness(alignment: Alignment) -> Array:
    """For each word, its cosine with its source word as a share of the best that any word has."""
    if not len(alignment.coverage):
        return 0 * alignment.support
    return alignment.support / alignment.coverage[alignment.partners].clip(1e-6)


def _whole(text: str, start: int, end: int) -> Span:
    """The span, with the rest of any word that a missing character has cut."""
    cut = [span for span in incomplete_spans(text) if span[0] < end and start < span[1]]
    return min([start, *(a for a, _ in cut)]), max([end, *(b for _, b in cut)])


def checked(
    text: str, source: str, tagged: Sequence[Entity], alignment: Alignment | None, language: str
) -> list[Entity]:
    """The entities that the source bears out. A tagger takes many a German noun for a person.

    English needs no source: its capitals tell, and a name that a translation makes up should show.
    """
    source_words = words(source)

    def is_name(entity: Entity) -> bool:
        first, *rest = words(text[entity.start : entity.end]) or [""]
        telling = rest if entity.start == 0 and rest else [first, *rest]
        if entity.label in _AMOUNTS or not any(map(has_capital, telling)):
            return False
        if language.split("-")[0] == "en" or source == source.lower():
            return True
        linked = [source_words[at] for at in translated_by(text, entity, alignment)]
        worded = [word for word in linked if word[0].isalnum()] or [
            word  # a first word has its capital anyway
            for at, word in enumerate(source_words)
            if at or any(likeness(word, own) >= ALIKE for own in (first, *rest))
        ]
        return any(has_capital(word) and word != "I" for word in worded)

    return list(filter(is_name, tagged))


def translated_by(text: str, entity: Entity, alignment: Alignment | None) -> list[int]:
    """The source words whose best match is one of the entity's words, by their places."""
    spans = word_spans(text)
    if alignment is None or len(alignment.partners) != len(spans):
        return []
    is_best = closeness(alignment) >= 1
    own = (at for at, (start, _) in enumerate(spans) if entity.start <= start < entity.end)
    return [int(alignment.partners[at]) for at in own if is_best[at]]


def spread(
    texts: Sequence[str], found: Sequence[list[Entity]], givers: Collection[str]
) -> list[list[Entity]]:
    """Each text's names, with those of the `givers` wherever they stand in it.

    Or else a name that is passed over in one text would count as lost, though it is there.
    """
    given = {
        text[entity.start : entity.end]: entity
        for text, own in zip(texts, found, strict=True)
        for entity in own
        if text in givers
    }
    marked = []
    for text, own in zip(texts, found, strict=True):
        for name, entity in given.items():
            start, end = (at := find(text, name)), at + len(name)
            met = _overlapping(own, start, end)
            if start >= 0 and all(start <= e.start and e.end <= end for e in met):
                kept = [e for e in own if e not in met]
                own = sorted([*kept, entity._replace(start=start, end=end)])
        marked.append(own)
    return marked


def _overlapping(entities: Iterable[Entity], start: int, end: int) -> list[Entity]:
    return [entity for entity in entities if entity.start < end and start < entity.end]


def has_capital(word: str) -> bool:
    """Or has letters of a script with none."""
    return any(letter.isalpha() and not letter.islower() for letter in word)


def find(text: str, name: str) -> int:
    """Where the name stands whole: "Ann" is not in "Anna". A script with no case has no edges."""
    start = text.find(name)
    while start >= 0:
        edges = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        if not any(c.isdigit() or c.lower() != c.upper() or c == MISSING for c in edges):
            break
        start = text.find(name, start + 1)
    return start


def likeness(first: str, second: str) -> float:
    """From 0 to 1, whatever the case and the accents."""
    return Indel.normalized_similarity(first, second, processor=_bare)


def _bare(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
