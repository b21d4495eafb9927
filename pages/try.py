import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.analysis.projection import classical
from s3e_core.dashboard import sentence, text
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.widgets import choices, context, draws, forms, jobs, meanings
from s3e_core.meanings.grouping import meanings_alpha
from s3e_core.meanings.segment import meanings_of
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.records.flags import FLAG_HELP, Flag

INTRODUCTION = (
    "What could this sentence mean to the model, and does its context settle it? "
    "It is translated 128 times, to find out."
)
EXAMPLE = "They are looking for a new plant."
WAITING = "Translating… The first try also fetches and loads the models, which can take minutes."

with page("try", INTRODUCTION):
    Policy.current().require_writable()
    if not (asked := sentence.ask()):
        st.page_link(
            "pages/try.py", label=f"For example: {EXAMPLE}", query_params={"text": EXAMPLE}
        )
        st.stop()
    source, translation, told, pair, settings = asked
    with st.spinner(WAITING):
        tried = sentence.tried(source, translation, told, pair, settings)
    compared, similarity = tried.compared, settings.similarities[0]
    explained = [FLAG_HELP[Flag(flag)] for flag in tried.flags]
    if not compared.draws.picks:
        st.info(text.literal(" ".join(["The model gave no draws.", *explained])))
        st.stop()

    usual = meanings_alpha(tried.plan.models["embedder"], similarity)
    alpha = choices.slide_meanings_alpha(usual, similarity)
    view = SegmentView.within(compared, 0, tried.plan.estimator)
    for finding in tried.findings if translation else ():
        st.warning(f"**{text.literal(finding.label)}.** {text.literal(finding.sentence)}")
    if translation and tried.caveat:
        st.info(tried.caveat)
    with st.container(border=True):
        if contrast := tried.contrast(alpha, similarity):
            context.show_contrast(contrast)
            found = contrast.within
        else:
            found = meanings_of(compared, source, pair.target, alpha, similarity)
            meanings.show_meanings(found)
            draws.show_other(view, found, pair.target, alpha)
            meanings.show_forks(found)
        if (own := view.distribution.hypothesis) is not None:
            label = "Your translation" if translation else "The model's choice"
            unshown = () if translation else tried.findings
            suspected = [("Suspected", text.plain(each.sentence)) for each in unshown]
            shown = (label, text.plain(view.distribution.texts[own]))
            text.show_rows([shown, *context.shifted_rows(compared, 0), *suspected])
    model, embedder = (tried.plan.models[role].id for role in ("model", "embedder"))
    used = f"{pair.names} by {model}, compared by {embedder}."
    text.captions(*explained, used, *tried.plan.notes)
    layout = classical(compared.distances[similarity]), "Close points are alike"
    key = str(hash((source, translation, told, pair, model, embedder)))
    if contrast:
        st.markdown("**The draws with context**")
    credit = f"{tried.plan.manifest(tried.corpus).signature()}|meanings_alpha:{alpha:g}"
    picked = draws.picked_in(view, found)
    draws.show_branches(view, found, picked, pair.target, credit)
    left, right = st.columns(2)
    with left:
        draws.show_map(view, found, picked, layout, credit)
    with right:
        draws.show_list(view, picked)

    with st.expander("Keep this as a run"), alerts():
        name = forms.pick_name(tried.corpus, "try_name")
        if st.button("Keep it", disabled=not name) and name:
            jobs.start(name, ScoringSpec(tried.corpus, pair, tried.plan.settings))
            st.session_state[f"kept_{key}"] = name
        if started := st.session_state.get(f"kept_{key}"):
            jobs.watch(started)
