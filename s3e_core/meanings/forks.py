"""Places where the draws of one meaning choose between a few wordings.

Each text is compared with the base, which is the meaning's most probable text. A place is a few
spans of the base's words that change together. A mere change of word order is none.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from s3e_core.meanings.edits import Change, Span, overlap
from s3e_core.meanings.sources import ASKED
from s3e_core.meanings.texts import SHORT, Text, Use
from s3e_core.records import Array

RAREST = 0.05  # share of all draws that an option needs
# Shares of the meaning's draws: what the options need between them, and what makes a second common.
_COVERED, _COVERED_IF_RARE, _COMMON = 0.5, 0.65, 0.15
_OPTIONS = 4
_WIDEST = 4  # words in an option
_FOLLOWS = 0.8  # of the draws that change a span, the share that must change the one it follows

Found = list[tuple[Text, list[Span]]]  # texts, and where each has an option
# An option's words in lower case, and whether case alone parts it from the base: Sie and sie.
Key = tuple[tuple[tuple[str, ...], ...], bool]


@dataclass(frozen=True, slots=True)
class Option:
    text: str
    count: int
    found: Found

    @property
    def words(self) -> list[Use]:
        return _uses(*self.found[0])

    def uses(self, others: list["Option"]) -> list[Use]:
        """In its first texts, the weightiest of its words that not all options have."""
        shared = set.intersection(*({use.word for use in other.words} for other in others))
        own = [(u.rank, len(u.word), at) for at, u in enumerate(self.words) if u.word not in shared]
        return [_uses(*where)[max(own)[-1]] for where in self.found[:ASKED]] if own else []


def places(texts: list[Text], draws: int) -> list[list[Option]]:
    """Each place's options, the closest choice first. `draws` counts those of all meanings."""
    least, counts = RAREST * draws, np.array([text.count for text in texts])
    changes = Change.all_of(texts)
    spans = _busy(changes, least)
    changed = _meeting(spans, [change.spans for change in changes])
    touching = [change.spans + change.moves for change in changes]
    found = [
        _options(place, changes, _meeting(place, touching), least)
        for place in _tied(spans, changed, changes, counts)
    ]
    kept = [options for options in found if _is_choice(options, int(counts.sum()))]
    return sorted(kept, key=lambda options: -options[1].count)


def _is_choice(options: list[Option], size: int) -> bool:
    """Where many draws are built otherwise, a rare option is likely a slip of the comparison."""
    if len(options) < 2:
        return False
    needed = _COVERED if options[1].count >= _COMMON * size else _COVERED_IF_RARE
    return sum(option.count for option in options) >= needed * size


def terms(options: list[Option], size: int) -> tuple[tuple[str, float], ...]:
    """The options without articles, and the forms of a word added up, if two or more are left."""
    chief = [(uses[0], o) for o in options if (uses := o.uses(options)) and uses[0].rank > SHORT]
    found: dict[str, tuple[str, float]] = {}
    for use, option in chief:
        text, spans = option.found[0]
        span = next(span for span in spans if span[0] <= use.at < span[1])
        weighty = [own.at for own in _uses(text, [span]) if own.rank == use.rank]
        new = text.stretch(weighty[0], weighty[-1] + 1), 0.0
        term, share = found.get(use.text.lemmas[use.at], new)
        found[use.text.lemmas[use.at]] = term, share + option.count / size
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
        met = [other for other in spans if overlap(span, other)]
        whole = min(start for start, _ in [span, *met]), max(end for _, end in [span, *met])
        rare = any(2 * count < counts[other] for other in met)
        if whole[1] - whole[0] <= _WIDEST and not rare:
            spans = [other for other in spans if other not in met] + [whole]
            counts[whole] = max([count, *(counts[other] for other in met)])
    return sorted(spans)


def _meeting(spans: list[Span], of_texts: list[list[Span]]) -> Array:
    """Whether each span overlaps one of each text's, shape (spans, texts)."""
    owners = np.repeat(np.arange(len(of_texts)), list(map(len, of_texts)))
    first, last = np.array(list(chain(*of_texts)), int).reshape(-1, 2).T
    start, end = np.array(spans, int).reshape(-1, 2).T[:, :, None]
    rows, columns = np.nonzero((start == first) & (end == last) | (start < last) & (first < end))
    met = np.zeros((len(spans), len(of_texts)), bool)
    met[rows, owners[columns]] = True
    return met


