import streamlit as st

from s3e_core.analysis import entities
from s3e_core.dashboard import selection, text
from s3e_core.dashboard.figures import names as figures
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.url import choose, chosen, pick
from s3e_core.dashboard.widgets import charts, choices, jobs, names
from s3e_core.measures.catalog import label

with page("entities", "Which names are lost or unstable, and does S3E see it coming?"):
    run = choices.pick_run()
    if "entities" not in run.settings.similarities:
        names.offer_entities(run)
        st.stop()
    if not run.finished:
        jobs.watch(run.name)

    selected = selection.followed(run)
    with st.spinner("Gathering the names…"):
        found = entities.names_of(run, selected)
    alpha = choices.alpha_slider(run, "entities")
    s3e, recall = entities.s3e_and_recall(run, alpha, selected)
    answer, *support = entities.describe(run, found, s3e, recall)
    st.markdown(f"#### {text.literal(answer)}", anchors=False)
    text.captions(*support)
    if found.empty:
        text.captions(entities.describe_method(run))
        st.stop()

    counts = found["status"].value_counts()
    statuses = {s: f"{s.capitalize()} ({counts[s]:,})" for s in entities.STATUSES if s in counts}
    status = None
    if statuses:
        options, resets = {"all": "All names"} | statuses, ("name", "segment")
        status = pick(st.pills, "Show", "status", options, resets=resets, **names.PILLS)
    shown = found[found["status"] == status] if status in statuses else found
    table = entities.by_name(shown)
    name = chosen("name", table["name"][0], set(found["name"]))

    def rows_with(name: str) -> list[int]:
        listed = shown if (shown["name"] == name).any() else found
        return sorted(listed["row"][listed["name"] == name].tolist())

    def open_name(position: int) -> None:
        clicked = table["name"][position]
        choose(name=clicked, segment=rows_with(clicked)[0] + 1)

    rows = rows_with(name)
    row = choices.pick_segment(run, rows[0])
    names.show_table(run, table, f"{status}_{len(found)}", open_name)
    if row in rows and len(rows) > 1:
        st.markdown(f"**Segments with {text.literal(name)}**")
        choices.segment_table(
            run.texts.loc[rows, ["source", "hypothesis"]],
            f"with_{name}",
            marked=row,
            column_config={"source": "Source", "hypothesis": "Translation"},
        )
    names.show_segment(run, row, name)

    if len(wanted := entities.of_references(found)):
        left, middle, right = st.columns(3)
        with left:
            st.markdown("**Losses that S3E finds**")
            curve = figures.losses_curve(entities.losses_found(found, s3e))
            charts.chart(curve, "losses", alpha, credit=run)
        with middle:
            st.markdown("**S3E against recall**, by segment")
            axes = (label("s3e_entities"), s3e), ("Entity recall", recall)
            choices.segment_scatter(run, row, axes, "recall", alpha)
        with right:
            st.markdown("**Recall of the references' names**")
            charts.chart(figures.recall_bars(wanted), "types", credit=run)
    text.captions(entities.describe_method(run))
