from functools import partial
from pathlib import Path

import streamlit as st

from s3e_core.analysis.targets import describe
from s3e_core.analysis.tuning import save_blend
from s3e_core.dashboard import cards, charts, choices, jobs
from s3e_core.dashboard.figures.evaluation import error_caught
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import remember_scored
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.review import handoff
from s3e_core.review import queue as review

INTRODUCTION = (
    "Say how much a person can read, and get the segments most likely to be wrong. The darker a "
    "word, the more often the model chose another: point at it to see which."
)
PAGE_SIZE = 10

with page("review", INTRODUCTION):
    run = choices.pick_run()
    alpha = choices.alpha_slider(run)
    first, second, third = st.columns(3)
    unit = first.selectbox("Budget", ("A share of the words", "A number of words"))
    with third:
        measure = choices.pick_measure("Rank by", review.rankings(run, alpha).columns)
    ranking = review.rank(run, measure, alpha, remember_scored(review.checked, run))
    if unit == "A number of words":
        queue = ranking.queue(words=second.number_input("Source words", 1, value=2000, step=100))
    else:
        queue = ranking.queue(share=second.slider("Share", 1, 100, 15, format="%d%%") / 100)

    marks = run.annotations.marks
    marked = queue.index.isin(list(marks)).sum()
    st.info(literal(f"{ranking.describe(queue)} Marked so far: {marked:,}."))
    captions(review.stand_in_note(run))
    with st.container(horizontal=True):
        for kind in handoff.review_formats(run):
            is_table = kind.name in handoff.TABLES
            suffix = kind.suffixes[0] if is_table else Path(run.manifest.input.name).suffix
            content = partial(handoff.review_file, run, queue, measure, suffix)
            st.download_button(
                kind.label if is_table else f"{kind.label}, marked for review",
                content,
                f"{run.name}-review{suffix}",
                icon=":material/download:",
                on_click="ignore",
            )

    if labels := review.independent_labels(run):
        name, quality = labels
        with st.expander(literal(ranking.describe_catch(queue, quality))):
            share = queue["words"].sum() / max(ranking.words, 1)
            charts.chart(error_caught(ranking.caught(quality), share), "caught")
            captions(
                f"A segment's error is how far its {describe(run, name)} lies below the best.",
                "If the blend was fitted on these labels, this flatters it."
                if measure == "blend"
                else None,
            )
    if not Policy.current().read_only:
        with st.expander("Improve the ranking", expanded=not run.settings.samples), alerts():
            if "model" in run.manifest.models and run.settings.samples < 128:
                wanted = 32 if run.settings.samples < 32 else 128
                st.caption(
                    "Draws shade the doubtful words. The most doubtful segments get theirs first."
                )
                if st.button(f"Go up to {wanted} draws"):
                    jobs.resume(run, samples=wanted)
                jobs.watch(run.name)
            donor = choices.other_run(
                "Use the blend that was saved, on Evaluate, with", run, "donor"
            )
            if donor and st.button("Use it"):
                save_blend(run, donor.annotations.tuning.blend)
                st.rerun()

    shown = queue[~queue["repeat"]]
    listing = st.container()
    pages = max(1, -(-len(shown) // PAGE_SIZE))
    start = PAGE_SIZE * (
        st.number_input(f"Page, of {pages}", 1, pages, width=160) - 1 if pages > 1 else 0
    )
    with listing:
        for place, segment in enumerate(shown[start : start + PAGE_SIZE].itertuples(), start + 1):
            cards.card(run, segment, place, marks.get(segment.Index), alpha)
