"""A run's quality scores, as columns with a value for each segment."""

import numpy as np

from s3e_core.records import Array
from s3e_core.store.run import Run


def quality_columns(run: Run) -> dict[str, Array]:
    """Higher is better: the input's scores, attached ones and reviewers' marks."""
    given = run.input_table["quality"].to_numpy().astype(np.float64)
    labels = {} if np.isnan(given).all() else {"quality": given}
    for name, values in run.annotations.labels.items():
        if name in labels:
            labels[f"{name}_input"] = labels[name]
        labels[name] = np.array(values, np.float64)
    if marks := run.annotations.marks:
        labels["marks"] = np.full(len(run), np.nan)
        labels["marks"][list(marks)] = [mark.verdict == "fine" for mark in marks.values()]
    return labels
