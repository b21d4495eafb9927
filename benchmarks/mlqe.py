"""MLQE-PE's labels (Fomicheva et al., 2022), for a run of one of its files."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s3e_core.formats.file import File
from s3e_core.formats.lines import read_lines
from s3e_core.records.draws import Array
from s3e_core.store.run import Run
from s3e_core.text.words import words


class Tags(NamedTuple):
    is_bad: Array  # for each of MLQE-PE's tokens
    shared: Array  # whether a token and one of our words share a character, shape (tokens, words)


def z_scores(run: Run) -> Array:
    return np.array([segment.quality for segment in run.segments], float)


def points_lost(run: Run) -> Array:
    """The share of 100 points that the raters took off."""
    return np.array([1 - float(extras["mean"]) / 100 for extras in run.extras])


def has_tags(run: Run, data: Path) -> bool:
    return (data / str(run.pair) / "post-editing").is_dir()


def word_tags(run: Run, data: Path) -> list[Tags]:
    stem = data / str(run.pair) / "post-editing" / run.manifest.input.name.split(".")[0]
    tokens, tags = (read_lines(File.open(stem.with_suffix(s))) for s in (".mt", ".tags"))
    return [
        Tags(np.array(tags[row].split()[1::2]) == "BAD", _shared(tokens[row].split(), words(text)))
        for row, text in run.texts["hypothesis"].items()
    ]


def _shared(theirs: Sequence[str], ours: Sequence[str]) -> Array:
    if theirs == ours:
        return np.eye(len(ours), dtype=bool)
    token, word = (np.repeat(range(len(side)), list(map(len, side))) for side in (theirs, ours))
    shared = np.zeros((len(theirs), len(ours)), bool)
    matcher = SequenceMatcher(None, "".join(theirs), "".join(ours), False)
    for a, b, size in matcher.get_matching_blocks():
        shared[token[a : a + size], word[b : b + size]] = True
    return shared
