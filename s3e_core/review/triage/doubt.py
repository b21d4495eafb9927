"""A run's doubt. It is derived when asked for, so every stored run has it."""

import numpy as np

from s3e_core.measures.catalog import scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array
from s3e_core.review.findings.catalog import FINDERS, Reads
from s3e_core.review.findings.records import Severity
from s3e_core.review.findings.switches import shown_findings, switched_off
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run
from s3e_core.text.words import count_words


def embedder_of(run: Run) -> str | None:
    return run.settings.embedder if "embedder" in run.manifest.models else None


@remembered
def source_words(run: Run) -> Array:
    sources = run.texts["source"]
    return sources.map({text: count_words(text) for text in sources.unique()}).to_numpy(int)


def signals(run: Run) -> doubt.Signals:
    # The weights know nothing of the scale of a user's own similarity.
    held = [name for name in run.settings.similarities if name not in run.settings.functions]
    s3e, sss = (
        run.scores.grid(measure.column("x"))[:, list(ALPHAS).index(0)]
        for measure in scaled("chrf" if "chrf" in held or not held else held[0])
    )
    drawn = np.where(np.isnan(sss), s3e, sss)  # with no translation to judge, the draws stand in
    return doubt.segment_signals(
        run.scores.column, drawn, source_words(run), run.manifest.smoothing
    )


def suspicions(run: Run) -> doubt.Signals:
    """For each segment, whether it has `any` reason; a `reason` of its own that no score stands
    for; one that rests on `others`; or else a `hint`. And its chance of a `contradiction`.

    A caution is a hint.
    """
    some, reason, others, hint = np.zeros((4, len(run)))
    comparing = {name for name, finder in FINDERS.items() if finder.reads is Reads.PROJECT}
    for row, findings in shown_findings(run).items():
        names = {f.name for f in findings if f.severity is Severity.REASON}
        some[row], others[row] = bool(names), bool(names & comparing)
        reason[row] = bool(names - comparing - {"contradiction"})
        hint[row] = not names and any(f.severity is not Severity.FAILURE for f in findings)
    judged = {} if "contradiction" in switched_off(run) else run.judged_scores
    contradiction = judged.get("contradiction", np.full(len(run), np.nan))
    found = {"any": some, "reason": reason, "others": others, "hint": hint}
    return found | {"contradiction": contradiction}


@remembered
def measured(run: Run) -> Array:
    """The log odds before any finding counts."""
    return doubt.log_odds("segments", signals(run), embedder_of(run))


@remembered
def added(run: Run, level: str) -> Array:
    """What a segment's findings add to the log odds of "segments", the "queue" or its "words"."""
    return doubt.weighted_sum("segments", suspicions(run), doubt.published()["findings"][level])


@remembered
def values(run: Run, level: str = "segments") -> Array:
    """Raters take little off for a changed meaning that reads well, but a reviewer must see it.

    So for the "queue", a contradiction has the weight that planted errors give it too. Only there
    does a segment's value depend on other segments.
    """
    return doubt.chance(measured(run) + added(run, level))
