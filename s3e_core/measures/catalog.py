"""Every measure: its column, its words and how it is computed."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from enum import Flag, auto
from functools import partial
from typing import Any, NamedTuple

from s3e_core import hooks
from s3e_core.config.settings import SIMILARITIES, Column, similarity_kind
from s3e_core.measures import segment
from s3e_core.measures.entropy import ESTIMATORS

MEANINGS = 1.5  # the default α of meanings, tuned by benchmarks/meanings.py


class Need(Flag):
    NOTHING = 0
    DRAWS = auto()
    PROBABILITIES = auto()
    REFERENCES = auto()
    LABELS = auto()
    JUDGE = auto()
    CONTEXT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """Scoring stores the value of `compute`, or the `curve` along α. The rest are derived."""

    name: str
    label: str
    meaning: str
    needs: Need = Need.NOTHING
    similarity: str | None = None  # the run must have this one
    higher_is_better: bool = False
    is_baseline: bool = False
    compute: Callable[[segment.Evidence], float] | None = None
    curve: str = ""  # a key of `Distribution.curves`

    @property
    def has_alpha(self) -> bool:
        return bool(self.curve)

    def column(self, estimator: str) -> str:
        return f"{self.name}_{estimator}" if self.has_alpha else self.name


class ExtraColumn(NamedTuple):
    """A column that a wing adds to the export. With a `measure`, it can be evaluated too."""

    name: str
    values: Callable[[Any], Any]  # of a run: a cell for each segment, or None for no column
    measure: Measure | None = None


def scaled(similarity: str) -> tuple[Measure, Measure]:
    """A similarity's S3E and SSS."""
    kind = similarity_kind(similarity)
    meanings = {
        "s3e": f"How much the draws differ from each other in {kind.compares}.",
        "sss": f"How far the translation lies from the draws in {kind.compares}.",
    }
    s3e, sss = (
        Measure(
            name=f"{curve}_{similarity}",
            label=f"{curve.upper()} ({kind.label})",
            meaning=meaning,
            needs=Need.DRAWS,
            similarity=similarity,
            curve=curve,
        )
        for curve, meaning in meanings.items()
    )
    return s3e, sss


def _stored(
    compute: Callable[[segment.Evidence], float], label: str, meaning: str, **fields: Any
) -> Measure:
    """A measure that is named after the function that computes it."""
    return Measure(name=compute.__name__, label=label, meaning=meaning, compute=compute, **fields)


_baseline = partial(_stored, needs=Need.PROBABILITIES, is_baseline=True)
_baseline_on_draws = partial(_baseline, needs=Need.PROBABILITIES | Need.DRAWS)
_from_alignment = partial(_stored, similarity="embedding", higher_is_better=True)

BASELINES = (
    _baseline(segment.surprisal_total, "Total surprisal", "How unlikely the translation is."),
    _baseline(segment.surprisal_mean, "Mean surprisal", "How unlikely its average token is."),
    _baseline(
        segment.token_entropy_total,
        "Total token entropy",
        "How open the model's choices were, over the whole translation.",
    ),
    _baseline(segment.token_entropy_mean, "Mean token entropy", "How open its average choice was."),
    _baseline_on_draws(
        segment.sequence_entropy,
        "Sequence entropy",
        "How varied the draws are, counting every change of wording.",
    ),
    _baseline_on_draws(
        segment.sample_surprisal_mean,
        "Draws' mean surprisal",
        "How unlikely the average token of a draw is.",
    ),
    _baseline_on_draws(
        segment.sample_token_entropy_mean,
        "Draws' mean token entropy",
        "How open the average choice in a draw was.",
    ),
)
EFFECTIVE_MEANINGS = Measure(
    name="effective_meanings",
    label="Effective meanings",
    meaning="How many meanings the draws amount to: 1 for one meaning in any number of wordings, "
    "and about 2 for two equally likely, unrelated ones.",
    needs=Need.DRAWS,
    similarity="embedding",
)
BLEND = Measure(
    name="blend",
    label="Blend",
    meaning="The other measures, weighted to fit your quality scores.",
    needs=Need.LABELS,
)
_OTHERS = (
    EFFECTIVE_MEANINGS,
    _stored(
        segment.source_distance,
        "Source distance",
        "How far the translation's meaning lies from the source's.",
        similarity="embedding",
    ),
    _from_alignment(
        segment.source_coverage,
        "Source coverage",
        "How well the source's words are matched in the translation. Low if some are lost.",
    ),
    _from_alignment(
        segment.translation_support,
        "Translation support",
        "How well the translation's words are matched in the source. Low if some are new.",
    ),
    _from_alignment(
        segment.weakest_match,
        "Weakest match",
        "How well the worst-matched word of the source and of the translation are matched.",
    ),
    _stored(
        segment.copied_share,
        "Copied words",
        "The share of the translation's words that stand unchanged in the source.",
    ),
    _stored(
        segment.cxmi,
        "CXMI",
        "By how many bits its context makes the translation likelier.",
        needs=Need.PROBABILITIES | Need.CONTEXT,
        higher_is_better=True,
    ),
    BLEND,
    _stored(
        segment.entity_recall,
        "Entity recall",
        "The share of the reference's names that the translation has.",
        needs=Need.REFERENCES,
        similarity="entities",
        higher_is_better=True,
    ),
)


def measures(similarities: Collection[str] = SIMILARITIES) -> list[Measure]:
    """Those of a run with these similarities, in the order of the export."""
    every = [*(m for name in similarities for m in scaled(name)), *BASELINES, *_OTHERS]
    return [m for m in every if m.similarity in (None, *similarities)]


def extra_measures() -> list[Measure]:
    """Those that a wing derives from the others."""
    return [column.measure for column in hooks.extra_columns().derived if column.measure]


def judged(column: Column) -> Measure:
    return Measure(**asdict(column), needs=Need.JUDGE)


def measure(name: str) -> Measure:
    """One that only a run knows goes by its name. `Run.measures` has its direction."""
    own = [name[4:]] if name.startswith(("s3e_", "sss_")) else []
    known = (m for m in (*measures([*SIMILARITIES, *own]), *extra_measures()) if m.name == name)
    columns = (column for column in hooks.extra_columns().judged if column.name == name)
    return next(known, None) or judged(next(columns, Column(name, name, "")))


def label(name: str) -> str:
    return measure(name).label


def error_column(similarity: str, estimator: str, alpha: float) -> str:
    """Where a part may have S3E's standard error."""
    return f"se_{similarity}_{estimator}_{float(alpha)}"


def error_alphas(similarity: str) -> list[float]:
    """Scoring stores S3E's standard error only where an untuned run shows it."""
    return [similarity_kind(similarity).alpha, *[MEANINGS] * (similarity == "embedding")]


def error_columns(similarities: Collection[str]) -> list[str]:
    return [
        error_column(s, e, a) for s in similarities for e in ESTIMATORS for a in error_alphas(s)
    ]


def stored_columns(similarities: Collection[str], in_context: bool = False) -> dict[str, Measure]:
    stored = (m for m in measures(similarities) if m.compute or m.has_alpha)
    stored = (m for m in stored if in_context or Need.CONTEXT not in m.needs)
    return {m.column(estimator): m for m in stored for estimator in ESTIMATORS}
