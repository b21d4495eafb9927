"""The main table of the Evaluate page, and the sections below it."""

from functools import partial

import pandas as pd
import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.columns import scaled_measures
from s3e_core.analysis.correlation import STATISTICS, rejection_curve
from s3e_core.analysis.evaluation import (
    COLUMNS,
    Evaluation,
    evaluate,
    partial_measures,
    save,
    selected,
    spell_alphas,
)
from s3e_core.analysis.selection import Selection
from s3e_core.analysis.stability import Stability, stability
from s3e_core.analysis.tables import Evaluations
from s3e_core.analysis.targets import find_target
from s3e_core.analysis.verdict import SAME_DATA
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.figures import evaluation as figures
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import open_run
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import choose, in_url
from s3e_core.dashboard.widgets import charts, choices, scores
from s3e_core.meanings.corpus import signature
from s3e_core.measures.catalog import BLEND, label, measure
from s3e_core.measures.entropy import ESTIMATORS
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run

_IN_DOWNLOAD = {
    "low": "95% interval, low",
    "high": "95% interval, high",
    "baseline": "Baseline",
    "gain_low": "Gain: 95% interval, low",
    "gain_high": "Gain: 95% interval, high",
    "p_chance": "p, against no correlation",
    "n_infinite": "Infinite values",
    "planned": "Planned comparison",
}
_DRAW_TERMS = (
    ("ρ", "Spearman's correlation with quality: 1 is a perfect order of the segments, 0 chance."),
    ("Self-ρ", "How well two subsets of draws agree on the order of the segments."),
    ("X̂", "The estimate that uses the model's own probability of each draw."),
    ("X", "The estimate that only counts how often each is drawn."),
    ("Seed", "The number that decides the luck of the draws."),
)
_pick_measure = partial(choices.pick_measure, "Measure", resets=("alpha",))


def pick_part(run: Run) -> str | None:
    if not (names := remember(partial_measures, run)):
        return None
    title = "Test only the segments that have"
    return choices.pick_measure(title, "segments_of", names, placeholder="All segments")


def answer(run: Run, result: Evaluation) -> None:
    """The verdict, over a picture of the planned comparison."""
    first, *rest = result.sentences
    st.markdown(f"#### {literal(first)}", anchors=False)
    if rest:
        st.markdown(literal(" ".join(rest)))
    captions(f"{result.title}.", "Higher always means a better predictor.")
    notes = [*result.notes]
    if (planned := result.planned) is not None:
        notes.insert(0, f"{label(planned['measure'])} was chosen before any score was seen.")
        left, right = st.columns([3, 2], vertical_alignment="center")
        with left:
            picture = figures.against_baselines(result.table, result.statistic)
            charts.chart(picture, "planned", credit=run)
        if pd.notna(planned["gain"]):
            with right:
                charts.chart(figures.lead(planned), "lead", credit=run)
    named = map(measure, result.table["measure"].unique())
    terms = [*((m.label, m.meaning) for m in named), COLUMNS["alpha"], COLUMNS["p"]]
    st.caption(literal(" ".join(notes)), help=charts.glossary(terms))


def main_table(run: Run, result: Evaluation) -> None:
    """To fit the page, a row's name says that it was tuned. The notes and the downloads say how."""
    table, printed = result.table, result.labelled
    how = table["tuned"].map(lambda t: ", tuned" + " on the same data" * (t == SAME_DATA), "ignore")
    how = how.fillna("") + table["planned"].map({True: ", planned", False: ""})
    shown = printed.drop(columns="Tuned", errors="ignore")
    shown = shown.replace("−", "-", regex=True)  # as a column of numbers writes it
    charts.explained_table(shown.assign(Measure=shown["Measure"] + how), COLUMNS)
    numbers = table.assign(
        measure=printed["Measure"], baseline=table["baseline"].map(label, "ignore")
    )
    numbers = numbers.rename(columns=_IN_DOWNLOAD)
    name = f"{run.name}-evaluation"
    charts.downloads(numbers, name, [signature(run)], result.title, printed, COLUMNS)


def saving(run: Run, result: Evaluation) -> None:
    if Policy.current().read_only:
        return
    buttons, alphas = st.container(horizontal=True), result.best_alphas
    is_refused = bool(result.unfit)
    captions(result.unfit)
    if alphas and buttons.button(literal(f"Save {spell_alphas(alphas)}"), disabled=is_refused):
        save(run, result, blend=False)
        choose(alpha=None)
        st.success("Saved. Pages and exports now give S3E and SSS at this α.")
    if result.tuning.blend and buttons.button(
        "Save the blend", help=BLEND.meaning, disabled=is_refused
    ):
        save(run, result, alphas=False)
        st.success(additions().wording("blend_saved", "Saved. Exports now have it as a measure."))


