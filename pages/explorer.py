import streamlit as st

from s3e_core.analysis.draws import SegmentView, segment_scores
from s3e_core.dashboard import explorer, text
from s3e_core.dashboard.figures.draws import similarity_matrix
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.url import pick_view
from s3e_core.dashboard.widgets import charts, choices, context, jobs, meanings
from s3e_core.meanings.corpus import run_meanings_alpha, segment_meanings

INTRODUCTION = "Between which meanings is the model torn, and over which word?"
VIEWS = {
    "segment": "This segment",
    "all": "All segments",
    "glossary": "Ambiguous words",
    "questions": "Questions",
}

with page("explorer", INTRODUCTION):
    run = choices.pick_run()
    row = choices.pick_segment(run)
    similarity = choices.pick_similarity(run)
    meanings_alpha = choices.slide_meanings_alpha(run_meanings_alpha(run, similarity), similarity)
    alpha = choices.alpha_slider(run, similarity)
    shown = pick_view("View", "view", VIEWS, resets=("page",))
    if shown == "all":
        explorer.show_segments(run, row, similarity, alpha)
        st.stop()
    if shown == "glossary":
        explorer.show_glossary(run, similarity, meanings_alpha)
        st.stop()
    if shown == "questions":
        explorer.show_questions(run, similarity, meanings_alpha)
        st.stop()

    view = SegmentView.of(run, row, similarity)
    scores = segment_scores(run, row, similarity, alpha)
    if view is None:
        choices.show_segment(run, row, scores)
        st.info("This segment has no draws, and meanings need them.")
        jobs.offer_draws(run, row)
        context.offer_try(run, row)
        st.stop()
    found = segment_meanings(run, row, meanings_alpha, similarity)
    with st.container(border=True):
        picked = meanings.show_meanings(found)
        meanings.show_forks(found, picked)
        if found.splits:
            explorer.explain_no_source_words(run)
    choices.show_segment(run, row, scores, under_meanings=True)
    context.offer_try(run, row)

    layout = explorer.map_layout(run, row, similarity, view.compared.distances[similarity])
    key = f"{run.name}_{row}_{similarity}"
    meanings.show_draws(view, found, picked, similarity, alpha, meanings_alpha, layout, key)
    with st.expander("Similarity between the texts"):
        text.captions("Before α is applied. A bright block holds texts that are alike.")
        matrix = view.matrix(similarity, 0, found.meanings)
        charts.chart(
            similarity_matrix(matrix, found.meanings, from_zero=False), "matrix", credit=run
        )
