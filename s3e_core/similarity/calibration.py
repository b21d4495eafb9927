"""What each embedder's cosines mean. `python -m benchmarks.reasons --tune` prints a row."""

from pathlib import Path
from typing import NamedTuple

from s3e_core.records.draws import Array
from s3e_core.similarity.embedders import language_warning
from s3e_core.text.languages import Pair


class Calibration(NamedTuple):
    chance: float  # a word's mean best cosine in an unrelated text
    typical: float  # and in a human translation
    gap: float  # the score of `gaps.gap` that one human translation in a hundred exceeds
    unrelated: float  # a cosine of two texts, below that of nearly every human translation

    def matches(self, cosines: Array) -> Array:
        """On one scale for every embedder: 0 is chance, and 1 is typical of a translation."""
        return (cosines - self.chance) / (self.typical - self.chance)


CALIBRATIONS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Calibration(
        0.35, 0.78, 0.96, 0.36
    ),
    "sentence-transformers/LaBSE": Calibration(0.45, 0.83, 0.84, 0.41),
}


def calibration_for(embedder: str, pair: Pair) -> Calibration | None:
    """None for an embedder that we have not measured, or that lacks one of the languages."""
    known = _known(embedder)
    return CALIBRATIONS[known] if known and not language_warning(known, pair) else None


def calibration_notes(embedder: str) -> list[str]:
    note = (
        f"We have not measured the embedder {Path(embedder).name}, so Review won't name unrelated "
        "text, and names an omission or an addition only where the length gives it away."
    )
    return [] if _known(embedder) else [note]


def _known(embedder: str) -> str | None:
    """A local folder counts if it has the model's name."""
    return next((name for name in CALIBRATIONS if Path(name).name == Path(embedder).name), None)
