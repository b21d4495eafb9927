import streamlit as st

from s3e_core.analysis.draws import SegmentView, contrast
from s3e_core.dashboard import jobs, text
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.memory import remember
from s3e_core.dashboard.run_list import show_runs
from s3e_core.paths import EXAMPLES
from s3e_core.store.columns import measure_table
from s3e_core.store.run import Run

INTRODUCTION = (
    "Ask a model to translate a sentence many times, and its answers differ. If they are only "
    "worded differently, that is harmless. If they *mean* different things, a person should look."
)
ALPHA = 3.0  # on sentences this short, the default α counts paraphrases as different

with page("home", INTRODUCTION, "Where is the model unsure of the meaning?"):
    example = remember(Run, EXAMPLES / "example")
    measures = measure_table(example, ALPHA)
    rows = remember(contrast, example, ALPHA)
    for column, kind, row in zip(
        st.columns(2, border=True), ("wording", "meaning"), rows, strict=True
    ):
        view = SegmentView.of(example, row)
        assert view is not None
        draws = view.texts("embedding", ALPHA).nlargest(4, "count")
        with column:
            st.markdown(f"**Unsure of the {kind}**")
            source, top = example.texts["source"][row], draws["text"].iloc[0]
            drawn = zip(draws["count"], draws["text"], strict=True)
            lines = [(f"{count}×", text.changed(draw, top, removed=False)) for count, draw in drawn]
            text.show_rows([("Source", text.plain(source)), *lines])
            left, right = st.columns(2)
            left.metric("Variety (plain entropy)", f"{measures['sequence_entropy'][row]:.1f}")
            right.metric("Doubt about meaning (S3E)", f"{measures['s3e_embedding'][row]:.1f}")
    st.caption(
        f"The most common of {example.settings.samples} German translations by a small model. Both "
        "sentences have about as much variety, but S3E counts translations that mean the "
        "same as one "
        f"(here with α = {ALPHA:g})."
    )
    with st.container(horizontal=True):
        st.page_link("pages/new_run.py", label="Score your own file", icon=":material/add_circle:")
        st.page_link(
            "pages/review.py", label="See what to review first", icon=":material/checklist:"
        )

    st.subheader("Runs", anchor=False)
    jobs.watch()
    show_runs()
