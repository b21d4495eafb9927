"""Where the draws part: their words in columns, so that a word which they share stands once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from s3e_core.meanings.forks import RAREST
from s3e_core.meanings.texts import Text
from s3e_core.text.words import bare_words

RARE, NOTHING = "…", ""  # what a text has in a column, if none of its words


def in_columns(texts: Sequence[Text]) -> dict[Text, list[str]]:
    """What each text has in each column, to its end. Words in few draws are not spelt out."""
    words, paths = _merged(sorted(texts, key=lambda text: -text.count))
    counts: Counter[int] = Counter()
    for text, path in paths.items():
        counts.update(dict.fromkeys(path, text.count))
    least = RAREST * sum(text.count for text in texts)
    common = {text: [n for n in path if counts[n] >= least] for text, path in paths.items()}
    columns = _columns(common, least)
    width = max(columns.values(), default=-1) + 1
    table = {}
    for text, path in paths.items():
        row: list[str] = []
        rare = 0
        for node in path:
            if columns.get(node, -1) < len(row):
                rare += 1
            else:
                between = ([RARE] * rare + [NOTHING] * width)[: columns[node] - len(row)]
                row += [*between, words[node]]
                rare = 0
        table[text] = row + [RARE] * min(rare, width - len(row))
    return table


def _merged(texts: Sequence[Text]) -> tuple[list[str], dict[Text, list[int]]]:
    """Each node's word, and each text's nodes. A text reuses as many nodes as it can, in order."""
    words: list[str] = []
    order: list[int] = []  # every path goes forward in it
    before: dict[int, set[int]] = defaultdict(set)
    paths = {}
    for text in texts:
        own, path, grown, done = bare_words(text.text), list[int](), list[int](), 0
        for same in Indel.editops([words[node] for node in order], own).as_matching_blocks():
            new = range(len(words), len(words) + same.b - len(path))
            words += own[len(path) : same.b]
            shared = order[same.a : same.a + same.size]
            grown += [*order[done : same.a], *new, *shared]
            path += [*new, *shared]
            done = same.a + same.size
        for first, second in pairwise(path):
            before[second].add(first)
        # By depth, rivals for one place are neighbours, and the next text can mix them.
        depths = _depths(grown, before)
        order, paths[text] = sorted(grown, key=depths.__getitem__), path
    number = {node: at for at, node in enumerate(order)}
    return [words[n] for n in order], {t: [number[n] for n in path] for t, path in paths.items()}


def _columns(paths: dict[Text, list[int]], least: float) -> dict[int, int]:
    """A word stands after the word that it mostly follows, and after any that it often follows.

    The words that end a sentence share the last column, as those that start one share the first.
    """
    steps: dict[int, Counter[int]] = defaultdict(Counter)
    for text, path in paths.items():
        for first, second in pairwise([-1, *path]):
            steps[second][first] += text.count
    before = {
        node: {first for first, n in own.items() if n >= min(least, max(own.values()))} - {-1}
        for node, own in steps.items()
    }
    columns, inner = _depths(sorted(steps), before), {n for own in before.values() for n in own}
    last = max(columns.values(), default=0)
    return {node: at if node in inner or not at else last for node, at in columns.items()}


def _depths(order: list[int], before: dict[int, set[int]]) -> dict[int, int]:
    depths: dict[int, int] = {}
    for node in order:
        depths[node] = max((depths[first] + 1 for first in before[node]), default=0)
    return depths
