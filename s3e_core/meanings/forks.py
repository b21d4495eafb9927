"""Places where the draws of one meaning choose between a few wordings.

Each text is compared with the base, which is the meaning's most probable text. A place is a few
spans of the base's words that change together. A mere change of word order is none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rapidfuzz.distance import Indel

from s3e_core.meanings.sources import ASKED
from s3e_core.meanings.texts import SHORT, Cluster, Text, Use, rank

Span = tuple[int, int]  # of words; an empty one is the gap before a word
RAREST = 0.05  # share of all draws that an option needs
_FEWEST = 3  # draws that it needs, however few there are
# Shares of the meaning's draws: what the options need between them, and what makes a second common.
_COVERED, _COVERED_IF_RARE, _COMMON = 0.5, 0.65, 0.15
_OPTIONS = 4
_WIDEST = 4  # words in an option
_FOLLOWS = 0.8  # of the draws that change a span, the share that must change the one it follows

Found = list[tuple[Text, list[Span]]]  # texts, and where each has an option


def cells(spans: Iterable[Span]) -> set[int]:
    """What spans cover, so that those overlap which share a cell. Words are odd, and gaps even."""
    return {cell for start, end in spans for cell in range(2 * start + 1, 2 * end) or [2 * start]}


class Swap(NamedTuple):
    """A span of the base gives way to a span of the text."""

    old: Span
    new: Span

    @property
    def growth(self) -> int:
        return (self.new[1] - self.new[0]) - (self.old[1] - self.old[0])


class Change:
    """The swaps that make a text of the base. Words that only move are kept apart from the rest."""

    def __init__(self, base: list[str], words: list[str], text: Text) -> None:
        self.base, self.words, self.text = base, words, text
        self.swaps: list[Swap] = []
        start = first = 0
        for same in Indel.editops(base, words).as_matching_blocks():
            if (same.a, same.b) != (start, first):
                self.swaps.append(Swap((start, same.a), (first, same.b)))
            start, first = same.a + same.size, same.b + same.size
        sides = [(base[slice(*old)], words[slice(*new)]) for old, new in self.swaps]
        moved = {w for gone, _ in sides for w in gone} & {w for _, come in sides for w in come}
        self.spans: list[Span] = []  # of the base, that the text words differently
        moves = []
        for (old, _), (gone, come) in zip(self.swaps, sides, strict=True):
            if moved and _is_move({*gone, *come}, moved):
                moves.append(old)
            else:
                by_word = [(at, at + 1) for at in range(*old)]
                self.spans += by_word if len(gone) == len(come) else [old]
        self.reworded, self.moved = cells(self.spans), cells(moves)

    @classmethod
    def all_of(cls, texts: list[Text]) -> list["Change"]:
        """The first text is the base. Case counts, as in Sie and sie.

        A first word has its capital anyway, so it takes the case that it mostly has further on.
        """
        inner = Counter(word for text in texts for word in text.words[1:])
        usual = {word.lower(): word for word, _ in reversed(inner.most_common())}
        forms = [
            [usual.get(word.lower(), word.lower()) for word in text.words[:1]] + text.words[1:]
            for text in texts
        ]
        return [cls(forms[0], words, text) for words, text in zip(forms, texts, strict=True)]

    def counterpart(self, span: Span) -> Span | None:
        """Where the text has what the base has at `span`, unless that is moved or has no edge."""
        if self.moved and self.moved & cells([span]):
            return None
        start, end = span
        before = within = 0
        for swap in self.swaps:
            first, last = swap.old
            if swap.old == span or (first < end and start < last):
                # A swap may run over an edge only if it goes word for word.
                if swap.growth and (first < start or last > end):
                    return None
                within += swap.growth
            elif last <= start:
                before += swap.growth
        return start + before, end + before + within

    def find(self, phrase: tuple[str, ...], span: Span) -> Span | None:
        """Where the text has these words, unless the base has them outside `span` as well."""
        there = phrase[0] in self.words and _occurrences(phrase, self.words)
        if there and all(cells([span]) & cells([own]) for own in _occurrences(phrase, self.base)):
            return there[0]
        return None


def _is_move(touched: set[str], moved: set[str]) -> bool:
    """An article that goes here and comes there may be chance, but not if it is all that does."""
    return touched <= moved or any(rank(word, True) > SHORT for word in touched & moved)


def _occurrences(phrase: tuple[str, ...], words: list[str]) -> list[Span]:
    spans = ((at, at + len(phrase)) for at, word in enumerate(words) if word == phrase[0])
    return [(start, end) for start, end in spans if tuple(words[start:end]) == phrase]


@dataclass(frozen=True, slots=True)
class Branch:
    """One of a fork's options."""

    text: str
    count: int
    found: Found

    @property
    def words(self) -> list[Use]:
        return _uses(*self.found[0])


