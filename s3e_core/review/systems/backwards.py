"""Whether a column of scores points the other way than the run has been told."""

import numpy as np
import pandas as pd

from s3e_core.analysis import verdict
from s3e_core.analysis.targets import has_direction
from s3e_core.errors import InputError
from s3e_core.review.systems.yardsticks import Evidence, Yardstick, by_findings
from s3e_core.review.triage import doubt
from s3e_core.store.quality import confirmed_columns
from s3e_core.store.run import Run


def is_open(run: Run, yardstick: Yardstick) -> bool:
    """Whether the scores are the user's, who has not yet confirmed their direction."""
    name = yardstick.name
    is_given = name in run.predictors or (name not in run.measures and has_direction(name))
    is_confirmed = name in confirmed_columns(run)
    return yardstick.evidence is Evidence.QUALITY and is_given and not is_confirmed


def favours_doubtful(run: Run, yardstick: Yardstick) -> bool:
    """Evaluate's test, on the measures that weigh many signs and whose direction we know."""
    witnesses = {"doubt": doubt.values(run), "findings": by_findings(run).values}
    for name, values in run.judged_scores.items():
        if name not in run.predictors:
            witnesses[name] = -values if run.measures[name].higher_is_better else values
    entries = [verdict.Entry(name, values) for name, values in witnesses.items()]
    quality = np.where(np.isfinite(yardstick.values), yardstick.sign * yardstick.values, np.nan)
    try:
        table, _ = verdict.tested(
            entries, quality, pd.factorize(run.texts["source"])[0], "spearman"
        )
    except InputError:  # none of them varies
        return False
    return verdict.is_backwards(table)
