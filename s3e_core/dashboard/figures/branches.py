"""The branching picture of a sentence, as SVG: each word once, on a band as wide as its share."""

import html
import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import pandas as pd

from s3e_core.dashboard.figures.style import GREY, colour_of
from s3e_core.meanings.branches import NOTHING, RARE, in_columns
from s3e_core.meanings.forks import RAREST
from s3e_core.meanings.records import Meanings
from s3e_core.meanings.texts import Cluster, Text

Line = dict[int, tuple[float, float]]  # where each of its columns starts and ends
# In pixels.
_WIDTH, _WIDEST = 860, 1100  # a line is spread to the first, and broken at the second
_ALL_DRAWS, _TYPE, _LEAST_ROOM, _APART = 120, 16, 21, 7
_STRAIGHT, _BRANCHING, _SPREAD = 12, 36, 60  # between two columns; the last is the most added


@dataclass(frozen=True, slots=True)
class _Band:
    """The draws that have one word in one column."""

    word: str
    texts: list[Text]
    share: float
    top: float
    height: float
    is_choice: bool  # so many draws lack it that its share is worth showing

    @property
    def is_labelled(self) -> bool:
        return self.word != NOTHING and self.share >= RAREST

    @property
    def width(self) -> float:
        """Of its label."""
        letters = (1 if unicodedata.east_asian_width(c) in "WF" else 0.54 for c in self.word)
        return 16 + self.is_labelled * (_TYPE * sum(letters) + 28 * self.is_choice)


class Branches:
    """`texts` are the translations among the draws of `found`."""

    def __init__(self, texts: Sequence[Text], found: Meanings) -> None:
        self.found, self.words = found, in_columns(texts)
        numbers = {place: n for n, meaning in enumerate(found.meanings) for place in meaning.places}
        self.meaning = {text: numbers.get(text.place, len(found.meanings)) for text in texts}
        self.scale = _ALL_DRAWS / sum(text.count for text in texts)
        self.columns = [self._bands(at) for at in range(max(map(len, self.words.values())))]
        sides = [unicodedata.bidirectional(letter) for letter in texts[0].text]
        self.is_mirrored = sides.count("R") + sides.count("AL") > sides.count("L")

    def _bands(self, column: int) -> list[_Band]:
        """From the top: by their meanings, the commonest first, and rare words last."""
        having = defaultdict(list)
        for text, words in self.words.items():
            if column < len(words):  # draws with no word here stay with those of their last word
                last = next((word for word in words[column::-1] if word != NOTHING), NOTHING)
                having[words[column], last].append(text)

        def place(key: tuple[str, str]) -> tuple[bool, int, int]:
            size, chief = Cluster(having[key]).size, max(having[key], key=lambda text: text.count)
            return RARE in key or size < RAREST * self.found.draws, self.meaning[chief], -size

        bands, top = [], 0.0
        for word, last in sorted(having, key=place):
            own = Cluster(having[word, last])
            share, height = own.size / self.found.draws, own.size * self.scale
            room = max(height, _LEAST_ROOM) if word != NOTHING and share >= RAREST else height
            is_choice = share < self.found.translated - 2 * RAREST
            bands.append(
                _Band(word, own.texts, share, top + (room - height) / 2, height, is_choice)
            )
            top += room + (_APART if share >= RAREST else 1)
        return bands

    def _tops(self) -> list[dict[Text, float]]:
        """Each text's height in each column. Within every band they keep one order, by meaning."""
        routes: dict[Text, list[float]] = {text: [self.meaning[text]] for text in self.words}
        for band in chain(*self.columns):
            for text in band.texts:
                routes[text].append(band.top)
        found: list[dict[Text, float]] = [{} for _ in self.columns]
        for tops, bands in zip(found, self.columns, strict=True):
            for band in bands:
                texts = sorted(band.texts, key=routes.__getitem__)
                heights = accumulate((text.count * self.scale for text in texts), initial=band.top)
                tops.update(zip(texts, heights, strict=False))
        return found

    def _lines(self) -> list[Line]:
        widths = [max(band.width for band in bands) for bands in self.columns]
        splits = [any(b.is_choice and b.is_labelled for b in bands) for bands in self.columns]
        gaps = [_BRANCHING if any(pair) else _STRAIGHT for pair in pairwise(splits)]
        whole = sum(widths) + sum(gaps)
        spread = min(max(_WIDTH - whole, 0) / max(len(gaps), 1), _SPREAD)
        count, lines, left = math.ceil(whole / _WIDEST), [Line()], 0.0
        for at, (width, gap) in enumerate(zip(widths, [*gaps, 0], strict=True)):
            if len(lines) < count and left + width / 2 > whole / count and lines[-1]:
                lines, left = [*lines, Line()], 0
            lines[-1][at] = left, left + width
            left += width + gap + spread
        return lines

    def svg(self, picked: Collection[int] | None) -> str:
        """What is not `picked` has the class `faded`. A word's `data-places` are its draws."""
        lines, tops, parts, down = self._lines(), self._tops(), [], 2.0
        width = max(right for line in lines for _, right in line.values())
        for line in lines:
            if self.is_mirrored:
                line = {at: (width - left, width - right) for at, (left, right) in line.items()}
            words = (_word(band, *line[at]) for at in line for band in self.columns[at])
            drawn = "".join([*self._ribbons(line, tops, picked), *words])
            parts.append(f'<g transform="translate(1 {down:.0f})">{drawn}</g>')
            down += 14 + max(band.top + band.height for at in line for band in self.columns[at])
        size = f"width: {width:.0f}px; min-width: {0.7 * width:.0f}px"
        return (
            f'<svg class="s3e-drawing" viewBox="0 0 {width + 2:.0f} {down:.0f}" style="{size}" '
            f'font-size="{_TYPE}" text-anchor="middle">{"".join(parts)}</svg>'
        )

    def _ribbons(
        self, line: Line, tops: list[dict[Text, float]], picked: Collection[int] | None
    ) -> Iterator[str]:
        """One shape for each meaning, so that no seam shows between its draws."""
        shapes = defaultdict(list)
        for text, meaning in self.meaning.items():
            if upper := [(x, tops[at][text]) for at in line if text in tops[at] for x in line[at]]:
                lower = [(x, y + text.count * self.scale) for x, y in reversed(upper)]
                is_faded = picked is not None and text.place not in picked
                shapes[meaning, is_faded].append(f"M{_curve(upper)}L{_curve(lower)}Z")
        for (meaning, is_faded), outlines in shapes.items():
            colour = colour_of(meaning) if meaning < len(self.found.meanings) else GREY
            style = f'fill="{colour}" fill-opacity=".42" class="{"faded" * is_faded}"'
            yield f'<path {style} d="{"".join(outlines)}"/>'

    def table(self) -> pd.DataFrame:
        rows = [
            (at, band.word, sum(text.count for text in band.texts), band.share)
            for at, bands in enumerate(self.columns, 1)
            for band in bands
            if band.word != NOTHING
        ]
        return pd.DataFrame(rows, columns=["position", "word", "count", "share"])


