import streamlit as st

from s3e_core.analysis.alpha_curves import drawn_rows
from s3e_core.analysis.saved_alpha import SETTINGS, value_of
from s3e_core.dashboard.answering import by_answering
from s3e_core.dashboard.frame import page
from s3e_core.dashboard.selection import followed
from s3e_core.dashboard.tune import tune_alpha, tune_meanings
from s3e_core.dashboard.url import pick_view
from s3e_core.dashboard.widgets import choices

INTRODUCTION = (
    "Where does wording end and meaning begin? Drag α, or find it by comparing pairs of draws."
)

with page("tune", INTRODUCTION):
    run = choices.pick_run()
    selected = followed(run)
    rows = None if selected is None else tuple(selected)
    row = choices.pick_segment(run, rows[0] if rows else None)
    similarity = choices.pick_similarity(run)

    views = {
        name: f"{said}: {value_of(run, name, similarity):g}" for name, said in SETTINGS.items()
    }
    views["answers"] = "Find it by answering"
    # A value that was moved in the explorer opens on its own slider.
    moved = next((name for name in SETTINGS if name in st.query_params), None)
    view = pick_view("Setting", "tuning", views, moved)
    if not len(drawn_rows(run, rows)):
        which = "This run has no segment" if rows is None else "No segment is selected"
        st.info(f"{which} that has its draws, and α says how draws are compared.")
    elif view == "answers":
        by_answering(run, similarity, rows)
    else:
        (tune_alpha if view == "alpha" else tune_meanings)(run, similarity, rows, row)
