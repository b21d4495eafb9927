"""What the draws that lack a name have in its place."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from s3e_core.analysis import naming
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Entity
from s3e_core.text.markup import strip_markup
from s3e_core.text.words import MISSING, in_place_of, word_spans

UNSPELT = "a word that the model can't spell"  # which may be the name itself, so it is no rival
RAREST = 0.05  # share of the draws; a rarer other name is likely the tagger's slip
_ALIKE = 0.5  # by characters; enough to tell which of several names one stands in for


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
        _Text(strip_markup(text), int(count), [naming.name_of(text, e) for e in entities])
        for text, count, entities in zip(
            distribution.texts, distribution.counts, tagged, strict=False
        )
    ]
    marked: Counter[str] = Counter()
    for text in texts:
        marked.update(dict.fromkeys(text.names, text.draws))
    least = RAREST * distribution.counts.sum()
    for name, count in marked.most_common():
        if count >= least or any(naming.is_spelling(name, other, language) for other in own):
            for plain, _, names in texts:
                if naming.find(plain, name) >= 0 and not any(name in n or n in name for n in names):
                    names.append(name)
    return texts


def stand_ins_of(text: str, names: list[str], texts: list[_Text]) -> dict[str, Counter[str]]:
    """For each of a text's names, what the draws that lack it have for it."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    unsettled = []
    for draw in (draw for draw in texts if draw.draws):
        lacking = [name for name in dict.fromkeys(names) if naming.find(draw.text, name) < 0]
        new = [
            other
            for other in dict.fromkeys(draw.names)
            if all(naming.find(other, name) < 0 for name in names)
            and (naming.find(text, other) < 0 or any(other in name for name in lacking))
        ]
        while lacking and new and (pair := _next_pair(text, draw.text, lacking, new)):
            found[pair[0]][pair[1]] += draw.draws
            lacking.remove(pair[0])
            new.remove(pair[1])
        unsettled += [(name, new, draw) for name in lacking]
    for name, new, draw in unsettled:  # the other draws have shown which stands for which
        unclaimed = "\n".join(new)
        if known := [n for n, _ in found[name].most_common() if naming.find(unclaimed, n) >= 0]:
            found[name][known[0]] += draw.draws
        elif MISSING in draw.text and MISSING in _stretches(text, draw.text)(name):
            found[name][UNSPELT] += draw.draws
    return found


def _next_pair(text: str, draw: str, lacking: list[str], new: list[str]) -> tuple[str, str] | None:
    """A name and its stand-in: the likest by letters, or else the only two in the same place."""
    alike, name, other = max((naming.likeness(a, b), a, b) for a in lacking for b in new)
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
    return lambda name: stretches.get(naming.find(text, name), "")
