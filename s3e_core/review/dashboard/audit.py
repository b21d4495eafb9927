"""The Review page's second question: how good is the rest, and what is safe to skip?"""

import pandas as pd
import streamlit as st

from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import choose, in_url
from s3e_core.review.assurance import approval, audit
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run


def summary(run: Run, approved: int) -> str:
    if not audit.audits(run):
        return "An audit, a small random sample, will tell how good the rest is."
    estimate = audit.estimate(run, reported := audit.reported(run)).describe()
    if reported != audit.current(run):
        newer = audit.estimate(run)
        estimate += f" A newer audit has {newer.marked:,} of its {newer.sampled:,} marks so far."
    return f"{estimate} Approved unread: {approved:,}." if approved else estimate


def drawing(run: Run) -> None:
    drawn, held = audit.audits(run), run.annotations.marks
    unmarked = int((~Review(run).segments().index.isin(list(Review(run).marks()))).sum())
    is_begun = bool(drawn) and any(row in held for row in drawn[-1].sample)
    population = len(drawn[-1].population) if is_begun else unmarked
    if not population:
        st.caption("Every segment is marked or skipped, so none is left to audit.")
        return
    if Policy.current().read_only:
        captions(*audit.caveats(run) if drawn else ())
        return
    default = len(drawn[-1].sample) if drawn else 100
    options = in_url("size", min(default, population), range(1, population + 1))
    with alerts():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            tip = "Drawn at random from all of the run's segments that have no mark."
            size = st.number_input(
                "Segments to audit", 1, population, step=10, help=tip, width=180, **options
            )
            label = "Change the audit's size" if drawn else "Draw the audit"
            same = st.button(label, type="secondary" if drawn else "primary")
            tip = "From the segments that are unmarked now. The report will name both audits."
            other = is_begun and st.button("Start another audit", help=tip)
            back = len(drawn) > 1 and st.button("Back to the audit before")
        captions(audit.describe_width(size, population))
        if same:
            audit.draw(run, size, None)
        elif other:
            audit.draw(run, size, max(each.seed for each in drawn) + 1)
        elif back:
            audit.draw(run, len(drawn[-2].sample), drawn[-2].seed)
        if other or back:
            choose(audit_page=None, size=None)
        if same or other or back:
            st.rerun()
    if drawn:
        captions(*audit.caveats(run))


def without_copies(run: Run, segments: pd.DataFrame) -> pd.DataFrame:
    firsts = pd.Index([Review(run).copies(row)[0] for row in segments.index])
    return segments[~firsts.duplicated()]


def approving(run: Run) -> None:
    st.subheader("What is safe to skip?", anchor=False)
    if not audit.audits(run):
        st.caption("Audit the rest first: only a random sample can show that.")
        return
    stored = approval.stored(run)
    default = round(100 * stored.max_error, 6) if stored else 10.0
    options = in_url("tolerated", default, lambda percent: 0 <= percent <= 100)
    tip = "The share of wrong segments that you accept among those that go out unread."
    label = "Wrong segments tolerated, in %"
    percent = st.number_input(
        label, 0.0, 100.0, step=1.0, format="%g", help=tip, width=220, **options
    )
    include = st.checkbox(
        "Also approve segments with a suspected error",
        help="Such as something left out or added. Those that fail a check are never approved.",
        **in_url("suspected", bool(stored and stored.include_suspected)),
    )
    if stored:
        say = st.warning if approval.lapse(run) else st.success
        say(literal(approval.describe_stored(run)))
    proposed = approval.propose(run, percent / 100, include) if 0 < percent < 100 else None
    if proposed is None:
        st.error(
            "Give a share above 0% and below 100%. No sample can show that none of the unread "
            "segments is wrong: for that, read them all."
        )
    elif proposed != stored:
        lead = "**If you approved anew, with the current audit.** " if stored else ""
        st.info(lead + literal(proposed.describe()))
    if Policy.current().read_only:
        return
    with st.container(horizontal=True):
        count = len(proposed.rows) if proposed and proposed != stored else 0
        label = f"Approve {count:,} segments" + (" instead" if stored else "")
        if count and st.button(label, key="approve", type="primary"):
            approval.approve(run, percent / 100, include)
            st.rerun()
        if stored and st.button("Withdraw the approval"):
            approval.withdraw(run)
            st.rerun()
