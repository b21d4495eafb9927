import streamlit as st

from s3e_core.analysis.difficulty import difficulty, published
from s3e_core.dashboard import charts, choices, jobs
from s3e_core.dashboard.figures import difficulty as figures
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import open_run, remember
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.xmi_form import new_xmi_run
from s3e_core.languages import language_name
from s3e_core.store.xmi_run import XmiRun

INTRODUCTION = (
    "XMI is how many bits the source saves the model on each sentence: the cost of writing it from "
    "nothing (H_LM) less the cost of translating it (H_MT). **Higher is easier.** Unlike BLEU, it "
    "can be compared across target languages."
)
CAVEAT = (
    "The paper trained its language models and translators on the same data. These weren't, so XMI "
    "also reflects what each model happens to know: trust comparisons into one language most."
)
PUBLISHED = "Published: Europarl (2020)"  # no run can have this name
BITS = {"xmi": "XMI", "h_lm": "H_LM", "h_mt": "H_MT"}

with page("difficulty", INTRODUCTION):
    names = [PUBLISHED, *choices.run_names("xmi")]
    name = st.sidebar.selectbox(
        "Figures", names, **choices.in_url("xmi", PUBLISHED, names.__contains__)
    )
    with st.expander("Measure your own languages or model"), alerts():
        new_xmi_run()
    jobs.watch(kind="xmi")

    run = None if name == PUBLISHED else open_run(name)
    result = remember(difficulty, run) if isinstance(run, XmiRun) else remember(published)
    table = result.table
    if result.run:
        captions(*result.notes, CAVEAT)
    else:
        st.info(literal(" ".join(result.notes)))
    for warning in result.warnings:
        st.warning(literal(warning))
    languages = sorted(
        {*table["src"], *table["tgt"]}, key=lambda code: (code != "en", language_name(code))
    )
    pivot = st.sidebar.selectbox("Pivot language", languages, format_func=language_name)

    left, right = st.columns([3, 1])
    with left:
        quantity = st.radio(
            "Show",
            [q for q in figures.QUANTITIES if q in table],
            format_func=figures.QUANTITIES.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
        )
        picked = charts.selectable(figures.matrix(table, quantity, languages), f"matrix_{name}")
        st.caption("Click a cell for its two terms. An empty cell was not measured.")
    source, target = picked[0] if picked else table.loc[0, ["src", "tgt"]]
    cell = table.set_index(["src", "tgt"]).loc[source, target]
    with right.container(border=True):
        st.markdown(f"**{language_name(source)} to {language_name(target)}**")
        for term, label in BITS.items():
            st.metric(f"{label}, bits a sentence", f"{cell[term]:.1f}")
            if result.run:
                st.caption(f"95%: {cell[f'{term}_low']:.1f} to {cell[f'{term}_high']:.1f}")
    if result.run:
        sentences = result.run.sentences(source, target).sort_values("xmi")
        columns = charts.numbers(BITS, "%.1f") | {"source": "Source", "reference": "Reference"}
        for tab, part in zip(
            st.tabs(["Hardest sentences", "Easiest sentences"]),
            (sentences, sentences[::-1]),
            strict=True,
        ):
            with tab:
                charts.table(part.head(10), column_config=columns, column_order=list(columns))
        captions("Short sentences have few bits to save, so they tend to come out as hardest.")

    st.subheader(f"Into and out of {language_name(pivot)}", anchor=False)
    paired = result.around(pivot)
    st.markdown(
        literal(
            result.summary(pivot) or "No language was measured in both directions with this one."
        )
    )
    if len(paired):
        left, right = st.columns([3, 2])
        with left:
            charts.chart(figures.into_and_out(paired, pivot), "paired")
        with right:
            charts.chart(figures.differences(paired), "differences")

    st.subheader("What goes with XMI?", anchor=False)
    if "bleu" in table:
        charts.chart(figures.against_bleu(table), "bleu")
    statistic = st.radio(
        "Correlation", ("spearman", "pearson"), format_func=str.capitalize, horizontal=True
    )
    correlations = result.correlation_table(pivot, statistic)
    charts.table(correlations, height="content")
    st.caption(
        "A star marks p < 0.05 after Bonferroni's correction for the tests in its "
        "column. A dash is a constant feature, or fewer than four directions."
    )
    charts.downloads(table, "xmi", [result.run.signature] if result.run else result.notes)
