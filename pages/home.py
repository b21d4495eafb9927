import streamlit as st

from s3e_core.analysis.draws import showcase
from s3e_core.config.paths import EXAMPLES
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.home import example_contrast, show_runs
from s3e_core.dashboard.memory import remember, remember_scored
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.widgets import context, jobs, meanings
from s3e_core.meanings.corpus import default_meanings_alpha, segment_meanings
from s3e_core.store.run import Run

INTRODUCTION = (
    "Ask a model to translate a sentence many times, and its answers differ. If they are only "
    "worded differently, that is harmless. If they *mean* different things, a person should look. "
    "The doubt is that of a stand-in model, which is asked here, and not of the engine that made "
    "your file."
)

with page("home", INTRODUCTION, "Where is the model unsure of the meaning?"):
    example = remember(Run, EXAMPLES / "example")
    row = remember_scored(showcase, example)
    alpha = default_meanings_alpha(example, "embedding")  # at a saved one, it may not split
    with st.container(border=True):
        found = remember_scored(segment_meanings, example, row, alpha)
        meanings.show_meanings(found, can_pick=False)
        st.caption(f"A small model gave {example.settings.samples} German translations, or draws.")
    with st.container(horizontal=True):
        st.page_link(
            "pages/explorer.py",
            label="See these translations",
            icon=":material/scatter_plot:",
            query_params={"run": "example", "segment": str(row + 1), "meanings_alpha": str(alpha)},
        )
        if not Policy.current().read_only:
            st.page_link("pages/try.py", label="Try your own sentence", icon=":material/chat:")
            st.page_link("pages/new_run.py", label="Score a file", icon=":material/add_circle:")

    told = remember(Run, EXAMPLES / "example-context")
    st.subheader("Does context settle it?", anchor=False)
    with st.container(border=True):
        context.show_contrast(remember_scored(example_contrast, told), with_forks=False)
        st.caption(f"A chat model gave {told.settings.samples} French translations each way.")
    st.page_link(
        "pages/explorer.py",
        label="See the error that this context shows",
        icon=":material/scatter_plot:",
        query_params={"run": told.name, "segment": "5"},
    )

    st.subheader("Runs", anchor=False)
    jobs.watch()
    show_runs()
