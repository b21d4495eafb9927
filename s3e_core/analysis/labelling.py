"""Attaching quality scores to a run that is already scored, and saying which way they point."""

import re
from itertools import count
from pathlib import Path

from s3e_core import hooks
from s3e_core.analysis.targets import has_direction, numeric_columns
from s3e_core.analysis.tuning import drop_blend
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, Option
from s3e_core.formats.file import File, Reading
from s3e_core.formats.scores import read_labels
from s3e_core.store.judged import Predictor, turn_predictor
from s3e_core.store.quality import confirmed_columns, given_columns, lower_columns, save_directions
from s3e_core.store.run import Run

_TAKEN = {"id", "source", "hypothesis", "reference", "flags", "samples", "marks", "chrf", "netr"}
_TAKEN |= {"quality_input", "system"}


def attach_labels(
    run: Run,
    file: File,
    reading: Reading,
    name: str,
    lower_is_better: bool,
    match: str | None = None,
    predictor: bool = False,
) -> list[str]:
    """Store the scores as given, as the column `name`. Scores that had that name get another.

    Those of a `predictor` are a measure, and not what measures are checked against.
    """
    if predictor:
        return _attach_predictor(run, file, reading, name, lower_is_better, match)
    if not can_name(run, name):
        raise InputError(f"'{name}' can't name a quality column. Use a short word, such as comet.")
    values, _, notes, _ = read_labels(file, reading, run.segments, name, match)
    with run.annotations.locked():
        held, lower = run.annotations.labels, lower_columns(run)
        twins = [other for other in held if held[other] == values]
        notes += [f"These scores were attached already, as '{twin}'." for twin in twins[:1]]
        directions = {name: lower_is_better or not lower.isdisjoint(twins)}
        notes += drop_blend(run, name, (-1 if directions[name] else 1) * (name in twins))
        if name not in twins and name in {*given_columns(run), *_input_names(run)}:
            moved = _free_name(run, f"{name}_earlier") if name in held else f"{name}_input"
            run.annotations.save("labels", {moved: held.get(name), name: None})
            directions[moved] = name in lower
            notes.append(f"The column that was called '{name}' is kept as '{moved}'.")
        save_directions(run, directions)
        run.annotations.save("labels", {name: values})
    known = sum(value is not None for value in values)
    better = "lower" if directions[name] else "higher"
    done = f"Attached {known:,} scores to {len(run):,} segments as '{name}': {better} is better."
    return [done, *notes]


def _attach_predictor(
    run: Run, file: File, reading: Reading, name: str, lower_is_better: bool, match: str | None
) -> list[str]:
    is_held, columns = name in run.predictors, {"quality", *given_columns(run), *run.verdicts}
    if name in columns or not (is_held or can_name(run, name)):
        raise InputError(
            f"'{name}' can't name a predictor of '{run.name}'. Give it a short ",
            Option("name"),
            " that no column has, such as kiwi.",
        )
    values, errors, notes, _ = read_labels(file, reading, run.segments, name, match)
    found, notes_on_spans = hooks.error_findings(run, name, errors)
    predictor = Predictor(Path(file.name).name, values, found, not lower_is_better)
    run.annotations.save("predictors", {name: predictor})
    if name in confirmed_columns(run):  # that was said of other scores
        save_directions(run, {name: name in lower_columns(run)})
    notes += notes_on_spans
    notes += ["They replace the earlier scores of that name."] * is_held
    known = sum(value is not None for value in values)
    better = "lower" if lower_is_better else "higher"
    return [f"Attached {known:,} scores as the measure '{name}': {better} is better.", *notes]


def can_name(run: Run, name: str) -> bool:
    taken = {*_TAKEN, *run.measures, *(column.name for column in hooks.extra_columns().derived)}
    return bool(re.fullmatch(r"(?!s3e_|sss_)[\w.+-]{1,40}", name)) and name not in taken


def suggested_name(run: Run, file: File) -> str:
    """The file's own, since tables for a paper will carry it."""
    stem = re.sub(r"[^\w.+-]+", "_", Path(file.name).stem).strip("_")[:30]
    return _free_name(run, stem if can_name(run, stem) else "scores")


def _input_names(run: Run) -> set[str]:
    return {column for extras in run.extras for column in extras}


def _free_name(run: Run, stem: str) -> str:
    """`stem`, or else with the first number that no column of the run has."""
    taken = {*given_columns(run), *_input_names(run)}
    return next(name for n in count(1) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken)


def set_direction(run: Run, name: str, lower_is_better: bool, confirmed: bool = True) -> list[str]:
    """Gives notes. Systems doesn't question a `confirmed` direction."""
    names = [*given_columns(run), *numeric_columns(run), *run.predictors]
    require_choice(name, list(filter(has_direction, names)), f"column of scores in '{run.name}'")
    if name in run.predictors:
        turn_predictor(run.annotations, name, not lower_is_better)
    is_target = name not in run.predictors or name in numeric_columns(run)
    notes = drop_blend(run, name, -1 if lower_is_better else 1) if is_target else []
    save_directions(run, {name: lower_is_better}, confirmed)
    return notes
