import streamlit as st

from s3e_core.analysis.draws import showcase
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import link, page
from s3e_core.dashboard.home import has_own_work, offer_import, show_runs
from s3e_core.dashboard.memory import shipped_example
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.widgets import context, meanings
from s3e_core.meanings.corpus import default_meanings_alpha, segment_contrast, segment_meanings
from s3e_core.store.memory import remember

INTRODUCTION = (
    "Ask a model to translate a sentence many times, and its answers differ. If they are only "
    "worded differently, that is harmless. If they *mean* different things, a person should look. "
    "If another engine made your translations, the doubt is still that of the model asked here."
)
SETTLED = 8  # the segment of the example with context that is shown

with page("home", INTRODUCTION, "Where is the model unsure of the meaning?"):
    if runs_lead := has_own_work():
        show_runs()
        st.subheader("One sentence, as an example", anchor=False)
    example = shipped_example("example")
    row = remember(showcase, example)
    alpha = default_meanings_alpha(example, "embedding")  # at a saved one, it may not split
    with st.container(border=True):
        found = remember(segment_meanings, example, row, alpha)
        meanings.show_meanings(found, can_pick=False)
        st.caption(f"A small model gave {example.settings.samples} German translations, or draws.")
    with st.container(horizontal=True):
        link(
            "explorer",
            "See these translations",
            run="example",
            segment=row + 1,
            meanings_alpha=alpha,
        )
        if not Policy.current().read_only:
            link("try", "Try your own sentence")
            link("new_run", "Score a file")

    told = shipped_example("example-context")
    st.subheader("Does context settle it?", anchor=False)
    with st.container(border=True):
        contrast = remember(segment_contrast, told, SETTLED - 1)
        assert contrast
        context.show_contrast(contrast, is_brief=True)
        st.caption(f"A chat model gave {told.settings.samples} French translations each way.")
    label = additions().wording("context_example", "See a sentence that stays open")
    with st.container(horizontal=True):
        link("explorer", "See these draws", run=told.name, segment=SETTLED)
        link("explorer", label, run=told.name, segment=5)

    if not runs_lead:
        show_runs()
    if not Policy.current().read_only:
        offer_import()
