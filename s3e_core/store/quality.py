"""A run's quality scores, as columns with a value for each segment, and their directions."""

import numpy as np

from s3e_core.records import Array
from s3e_core.store.run import Run


def given_columns(run: Run) -> dict[str, Array]:
    """As the user gave them: the input's scores, attached ones and reviewers' marks."""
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


def quality_columns(run: Run) -> dict[str, Array]:
    """The same columns, turned so that higher is better."""
    lower = lower_columns(run)
    return {name: 0 - v if name in lower else v for name, v in given_columns(run).items()}


def lower_columns(run: Run) -> frozenset[str]:
    """The columns in which lower is better."""
    return run.annotations.read("directions", frozenset)


def save_directions(run: Run, is_lower: dict[str, bool]) -> None:
    changes = {name: "lower" if lower else None for name, lower in is_lower.items()}
    run.annotations.save("directions", changes)
