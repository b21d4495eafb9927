import streamlit as st

from s3e_core.analysis.comparison import compare, measures_of_doubt_first
from s3e_core.analysis.pooled import tally
from s3e_core.dashboard import selection, two_models
from s3e_core.dashboard.figures.two_models import quadrants
from s3e_core.dashboard.frame import alerts, link, page
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import choose, chosen
from s3e_core.dashboard.widgets import charts, choices
from s3e_core.store.memory import remember

INTRODUCTION = (
    "Is a sentence ambiguous, or only hard for one model? If both are torn alike, the source may "
    "be ambiguous. If they disagree, one may not know it. These are weak hints: read the meanings."
)

with page("two_models", INTRODUCTION):
    run = choices.pick_run()
    rows = selection.followed(run)
    answer = st.container()
    left, right = st.columns(2)
    with left:
        other = two_models.pick_other(run)
    if other is None:
        answer.info("Choose a second run of the same sources, or score them with another model.")
        link("two_models", "See it on the example", run="example")
        st.stop()
    with right:
        offered = remember(measures_of_doubt_first, run, other)
        resets = ("alpha", "segment", "order")
        name = choices.pick_measure("Measure", "compare_measure", offered, resets=resets)
    systems, measure, names = (
        two_models.pick_systems(run, other),
        run.measures[name],
        [run.name, other.name],
    )
    alpha = choices.alpha_slider(run, measure.similarity) if measure.has_alpha else None
    result = remember(
        compare, run, other, name, alpha, systems, None if rows is None else tuple(rows)
    )

    segments, pooled, headline = result.segments, None, answer.empty()
    with answer, alerts(gentle=True):
        pooled = two_models.pooled_or_offer(run, other)
    if pooled:
        segments = pooled.beside(segments, list(segments.index) if systems else rows)
    said = tally(segments["verdict"]) if pooled else result.quadrants or result.summary
    headline.info(literal(said), icon=":material/compare_arrows:")

    left, right = st.columns(2, gap="large")
    picture = left.container()
    with left:
        listed = two_models.pick_listed(segments, names, name == offered[0])
        two_models.show_table(listed, result, names, measure.label)
    first = (listed if len(listed) else segments).index[0]
    row = chosen("segment", int(first) + 1, segments.index + 1) - 1
    pool = pooled.pool(row) if pooled else None
    with picture:
        figure = quadrants(result, segments.get("verdict"), names, measure, row)
        charts.selectable(
            figure, "quadrants", lambda at: choose(segment=at[0]), alpha, credit=result.signatures
        )
        captions(result.warning)
    with right, st.container(border=True, key="sentence"):
        two_models.show_sentence(segments.loc[row], pool, names, measure.label)
        if pooled and pool:
            two_models.show_map(pool, names, pooled.signatures)
        link("explorer", f"Explore segment {row + 1}", run=run.name, segment=row + 1)
    captions(*(line for line in (result.quadrants, result.summary) if line != said))
