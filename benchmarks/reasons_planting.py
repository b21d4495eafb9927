"""Errors planted in NTREX's human translations, for `benchmarks.reasons`."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from s3e_core.text.languages import Pair
from s3e_core.text.words import word_spans

FILES = {
    "en": "src.eng", "de": "ref.deu", "fr": "ref.fra", "es": "ref.spa", "ro": "ref.ron",
    "et": "ref.est", "ar": "ref.arb", "ne": "ref.nep", "zh": "ref.zho-CN",
}  # fmt: skip
# The lines are in the order of their articles, so the gap keeps any article out of both.
SPLITS = {"tune": range(950), "report": range(1050, 1997)}
UNTOUCHED = 200  # lines, for each pair and split
PLANTED, PAIRED = 0.4, 0.2  # as shares of them
_CHATTER = (
    "Here is the translation: {}",
    "Sure! Here's the text you asked for:\n\n{}",
    "Translation: {}",
    "{}\n\nNote: I kept the names as they are.",
    "{} (Note: this is a literal rendering.)",
    "{}\n\nLet me know if you need anything else!",
)
Texts = dict[str, list[str]]  # the lines of each language


class Planted(NamedTuple):
    kind: str  # a reason's name, or "untouched"
    line: int
    source: str
    translation: str
    span: tuple[int, int] | None = None  # of added words


def read(folder: Path) -> Texts:
    return {
        language: (folder / f"newstest2019-{name}.txt").read_text("utf-8").split("\n")[:1997]
        for language, name in FILES.items()
    }


def errors(texts: Texts, pair: Pair, split: str, count: int) -> Iterator[Planted]:
    """Some lines untouched, and the first of them again with each kind of error."""
    lines = random.Random(0).sample(SPLITS[split], count)
    for number, line in enumerate(lines):
        rng = random.Random(line)
        source, own = texts[pair.source][line], texts[pair.target][line]
        others = [at for at in lines if abs(at - line) > 100]
        other = texts[pair.target][rng.choice(others)]
        yield Planted("untouched", line, source, own)
        if number >= PLANTED * count or len(word_spans(own)) < 2:
            continue
        yield Planted("unrelated", line, source, other)
        start, end = _stretch(own, rng.uniform(1 / 3, 0.6), rng)
        yield Planted("omission", line, source, (own[:start] + own[end:].lstrip()).strip())
        gap = "" if pair.target == "zh" else " "
        share = rng.uniform(0.5, 1) * len(own) / max(len(other), 1)
        longer = (
            other
            if share <= 1
            else gap.join(texts[pair.target][at] for at in rng.sample(others, 4))
        )
        added = longer[slice(*_stretch(longer, min(1, share * len(other) / len(longer)), rng))]
        at = rng.choice([0, rng.choice(word_spans(own))[0], len(own)])
        before = own[:at] + (gap if at == len(own) else "")
        text = (before + added + gap + own[at:]).strip()
        yield Planted("addition", line, source, text, (len(before), len(before) + len(added)))
        start, end = _stretch(own, rng.uniform(0.1, 1), rng)
        copies = (gap + own[start:end]) * rng.choice([1, 1, 2, 3, 6])
        yield Planted("repetition", line, source, own[:end] + copies + own[end:])
        language = rng.choice([language for language in FILES if language != pair.target])
        yield Planted("wrong_language", line, source, texts[language][line])
        yield Planted("chatter", line, source, rng.choice(_CHATTER).format(own))


def _stretch(text: str, share: float, rng: random.Random) -> tuple[int, int]:
    """At least this share of the words, in a row: the first, the last, or any."""
    spans = word_spans(text)
    count = math.ceil(share * len(spans))
    first = rng.choice([0, rng.randint(0, len(spans) - count), len(spans) - count])
    return spans[first][0], spans[first + count - 1][1]


def lost_sentences(texts: Texts, pair: Pair, split: str, count: int) -> Iterator[Planted]:
    """Two lines in a row, with the translation of the first alone."""
    sources = texts[pair.source]
    for line in random.Random(0).sample(SPLITS[split], count)[: round(PAIRED * count)]:
        source = " ".join(sources[line : line + 2])
        yield Planted("omission of a sentence", line, source, texts[pair.target][line])
