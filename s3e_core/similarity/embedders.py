"""The embedders that we suggest: the languages that their cards list, and their calibrations."""

from pathlib import Path
from typing import NamedTuple

from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE, NO_MODEL, PAPER_EMBEDDER, Settings
from s3e_core.errors import InputError, Option, Part
from s3e_core.records.draws import Array
from s3e_core.runtime.hub import Suggestion
from s3e_core.text.languages import Pair, language_name

_FIFTY = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk
    mn mr ms my nb no nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh""".split()
_HUNDRED = """af am as az be bn bo bs ceb co cy eo eu fil fy ga gd ha haw hmn ht ig is jv kk km kn
    ky la lb lo mg mi ml mt ne ny or pa rw si sm sn so st su sw ta te tg tk tl tt ug uz wo xh yi
    yo zu""".split()
_LICENCE = "Apache-2.0"
LANGUAGES = {
    Suggestion(DEFAULT_EMBEDDER, 470, _LICENCE, "quick, and covers 50 languages"): _FIFTY,
    Suggestion(LABSE, 1880, _LICENCE, "slower, and covers 109 languages"): _FIFTY + _HUNDRED,
    Suggestion(PAPER_EMBEDDER, 1110, _LICENCE, "the S3E paper's, for 50 languages", False): _FIFTY,
    Suggestion("sentence-transformers/all-MiniLM-L6-v2", 90, _LICENCE, "English only", False): [
        "en"
    ],
}


def _lacking(embedder: Suggestion, pair: Pair) -> list[str]:
    return [code for code in pair if code.split("-")[0] not in LANGUAGES[embedder]]


def covering_first(pair: Pair) -> list[Suggestion]:
    return sorted(LANGUAGES, key=lambda known: bool(_lacking(known, pair)))


def covering(pair: Pair) -> list[str]:
    return [known.id for known in LANGUAGES if not _lacking(known, pair)]


def default_embedder(pair: Pair, settings: Settings) -> str:
    if names := covering(pair):
        return names[0]
    raise InputError(f"No embedder that we know covers {pair.names}.", *other_ways(settings))


def other_ways(settings: Settings) -> tuple[Part, ...]:
    """The end of a message that no embedder could be chosen. A run with no translator needs one."""
    others = [name for name in settings.similarities if name != "embedding"]
    without = (", or do without the embedding similarity, with ", Option("similarities", others))
    named = (" Name one that covers the pair with ", Option("embedder"))
    return (*named, without, ".") if others and settings.model != NO_MODEL else (*named, ".")


def language_warning(embedder: str, pair: Pair) -> str | None:
    """None if the embedder covers both languages, or is not one that we know."""
    lacking = next((_lacking(known, pair) for known in LANGUAGES if known.id == embedder), None)
    if not lacking:
        return None
    better = next(iter(covering(pair)), None)
    return (
        f"The embedder {embedder} was not trained on {' or '.join(map(language_name, lacking))}, "
        "so what it says about meaning is less reliable here."
    ) + (f" The embedder {better} covers this pair." if better else "")


class Calibration(NamedTuple):
    """What an embedder's cosines mean. `python -m benchmarks.reasons --tune` prints a row."""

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
