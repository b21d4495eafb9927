"""A run's quality scores, as columns with a value for each segment, and their directions."""

import numpy as np

from s3e_core.records.draws import Array
from s3e_core.store import schema
from s3e_core.store.run import Run

_CONFIRMED = ", confirmed"  # after "lower" or "higher"


def given_columns(run: Run) -> dict[str, Array]:
    """The input's scores, attached ones and reviewers' marks, each with the sign it came with."""
    given = run.input_table["quality"].to_numpy().astype(np.float64)
    labels = {} if np.isnan(given).all() else {_input_name(run): given}
    labels |= {name: np.array(v, np.float64) for name, v in run.annotations.labels.items()}
    if marks := run.annotations.marks:
        labels["marks"] = np.full(len(run), np.nan)
        labels["marks"][list(marks)] = [mark.verdict == "fine" for mark in marks.values()]
    return dict(sorted(labels.items(), key=lambda item: item[0] != "quality"))


def lower_columns(run: Run) -> set[str]:
    """The columns in which lower is better."""
    better = {_input_name(run): "lower"} if schema.lower_is_better(run.input_table) else {}
    better |= run.annotations.read("directions", dict)
    return {name for name, way in better.items() if way in ("lower", f"lower{_CONFIRMED}")}


def confirmed_columns(run: Run) -> set[str]:
    """The columns whose direction holds, whatever the run's measures say of it."""
    ways = run.annotations.read("directions", dict)
    return {name for name, way in ways.items() if str(way).endswith(_CONFIRMED)}


def save_directions(run: Run, is_lower: dict[str, bool], confirmed: bool = False) -> None:
    ways = {name: "lower" if lower else "higher" for name, lower in is_lower.items()}
    ways = {name: way + _CONFIRMED for name, way in ways.items()} if confirmed else ways
    run.annotations.save("directions", ways)


def _input_name(run: Run) -> str:
    """The name of the input's scores. They give way to attached ones called `quality`."""
    return "quality_input" if "quality" in run.annotations.labels else "quality"
