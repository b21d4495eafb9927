"""A segment's names: which source words each translates, and what other texts have in its place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from s3e_core.measures.segment import Distribution, entity_tokens
from s3e_core.records.draws import Compared, Entity, Span
from s3e_core.similarity.names import ALIKE, find, likeness, translated_by
from s3e_core.text.markup import strip_markup
from s3e_core.text.words import incomplete_spans, word_spans

_KINDS = {"PER": "person", "LOC": "place", "GPE": "place", "ORG": "organisation", "MISC": "other"}


class Name(NamedTuple):
    """A name in one text, with the spans of the source that it translates."""

    text: str
    entity: Entity
    source: frozenset[Span]

    @property
    def kind(self) -> str:
        return _KINDS.get(self.entity.label, self.entity.label.lower().replace("_", " "))


class Draw(NamedTuple):
    text: str
    draws: int
    spans: list[Span]  # of the name, or of its rival


class Rendering(NamedTuple):
    """What some draws have for a name: the name itself, a rival, or "" for no name."""

    name: str
    share: float
    draws: list[Draw]  # the commonest first


@dataclass(frozen=True)
class SegmentNames:
    """The stored names of one segment's texts, which are those that S3E and recall count."""

    compared: Compared
    row: int
    source: str  # as the user gave it, with its markup

    @cached_property
    def places(self) -> Distribution:
        return Distribution.of(self.compared, self.compared.output(self.row))

    @property
    def sides(self) -> dict[str, int]:
        """The place of the reference and of the translation, where there is one."""
        places = {"reference": self.places.reference, "translation": self.places.hypothesis}
        return {side: at for side, at in places.items() if at is not None}

    @cached_property
    def in_source(self) -> list[Entity]:
        """The source's own entities, if it was tagged. They are placed by their tokens."""
        placed, end = [], 0
        for entity in self.compared.source_entities or ():
            starts = []
            for token in entity.tokens:
                if (at := find(self.source[end:], token)) >= 0:
                    starts.append(end + at)
                    end += at + len(token)
            placed += [entity._replace(start=start, end=end) for start in starts[:1]]
        return placed

    @cached_property
    def _source_spans(self) -> list[Span]:
        return word_spans(self.source)

    def names(self, at: int) -> list[Name]:
        text, found = self.places.texts[at], (self.compared.entities or [])[at]
        names = [Name(strip_markup(text[e.start : e.end]), e, self._origin(at, e)) for e in found]
        used = {span for name in names for span in name.source}
        spare = {(e.start, e.end) for e in self.in_source} - used
        if len(spare) == 1 == sum(not name.source for name in names):  # all that is left for it
            return [name._replace(source=name.source or frozenset(spare)) for name in names]
        return names

    def _origin(self, at: int, entity: Entity) -> frozenset[Span]:
        text, alignments = self.places.texts[at], self.compared.alignments
        spelt = text[entity.start : entity.end]
        if (start := find(self.source, spelt)) >= 0:
            spans = [(a, b) for a, b in self._source_spans if start <= a < start + len(spelt)]
        elif alignments and len(alignments[at].coverage) == len(self._source_spans):
            spans = [self._source_spans[n] for n in translated_by(text, entity, alignments[at])]
        else:
            spans = []
        named = [(e.start, e.end) for e in self.in_source for a, _ in spans if e.start <= a < e.end]
        return frozenset(named or (span for span in spans if self.source[span[0]].isalnum()))

    def other_side(self, side: str) -> int | None:
        return next((at for other, at in self.sides.items() if other != side), None)

    def status(self, side: str, name: Name) -> str:
        """A name is recalled if all of its tokens are, and "found" with nothing to compare."""
        if (other := self.other_side(side)) is None:
            return "found"
        if self._has(other, name):
            return "recalled"
        return "missed" if side == "reference" else "added"

    def _has(self, at: int, name: Name) -> bool:
        return set(name.entity.tokens) <= entity_tokens((self.compared.entities or [])[at])

    def listed(self) -> Iterator[tuple[str, Name, str]]:
        """Each name once, with its side and status. A recalled one counts as the reference's."""
        for side, at in self.sides.items():
            for name in {name.text: name for name in self.names(at)}.values():
                if (status := self.status(side, name)) != "recalled" or side == "reference":
                    yield side, name, status

    def in_place(self, side: str, at: int) -> dict[str, Name]:
        """For the side's names that the text `at` lacks, the name that it has instead."""
        own = self._side_names[side]
        lacking = {name.text: name for name in own if not self._has(at, name)}
        if not lacking:
            return {}
        kept, text = {name.text for name in own}, self.places.texts[at]
        pairs = _paired([*lacking.values()], [n for n in self.names(at) if n.text not in kept])
        # A word with a missing character is seldom marked, but may be the name misspelt.
        for (start, end), name in product(incomplete_spans(text), lacking):
            if likeness(text[start:end], name) >= ALIKE:
                cut = Name(text[start:end], Entity(start, end, "", []), frozenset())
                pairs.setdefault(name, cut)
        return pairs

    @cached_property
    def _side_names(self) -> dict[str, list[Name]]:
        return {side: self.names(at) for side, at in self.sides.items()}

    @cached_property
    def _in_draws(self) -> dict[str, dict[int, dict[str, Name]]]:
        drawn = self.places.counts.nonzero()[0].tolist()
        return {side: {at: self.in_place(side, at) for at in drawn} for side in self.sides}

    def renderings(self, side: str, name: Name) -> list[Rendering]:
        """The draws by what they have for a name, the largest group first."""
        groups: dict[str, list[Draw]] = defaultdict(list)
        for at, rivals in self._in_draws[side].items():
            text, found = self.places.texts[at], (self.compared.entities or [])[at]
            if (start := find(text, name.text)) >= 0:
                spelt, spans = name.text, [(start, start + len(name.text))]
            elif self._has(at, name):
                parts = [e for e in found if set(e.tokens) & set(name.entity.tokens)]
                spelt, spans = name.text, [(e.start, e.end) for e in parts]
            elif rival := rivals.get(name.text):
                spelt, spans = rival.text, [(rival.entity.start, rival.entity.end)]
            else:
                spelt, spans = "", []
            groups[spelt].append(Draw(text, int(self.places.counts[at]), spans))
        total = float(self.places.counts.sum())
        renderings = [
            Rendering(spelt, sum(d.draws for d in own) / total, sorted(own, key=lambda d: -d.draws))
            for spelt, own in groups.items()
        ]
        return sorted(renderings, key=lambda rendering: (-rendering.share, rendering.name))


def _paired(lacking: Sequence[Name], new: Sequence[Name]) -> dict[str, Name]:
    """Names are rivals if they translate the same source words, or are spelt alike.

    So is a last one on each side, unless both are known to translate different words.
    """
    scored = [
        (bool(a.source & b.source), likeness(a.text, b.text), a, b)
        for a, b in product(lacking, new)
    ]
    pairs: dict[str, Name] = {}
    for is_linked, alike, a, b in sorted(scored, key=lambda pair: pair[:2], reverse=True):
        is_last = len(lacking) == len(new) == len(pairs) + 1 and not (a.source and b.source)
        is_free = a.text not in pairs and b not in pairs.values()
        if is_free and (is_linked or alike >= ALIKE or is_last):
            pairs[a.text] = b
    return pairs
