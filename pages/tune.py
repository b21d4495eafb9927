import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.columns import plain_entropy_notes
from s3e_core.analysis.draws import RunView, SegmentView, splitting_with_alpha
from s3e_core.analysis.evaluation import save_alpha, save_meanings_alpha
from s3e_core.analysis.tuning import correlation_profile
from s3e_core.dashboard.figures import alpha as figures
from s3e_core.dashboard.figures.draws import similarity_matrix
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick
from s3e_core.dashboard.widgets import charts, choices, meanings
from s3e_core.dashboard.widgets.scores import pick_target
from s3e_core.meanings.corpus import run_meanings_alpha, segment_meanings
from s3e_core.measures.catalog import label, scaled
from s3e_core.store.memory import remember

INTRODUCTION = (
    "Where does wording end and meaning begin? Raise the α of meanings, and the meanings below "
    "split into wordings. Look for where paraphrases merge and different meanings stay apart."
)
RANKS = {"climb": "Change", "by_s3e": "By S3E", "by_entropy": "By entropy", "source": "Source"}

with page("tune", INTRODUCTION):
    run = choices.pick_run()
    row = choices.pick_segment(run, best=splitting_with_alpha)
    similarity = choices.pick_similarity(run)
    is_writable, named = not Policy.current().read_only, choices.similarity_label(similarity)
    own = run_meanings_alpha(run, similarity)
    meanings_alpha = choices.slide_meanings_alpha(own, similarity, sidebar=False)
    if is_writable and st.button(
        literal(f"Save {meanings_alpha:g} as the α of meanings for {named}"),
        key=f"save_meanings_{run.name}",
        help="All that tells the run's meanings apart follows it. S3E and SSS stay as they are.",
    ):
        save_meanings_alpha(run, meanings_alpha, similarity)
        st.rerun()
    if view := SegmentView.of(run, row, similarity):
        found = segment_meanings(run, row, meanings_alpha, similarity)
        with st.container(border=True):
            meanings.show_meanings(found, can_pick=False)
    choices.show_segment(run, row, under_meanings=bool(view))

    st.subheader("S3E and SSS", anchor=False)
    alpha = choices.alpha_slider(run, similarity, sidebar=False)
    if is_writable and st.button(
        literal(f"Save α = {alpha:g} for {named}"),
        key=f"save_{run.name}",
        help="S3E and SSS follow it, on every page and in exports. The meanings stay as they are.",
    ):
        with alerts():
            save_alpha(run, alpha, similarity)
            st.rerun()
    captions(*plain_entropy_notes(run, alpha, similarity=similarity))
    whole = RunView(run, similarity, alpha)

    if view:
        left, right = st.columns(2)
        with left:
            st.markdown(f"**This segment**: {whole.describe(row)}")
            curves = figures.segment_curves(view.curves(similarity), whole.limits(row), alpha)
            charts.chart(curves, "curves")
        with right:
            st.markdown("**Its draws' similarities**, scaled by α")
            matrix = view.matrix(similarity, alpha, found.meanings)
            charts.chart(similarity_matrix(matrix, found.meanings), "matrix", alpha)
    else:
        st.info("This segment has no draws to show.")

    left, right = st.columns(2)
    with left:
        st.markdown("**The segments with draws.** The line is this one.")
        charts.chart(figures.distribution(whole.s3e, row), "distribution", alpha)
    with right:
        st.markdown("**Ranks against plain entropy.** 1 is the most uncertain.")
        moved = whole.movers()
        if moved.empty:
            st.info("Plain entropy needs draws with probabilities, and this run has none.")
        else:
            orders = {"Climbers": moved, "Fallers": moved[::-1]}
            shown = pick(
                st.radio,
                "Show",
                "movers",
                list(orders),
                horizontal=True,
                label_visibility="collapsed",
            )
            choices.segment_table(
                orders[shown].head(25), f"movers_{shown}", column_config=RANKS, height=285
            )

    st.subheader("Against quality", anchor=False)
    with alerts(gentle=True):
        first, second = st.columns(2)
        with first:
            against, lower = pick_target(run)
        with second:
            names = [m.name for m in scaled(similarity)[::-1]]
            measure = choices.pick_measure("Measure", "measure", names)
        target = remember(targets.find_target, run, against, lower)
        left, right = st.columns(2)
        with left:
            measured = label(measure), whole.measures[measure].to_numpy()
            quality = target.label, target.scores
            choices.segment_scatter(run, row, (measured, quality), "quality", alpha)
        with right:
            profile = remember(correlation_profile, run, similarity, against, lower)
            charts.chart(figures.correlation_curves(profile, alpha), "profile")
        captions(
            *target.notes,
            "Higher ρ is a better predictor. An α picked by eye here is tuned on this very "
            "data; Evaluate holds data out.",
        )
