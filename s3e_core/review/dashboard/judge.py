"""Asking the operator's language model about the top of the queue."""

import math
from functools import partial

import streamlit as st

from s3e_core.config.settings import Judging
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import remember, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import jobs
from s3e_core.pipeline.jobs import Job
from s3e_core.review.judges.job import forecast
from s3e_core.store.run import Run


def offer(run: Run, share: float) -> None:
    """Only if the server was started with an endpoint: a visitor can't name one.

    It proposes the `share` of the words that the queue on show has.
    """
    policy = Policy.current()
    if not policy.judge_endpoint or policy.read_only or workspace().is_example(run.name):
        return
    jobs.watch(only=run.name, kind="judge")
    box = st.expander("Ask a language model for errors and fixes", key="ask", on_change="rerun")
    if not box.open:
        return
    with box, alerts():
        if judged := run.judged.get("llm"):
            st.caption(
                f"It has judged {judged.has_verdict.sum():,} of {len(run):,} segments. The others "
                "were not sent, or got no usable answer."
            )
        label = "The top of the whole queue, in % of the words"
        percent = st.number_input(label, 1, 100, max(1, math.ceil(100 * share - 1e-9)), width=320)
        asked = Judging(
            judge="llm",
            endpoint=policy.judge_endpoint,
            model=policy.judge_model,
            share=percent / 100,
        )
        waiting, notes = remember(forecast, workspace(), run, asked)
        (st.warning if waiting else st.info)(literal(" ".join(notes)))
        # With its own key for each budget, a quick click can't send more than the page announced.
        key, send = f"judge_{percent}", partial(_send, run, asked)
        st.button("Send", key, on_click=send, type="primary", disabled=not waiting)


@alerts()
def _send(run: Run, asked: Judging) -> None:
    Job(workspace(), run.name).start_judging(asked)
    st.session_state.update(last_job=run.name, ask=False)
