"""Comparing translations: which measures tell most, and two runs on the same sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import effective_meanings, measure_table
from s3e_core.analysis.significance import mean_interval
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, Option, counted
from s3e_core.meanings.corpus import run_meanings_alpha, signature
from s3e_core.measures.catalog import EFFECTIVE_MEANINGS, Need, extra_measures, label, measure
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

# As measured on MQM ratings: see "Ranking systems" in docs/review/results.md.
_AMONG_GOOD = (
    "Among good systems, such measures have ordered most pairs against professional raters' "
    "judgement: read the segments before you choose."
)
_SIDES = ("first", "second")
_STRONG = ("metricx", "llm_penalty")
# A judge that was spent on the most doubtful segments has not read a fair sample.
_MOST = 0.9
_UNSURE = 1.5  # effective meanings: nearer to two than to one


def measure_names(run: Run) -> list[str]:
    """The measures that the run has, the most telling first."""
    table = measure_table(run).dropna(axis=1, how="all")
    extra = [m.name for m in extra_measures()]

    def merits(name: str) -> tuple[bool, ...]:
        is_trusted = is_strong(run, name) and covers_most(run, np.isfinite(table[name].to_numpy()))
        return is_trusted, name in extra, name == "sss_embedding", sees_translation(name)

    return sorted(table, key=merits, reverse=True)


def covers_most(run: Run, is_judged: Array) -> bool:
    """Whether a judge has read nearly all the segments that can be read."""
    readable = ~run.skipped & (run.texts["source"].str.strip() != "").to_numpy()
    return is_judged[readable].sum() >= _MOST * readable.sum()


def is_strong(run: Run, name: str) -> bool:
    """Whether it is the score of a model that was made to rate translations."""
    return name in run.predictors or (name in _STRONG and name in run.judged_scores)


def needs_translator(run: Run, name: str) -> bool:
    """Whether a measure leans on a translator. One that is derived from others does, if any."""
    used = measure(name)
    if not (used.compute or used.has_alpha or Need.JUDGE in used.needs):
        return run.draw_source.has_draws
    return bool(used.needs & (Need.DRAWS | Need.PROBABILITIES))


def sees_translation(name: str) -> bool:
    """S3E and the baselines on the draws never look at the translation that is judged."""
    used = measure(name)
    is_entropy = used.curve == "s3e" or used is EFFECTIVE_MEANINGS
    return not is_entropy and not (used.is_baseline and Need.DRAWS in used.needs)


def caution(run: Run, name: str) -> str:
    if is_strong(run, name):
        return (
            f"{label(name)} is a model's opinion. How well it orders systems has not been measured "
            "here, and a judge may favour its own kind: read the segments before you choose."
        )
    if not needs_translator(run, name):
        return (
            f"{label(name)} needs no stand-in translator to judge by. But it knows nothing of "
            f"style, and can put a literal translation above a better, freer one. {_AMONG_GOOD}"
        )
    said = (
        f"{label(name)} leans on a stand-in translator: a model that judges the others' work, and "
        "favours text like its own. It can put a weak engine above a strong one, or above a person."
    )
    blind = " It looks only at that model's own translations of each source, not at the systems'."
    return f"{said} {_AMONG_GOOD}" if sees_translation(name) else said + blind


@dataclass(frozen=True, slots=True)
class Comparison:
    """`segments` has the largest differences first, each the first run's value less the second's.

    It is indexed by the first run's rows. With a measure of uncertainty, its column `unsure` says
    which runs lie above their `lines`, and `quadrants` counts them in words.
    """

    mean: float
    low: float
    high: float
    summary: str
    warning: str
    segments: pd.DataFrame
    signatures: list[str]
    lines: tuple[float, float] | None = None
    quadrants: str = ""


def shared_measures(first: Run, second: Run) -> list[str]:
    """Those that both runs have, with the default first."""
    theirs = measure_names(second)
    names = [name for name in measure_names(first) if name in theirs]
    if not names:
        raise InputError(
            f"'{first.name}' and '{second.name}' have no measure in common. Score them alike."
        )
    return sorted(names, key=lambda name: name != "sss_embedding")


def measures_of_doubt_first(first: Run, second: Run) -> list[str]:
    """The shared measures, led by those that say how torn a model is."""
    names = shared_measures(first, second)
    return sorted(names, key=lambda n: (n != EFFECTIVE_MEANINGS.name, measure(n).curve != "s3e"))


def quadrant_labels(names: Sequence[str]) -> dict[str, str]:
    """By the values of the column `unsure`."""
    only = {side: f"Only {name} unsure" for side, name in zip(_SIDES, names, strict=True)}
    return {"neither": "Both sure", **only, "both": "Both unsure"}


def system_of(run: Run) -> pd.Series:
    """Each segment's system, or "" if it names none."""
    cells = (
        next((cell for name, cell in extras.items() if name.strip().lower() == "system"), None)
        for extras in run.extras
    )
    return pd.Series(["" if cell is None else str(cell).strip() for cell in cells], dtype=str)


