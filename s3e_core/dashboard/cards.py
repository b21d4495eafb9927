"""One segment of the review queue, with the reviewer's buttons."""

from typing import Any

import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import text
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import remember_scored
from s3e_core.dashboard.policy import Policy
from s3e_core.records import FLAG_HELP, Flag
from s3e_core.review import marks
from s3e_core.review.checks import CHECKS
from s3e_core.review.shading import Piece, shade
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

_BADGES = {
    "fine": ":blue-badge[Fine]",
    "wrong": ":orange-badge[Wrong]",
    "corrected": ":violet-badge[Corrected]",
}
_QUIET = (Flag.MARKUP, Flag.TOO_FEW_DRAWS, Flag.NO_TOKEN_STATISTICS, Flag.NO_PROBABILITIES)


def card(run: Run, segment: Any, place: int, mark: Mark | None, alpha: float) -> None:
    """`segment` is a row of the queue."""
    row, key = int(segment.Index), f"{run.name}_{segment.Index}"
    translation = segment.hypothesis if isinstance(segment.hypothesis, str) else ""
    shaded = remember_scored(_shaded, run, row, translation)
    with st.container(border=True, gap="xsmall"), alerts():
        badges = [f":orange-badge[{CHECKS[name].label}]" for name in segment.checks.split()]
        badges += [_BADGES[mark.verdict]] if mark else []
        st.markdown(f"**{place}.** :gray[Segment {text.literal(segment.id)}] {' '.join(badges)}")
        pieces = shaded or [Piece(translation)]
        rows = [("Source", text.plain(segment.source)), ("Translation", text.shaded(pieces))]
        correction = mark.correction if mark else None
        if correction is not None:
            rows.append(("Correction", text.changed(correction, translation, removed=False)))
        if st.session_state.get(f"suggest_{key}") and (view := SegmentView.of(run, row)):
            best = view.best_draw(next(iter(view.compared.distances)), alpha)
            rows.append(("Alternative", text.changed(best, translation, removed=False)))
        text.show_rows(rows)
        text.captions(*(FLAG_HELP[Flag(f)] for f in segment.flags.split() if f not in _QUIET))
        buttons = st.container(horizontal=True, vertical_alignment="center")
        verdict, typed = _ask(buttons, key, translation if correction is None else correction, mark)
        if shaded is not None:
            buttons.toggle(
                "Show an alternative",
                key=f"suggest_{key}",
                help="The draw of least SSS: the one that the model's other draws agree with most.",
            )
        if verdict:
            marks.mark(run, row, None if verdict == "undo" else verdict, typed)
            st.rerun()


def _shaded(run: Run, row: int, translation: str) -> list[Piece] | None:
    """None if the segment has no draws."""
    view = SegmentView.of(run, row)
    return shade(translation, view.distribution) if view else None


def _ask(
    buttons: Any, key: str, translation: str, mark: Mark | None
) -> tuple[str | None, str | None]:
    """What was pressed, if anything, and the correction that goes with it."""
    if Policy.current().read_only:
        return None, None
    answer: tuple[str | None, str | None] = None, None
    is_corrected = bool(mark and mark.correction is not None)
    for verdict, icon in (("fine", ":material/check:"), ("wrong", ":material/close:")):
        if buttons.button(
            verdict.capitalize(), key=f"{verdict}_{key}", icon=icon, disabled=is_corrected
        ):
            answer = verdict, None
    with (
        buttons.popover("Correct", icon=":material/edit:"),
        st.form(f"form_{key}", border=False, width=560),
    ):
        typed = st.text_area("Corrected translation, with its tags", translation)
        if st.form_submit_button("Save", type="primary"):
            answer = "corrected", typed
    if mark and buttons.button("Undo", key=f"undo_{key}", type="tertiary"):
        answer = "undo", None
    return answer
