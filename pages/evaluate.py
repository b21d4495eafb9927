import streamlit as st

from s3e_core.analysis import evaluation
from s3e_core.analysis.correlation import STATISTICS
from s3e_core.dashboard import evaluate, selection
from s3e_core.dashboard.figures.evaluation import intervals
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.url import pick, pick_section
from s3e_core.dashboard.widgets import charts, choices, scores
from s3e_core.store.memory import remember

INTRODUCTION = "Which measure can you trust on your data? Does S3E or SSS beat plain probability?"
SECTIONS = ("Rejection curve", "How many draws?", "Several runs", "Attach scores")

with page("evaluate", INTRODUCTION):
    run = choices.pick_run()
    part_of_run = selection.in_url() if selection.followed(run) is not None else None
    answer = st.container()
    first, second, third = st.columns(3)
    with first:
        against, lower = scores.pick_target(run)
    with second:
        tune_on = choices.other_run(
            "Tune α and the blend on", run, "tune_on", "This run, by cross-validation"
        )
    tip = charts.glossary(evaluation.COLUMNS[name] for name in STATISTICS)
    statistic = pick(
        third.selectbox,
        "Tune and test by",
        "statistic",
        STATISTICS,
        format_func=str.capitalize,
        help=tip,
    )
    part = evaluate.pick_part(run)

    result = None
    with answer, alerts(gentle=True), st.spinner("Tuning and testing…"):
        options = {"statistic": statistic, "lower_is_better": lower, "segments_of": part}
        result = remember(
            evaluation.evaluate, run, tune_on, against, selection=part_of_run, **options
        )
    if result:
        with answer:
            evaluate.answer(run, result)
        with st.expander("All measures, with a correction for trying so many", key="all_measures"):
            charts.chart(intervals(result.table, statistic), "intervals", credit=run)
            evaluate.main_table(run, result)
        with alerts():
            evaluate.saving(run, result)

    st.divider()
    section = pick_section(SECTIONS if result else SECTIONS[:0:-1])
    with alerts(gentle=True):
        if section == "Rejection curve" and result:
            evaluate.rejection(run, result)
        elif section == "How many draws?":
            evaluate.draws(run, result, against, lower, part_of_run)
        elif section == "Several runs":
            evaluate.several(run, against, statistic, lower, part_of_run)
        elif section == "Attach scores":
            scores.attach_scores(run)