def systems_to_choose(run: Run) -> list[str]:
    """Empty unless it has several."""
    names = sorted(set(system_of(run)) - {""})
    return names if len(names) > 1 else []


def _chosen(runs: Sequence[Run], systems: Sequence[str]) -> list[str | None]:
    """Each run's system. Runs with the same systems need none: each is paired with its namesake."""
    offered = list(map(systems_to_choose, runs))
    if not systems and offered[0] == offered[1]:
        return [None, None]
    if len(systems) > (several := sum(map(bool, offered))):
        raise InputError(f"{several} of these runs have several systems. Name one for each such.")
    waiting, chosen = iter(systems), []
    for run, names in zip(runs, offered, strict=True):
        chosen.append(name := next(waiting, None) if names else None)
        if names and name not in names:
            raise InputError(
                f"'{run.name}' has several systems. Choose one",
                (" with ", Option("systems")),
                f": {', '.join(names)}.",
            )
    return chosen


def _paired(
    runs: Sequence[Run], values: Sequence[Array], systems: Sequence[str]
) -> tuple[pd.DataFrame, list[str], list[int]]:
    """The segments that both runs have, and each run's title and number of segments."""
    sides, titles = [], []
    for run, own, system in zip(runs, values, _chosen(runs, systems), strict=True):
        side = run.texts[["source", "hypothesis"]].assign(value=own, system=system_of(run))
        side = side[side["system"] == system] if system else side
        if systems or not systems_to_choose(run):
            side = side.assign(system="")
        sides.append(side.assign(repeat=side.groupby(["source", "system"]).cumcount()))
        titles.append(f"'{run.name}'" + (f" ({system})" if system else ""))
    both = (
        sides[0]
        .reset_index(names="row")
        .merge(sides[1], on=["source", "system", "repeat"], suffixes=("_first", "_second"))
        .set_index("row")
    )
    both["difference"] = both["value_first"] - both["value_second"]
    both = both[np.isfinite(both["difference"])].drop(columns="repeat")
    return both if both["system"].any() else both.drop(columns="system"), titles, [*map(len, sides)]


def _warning(first: Run, second: Run, name: str) -> str:
    runs, said = (first, second), []
    judges_others = any(r.input_table["hypothesis"].null_count < len(r) for r in runs)
    if judges_others or is_strong(first, name):
        said.append(caution(first if needs_translator(first, name) else second, name))
    models = [run.manifest.models for run in runs]
    if name == EFFECTIVE_MEANINGS.name:
        models = [{"embedder": own["embedder"]} for own in models]
    if models[0] != models[1]:
        said.append("The two runs used different models, whose values are on different scales.")
    most = [int(np.nan_to_num(run.scores.column("draws")).max()) for run in runs]
    if Need.DRAWS in first.measures[name].needs and most[0] != most[1]:
        said.append(
            f"The runs have {most[0]:,} and {most[1]:,} draws a source, so part of a difference "
            "may come from that alone."
        )
    said += [f"'{run.name}' is unfinished. {run.extent}" for run in runs if not run.complete.all()]
    return " ".join(said)


