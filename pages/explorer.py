import streamlit as st

from s3e_core.analysis.draws import SegmentView, overview
from s3e_core.dashboard import charts, choices, projector, text
from s3e_core.dashboard.figures import draws as figures
from s3e_core.dashboard.frame import page

INTRODUCTION = (
    "Click a segment to see its draws: the translations that the model gave when asked many times. "
    "One cloud of points is one meaning; separate clouds are rival meanings."
)
LABELS = {"s3e": "S3E", "sss": "SSS", "sequence_entropy": "Plain entropy", "quality": "Quality"}
TEXTS = {"source": "Source", "hypothesis": "Translation"}

with page("explorer", INTRODUCTION):
    run = choices.pick_run()
    row = choices.pick_segment(run)
    similarity = choices.pick_similarity(run)
    alpha = choices.alpha_slider(run)

    query = st.text_input(
        "Search",
        placeholder="Search sources, translations, ids and flags",
        label_visibility="collapsed",
        icon=":material/search:",
    )
    columns = charts.numbers(LABELS) | {"distinct": "Distinct draws", "flags": "Flags"}
    columns |= {
        name: st.column_config.TextColumn(label, width=270) for name, label in TEXTS.items()
    }
    table = overview(run, similarity, alpha, query)
    choices.segment_table(
        table,
        f"segments_{run.name}_{query}",
        column_config=columns,
        height=min(215, 38 + 35 * max(len(table), 1)),
    )
    choices.show_segment(run, row)

    view = SegmentView.of(run, row, similarity)
    if view is None:
        st.info("This segment has no draws to show.")
        st.stop()
    texts = view.texts(similarity, alpha)
    left, right = st.columns(2)
    with left:
        points, method = projector.points(run, row, similarity, view.compared.distances[similarity])
        picked = charts.selectable(
            figures.draw_map(texts, points), f"map_{run.name}_{row}_{similarity}"
        )
        st.caption(
            f"{method}. Larger points were drawn more often. Click one, or take the lasso from "
            "the chart's toolbar, to list them."
        )
    with right:
        best = view.best_draw(similarity, alpha)
        base = (
            best
            if view.distribution.hypothesis is None
            else view.distribution.texts[view.distribution.hypothesis]
        )
        st.markdown("**The draw of least SSS** (the MBR choice)")
        text.show_rows([("", text.changed(best, base))])
        listed = texts[
            texts.index.isin([place for (place,) in picked]) if picked else texts["count"] > 0
        ]
        st.markdown(
            f"**{len(listed)} {'selected' if picked else 'distinct draws'}**, with their "
            "differences from the translation"
        )
        with st.container(height=310, border=False):
            listed = listed.sort_values("count", ascending=False, kind="stable")
            text.show_rows(
                (f"{n}×", text.changed(draw, base))
                for n, draw in zip(listed["count"], listed["text"], strict=True)
            )

    st.markdown("**Similarity between the texts**, before α. A bright block says one thing.")
    charts.chart(figures.similarity_matrix(view.matrix(similarity, 0), from_zero=False), "matrix")
