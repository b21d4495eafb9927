"""What a measure is judged against: a quality column, chrF++ or entity recall."""

from dataclasses import dataclass

import numpy as np

from s3e_core.analysis.correlation import MIN_SEGMENTS
from s3e_core.errors import InputError
from s3e_core.formats.columns import describe_wordy, read_numbers
from s3e_core.records import Array
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run

_BUILT_IN = {
    "chrf": "chrF++ against the references",
    "netr": "entity recall",
    "marks": "review marks",
}


@dataclass(frozen=True, slots=True)
class Target:
    """Higher is better, and NaN is a segment that stays out."""

    name: str
    values: Array
    notes: tuple[str, ...] = ()


def target_names(run: Run) -> list[str]:
    names = list(quality_columns(run))
    names += ["chrf"] if run.texts["reference"].notna().any() else []
    names += ["netr"] if not np.isnan(run.scores.column("entity_recall")).all() else []
    return names


def numeric_columns(run: Run) -> list[str]:
    """Other columns of the input that could be scores, such as HTER, judged by their first rows."""
    top = run.extras[:20]
    found = []
    for name in dict.fromkeys(name for extras in top for name in extras):
        try:
            values, wordy = read_numbers(name, [extras.get(name) for extras in top])
        except InputError:
            continue
        if not wordy and len(set(values)) > 1:
            found.append(name)
    return found


def describe(run: Run, name: str) -> str:
    column = run.manifest.input.columns.get("quality")
    is_input = name == "quality" and column and "quality" not in run.annotations.labels
    return f"quality ({column})" if is_input and column != name else _BUILT_IN.get(name, name)


def find_target(run: Run, name: str = "quality", lower_is_better: bool = False) -> Target:
    labels, notes = quality_columns(run), []
    attached = [column for column in labels if column != "marks"] or list(labels)
    if name == "quality" and name not in labels and len(attached) == 1:
        (name,) = attached
    if name in labels:
        values = labels[name]
    elif name in target_names(run):
        values = reference_chrf(run) if name == "chrf" else run.scores.column("entity_recall")
    elif any(name in extras for extras in run.extras):
        cells = [extras.get(name) for extras in run.extras]
        numbers, wordy = read_numbers(f"the column '{name}'", cells)
        values = np.array(numbers, np.float64)
        notes += [describe_wordy(f"the column '{name}'", cells, wordy)] if wordy else []
    else:
        raise _missing(run, name)
    typed = [extras["quality_text"] for extras in run.extras if "quality_text" in extras]
    if name == "quality" and typed:
        notes.append(f"{len(typed)} quality cell(s) hold text, such as '{str(typed[0])[:40]}'.")
    known = values[~np.isnan(values)]
    if name == "chrf" or "chrf" in describe(run, name).lower():
        notes.append("chrF++ only measures overlap with a reference: it is no human score.")
    if blank := len(values) - len(known):
        why = "no entity in the reference" if name == "netr" else "no score"
        why += " or are not scored yet" if name == "netr" and not run.finished else ""
        notes.append(f"{blank:,} of {len(values):,} segments have {why}, and are left out.")
    if len(known) < MIN_SEGMENTS:
        raise InputError(
            f"Only {len(known)} segment(s) of '{run.name}' have a value for {describe(run, name)}. "
            f"A correlation needs at least {MIN_SEGMENTS}, and a useful one a few hundred."
        )
    if (known == known[0]).all():
        raise InputError(
            f"Every segment of '{run.name}' has the same {describe(run, name)} ({known[0]:g}), "
            "so nothing can correlate with it. Attach scores that vary with `s3e label`."
        )
    return Target(describe(run, name), -values if lower_is_better else values, tuple(notes))


def _missing(run: Run, name: str) -> InputError:
    needs = {
        "chrf": "chrF++ needs references: score the file again with --reference.",
        "netr": "Entity recall needs references with entities, and --similarity entities.",
    }
    others = ", ".join(target_names(run) + numeric_columns(run))
    worded = any("quality_text" in extras for extras in run.extras)
    cause = "text, not numbers, in its quality column" if worded else f"no '{name}' scores"
    remedy = needs.get(name, "Attach some on the Evaluate page, or with `s3e label`.")
    return InputError(
        f"The run '{run.name}' has {cause}. {remedy}"
        + (f" Or evaluate --against one of: {others}." if others else "")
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
