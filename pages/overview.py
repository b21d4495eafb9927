import streamlit as st

from s3e_core.analysis.selection import Selection, rows_of
from s3e_core.dashboard import overview, segments, selection, slices
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.url import pick_view
from s3e_core.dashboard.widgets import choices

INTRODUCTION = "Where in your test set is the model unsure, and is it of meaning or of wording?"
PICTURES = {"scatter": "Meaning against wording", "map": "Map"}

with page("overview", INTRODUCTION):
    run = choices.pick_run()
    segments.leave_if_asked(run)
    answer, line = st.container(), st.container()
    with line:
        chosen = selection.in_url()
        if selection.followed(run, "Selected") is None:
            chosen = Selection(order=chosen.order)
    rows, torn = rows_of(run, chosen), overview.torn_segments(run)
    with answer:
        overview.show_answer(run, chosen, torn)

    left, right = st.columns([6, 5], gap="medium")
    with right:
        measure, by = slices.show_slices(run, chosen)
    with left:
        controls = st.container(horizontal=True)
        with controls:
            picture = pick_view("Picture", "picture", PICTURES)
        if picture == "map":
            overview.show_map(run, rows, controls)
        else:
            overview.show_scatter(run, rows, torn, by)
    slices.show_standouts(run, chosen, measure)
    segments.show_segments(run, chosen, measure)