def _with_quadrants(
    result: Comparison, name: str, titles: Sequence[str], every: pd.DataFrame
) -> Comparison:
    """The lines are those of `every` paired segment, so that a selection doesn't move them."""
    values = result.segments[["value_first", "value_second"]]
    lines, rule = (_UNSURE, _UNSURE), f"more than {_UNSURE:g} effective meanings"
    if name != EFFECTIVE_MEANINGS.name:  # no other measure has a scale that models share
        lines, rule = tuple(every[values.columns].median()), "above that run's own median"
    unsure = np.array(["neither", *_SIDES, "both"])[(values.to_numpy() > lines) @ [1, 2]]
    neither, first, second, both = ((unsure == q).sum() for q in quadrant_labels(titles))
    said = (
        f"Both models are sure of {neither:,} of {counted(len(unsure), 'segment')}, and both "
        f"unsure of {both:,}. Only {titles[0]} is unsure of {first:,}, and only {titles[1]} of "
        f"{second:,}. Unsure means {rule}."
    )
    segments = result.segments.assign(unsure=unsure)
    return replace(result, segments=segments, lines=lines, quadrants=said)


def compare(
    first: Run,
    second: Run,
    measure: str | None,
    alpha: float | None,
    systems: Sequence[str] = (),
    rows: Sequence[int] | None = None,
) -> Comparison:
    """`systems` names one for each run that has several. α is the first run's, unless given.

    `rows` are those of the first run to keep.
    """
    runs, names = (first, second), shared_measures(first, second)
    name = measure or names[0]
    require_choice(name, names, f"measure of both '{first.name}' and '{second.name}'")
    used, estimator = first.measures[name], "x" if second.estimator == "x" else first.estimator
    draws = {run.early or run.settings.samples for run in runs}
    if Need.DRAWS in used.needs and len(draws) > 1 and (early := [r for r in runs if r.early]):
        raise InputError(
            f"'{early[0].name}' has only early figures, from {early[0].early:,} draws, which don't "
            "compare with the other run's. Let it finish first."
        )
    if alpha is None and used.has_alpha:
        alpha = first.alpha_for(name)
    values = [
        effective_meanings(run, estimator, run_meanings_alpha(first))
        if used is EFFECTIVE_MEANINGS
        else measure_table(run, alpha, estimator)[name].to_numpy()
        for run in runs
    ]
    every, titles, sizes = _paired(runs, values, systems)
    both = every if rows is None else every[every.index.isin(rows)]
    if len(both) < 2:
        raise InputError(
            f"'{first.name}' and '{second.name}' share {counted(len(both), 'scored source')}"
            + (". Compare two runs of one test set." if rows is None else " here. Select more.")
        )
    mean = float(both["difference"].mean())
    low, high = mean_interval(both["difference"].to_numpy(), pd.factorize(both["source"])[0])
    finding = "no clear difference" if low <= 0 <= high else "a clear difference"
    summary = (
        f"{label(name)} is {abs(mean):.3f} {'higher' if mean > 0 else 'lower'} in "
        f"{titles[0]} than in {titles[1]} (95% interval {low:+.3f} to {high:+.3f}): "
        f"{finding}. {len(both):,} segments were paired, of {sizes[0]:,} and {sizes[1]:,}."
    )
    largest = both.sort_values("difference", key=lambda d: -d.abs())
    lead = first if used is EFFECTIVE_MEANINGS else None
    signatures = [signature(run, estimator, alpha, lead) for run in runs]
    result = Comparison(mean, low, high, summary, _warning(*runs, name), largest, signatures)
    is_uncertainty = used.has_alpha or used.is_baseline or used is EFFECTIVE_MEANINGS
    return _with_quadrants(result, name, titles, every) if is_uncertainty else result
