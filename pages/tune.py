import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.draws import SegmentView, movers
from s3e_core.analysis.tuning import correlation_profile, save_alpha
from s3e_core.dashboard import charts, choices
from s3e_core.dashboard.figures import alpha as figures
from s3e_core.dashboard.figures.draws import similarity_matrix
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import remember
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions
from s3e_core.measures.catalog import label, scaled
from s3e_core.store.columns import measure_table

INTRODUCTION = (
    "At a low α, nearly all translations count as the same. At a high α only "
    "identical ones do, and "
    "S3E becomes plain entropy. Look for the α at which paraphrases merge and "
    "different meanings stay apart."
)
RANKS = {"climb": "Change", "by_s3e": "By S3E", "by_entropy": "By entropy", "source": "Source"}

with page("tune", INTRODUCTION):
    run = choices.pick_run()
    row = choices.pick_segment(run)
    similarity = choices.pick_similarity(run)
    alpha = choices.alpha_slider(run, sidebar=False)
    if not Policy.current().read_only:
        st.sidebar.button(
            f"Save α = {alpha:g} for this run", on_click=save_alpha, args=(run, alpha)
        )
    measures = measure_table(run, alpha)
    values = {m.curve: measures[m.name].to_numpy() for m in scaled(similarity)}
    s3e = values["s3e"]

    choices.show_segment(run, row)
    if view := SegmentView.of(run, row, similarity):
        left, right = st.columns(2)
        with left:
            shown = ", ".join(f"{k.upper()} {v[row]:.2f}" for k, v in values.items() if v[row] >= 0)
            st.markdown(f"**This segment**: {shown}")
            plain = {
                "s3e": measures["sequence_entropy"][row],
                "sss": measures["surprisal_total"][row],
            }
            charts.chart(figures.segment_curves(view.curves(similarity), plain, alpha), "curves")
        with right:
            st.markdown("**Its draws' similarities**, scaled by α")
            charts.chart(similarity_matrix(view.matrix(similarity, alpha)), "matrix")
    else:
        st.info("This segment has no draws to show.")

    left, right = st.columns(2)
    with left:
        st.markdown("**All segments.** The line is this one.")
        charts.chart(figures.distribution(s3e, "S3E", s3e[row]), "distribution")
    with right:
        st.markdown("**Ranks against plain entropy.** 1 is the most uncertain.")
        moved = movers(run, measures, similarity)[list(RANKS)]
        if moved.empty:
            st.info("Plain entropy needs draws with probabilities, and this run has none.")
        else:
            for tab, (name, part) in zip(
                st.tabs(["Climbers", "Fallers"]),
                {"up": moved, "down": moved[::-1]}.items(),
                strict=True,
            ):
                with tab:
                    choices.segment_table(
                        part.head(25), f"movers_{name}", column_config=RANKS, height=285
                    )

    st.subheader("Against quality", anchor=False)
    with alerts(gentle=True):
        first, second = st.columns(2)
        against = first.selectbox(
            "Quality",
            targets.target_names(run) or ["quality"],
            format_func=lambda name: targets.describe(run, name),
        )
        with second:
            measure = choices.pick_measure("Measure", [m.name for m in scaled(similarity)[::-1]])
        target = remember(targets.find_target, run, against)
        left, right = st.columns(2)
        with left:
            titles = (label(measure), target.name)
            scatter = figures.scatter(
                measures[measure].to_numpy(), target.values, run.texts["source"], titles, row
            )
            charts.selectable(scatter, "quality", lambda point: choices.choose(segment=point[0]))
        with right:
            profile = remember(correlation_profile, run, similarity, against)
            charts.chart(figures.correlation_curves(profile, alpha), "profile")
        captions(
            *target.notes,
            "Higher ρ is a better predictor. An α picked by eye here is tuned on this very "
            "data; Evaluate holds data out.",
        )
