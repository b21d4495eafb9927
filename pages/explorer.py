import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import explorer, segment, selection, text
from s3e_core.dashboard.figures.draws import similarity_matrix
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.url import pick_view
from s3e_core.dashboard.widgets import charts, choices, context, draws, jobs, meanings
from s3e_core.meanings.corpus import run_meanings_alpha, segment_contrast, segment_meanings

INTRODUCTION = "Between which meanings is the model torn, and over which word?"
VIEWS = {
    "segment": "This segment",
    "glossary": "Ambiguous words",
    "questions": "Questions",
}

with page("explorer", INTRODUCTION):
    run = choices.pick_run()
    row = selection.step_through(run)
    similarity = choices.pick_similarity(run)
    meanings_alpha = choices.slide_meanings_alpha(run_meanings_alpha(run, similarity), similarity)
    alpha = choices.alpha_slider(run, similarity)
    shown = pick_view("View", "view", VIEWS, resets=("page",))
    if shown == "glossary":
        explorer.show_glossary(run, similarity, meanings_alpha)
        st.stop()
    if shown == "questions":
        explorer.show_questions(run, similarity, meanings_alpha)
        st.stop()

    whole, run = run, run.fullest(row)
    if run is not whole:
        st.caption(f"This segment has its {run.settings.samples:,} draws, and all are shown here.")
    if (view := SegmentView.of(run, row, similarity)) is None:
        segment.show_texts(whole, row, view, similarity)
        segment.show_figures(run, row, similarity, alpha, meanings_alpha)
        st.info("This segment has no draws, and meanings need them.")
        jobs.offer_draws(run, row)
        st.stop()
    contrast = segment_contrast(run, row, meanings_alpha, similarity)
    found = contrast.within if contrast else segment_meanings(run, row, meanings_alpha, similarity)
    picked = draws.picked_in(view, found)
    credit = f"{run.signed()}|meanings_alpha:{meanings_alpha:g}|grouped_by:{similarity}"

    left, right = st.columns(2, gap="medium")
    with left, st.container(key="meanings"):
        if told := context.rows(run, row)[:1]:
            text.show_rows(told)
        meanings.show_source(found, has_focus=True)
        st.markdown(text.literal((contrast or found).summary))
        meanings.show_bars(found, True, contrast.without if contrast else None)
        draws.show_other(view, found, run.pair.target, meanings_alpha)
        segment.show_figures(run, row, similarity, alpha, meanings_alpha)
        if told and not contrast:
            segment.offer_contrast(run, row)
        if found.splits:
            explorer.explain_no_source_words(run)
    with right:
        layout = explorer.map_layout(run, row, similarity, view.compared.distances[similarity])
        draws.show_map(view, found, picked, layout, credit)
    draws.show_branches(view, found, picked, run.pair.target, credit)
    left, right = st.columns(2, gap="medium")
    with left:
        draws.show_list(view, picked)
    with right:
        segment.show_texts(whole, row, view, similarity)
        meanings.show_forks(found)
    with st.expander("Similarity between the texts"):
        text.captions("Before α is applied. A bright block holds texts that are alike.")
        matrix = view.matrix(similarity, 0, found.meanings)
        picture = similarity_matrix(matrix, found.meanings, from_zero=False)
        charts.chart(picture, "matrix", credit=[credit])
