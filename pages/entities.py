import streamlit as st

from s3e_core.analysis import entities
from s3e_core.dashboard import text
from s3e_core.dashboard.figures.evaluation import recall_bars
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.url import choose, chosen, in_url
from s3e_core.dashboard.widgets import charts, choices, forms, jobs
from s3e_core.measures.catalog import label
from s3e_core.store.memory import remember

INTRODUCTION = "Which names is the model unsure of? Those need checking."
COLUMNS = {
    "entity": st.column_config.Column("Name", width=165),
    "share": st.column_config.ProgressColumn(
        "Draws with it",
        help="A draw is one translation that the model gave, when asked for the same source many "
        "times. For a name in several segments, each share is the mean over them.",
        format="%.0f%%",
        min_value=0,
        max_value=100,
        width=110,
    ),
    "stand_ins": st.column_config.Column("What the other draws have", width=460),
    "segments": st.column_config.Column("Segments", width=75),
    "side": "In the",
}
IN_FULL = {"rivals": "Other spellings", "instead": "Other names", "type": "Type"}

with page("entities", INTRODUCTION):
    run = choices.pick_run()
    if "entities" not in run.settings.similarities:
        st.info(
            "This run has no entities yet. They are found in the stored draws, with no new "
            "sampling."
        )
        if Policy.current().read_only:
            st.stop()
        tagger = forms.pick_model_of("entities", run.pair)
        with alerts():
            if st.button("Add entities", type="primary"):
                jobs.resume(run, similarities=(*run.settings.similarities, "entities"), ner=tagger)
        jobs.watch(run.name)
        st.stop()
    if not run.finished:
        jobs.watch(run.name)

    with st.spinner("Gathering the entities…"):
        found = remember(entities.corpus_entities, run)
    if found.empty:
        st.info("The tagger found no entities in this run's translations or references.")
        st.stop()
    answer = st.container()
    everything = not found["is_name"].all() and st.toggle(
        "Include words that may not be names",
        help="The tagger also marks dates, numbers and ordinary words. They are left out unless "
        "the source has a name that they could translate.",
        **in_url("all_entities", False),
    )
    names = entities.least_stable(found, names_only=not everything)
    name = chosen("name", None, set(names["entity"]))
    opening = name or next(iter(names["entity"]), found["entity"].iloc[0])
    rows = entities.rows_with(found, opening)
    row = choices.pick_segment(run, rows[0])
    alpha = choices.alpha_slider(run, "entities")

    def open_name(position: int) -> None:
        clicked = names["entity"][position]
        choose(name=clicked, segment=entities.rows_with(found, clicked)[0] + 1)

    answer.markdown(text.literal(entities.describe(names)))
    if len(names):
        shown = entities.for_reading(names)
        charts.table(
            shown.filter(COLUMNS),
            column_config=COLUMNS,
            **charts.tall(len(names), 4),
            **charts.clickable(f"names_{run.name}_{everything}", open_name),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The least stable come first. Click a name to open its segments.")
            headings = COLUMNS | {"share": "Draws with it, %"} | IN_FULL
            charts.excel(shown, headings, f"{run.name}-names", None)
    if name and row in rows:
        st.markdown(f"**Segments with {text.literal(name)}**")
        if len(rows) > 1:
            choices.segment_table(
                run.texts.loc[rows, ["source", "hypothesis"]],
                f"with_{name}",
                marked=row,
                column_config={"source": "Source", "hypothesis": "Translation"},
            )

    with st.container(border=True):
        if sides := entities.marked_texts(run, row):
            text.show_rows((side, text.with_entities(marked)) for side, marked in sides.items())
            if any(marked.is_compared for marked in sides.values()):
                st.caption(
                    "Recalled: in both the reference and the translation. Missed: only in the "
                    "reference. Added: only in the translation."
                )
        if len(own := entities.in_segment(found, row, names_only=not everything)):
            charts.table(
                entities.for_reading(own),
                column_config=COLUMNS,
                column_order=["entity", "share", "stand_ins", "side"],
                row_height=charts.TALL_ROW,
            )
        else:
            st.caption(f"Segment {row + 1} has no names.")

    by_type = entities.recall_by_type(found)
    if by_type.empty:
        st.info("Recall needs references that have entities.")
        st.stop()
    left, right = st.columns(2)
    with left:
        st.markdown("**Recall of the references' entities**, by type")
        charts.chart(recall_bars(by_type), "types")
    with right:
        st.markdown("**S3E against recall**")
        s3e, recall = entities.s3e_and_recall(run, alpha)
        axes = (label("s3e_entities"), s3e), ("Entity recall", recall)
        choices.segment_scatter(run, row, axes, "recall", alpha)
        text.captions(entities.describe_recall(run, alpha))
