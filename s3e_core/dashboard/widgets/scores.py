"""Choosing the scores to judge against, and attaching more."""

from typing import Any

import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.labelling import attach_labels, set_direction, suggested_name
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.url import choose, in_url, pick
from s3e_core.dashboard.widgets import uploads
from s3e_core.errors import S3EError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.matching import MATCHES
from s3e_core.formats.scores import read_labels
from s3e_core.store.memory import remember
from s3e_core.store.quality import lower_columns
from s3e_core.store.run import Run

_LOWER = "Lower is better in this column"


def pick_column(label: str, key: str, run: Run, *preferred: str | None, **options: Any) -> str:
    """One of the run's columns of scores. It starts on the first `preferred` one that it has."""
    names = remember(targets.all_targets, run) or ["quality"]
    default = next((name for name in preferred if name in names), None)
    labels = {name: targets.describe(run, name) for name in names}
    return pick(st.selectbox, label, key, labels, default, **options)


def pick_target(run: Run) -> tuple[str, bool]:
    """The column, and whether lower is better though the run doesn't say so."""
    tip = "The scores that say how good each translation really is."
    default = targets.default_target(run)
    against = pick_column("Against", "against", run, default, help=tip, resets=("lower",))
    if not targets.has_direction(against) or against not in remember(targets.all_targets, run):
        return against, False
    is_lower = against in lower_columns(run)
    if Policy.current().read_only:
        if is_lower:
            st.caption(f"{_LOWER}.")
        return against, not is_lower and st.checkbox(_LOWER, **in_url("lower", False))
    tick_direction(run, against)
    return against, False


def tick_direction(run: Run, column: str) -> None:
    key = f"lower_{run.name}_{column}"
    predictor = run.measures[column] if column in run.predictors else None
    st.session_state[key] = (
        not predictor.higher_is_better if predictor else column in lower_columns(run)
    )
    st.checkbox(
        _LOWER,
        key=key,
        help="As with HTER, the share of words that an editor changed. It is kept with the "
        "column, for every page.",
        on_change=alerts()(lambda: turn(run, column, st.session_state[key], False)),
    )


def turn(run: Run, column: str, is_lower: bool, confirmed: bool) -> None:
    """Store which way a column of scores points."""
    for note in set_direction(run, column, is_lower, confirmed):
        st.toast(literal(note), duration="long")


def attach_scores(run: Run) -> None:
    Policy.current().require_writable()
    if outcome := st.session_state.pop("attach_outcome", None):
        (st.error if outcome[0] == "error" else st.success)(literal(outcome[1]))
    # Each attachment gets a fresh form, and each file fresh choices: none sticks to the next.
    form = f"attach_{run.name}_{st.session_state.get('attachments', 0)}"
    label = "A number a line, a table with a quality column, or comet-score's output"
    if not (file := uploads.upload(label, key=form)):
        return
    form += f"_{hash(file)}"
    left, right = st.columns(2)
    suggested = suggested_name(run, file)
    name = left.text_input("Name of the new column", suggested, key=f"{form}_name").strip()
    match = right.selectbox(
        "Match scores to segments",
        (None, *MATCHES),
        format_func=lambda way: f"By {way}" if way else "By id if there is one, else by order",
        key=f"{form}_match",
    )
    st.checkbox("Lower is better in this file", key=f"{form}_lower")
    uses = additions().wording("predictions", "Evaluate and the blend can then use them.")
    st.checkbox(
        "These are a model's predictions: use them as a measure",
        key=f"{form}_predictor",
        help=f"{uses} Unticked, they are what the measures are checked against.",
    )
    if read := uploads.settle(
        file, lambda own, how: read_labels(own, how, run.segments, name, match) and (own, how)
    ):
        st.button("Attach", type="primary", on_click=_attach, args=(run, *read, form))


def _attach(run: Run, file: File, reading: Reading, form: str) -> None:
    """Reads the widgets afresh: a quick click comes before the rerun that follows typing."""
    parts = ("name", "lower", "match", "predictor")
    name, lower, match, predictor = (st.session_state[f"{form}_{part}"] for part in parts)
    try:
        notes = attach_labels(run, file, reading, name.strip(), lower, match, predictor)
    except S3EError as error:
        st.session_state.attach_outcome = "error", error
        return
    st.session_state.attach_outcome = "success", " ".join(notes)
    st.session_state.attachments = st.session_state.get("attachments", 0) + 1
    choose(section="Attach scores", **{} if predictor else {"against": name.strip()})