def telling(options: list[Branch]) -> list[list[Use]]:
    """In each option's first texts, the weightiest of its words that not all options have."""
    worded, found = [option.words for option in options], []
    shared = set.intersection(*({use.word for use in words} for words in worded))
    for option, words in zip(options, worded, strict=True):
        own = [(u.rank, len(u.word), at) for at, u in enumerate(words) if u.word not in shared]
        found.append([_uses(*where)[max(own)[-1]] for where in option.found[:ASKED]] if own else [])
    return found


def places(group: Cluster, draws: int) -> list[list[Branch]]:
    """Each place's options, the closest choice first. `draws` counts those of all meanings."""
    if len(group.texts) == 1:
        return []
    least, changes = max(RAREST * draws, _FEWEST), Change.all_of(group.texts)
    found = [_options(place, changes, least) for place in _tied(_busy(changes, least), changes)]
    kept = [options for options in found if _is_choice(options, group.size) and _says_much(options)]
    return sorted(kept, key=lambda options: -options[1].count)


def _is_choice(options: list[Branch], size: int) -> bool:
    """Where many draws are built otherwise, a rare option is likely a slip of the comparison."""
    if len(options) < 2:
        return False
    needed = _COVERED if options[1].count >= _COMMON * size else _COVERED_IF_RARE
    return sum(option.count for option in options) >= needed * size


def _says_much(options: list[Branch]) -> bool:
    """Whether they differ in more than function words."""
    uses = [use for option in options for use in option.words]
    shared = set.intersection(*({use.word for use in option.words} for option in options))
    return any(use.word not in shared and not use.is_function_word for use in uses)


def terms(options: list[Branch], told: list[list[Use]], size: int) -> tuple[tuple[str, float], ...]:
    """The options without articles, and the forms of a word added up, if two or more are left."""
    chief = [
        (uses[0], o) for o, uses in zip(options, told, strict=True) if uses and uses[0].rank > SHORT
    ]
    found: dict[str, tuple[str, float]] = {}
    for use, option in chief:
        text, spans = option.found[0]
        span = next(span for span in spans if span[0] <= use.at < span[1])
        weighty = [own.at for own in _uses(text, [span]) if own.rank == use.rank]
        new = text.stretch(weighty[0], weighty[-1] + 1), 0.0
        term, share = found.get(use.lemma, new)
        found[use.lemma] = term, share + option.count / size
    return tuple(found.values()) if len(found) > 1 else ()


def _uses(text: Text, spans: list[Span]) -> list[Use]:
    return [Use(text, at) for span in spans for at in range(*span)]


def _busy(changes: list[Change], least: float) -> list[Span]:
    """The spans that often change. Where two overlap, the rarer gives way unless it is common."""
    counts: Counter[Span] = Counter()
    for change in changes:
        for span in change.spans:
            counts[span] += change.text.count
    spans: list[Span] = []
    for span, count in counts.most_common():
        if count < least:
            break
        met = [other for other in spans if cells([span]) & cells([other])]
        whole = min(start for start, _ in [span, *met]), max(end for _, end in [span, *met])
        rare = any(2 * count < counts[other] for other in met)
        if whole[1] - whole[0] <= _WIDEST and not rare:
            spans = [other for other in spans if other not in met] + [whole]
            counts[whole] = max([count, *(counts[other] for other in met)])
    return sorted(spans)


def _draws(changes: Iterable[Change]) -> int:
    return sum(change.text.count for change in changes)


