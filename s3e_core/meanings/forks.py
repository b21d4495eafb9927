"""Places where the draws of one meaning choose between a few wordings.

Each text is compared with the base, which is the meaning's most probable text. A place is a few
spans of the base's words that change together.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from s3e_core.meanings.drawn import Text
from s3e_core.meanings.edits import Change, Span, overlap
from s3e_core.records import Array
from s3e_core.words import is_unspaced

RAREST = 0.05  # share of all draws that an option needs
FEW = 1 / 3  # share of the meaning's draws that the options must have between them
MOST_OPTIONS = 4
WIDEST = 4  # words; overlapping changes make one place up to this width
TOGETHER = 0.7  # of the draws that change either of two spans, this share changes both


@dataclass(frozen=True, slots=True)
class Option:
    text: str
    count: int
    uses: list[tuple[Text, list[Span]]]  # the texts that have it, and where


def places(texts: list[Text], draws: int) -> list[list[Option]]:
    """Each place's options: the closest choice first, word order last. `draws` counts them all."""
    least, counts = RAREST * draws, np.array([text.count for text in texts])
    changes = [Change.of(texts[0], text) for text in texts]
    busy = _joined(_common(changes, least, lambda change: change.spans))
    worded = [_options(spans, changes, least) for spans in _together(busy, changes, counts)]
    moves = _common(changes, least, lambda change: [change.moved] if change.moved else [])
    ordered = [_orders(span, changes, least) for span in moves[:1]]

    def choices(found: Iterable[list[Option]]) -> list[list[Option]]:
        kept = [o for o in found if len(o) > 1 and sum(x.count for x in o) >= FEW * counts.sum()]
        return sorted(kept, key=lambda options: -options[1].count)

    return choices(worded) + choices(ordered)


def _common(
    changes: list[Change], least: float, spans_of: Callable[[Change], list[Span]]
) -> list[Span]:
    counts: Counter[Span] = Counter()
    for change in changes:
        for span in spans_of(change):
            counts[span] += change.text.count
    return [span for span, count in counts.most_common() if count >= least]


def _joined(commonest_first: list[Span]) -> list[Span]:
    """Spans that overlap become one or, if that would be too wide, the rarer gives way."""
    spans: list[Span] = []
    for span in commonest_first:
        met = [other for other in spans if overlap(span, other)]
        whole = min(start for start, _ in [span, *met]), max(end for _, end in [span, *met])
        if not met or whole[1] - whole[0] <= WIDEST:
            spans = [other for other in spans if other not in met] + [whole]
    return sorted(spans)


def _together(spans: list[Span], changes: list[Change], counts: Array) -> list[list[Span]]:
    """An article and its noun, or the two parts of a verb, are one place."""
    found: list[tuple[Array, list[Span]]] = []
    for span in spans:
        changed = np.array([any(overlap(span, own) for own in c.spans) for c in changes])
        for other, place in found:
            if counts @ (changed & other) >= TOGETHER * (counts @ (changed | other)):
                # A gap of one word reads better filled.
                near = span[0] - place[-1][1] <= 1
                place.append((place.pop()[0], span[1]) if near else span)
                break
        else:
            found.append((changed, [span]))
    return [place for _, place in found]


def _options(spans: list[Span], changes: list[Change], least: float) -> list[Option]:
    uses: dict[str, list[tuple[Text, list[Span]]]] = {}
    elsewhere = []
    for change in changes:
        found = [there for span in spans if (there := change.counterpart(span))]
        if len(found) == len(spans):
            wording = " … ".join(change.text.stretch(*there) for there in found).strip()
            uses.setdefault(wording, []).append((change.text, found))
        else:
            elsewhere.append(change)
    if len(spans) == 1:
        # A text that is built differently may still have one of the wordings.
        phrases = {w: text.words[a:b] for w, ((text, ((a, b),)), *_) in uses.items() if b > a}
        longest_first = sorted(phrases, key=lambda wording: -len(phrases[wording]))
        for change in elsewhere:
            for wording in longest_first:
                if there := change.find(phrases[wording], spans[0]):
                    uses[wording].append((change.text, [there]))
                    break
    options = _commonest(uses, least)
    if all(option.text.strip("… ") for option in options):
        return options
    return [_with_neighbour(option, changes[0].text, spans) for option in options]


def _orders(span: Span, changes: list[Change], least: float) -> list[Option]:
    uses: dict[str, list[tuple[Text, list[Span]]]] = {}
    for change in changes:
        if there := change.rearranged(span):
            uses.setdefault(change.text.stretch(*there), []).append((change.text, [there]))
    return _commonest(uses, least)


def _commonest(uses: dict[str, list[tuple[Text, list[Span]]]], least: float) -> list[Option]:
    options = [Option(w, sum(text.count for text, _ in where), where) for w, where in uses.items()]
    options.sort(key=lambda option: -option.count)
    return [option for option in options if option.count >= least][:MOST_OPTIONS]


def _with_neighbour(option: Option, base: Text, spans: list[Span]) -> Option:
    """Where one choice is to say nothing, the next word shows the spot, or else the last."""
    start, end = spans[0][0], spans[-1][1]
    wording = option.text if option.text.strip("… ") else ""
    if end < len(base.words):
        parts = [wording, base.words[end]]
    else:
        parts = [*base.words[max(start - 1, 0) : start], wording]
    space = "" if all(is_unspaced(part) for part in parts if part) else " "
    return replace(option, text=space.join(filter(None, parts)) or "(nothing)")
