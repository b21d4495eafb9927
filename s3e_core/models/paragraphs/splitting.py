"""Where a text's sentences begin."""

from itertools import pairwise

from sentencex import get_sentence_boundaries

from s3e_core.text.markup import MARKUP


def sentence_edges(text: str, language: str) -> list[int]:
    """0, the start of each later sentence, and the text's length.

    A piece with no letter, such as a list's "2.", joins the next: alone, a model would make
    something up for it.
    """
    starts = [s["start_index"] for s in get_sentence_boundaries(language.partition("-")[0], text)]
    inside = {at for mark in MARKUP.finditer(text) for at in range(mark.start() + 1, mark.end())}
    edges = [0]
    for start, end in pairwise([*(at for at in starts if at not in inside), len(text)]):
        if any(map(str.isalpha, text[start:end])):
            edges.append(end)
    return [*(edges[:-1] or [0]), len(text)]


def sentences(text: str, language: str) -> tuple[str, ...]:
    return tuple(text[a:b].strip() for a, b in pairwise(sentence_edges(text, language)))
