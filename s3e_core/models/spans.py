"""Where a translator's tokens stand in a text, for any tokenizer."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from rapidfuzz.distance import Prefix

from s3e_core.records.draws import Span


def token_spans(
    tokens: Sequence[int], text: str, decode: Callable[[Sequence[int]], str]
) -> tuple[Span, ...]:
    """Each token's characters in `text`, found by decoding one token more at a time.

    Marian's and FSMT's tokenizers give no offsets, and a searched text was never tokenized.
    A token that shows nothing of its own, such as a word's leading space, stands with the
    character after it.
    """
    whole = decode(tokens)
    spans, start = [], 0
    for count in range(1, len(tokens) + 1):
        end = max(Prefix.similarity(decode(tokens[:count]), whole), start)
        spans.append((start, end))
        start = end
    return carried(spans, whole, text)


def carried(spans: Sequence[Span], old: str, new: str) -> tuple[Span, ...]:
    """Spans of `old`, moved to the same characters of `new`, which spells it a little otherwise.

    Spaces are left off both ends. An empty span goes to what `new` has put in at its place, or
    else to the next character.
    """
    old_places, new_places = (
        [at for at, character in enumerate(text) if not character.isspace()] for text in (old, new)
    )
    found = _counterparts("".join(old.split()), "".join(new.split()))
    moved = []
    for start, end in spans:
        first, last = (bisect_left(old_places, at) for at in (start, end))
        if first < last:
            left, right = found[first][0], found[last - 1][1]
        else:
            left = found[first - 1][1] if first else 0
            right = max(found[first][0] if first < len(found) else len(new_places), left + 1)
        places = new_places[left:right]
        if not places:
            at = new_places[left] if left < len(new_places) else len(new)
            moved.append((at, at))
        else:
            moved.append((places[0], places[-1] + 1))
    return tuple(moved)


def _counterparts(old: str, new: str) -> list[Span]:
    """For each character of `old`, the stretch of `new` that stands for it."""
    if old == new:
        return [(at, at + 1) for at in range(len(old))]
    found: list[Span] = []
    for _, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if end - start == last - first:
            found += [(at, at + 1) for at in range(first, last)]
        else:
            found += [(first, last)] * (end - start)
    return found
