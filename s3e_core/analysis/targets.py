"""What a measure is judged against: a quality column, chrF++ or entity recall."""

import re
from dataclasses import dataclass

import numpy as np

from s3e_core.analysis.correlation import MIN_SEGMENTS
from s3e_core.errors import InputError, counted
from s3e_core.formats.table.cells import describe_wordy, read_numbers
from s3e_core.records.draws import Array
from s3e_core.store.quality import given_columns, lower_columns
from s3e_core.store.run import Run

_NUMBERING = re.compile(r"(.*[_ ])?(id|index|line|system|doc)", re.IGNORECASE)
_BUILT_IN = {
    "chrf": "chrF++ against the references",
    "netr": "entity recall",
    "marks": "review marks",
}


@dataclass(frozen=True, slots=True)
class Target:
    """Scores to judge measures by. NaN is a segment that stays out."""

    column: str
    title: str
    scores: Array  # as they were given
    notes: tuple[str, ...] = ()
    sign: int = 1  # -1 if lower is better
    part: str = ""  # which segments it was narrowed to, as the end of its label

    @property
    def values(self) -> Array:
        """The scores as measures are correlated with them: turned so that higher is better."""
        return self.sign * self.scores

    @property
    def name(self) -> str:
        """The title of `values`."""
        return f"{self.title}, negated" if self.sign < 0 else self.title

    @property
    def label(self) -> str:
        return self.title + " (lower is better)" * (self.sign < 0) + self.part


def target_names(run: Run) -> list[str]:
    names = list(given_columns(run))
    names += ["chrf"] if run.texts["reference"].notna().any() else []
    names += ["netr"] if not np.isnan(run.scores.column("entity_recall")).all() else []
    return names


def numeric_columns(run: Run) -> list[str]:
    """Other columns of the input that could be scores, such as HTER, judged by their first rows."""
    found = []
    for name, column in _input_columns(run).items():
        if _NUMBERING.fullmatch(column):
            continue
        try:
            values, wordy = read_numbers(name, [extras.get(column) for extras in run.extras[:20]])
        except InputError:
            continue
        if not wordy and len(set(values)) > 1:
            found.append(name)
    return found


def all_targets(run: Run) -> list[str]:
    return list(dict.fromkeys([*target_names(run), *numeric_columns(run)]))


def _input_columns(run: Run) -> dict[str, str]:
    """Each one's name as a target, which is the export's, and its name in the input."""
    taken = given_columns(run)
    columns = dict.fromkeys(column for extras in run.extras for column in extras)
    return {f"{column}_input" if column in taken else column: column for column in columns}


def describe(run: Run, name: str) -> str:
    column = run.manifest.input.columns.get("quality")
    is_input = name == "quality" and column and "quality" not in run.annotations.labels
    return f"quality ({column})" if is_input and column != name else _BUILT_IN.get(name, name)


def default_target(run: Run) -> str:
    """`quality`, or else the scores that were attached last, or else the marks."""
    names = list(given_columns(run))
    attached = [name for name in names if name != "marks"] or names
    return "quality" if "quality" in names or not names else attached[-1]


def has_direction(name: str) -> bool:
    """Whether only the user can know if lower is better."""
    return name not in _BUILT_IN


def find_target(run: Run, name: str = "quality", lower_is_better: bool = False) -> Target:
    """`lower_is_better` describes the scores as given, so it never undoes a stored direction."""
    name, notes = default_target(run) if name == "quality" else name, []
    if name in (labels := given_columns(run)):
        values = labels[name]
    elif name in target_names(run):
        values = reference_chrf(run) if name == "chrf" else run.scores.column("entity_recall")
    elif column := _input_columns(run).get(name):
        cells = [extras.get(column) for extras in run.extras]
        numbers, wordy = read_numbers(f"the column '{name}'", cells)
        values = np.array(numbers, np.float64)
        notes += describe_wordy(f"the column '{name}'", cells, wordy)
    else:
        raise _missing(run, name)
    typed = [extras["quality_text"] for extras in run.extras if "quality_text" in extras]
    if name == "quality" and typed:
        notes.append(
            f"{counted(len(typed), 'quality cell', 'hold')} text, such as '{str(typed[0])[:40]}'."
        )
    known = values[~np.isnan(values)]
    if name == "chrf" or "chrf" in describe(run, name).lower():
        notes.append("chrF++ only measures overlap with a reference: it is no human score.")
    if blank := len(values) - len(known):
        why = "no entity in the reference" if name == "netr" else "no score"
        why += " or are not scored yet" if name == "netr" and not run.finished else ""
        notes.append(f"{blank:,} of {len(values):,} segments have {why}, and are left out.")
    if len(known) < MIN_SEGMENTS:
        raise InputError(
            f"In '{run.name}', only {counted(len(known), 'segment', 'have')} a value for "
            f"{describe(run, name)}. A correlation needs at least {MIN_SEGMENTS}, and a useful one "
            "a few hundred."
        )
    if (known == known[0]).all():
        raise InputError(
            f"Every segment of '{run.name}' has the same {describe(run, name)} ({known[0]:g}), "
            "so nothing can correlate with it. Attach scores that vary."
        )
    sign = -1 if lower_is_better else stored_sign(run, name)
    return Target(name, describe(run, name), values, tuple(notes), sign)


def given_target(run: Run, name: str = "quality") -> Target:
    """One of the run's own columns of scores, however few or alike they are."""
    return Target(name, describe(run, name), given_columns(run)[name], sign=stored_sign(run, name))


def stored_sign(run: Run, name: str) -> int:
    return -1 if name in lower_columns(run) else 1


def matching_target(run: Run, like: Target, lower_is_better: bool = False) -> Target:
    """Another run's column of the same name, or else its own quality scores."""
    if has_direction(like.column) and like.column not in {
        *given_columns(run),
        *_input_columns(run),
    }:
        return find_target(run, lower_is_better=lower_is_better)
    # Attached scores state their direction. A column of the input points as its namesake does.
    inherits = like.sign < 0 and like.column not in ("quality", *run.annotations.labels)
    return find_target(run, like.column, lower_is_better or inherits)


def _missing(run: Run, name: str) -> InputError:
    needs = {
        "chrf": "chrF++ needs references: score the file again, with them.",
        "netr": "Entity recall needs references with entities, and the entities similarity.",
    }
    others = ", ".join(target_names(run) + numeric_columns(run))
    worded = any("quality_text" in extras for extras in run.extras)
    cause = "text, not numbers, in its quality column" if worded else f"no '{name}' scores"
    remedy = needs.get(name, "Add some with “Attach scores” on the Evaluate page.")
    return InputError(
        f"The run '{run.name}' has {cause}. {remedy}"
        + (f" Or evaluate against one of: {others}." if others else "")
    )


def reference_chrf(run: Run) -> Array:
    """Sentence chrF++ of each hypothesis, from 0 to 100."""
    from s3e_core.similarity.chrf import chrf_matrix

    pairs = zip(run.texts["hypothesis"], run.texts["reference"], strict=True)
    return np.array(
        [
            100 * chrf_matrix(p)[0, 1] if all(isinstance(t, str) for t in p) else np.nan
            for p in pairs
        ]
    )