def _tied(spans: list[Span], changes: list[Change]) -> list[list[Span]]:
    """An article and its noun, or the two parts of a verb, are one place."""
    covered = {span: cells([span]) for span in spans}
    changing = {span: {c for c in changes if c.reworded & covered[span]} for span in spans}
    size = _draws(changes)

    def follows(span: Span, other: Span) -> bool:
        """When one changes the other does too, and not because it nearly always does."""
        own, both = _draws(changing[span]), _draws(changing[span] & changing[other])
        return both >= _FOLLOWS * own and _draws(changing[other]) - both <= (size - own) / 2

    def is_loose(span: Span) -> bool:
        """A participle may come and go with its auxiliary, however far away that is."""
        own = [change for change in changing[span] if span in change.spans]
        bare = [c for c in own if any(old == span and new[0] == new[1] for old, new in c.swaps)]
        return span[0] == span[1] or 2 * _draws(bare) > _draws(own)

    found: list[list[Span]] = []
    for span in spans:
        for place in found:
            last = place[-1]
            touch = last[1] == span[0] and span[1] - place[0][0] <= _WIDEST
            after, before = follows(span, last), follows(last, span)
            if (after and (before or touch or is_loose(span))) or (
                before and (touch or is_loose(last))
            ):
                place.append(span)
                break
        else:
            found.append([span])
    return list(map(_closed, found))


def _closed(spans: list[Span]) -> list[Span]:
    """A gap of one word reads better filled."""
    closed = spans[:1]
    for start, end in spans[1:]:
        closed.append((closed.pop()[0] if start - closed[-1][1] <= 1 else start, end))
    return closed


def _options(spans: list[Span], changes: list[Change], least: float) -> list[Branch]:
    found: dict[tuple[tuple[str, ...], ...], Found] = defaultdict(list)  # by their words
    elsewhere = []
    for change in changes:
        if len(where := [there for s in spans if (there := change.counterpart(s))]) == len(spans):
            found[tuple(tuple(change.words[a:b]) for a, b in where)].append((change.text, where))
        else:
            elsewhere.append(change)

    def count(parts: tuple[tuple[str, ...], ...]) -> int:
        return sum(text.count for text, _ in found[parts])

    if len(spans) == 1:
        # A text that is built differently may still have one of the wordings.
        commonest = sorted(found, key=count, reverse=True)[: 2 * _OPTIONS]
        phrases = sorted((phrase for (phrase,) in commonest if phrase), key=len, reverse=True)
        for change in elsewhere:
            for phrase in phrases:
                if there := change.find(phrase, spans[0]):
                    found[(phrase,)].append((change.text, [there]))
                    break
    options = [
        Branch(_wording(*found[parts][0]), count(parts), found[parts])
        for parts in sorted(found, key=count, reverse=True)
        if count(parts) >= least and sum(map(len, parts)) <= _WIDEST + 1
    ]
    worded = [option for option in options if option.words]
    if len(worded) > 1 or len(worded) == len(options):
        return worded[:_OPTIONS]
    if len(options) < 2 or _is_echo(options, spans, changes):
        return []
    return [_with_neighbour(option) for option in options]


def _is_echo(options: list[Branch], spans: list[Span], changes: list[Change]) -> bool:
    """Whether words come or go here only when a word elsewhere changes, as a participle does."""
    texts = {t for o in options if o.found[0][0] is not changes[0].text for t, _ in o.found}
    departing, own = [change for change in changes if change.text in texts], cells(spans)
    changed: Counter[int] = Counter()
    for change in departing:
        words = [cell for cell in (change.reworded | change.moved) - own if cell % 2]
        changed.update(words * change.text.count)
    return max(changed.values(), default=0) >= _FOLLOWS * _draws(departing)


def _wording(text: Text, where: list[Span]) -> str:
    """An apostrophe parts words for the comparison, but a reader needs “don't” and not “don”."""

    def whole(end: int) -> int:
        may_join = end < len(text.words) and ("'" in text.text or "’" in text.text)
        pair = text.stretch(end - 1, end + 1) if may_join else ""
        return end + (pair.removeprefix(text.words[end - 1])[:1] in ("'", "’") and " " not in pair)

    return " … ".join(text.stretch(start, whole(end)) for start, end in where if end > start)


def _with_neighbour(option: Branch) -> Branch:
    """Where one choice is to say nothing, the next word shows the spot, or else the last."""
    text, spans = option.found[0]
    start, end = spans[-1]
    last = (start, end + 1) if end < len(text.words) else (max(start - 1, 0), end)
    return replace(option, text=_wording(text, [*spans[:-1], last]) or "(nothing)")
