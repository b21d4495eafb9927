"""Which of a tagger's entities are names, and what draws that lack a name have in its place."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from rapidfuzz.distance import Indel

from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Alignment, Entity
from s3e_core.text.markup import MARKUP, strip_markup
from s3e_core.text.words import MISSING, in_place_of, is_punctuation, word_spans, words

_SPELLING = 0.7  # how alike, by characters, two spellings of one name are at the least
# What English and some other taggers mark beside names.
_AMOUNTS = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
_KINDS = {"PER": "person", "LOC": "place", "GPE": "place", "ORG": "organisation", "MISC": "other"}
UNSPELT = "a word that the model can't spell"  # which may be the name itself, so it is no rival
RAREST = 0.05  # share of the draws; a rarer other name is likely the tagger's slip
_ALIKE = 0.5  # by characters; enough to tell which of several names one stands in for


def kind_of(label: str) -> str:
    """A tagger's label in plain words."""
    return _KINDS.get(label, label.lower().replace("_", " "))


def without_markup(text: str, entities: list[Entity]) -> list[Entity]:
    """Each entity drawn in to its words. A tagger that was shown tags may cut right through one."""
    if not (entities and MARKUP.search(text)):
        return entities
    spans, found = word_spans(text), []
    for entity in entities:
        if not any(
            m.start() < entity.end and entity.start < m.end() for m in MARKUP.finditer(text)
        ):
            found.append(entity)
        elif own := [(a, b) for a, b in spans if entity.start <= a and b <= entity.end]:
            start, end = own[0][0], own[-1][1]
            found.append(Entity(start, end, entity.label, strip_markup(text[start:end]).split()))
    return found


def name_of(text: str, entity: Entity) -> str:
    return strip_markup(text[entity.start : entity.end])


def is_name(
    text: str,
    entity: Entity,
    source: str,
    source_entities: list[Entity] | None,
    alignment: Alignment | None,
) -> bool:
    """Whether the source bears the tagger out: it takes many a German noun for a person."""
    name = name_of(text, entity)
    if entity.label in _AMOUNTS or not _looks_like_one(name, opens=entity.start == 0):
        return False
    if source == source.lower():  # no capital tells anything
        return True
    spans = word_spans(source)
    tagged = [e for e in source_entities or [] if e.label not in _AMOUNTS]

    def may_name(at: int) -> bool:
        start, end = spans[at]
        word = source[start:end]
        if any(e.start <= start < e.end for e in tagged):
            return True
        if not has_capital(word) or word == "I":
            return False
        # A first word has its capital anyway. The source's tagger, if any, passed it over.
        copied = any(likeness(word, own) >= _SPELLING for own in words(name))
        return at > 0 or source_entities is None or copied

    linked = _linked(text, entity, alignment, len(spans))
    worded = [at for at in linked if not is_punctuation(source[spans[at][0]])]
    return any(map(may_name, worded or range(len(spans))))


def has_capital(word: str) -> bool:
    """Or has letters of a script with none."""
    return any(letter.isalpha() and not letter.islower() for letter in word)


def _looks_like_one(name: str, opens: bool) -> bool:
    first, *rest = words(name) or [""]
    return any(map(has_capital, rest if opens and rest else [first, *rest]))


def _linked(text: str, entity: Entity, alignment: Alignment | None, length: int) -> list[int]:
    """The source words that the entity's words translate, if each is sure of its own."""
    spans = word_spans(text)
    if alignment is None or (len(alignment.partners), len(alignment.coverage)) != (
        len(spans),
        length,
    ):
        return []
    own = [at for at, (start, _) in enumerate(spans) if entity.start <= start < entity.end]
    partners = alignment.partners[own]
    is_sure = (alignment.support[own] >= alignment.coverage[partners]).all()
    return partners.tolist() if is_sure else []


def likeness(first: str, second: str) -> float:
    """From 0 to 1, whatever the case and the accents."""
    return Indel.normalized_similarity(first, second, processor=_bare)