def rejection(run: Run, result: Evaluation) -> None:
    st.caption("Set the most uncertain segments aside, and what is kept should get better.")
    ranked = result.table.sort_values(["planned", result.statistic], ascending=False)
    name = _pick_measure("rejection_measure", list(ranked["measure"].unique()))
    curve = rejection_curve(result.values[name], result.target.values)
    picture = figures.rejection(curve, name, result.target)
    charts.chart(picture, "rejection", result.tuning.alphas.get(name), credit=run)
    prr = result.table["prr"][result.table["measure"] == name].iloc[-1]
    captions(
        f"PRR is {prr:.2f}: its gain on a random order, in the left half, over a perfect one's."
    )


def _study(
    run: Run,
    name: str,
    alpha: float,
    against: str | None,
    lower: bool,
    seed: Run | None,
    part: Selection | None,
) -> Stability:
    target = find_target(run, against, lower) if against else None
    target = selected(run, target, part) if target and part else target
    return stability(run, name, alpha, target.values if target else None, seed)


def draws(
    run: Run, result: Evaluation | None, against: str, lower: bool, part: Selection | None
) -> None:
    if not run.settings.samples:
        st.caption("This run has no draws: translations sampled from a model.")
        return
    st.caption(
        "Each point is measured again on separate subsets of the draws, which are translations "
        "sampled from the model.",
        help=charts.glossary(_DRAW_TERMS),
    )
    left, right = st.columns(2)
    with left:
        name = _pick_measure("draws_measure", scaled_measures(run))
    with right:
        seed = choices.other_run("The same job with another seed", run, "seed", "None")
    alpha = (result.tuning.alphas if result else {}).get(name, run.alpha_for(name))
    with st.spinner("Measuring the subsets…"):
        study = remember(_study, run, name, alpha, against if result else None, lower, seed, part)
    table = study.table
    for y in ("rho", "self_rho"):
        known = table.dropna(subset=y)
        if len(known):
            most = known["draws"].max()
            left, right = st.columns(2)
            with left:
                charts.chart(
                    figures.by_estimator(
                        known[known["alpha"] == alpha], "draws", y, study.baselines
                    ),
                    f"draws_{y}",
                    alpha,
                    credit=run,
                )
                st.caption(f"At α = {alpha:g}.")
            with right:
                charts.chart(
                    figures.by_estimator(known[known["draws"] == most], "alpha", y),
                    f"alpha_{y}",
                    credit=run,
                )
                st.caption(f"With {most} draws.")
    st.info(literal(study.advice))
    whole = " of the whole run" if part and not result else ""
    captions(
        f"On {study.segments} segments{whole}. Where α was tuned on this run, that flatters ρ."
    )
    rows = pd.concat([table.assign(measure=name), study.baselines])
    rows = rows.assign(
        measure=rows["measure"].map(label), estimator=rows["estimator"].map(ESTIMATORS)
    )
    charts.downloads(
        rows[list(figures.DRAW_TITLES)].rename(columns=figures.DRAW_TITLES),
        f"{run.name}-draws",
        [signature(run)],
        f"{label(name)} with fewer draws",
    )


def several(run: Run, against: str, statistic: str, lower: bool, part: Selection | None) -> None:
    captions(
        "One column for each run. Each can be set against its own column of scores.",
        "This table is of whole runs, whatever the selection." if part else None,
    )
    names = choices.run_names()
    both = st.checkbox("Tune for each of Spearman and Pearson", **in_url("both", False))
    results = []
    for name in st.multiselect("Runs", names, **in_url("runs", [run.name], names)):
        each, (left, right) = scoring_run(open_run(name)), st.columns(2)
        with left:
            title, usual = literal(f"Set {name} against"), targets.default_target(each)
            target = scores.pick_column(title, f"against_{name}", each, against, usual)
        with right:
            other = choices.other_run(
                literal(f"Tune {name} on"), each, f"tune_{name}", "Cross-validation"
            )
        is_lower = lower and (name, target) == (run.name, against)
        with alerts(gentle=True):
            for by in STATISTICS if both else [statistic]:
                result = remember(
                    evaluate, each, other, target, statistic=by, lower_is_better=is_lower
                )
                results.append((each, result))
    if results:
        found = Evaluations(results)
        captions(f"{found.title}.")
        charts.table(table := found.labelled, height="content")
        charts.downloads(table, "runs", found.signatures, found.title)
