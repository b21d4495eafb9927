"""The Review page's files: tables for a reviewer, their marks back, and the delivery."""

from functools import partial
from itertools import islice

import pandas as pd
import streamlit as st

from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal, plain, show_rows
from s3e_core.dashboard.widgets.charts import download
from s3e_core.dashboard.widgets.uploads import settle
from s3e_core.errors import counted
from s3e_core.formats.file import File, Reading
from s3e_core.review.delivery import handoff
from s3e_core.review.delivery.read_back import Returned, read_marks
from s3e_core.review.delivery.report import report
from s3e_core.review.findings.catalog import joined
from s3e_core.review.triage import progress
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run

_LISTED = 20  # the report has them all


def tables(run: Run, segments: pd.DataFrame, measure: str, what: str) -> None:
    """`what` is the queue or the audit."""
    tip = "A reviewer fills in *verdict* (fine or wrong) or *correction*. Then read it back here."
    for kind in handoff.TABLES:
        suffix = kind.suffixes[0]
        content = partial(handoff.table_file, run, segments, measure, suffix, what == "audit")
        name = f"{run.name}-{'review' if what == 'queue' else what}{suffix}"
        download(f"The {what} as {kind.label}", content, name, help=tip)


def own_file(run: Run, queue: pd.DataFrame | None = None) -> None:
    if kind := handoff.own_format(run):
        queue = queue if handoff.takes_notes(run) else None
        ending = "corrected" if queue is None else "marked for review"
        tip = "Your own file with the corrections, marks and approval. All else stays as it was."
        if queue is not None:
            tip += " The queue's segments are flagged, with their reasons."
        name = f"{run.name}-{'corrected' if queue is None else 'marked'}{handoff.own_suffix(run)}"
        content = partial(handoff.own_file, run, queue)
        download(f"Your {kind.label} file, {ending}", content, name, help=tip)
        if kind is handoff.ZIP:
            st.caption(handoff.ONLY_READ)


def read_back(run: Run) -> None:
    """An upload is read once, however often the page runs."""
    if Policy.current().read_only:
        return
    with st.popover("Read marks back", icon=":material/upload:"), alerts():
        tip = "It signs the file's marks. Type it before you choose the file."
        by = st.text_input("Who worked on the file?", key="returned_by", help=tip)
        label = "A queue or audit file of this run, filled in, or its delivery, edited"
        uploaded = st.file_uploader(label, key=f"returned_{run.name}", width=560)
        if uploaded is None:
            return
        file, key = File(uploaded.name, uploaded.getvalue()), f"returned_{uploaded.file_id}"

        def read(file: File, reading: Reading) -> Returned:
            if st.session_state.get(f"{key}_overwrite") or key not in st.session_state:
                st.session_state[key] = read_marks(run, file, reading, key in st.session_state, by)
            return st.session_state[key]

        if returned := settle(file, read):
            (st.warning if returned.problems else st.success)(literal(returned.describe()))
            if returned.conflicts:
                label = f"Let the file's marks replace the {returned.conflicts:,} in conflict"
                st.button(label, key=f"{key}_overwrite")
            show_rows((f"Segment {each.id}", plain(each.message)) for each in returned.problems)
            captions(*returned.replaced)


def delivery(run: Run) -> None:
    st.subheader("What goes to the client?", anchor=False)
    if unfinished := Review(run).unfinished():
        st.warning(
            f"{counted(len(unfinished), 'correction', 'still fail')} a check. "
            f"{'It goes' if len(unfinished) == 1 else 'They go'} into your file"
            + (", marked as needing review." if handoff.takes_notes(run) else " all the same.")
        )
        show_rows(
            (f"Segment {run.texts['id'][row]}", plain(" ".join(map(str, joined(found)))))
            for row, found in islice(sorted(unfinished.items()), _LISTED)
        )
    if left := progress.describe_left(run):
        st.warning(literal(left))
    with st.container(horizontal=True):
        tip = "One page for a client: what was read, found and approved, and how good the rest is."
        download("The report", partial(report, run), f"{run.name}-report.html", help=tip)
        own_file(run)
    if Policy.current().read_only:
        captions("This server is read-only, so it doesn't give out the run's input files.")
    elif not handoff.own_format(run):
        captions(handoff.no_own_file(run))
    tally = progress.tally(run).rename(index=progress.STATES)
    _counts(tally, "State", "Segments", "Source words")
    _counts(progress.by_reason(run), "Reason or check", "Segments", "Read", "Found wrong")
    if len(readers := progress.by_reader(run).drop(columns="ids")):
        _counts(
            readers.rename(index=literal), "Reviewer", "Segments", "Source words", "Found wrong"
        )


def _counts(table: pd.DataFrame, index: str, *columns: str) -> None:
    named = table.set_axis(columns, axis=1).rename_axis(index)
    st.table(named.style.format(thousands=","), width="content")
