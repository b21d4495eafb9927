"""The sections of the Evaluate page below its main table."""

import streamlit as st

from s3e_core.analysis import tuning
from s3e_core.analysis.comparison import compare
from s3e_core.analysis.evaluation import Evaluation, evaluate, joined, rejection_curve
from s3e_core.analysis.labelling import attach_labels
from s3e_core.analysis.stability import Stability, stability
from s3e_core.analysis.targets import find_target
from s3e_core.dashboard import charts, choices, uploads
from s3e_core.dashboard.figures import evaluation as figures
from s3e_core.dashboard.memory import open_run, remember
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.formats.labels import read_labels
from s3e_core.store.columns import measure_table, scaled_measures
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run


def saving(run: Run, result: Evaluation) -> None:
    if Policy.current().read_only:
        return
    buttons, alpha = st.container(horizontal=True), result.best_alpha
    if alpha is not None and buttons.button(f"Save α = {alpha:g} as this run's default"):
        tuning.save_alpha(run, alpha)
        choices.choose(alpha=alpha)
        st.success("Saved. Pages and exports now start from this α.")
    if result.tuning.blend and buttons.button("Save the blend"):
        tuning.save_blend(run, result.tuning.blend)
        st.success("Saved. Review now ranks by it, and runs with no labels can borrow it there.")


def rejection(result: Evaluation) -> None:
    st.caption("Set the most uncertain segments aside, and what is kept should get better.")
    ranked = result.table.sort_values(result.statistic, ascending=False)["measure"].unique()
    measure = choices.pick_measure("Measure", ranked, key="rejection_measure")
    curve = rejection_curve(result.values[measure], result.target.values)
    charts.chart(figures.rejection(curve, measure, result.target.name), "rejection")


def _study(
    run: Run, measure: str, alpha: float, against: str | None, lower: bool, seed: Run | None
) -> Stability:
    return stability(
        run, measure, alpha, find_target(run, against, lower).values if against else None, seed
    )


def draws(run: Run, result: Evaluation | None, against: str, lower: bool) -> None:
    st.caption(
        "Each point is measured again on disjoint subsets of the stored draws. Self-ρ is how well "
        "two such subsets agree on the order of the segments."
    )
    left, right = st.columns(2)
    with left:
        measure = choices.pick_measure("Measure", scaled_measures(run), key="draws_measure")
    with right:
        seed = choices.other_run("The same job with another seed", run, "seed", "None")
    alpha = result.tuning.alphas.get(measure, run.alpha) if result else run.alpha
    with st.spinner("Measuring the subsets…"):
        study = remember(_study, run, measure, alpha, against if result else None, lower, seed)
    table = study.table
    for y in ("rho", "self_rho"):
        known = table.dropna(subset=y)
        if len(known):
            most = known["draws"].max()
            left, right = st.columns(2)
            with left:
                charts.chart(
                    figures.by_estimator(known[known["alpha"] == alpha], "draws", y), f"draws_{y}"
                )
                st.caption(f"At α = {alpha:g}.")
            with right:
                charts.chart(
                    figures.by_estimator(known[known["draws"] == most], "alpha", y), f"alpha_{y}"
                )
                st.caption(f"With {most} draws.")
    st.info(literal(study.advice))
    captions(f"On {study.segments} segments. Where α was tuned on this run, that flatters ρ.")
    charts.downloads(table, f"{run.name}-draws", [run.signature])


def comparison(run: Run) -> None:
    st.caption("Two models, or two systems' outputs, on the same sources.")
    left, right = st.columns(2)
    with left:
        other = choices.other_run("Compare with", run, "compare_with")
    if other:
        shared = [set(measure_table(r).dropna(axis=1, how="all")) for r in (run, other)]
        with right:
            measure = choices.pick_measure(
                "Measure", sorted(shared[0] & shared[1], reverse=True), key="compare_measure"
            )
        result = compare(run, other, measure or "", choices.alpha_slider(run))
        st.info(literal(result.summary))
        labels = {"value_first": run.name, "value_second": other.name, "difference": "Difference"}
        texts = {
            "source": "Source",
            "hypothesis_first": "Translation here",
            "hypothesis_second": "Translation there",
        }
        charts.table(
            result.segments.head(200),
            column_order=[*labels, *texts],
            column_config=charts.numbers(labels) | texts,
        )
        charts.downloads(
            result.segments, f"{run.name}-{other.name}", [run.signature, other.signature]
        )


def several(run: Run, against: str, statistic: str, lower: bool) -> None:
    st.caption("One column for each run, as in the paper's tables.")
    names = choices.run_names()
    results, signatures = {}, []
    for name in st.multiselect("Runs", names, [run.name]):
        each = scoring_run(open_run(name))
        other = choices.other_run(
            literal(f"Tune {name} on"), each, f"tune_{name}", "Cross-validation"
        )
        results[f"{each.pair} ({name})"] = remember(
            evaluate, each, other, against, statistic=statistic, lower_is_better=lower
        )
        signatures.append(each.signature)
    if results:
        table = joined(results)
        charts.table(table, height="content")
        charts.downloads(table, "runs", signatures)


def labelling(run: Run) -> None:
    Policy.current().require_writable()
    file = uploads.upload("A number a line, a table with a quality column, or comet-score's output")
    name = st.text_input("Name of the new column", "comet" if quality_columns(run) else "quality")
    lower = st.checkbox("Lower is better in this file")
    reading = file and uploads.settle(
        file, lambda how: read_labels(file, how, run.segments, name) and how
    )
    if file and reading and st.button("Attach", type="primary"):
        st.session_state.attached = " ".join(attach_labels(run, file, reading, name, lower))
        st.rerun()
    if message := st.session_state.pop("attached", None):
        st.success(literal(message))
