import streamlit as st

from s3e_core.analysis.difficulty import difficulty, published
from s3e_core.dashboard import difficulty as views
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import open_run
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick, pick_section
from s3e_core.dashboard.widgets import choices, jobs
from s3e_core.store.memory import remember
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import language_name

INTRODUCTION = (
    "Which directions are hard to translate? XMI is how much seeing the source helps a model to "
    "write a sentence, in bits: one bit halves its guesswork. **Higher is easier**, and unlike an "
    "overlap score it can be compared across target languages."
)
CAVEAT = (
    "XMI's authors trained all their models on the same data. Here, XMI also reflects what each "
    "model happens to know: trust comparisons into one language most."
)
PUBLISHED = "Published: Europarl (2020)"  # no run can have this name
SECTIONS = ("Sentences", "All directions", "Into and out", "What goes with XMI?")

with page("difficulty", INTRODUCTION):
    name = pick(st.sidebar.selectbox, "Figures", "xmi", [PUBLISHED, *choices.run_names("xmi")])
    if not Policy.current().read_only:
        with st.expander("Measure your own languages or model"), alerts():
            views.new_xmi_run()
    jobs.watch(kind="xmi")

    run = None if name == PUBLISHED else open_run(name)
    result = remember(difficulty, run) if isinstance(run, XmiRun) else published()
    languages = {code: language_name(code) for code in result.languages}
    tip = "The language whose two directions are set against each other."
    pivot = result.hub or pick(
        st.sidebar.selectbox, "Into and out of", "pivot", languages, help=tip
    )
    answer = filter(None, (result.extremes(), result.summary(pivot)))
    st.info(literal(" ".join(answer)), icon=":material/translate:")
    for warning in result.warnings:
        st.warning(literal(warning))
    captions(*result.notes, CAVEAT if result.run else None)
    direction = views.overview(result)

    section = pick_section(SECTIONS if result.run else SECTIONS[1:])
    if section == "Sentences":
        views.sentences(result, direction)
    elif section == "All directions":
        views.directions(result)
    elif section == "Into and out":
        views.into_and_out(result, pivot)
    elif section == "What goes with XMI?":
        views.correlations(result, pivot)
