"""A run's doubt. It is derived when asked for, so every stored run has it."""

import numpy as np

from s3e_core.findings.switches import shown_findings
from s3e_core.measures import doubt
from s3e_core.measures.catalog import scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records import Array, Severity
from s3e_core.store.run import Run


def embedder_of(run: Run) -> str | None:
    return run.settings.embedder if "embedder" in run.manifest.models else None


def signals(run: Run) -> doubt.Signals:
    held = run.settings.similarities
    s3e, sss = (
        run.scores.grid(measure.column("x"))[:, list(ALPHAS).index(0)]
        for measure in scaled("chrf" if "chrf" in held else held[0])
    )
    # With no translation to judge, the draws stand in for it.
    return doubt.segment_signals(run.scores.column, np.where(np.isnan(sss), s3e, sss))


def log_odds(run: Run) -> Array:
    return doubt.log_odds(signals(run), doubt.variants("segments", embedder_of(run)))


def has_reason(run: Run) -> Array:
    """Rival meanings don't count, since the translation may have the right one."""
    found = np.zeros(len(run), bool)
    for row, findings in shown_findings(run).items():
        found[row] = any(
            f.severity is Severity.REASON and f.name != "rival_meanings" for f in findings
        )
    return found


def values(run: Run) -> Array:
    """With a reason, it is at least what raters took off such segments on average."""
    floor = doubt.published()["floors"]["reason"]
    return np.maximum(doubt.chance(log_odds(run)), has_reason(run) * floor)