def _word(band: _Band, start: float, end: float) -> str:
    room, middle = max(band.height, _LEAST_ROOM * band.is_labelled), band.top + band.height / 2
    word, places = html.escape(band.word), "-".join(str(text.place) for text in band.texts)
    name = {RARE: "Rarer words", NOTHING: "No word here"}.get(band.word, word)
    share = f'<tspan font-size="12"> {band.share:.0%}</tspan>' * band.is_choice
    at = f'x="{(start + end) / 2:.1f}" y="{middle + 5:.1f}"'
    label = f'<text {at} fill="currentColor">{word}{share}</text>' * band.is_labelled
    stop = ' tabindex="0"' * (band.is_choice and band.is_labelled)
    return (
        f'<g role="button" data-places="{places}"{stop}>'
        f"<title>{name}: {band.share:.0%} of the draws</title>"
        f'<rect x="{min(start, end):.1f}" y="{middle - room / 2:.1f}" height="{room:.1f}" '
        f'width="{abs(end - start):.1f}" rx="3" fill="none" stroke="currentColor" '
        f'stroke-opacity="{0.45 * band.is_labelled}"/>{label}</g>'
    )


def _curve(points: list[tuple[float, float]]) -> str:
    path, (x, y) = f"{points[0][0]:.0f} {points[0][1]:.1f}", points[0]
    for to_x, to_y in points[1:]:
        middle = (x + to_x) / 2
        bend = f"C{middle:.0f} {y:.1f} {middle:.0f} {to_y:.1f} {to_x:.0f} {to_y:.1f}"
        path, x, y = path + (f"H{to_x:.0f}" if to_y == y else bend), to_x, to_y
    return path
