import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.evaluation import evaluate
from s3e_core.dashboard import charts, choices, experiments
from s3e_core.dashboard.figures.evaluation import intervals
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import remember
from s3e_core.dashboard.text import captions, literal
from s3e_core.measures.catalog import label

INTRODUCTION = (
    "Can the scores be trusted on your data? Each measure is set against quality. The sign is "
    "turned, so a higher correlation always means a better predictor."
)
NUMBERS = {
    "spearman": "Spearman",
    "pearson": "Pearson",
    "kendall": "Kendall",
    "low": "95% from",
    "high": "to",
    "gain": "Gain on baseline",
    "p": "p",
}
SECTIONS = (
    "Rejection curve",
    "How many draws?",
    "Compare two runs",
    "Several runs",
    "Attach scores",
)

with page("evaluate", INTRODUCTION):
    run = choices.pick_run()
    first, second, third = st.columns(3)
    extra = remember(targets.numeric_columns, run)
    names = list(dict.fromkeys([*(targets.target_names(run) or ["quality"]), *extra]))
    against = first.selectbox(
        "Against", names, format_func=lambda name: targets.describe(run, name)
    )
    lower = first.checkbox("Lower is better, as with HTER")
    with second:
        tune_on = choices.other_run(
            "Tune α and the blend on", run, "tune_on", "This run, by cross-validation"
        )
    statistic = third.selectbox(
        "Tune and test by", ("spearman", "pearson"), format_func=str.capitalize
    )

    result = None
    with alerts(gentle=True), st.spinner("Tuning and resampling…"):
        result = remember(
            evaluate, run, tune_on, against, statistic=statistic, lower_is_better=lower
        )
    if result:
        st.info(literal(result.verdict), icon=":material/gavel:")
        captions(*result.notes)
        charts.chart(intervals(result.table, statistic), "intervals")
        table = result.table.assign(measure=result.table["measure"].map(label))
        table = table[["measure", "alpha", *NUMBERS, "n", "tuned"]]
        labels = {"measure": "Measure", "alpha": "α", "tuned": "Tuned"}
        charts.table(table, column_config=charts.numbers(NUMBERS, "%.3f") | labels)
        st.caption(
            "p is from a paired bootstrap against the best baseline, with Holm's correction "
            "over the tuned rows and source distance."
        )
        charts.downloads(table, f"{run.name}-evaluation", [run.signature])
        with alerts():
            experiments.saving(run, result)

    st.divider()
    sections = SECTIONS if result else SECTIONS[:0:-1]
    section = st.segmented_control(
        "More", sections, default=sections[0], label_visibility="collapsed", key="section"
    )
    with alerts(gentle=True):
        if section == "Rejection curve" and result:
            experiments.rejection(result)
        elif section == "How many draws?":
            experiments.draws(run, result, against, lower)
        elif section == "Compare two runs":
            experiments.comparison(run)
        elif section == "Several runs":
            experiments.several(run, against, statistic, lower)
        elif section == "Attach scores":
            experiments.labelling(run)
