import streamlit as st

from s3e_core.analysis import entities
from s3e_core.dashboard import charts, choices, forms, jobs, text
from s3e_core.dashboard.figures.alpha import scatter
from s3e_core.dashboard.figures.evaluation import recall_bars
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.memory import remember
from s3e_core.measures.catalog import label
from s3e_core.measures.segment import Distribution
from s3e_core.store.columns import measure_table

INTRODUCTION = (
    "Which names is the model unsure of? A name that few draws contain, or that they spell in "
    "several ways, needs checking. Click a name to open its segments."
)
COLUMNS = {
    "entity": "Entity",
    "type": "Type",
    "side": "In the",
    "status": "Status",
    "share": st.column_config.ProgressColumn(
        "Draws with it", format="percent", min_value=0, max_value=1
    ),
    "segments": "Segments",
    "rivals": "Rival spellings",
}

with page("entities", INTRODUCTION):
    run = choices.pick_run()
    if "entities" not in run.settings.similarities:
        st.info(
            "This run has no entities yet. They are found in the stored draws, with no new "
            "sampling."
        )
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
    names = entities.least_stable(found)
    row = choices.pick_segment(run, entities.rows_with(found, names["entity"][0])[0])
    alpha = choices.alpha_slider(run)

    def open_entity() -> None:
        for position, _ in st.session_state[f"names_{run.name}"]["selection"]["cells"]:
            choices.choose(segment=entities.rows_with(found, names["entity"][position])[0] + 1)

    st.markdown("**The least stable entities**")
    clicked = charts.table(
        names,
        column_config=COLUMNS,
        height=min(250, 38 + 35 * len(names)),
        key=f"names_{run.name}",
        on_select=open_entity,
        selection_mode="single-cell",
    )
    for position, _ in clicked["selection"]["cells"]:
        name = names["entity"][position]
        st.markdown(f"**Segments with {text.literal(name)}**")
        choices.segment_table(
            run.texts.loc[entities.rows_with(found, name), ["source", "hypothesis"]],
            f"with_{name}",
            column_config={"source": "Source", "hypothesis": "Translation"},
        )

    compared = run.compared(row)
    with st.container(border=True):
        if compared and compared.entities:
            sides = entities.marked_sides(compared, Distribution.of(compared, compared.output(row)))
            sides = {"source": entities.marked_source(run, row, sides), **sides}
            text.show_rows(
                (side.replace("hypothesis", "translation").capitalize(), text.with_entities(marked))
                for side, marked in sides.items()
            )
            st.caption(
                "Recalled: in both the reference and the translation. Missed: only in the "
                "reference. Added: only in the translation."
            )
        if len(own := found[found["row"] == row]):
            charts.table(
                own,
                column_config=COLUMNS,
                column_order=["entity", "type", "side", "status", "share", "rivals"],
            )
        else:
            st.caption(f"Segment {row + 1} has no entities.")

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
        measures = measure_table(run, alpha)
        figure = scatter(
            measures["s3e_entities"].to_numpy(),
            run.scores.column("entity_recall"),
            run.texts["source"],
            (label("s3e_entities"), "Entity recall"),
            row,
        )
        charts.selectable(figure, "recall", lambda point: choices.choose(segment=point[0]))
        text.captions(entities.describe_recall(run, alpha))
