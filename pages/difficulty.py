import streamlit as st

from s3e_core.analysis.difficulty import published
from s3e_core.dashboard import difficulty as views
from s3e_core.dashboard import difficulty_forms as forms
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick, pick_section
from s3e_core.dashboard.widgets import choices, jobs
from s3e_core.text.languages import language_name

INTRODUCTION = (
    "Which directions are hard to translate, and in which words? XMI is how much seeing the source "
    "helps a model to write a sentence, in bits: one bit halves its guesswork. "
    "**Higher is easier.**"
)
CAVEAT = (
    "XMI's authors trained all their models on the same data. Here, XMI also reflects what each "
    "model happens to know: trust comparisons into one language most."
)
PUBLISHED = "Published: Europarl (2020)"  # no run can have this name
EXAMPLE = "example-xmi"
OF_MEANS = ("All directions", "Into and out", "What goes with XMI?")

with page("difficulty", INTRODUCTION):
    names = [*choices.run_names("xmi"), PUBLISHED]
    name = pick(st.sidebar.selectbox, "Figures", "xmi", names, EXAMPLE, ("line", "less"))
    is_writable = not Policy.current().read_only
    top = st.container()  # filled later, so that the form is there even if a run can't be opened
    if is_writable:
        with st.expander("Measure your own languages or model"), alerts():
            forms.new_xmi_run()
    jobs.watch(kind="xmi")

    result = published() if name == PUBLISHED else views.opened(name)
    languages = {code: language_name(code) for code in result.languages}
    tip = "The language whose two directions are set against each other."
    pivot = result.hub or pick(
        st.sidebar.selectbox, "Into and out of", "pivot", languages, help=tip
    )
    with top:
        answer = filter(None, (result.extremes(), result.summary(pivot)))
        st.info(literal(" ".join(answer)), icon=":material/translate:")
        for warning in result.warnings:
            st.warning(literal(warning))
        is_example = bool(result.run) and workspace().is_example(name)
        captions(result.models, "The example's text is model-written." * is_example, *result.notes)
        direction = views.overview(result)

    sections = ["Sentences", "Against S3E", *OF_MEANS] if result.run else [*OF_MEANS]
    sections += ["Add a language"] * (bool(result.run) and is_writable and not is_example)
    section = pick_section(sections)
    if section == "Sentences":
        views.sentences(result, direction)
    elif section == "Against S3E":
        with alerts(gentle=True):
            views.against_s3e(result, direction)
    elif section == "All directions":
        views.directions(result)
    elif section == "Into and out":
        views.into_and_out(result, pivot)
    elif section == "What goes with XMI?":
        views.correlations(result, pivot)
    elif section == "Add a language":
        forms.add_language(result.measured())
    captions(CAVEAT if result.run else None)