def _tied(
    spans: list[Span], changed: Array, changes: list[Change], counts: Array
) -> list[list[Span]]:
    """An article and its noun, or the two parts of a verb, are one place."""
    both = (changed * counts) @ changed.T
    sizes = both.diagonal()[:, None]
    # follows[a, b]: when a changes b does too, and that is not because b nearly always does.
    follows = (both >= _FOLLOWS * sizes) & (sizes.T - both <= (counts.sum() - sizes) / 2)
    # A participle may come and go with its auxiliary, however far away that is.
    loose = [_comes_and_goes(span, changes) for span in spans]
    found: list[list[int]] = []
    for at, span in enumerate(spans):
        for place in found:
            last = place[-1]
            touch = spans[last][1] == span[0] and span[1] - spans[place[0]][0] <= _WIDEST
            after, before = follows[at, last], follows[last, at]
            if (after and (before or touch or loose[at])) or (before and (touch or loose[last])):
                place.append(at)
                break
        else:
            found.append([at])
    return [_closed([spans[at] for at in place]) for place in found]


def _comes_and_goes(span: Span, changes: list[Change]) -> bool:
    """Whether most of the draws that change it only put words in there, or only leave it out."""
    changing = [change for change in changes if span in change.spans]
    bare = [c for c in changing if any(e[:2] == span and e.first == e.last for e in c.edits)]
    count = sum(change.text.count for change in bare)
    return span[0] == span[1] or 2 * count > sum(change.text.count for change in changing)


def _closed(spans: list[Span]) -> list[Span]:
    """A gap of one word reads better filled."""
    closed = spans[:1]
    for start, end in spans[1:]:
        closed.append((closed.pop()[0] if start - closed[-1][1] <= 1 else start, end))
    return closed


def _options(spans: list[Span], changes: list[Change], met: Array, least: float) -> list[Option]:
    base = changes[0].text
    found: dict[Key, Found] = {}
    same = found.setdefault(_key(changes[0], spans, base, spans), [])
    elsewhere = []
    for change, touches in zip(changes, met.T.tolist(), strict=True):
        if not any(touches) and len(same) >= ASKED:
            same.append((change.text, []))  # only the first few are ever looked into
        elif len(where := [there for s in spans if (there := change.counterpart(s))]) == len(spans):
            found.setdefault(_key(change, where, base, spans), []).append((change.text, where))
        else:
            elsewhere.append(change)
    if len(spans) == 1:
        # A text that is built differently may still have one of the wordings.
        commonest = sorted(found, key=lambda key: -sum(text.count for text, _ in found[key]))
        phrases = [parts[0] for parts, _ in commonest[: 2 * _OPTIONS] if parts[0]]
        phrases.sort(key=len, reverse=True)
        for change in elsewhere:
            for phrase in phrases:
                if there := change.find(list(phrase), spans[0]):
                    key = _key(change, [there], base, spans)
                    found.setdefault(key, []).append((change.text, [there]))
                    break
    counted = [
        (sum(text.count for text, _ in where), key[0], where) for key, where in found.items()
    ]
    options = [
        Option(_wording(*where[0]), count, where)
        for count, parts, where in sorted(counted, key=lambda option: -option[0])
        if count >= least and sum(map(len, parts)) <= _WIDEST + 1
    ]
    worded = [option for option in options if option.words]
    if len(worded) > 1 or len(worded) == len(options):
        return worded[:_OPTIONS]
    if len(options) < 2 or _is_echo(options, spans, changes):
        return []
    return [_with_neighbour(option) for option in options]


def _is_echo(options: list[Option], spans: list[Span], changes: list[Change]) -> bool:
    """Whether words come or go here only when a word elsewhere changes, as a participle does."""
    departing = {
        t.place for o in options if o.found[0][0] is not changes[0].text for t, _ in o.found
    }
    changed = np.zeros(len(changes[0].base))
    for change in changes:
        if change.text.place in departing:
            for edit in change.edits:
                changed[edit.start : edit.end] += change.text.count
    for start, end in spans:
        changed[start:end] = 0
    draws = sum(change.text.count for change in changes if change.text.place in departing)
    return bool(changed.max(initial=0) >= _FOLLOWS * draws)


def _key(change: Change, where: list[Span], base: Text, spans: list[Span]) -> Key:
    parts = tuple(tuple(change.words[start:end]) for start, end in where)
    if parts != tuple(tuple(change.base[start:end]) for start, end in spans):
        return parts, False
    pairs = zip(_uses(change.text, where), _uses(base, spans), strict=True)
    return parts, any(own.at and other.at and own.word != other.word for own, other in pairs)


def _wording(text: Text, where: list[Span]) -> str:
    return " … ".join(text.stretch(*span) for span in where if span[1] > span[0])


def _with_neighbour(option: Option) -> Option:
    """Where one choice is to say nothing, the next word shows the spot, or else the last."""
    text, spans = option.found[0]
    start, end = spans[-1]
    last = (start, end + 1) if end < len(text.words) else (max(start - 1, 0), end)
    return replace(option, text=_wording(text, [*spans[:-1], last]) or "(nothing)")