def _bare(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def is_spelling(name: str, other: str, language: str) -> bool:
    """Countries are looked up: Austria is as like Australia as Kirgistan is like Kirgisistan."""
    places = _territories(language)
    codes = {places[key] for key in (name.casefold(), other.casefold()) if key in places}
    return len(codes) < 2 and likeness(name, other) >= _SPELLING


@cache
def _territories(language: str) -> dict[str, str]:
    """From Unicode's CLDR. A model often leaves a name in English."""
    locales = [Locale("en")]
    with suppress(UnknownLocaleError, ValueError):
        locales.append(Locale.parse(language.split("-")[0]))
    return {name.casefold(): code for own in locales for code, name in own.territories.items()}


def find(text: str, name: str) -> int:
    """Where the name stands whole: "Ann" is not in "Anna". A script with no case has no edges."""
    start = text.find(name)
    while start >= 0:
        edges = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        if not any(c.isdigit() or c.lower() != c.upper() or c == MISSING for c in edges):
            break
        start = text.find(name, start + 1)
    return start


class _Text(NamedTuple):
    text: str  # with no markup
    draws: int
    names: list[str]


def named_texts(
    distribution: Distribution, tagged: list[list[Entity]], own: list[str], language: str
) -> list[_Text]:
    """A tagger misses a name in many of the texts that have it, so each is sought in them all.

    One that it seldom marks is likely its slip, unless it is a spelling of one of `own`.
    """
    texts = [
        _Text(strip_markup(text), int(count), [name_of(text, e) for e in entities])
        for text, count, entities in zip(
            distribution.texts, distribution.counts, tagged, strict=False
        )
    ]
    marked: Counter[str] = Counter()
    for text in texts:
        marked.update(dict.fromkeys(text.names, text.draws))
    least = RAREST * distribution.counts.sum()
    for name, count in marked.most_common():
        if count >= least or any(is_spelling(name, other, language) for other in own):
            for plain, _, names in texts:
                if find(plain, name) >= 0 and not any(name in n or n in name for n in names):
                    names.append(name)
    return texts


def stand_ins_of(text: str, names: list[str], texts: list[_Text]) -> dict[str, Counter[str]]:
    """For each of a text's names, what the draws that lack it have for it."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    unsettled = []
    for draw in (draw for draw in texts if draw.draws):
        lacking = [name for name in dict.fromkeys(names) if find(draw.text, name) < 0]
        new = [
            other
            for other in dict.fromkeys(draw.names)
            if all(find(other, name) < 0 for name in names)
            and (find(text, other) < 0 or any(other in name for name in lacking))
        ]
        while lacking and new and (pair := _next_pair(text, draw.text, lacking, new)):
            found[pair[0]][pair[1]] += draw.draws
            lacking.remove(pair[0])
            new.remove(pair[1])
        unsettled += [(name, new, draw) for name in lacking]
    for name, new, draw in unsettled:  # the other draws have shown which stands for which
        unclaimed = "\n".join(new)
        if known := [n for n, _ in found[name].most_common() if find(unclaimed, n) >= 0]:
            found[name][known[0]] += draw.draws
        elif MISSING in draw.text and MISSING in _stretches(text, draw.text)(name):
            found[name][UNSPELT] += draw.draws
    return found


def _next_pair(text: str, draw: str, lacking: list[str], new: list[str]) -> tuple[str, str] | None:
    """A name and its stand-in: the likest by letters, or else the only two in the same place."""
    alike, name, other = max((likeness(a, b), a, b) for a in lacking for b in new)
    if alike >= _ALIKE or len(lacking) == len(new) == 1:
        return name, other
    in_place = _stretches(text, draw)
    pairs = [(a, b) for a in lacking for b in new if b in in_place(a)]
    uses = Counter(name for pair in pairs for name in pair)
    return next((pair for pair in pairs if uses[pair[0]] == uses[pair[1]] == 1), None)


def _stretches(text: str, draw: str) -> Callable[[str], str]:
    """What the draw has where a name of the text stands."""
    starts = (start for start, _ in word_spans(text))
    stretches = dict(zip(starts, in_place_of(text, draw), strict=True))
    return lambda name: stretches.get(find(text, name), "")
