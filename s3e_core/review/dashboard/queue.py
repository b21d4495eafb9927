"""The Review page's choices of what goes into the queue, and of how it is ranked."""

import math
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from s3e_core.analysis.targets import describe
from s3e_core.analysis.tuning import save_blend
from s3e_core.dashboard.figures.style import BLUE, GREY, figure, line, mark_x
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import in_url, pick
from s3e_core.dashboard.widgets import charts, choices, jobs
from s3e_core.pipeline.jobs import Job
from s3e_core.review.findings import switches
from s3e_core.review.findings.records import Severity
from s3e_core.review.judges.job import JudgingSpec, forecast
from s3e_core.review.triage import queue as review
from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import changes_of
from s3e_core.store.memory import remember
from s3e_core.store.run import Run

_BUDGETS = {"share": "A share of the words", "words": "A number of words"}
_PARTS = {"system": "System", "doc": "Document"}
_EFFECTS = {
    Severity.FAILURE: "A failure goes to the top of the queue, and is never approved.",
    Severity.REASON: "A suspicion comes next in the queue, and raises the segment's doubt.",
    Severity.CAUTION: "It may have a harmless cause, so it only earns a note.",
}
_choice = partial(in_url, resets=("page",))
_pick = partial(pick, resets=("page",))


def _measures(run: Run) -> dict[str, bool]:
    """Each way to rank, and whether α changes it."""
    low, high = (review.rankings(run, alpha) for alpha in (0, 6))
    return {name: not low[name].equals(high[name]) for name in low}


def choose_queue(run: Run) -> tuple[review.Ranking, pd.DataFrame]:
    """The ranking, and its top within the budget."""
    measures = remember(_measures, run)
    first, second, third, fourth = st.columns((3, 3, 3, 2), vertical_alignment="bottom")
    if _pick(first.selectbox, "Budget", "budget", _BUDGETS) == "words":
        options = _choice("words", 2000, range(1, 10**9))
        words, share = second.number_input("Source words", 1, 10**9 - 1, step=100, **options), None
    else:
        options = _choice("share", 100 if changes_of(run) else _usual_share(run), range(1, 101))
        words, share = None, second.slider("Share", 1, 100, format="%d%%", **options) / 100
    with third:
        measure = choices.pick_measure("Rank by", "measure", measures, resets=("page", "alpha"))
    with fourth.popover("Filters and checks", width="stretch"):
        part = _choose_scope(run)
        _switch_checks(run)
    alpha = (
        choices.alpha_slider(run, run.measures[measure].similarity) if measures[measure] else None
    )
    ranking = Review(run).rank(measure, alpha, part)
    return ranking, ranking.queue(words, share)


def _usual_share(run: Run) -> int:
    """In percent: enough for every suspect and, in a small job, for a page of segments."""
    ranking = Review(run).rank()
    words = ranking.table["words"]
    needed = max(words.head(10).sum(), words[review.is_suspect(ranking.table)].sum())
    return max(15, math.ceil(100 * needed / max(ranking.words, 1)))


def _choose_scope(run: Run) -> review.Scope:
    picked = {}
    for extra, label in _PARTS.items():
        if len(values := remember(review.parts_of, run, extra)) > 1:
            picked[extra] = _pick(st.selectbox, label, extra, values, placeholder="All")
    skip = False
    if matches := remember(review.full_matches, run).sum():
        tip = "Segments that your file says came unchanged from a translation memory."
        label = f"Skip the {matches:,} matches of 100%"
        skip = st.toggle(label, help=tip, **_choice("skip_matches", False))
    label = "Include what has not changed"
    unchanged = bool(changes_of(run)) and st.toggle(label, **_choice("unchanged", False))
    return review.Scope(
        system=picked.get("system"),
        doc=picked.get("doc"),
        skip_matches=skip,
        include_unchanged=unchanged,
    )


def _switch_checks(run: Run) -> None:
    def switch(name: str) -> None:
        Policy.current().require_writable()
        is_on = st.session_state[f"check_{name}"]
        switches.switch(run, off=[] if is_on else [name], on=[name] if is_on else [])

    st.caption("Checks, with the number of segments that each finds. The run keeps these switches.")
    off = switches.switched_off(run)
    for name, kind in sorted(switches.kinds(run).items(), key=lambda each: -each[1].segments):
        st.session_state[f"check_{name}"] = name not in off
        st.toggle(
            literal(f"{kind.label} ({kind.segments:,})"),
            key=f"check_{name}",
            on_change=alerts()(partial(switch, name)),
            disabled=Policy.current().read_only,
            help=_EFFECTS[kind.severity],
        )


def catch(run: Run, ranking: review.Ranking, queue: pd.DataFrame) -> None:
    if labels := review.independent_labels(run):
        name, quality = labels
        with st.expander(literal(ranking.describe_catch(queue, quality))):
            share = queue["words"].sum() / max(ranking.words, 1)
            charts.chart(_error_caught(ranking.caught(quality), share), "caught", credit=run)
            captions(
                f"A segment's error is how far its {describe(run, name)} lies below the best.",
                "If the blend was fitted on these labels, this flatters it."
                if ranking.measure == "blend"
                else None,
            )


def _error_caught(caught: pd.DataFrame, share: float) -> go.Figure:
    percent = {"tickformat": ".0%"}
    words = np.linspace(0, 1, 501)
    error = np.interp(words, np.r_[0, caught["words"]], np.r_[0, caught["error"]])
    traces = (
        line(words, error, "This order", BLUE),
        line([0, 1], [0, 1], "Random order", GREY, "dot"),
    )
    return mark_x(
        figure(*traces, x="Words read", y="Error caught", xaxis=percent, yaxis=percent), share
    )


def improve(run: Run) -> None:
    if Policy.current().read_only:
        return
    with st.expander("Improve the ranking"), alerts():
        if run.draw_source.has_translator and run.settings.samples < 128:
            wanted = 32 if run.settings.samples < 32 else 128
            st.caption(
                "Draws show which words the model would put in a doubtful one's place. The most "
                "doubtful segments get theirs first."
            )
            if st.button(f"Go up to {wanted} draws"):
                jobs.resume(run, samples=wanted)
            jobs.watch(run.name, "score")
        donor = choices.other_run("Use the blend that was saved, on Evaluate, with", run, "donor")
        if donor and st.button("Use it"):
            save_blend(run, donor.annotations.tuning.blend)
            st.rerun()


def offer_judge(run: Run, share: float) -> None:
    """Offer to ask the operator's language model about the top `share` of the queue's words.

    It shows only if the server was started with an endpoint: a visitor can't name one.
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
        asked = JudgingSpec(
            judge="llm",
            endpoint=policy.judge_endpoint,
            model=policy.judge_model,
            share=percent / 100,
        )
        waiting, notes = remember(_forecast, run, asked)
        (st.warning if waiting else st.info)(literal(" ".join(notes)))
        # With its own key for each budget, a quick click can't send more than the page announced.
        key, send = f"judge_{percent}", partial(_send, run, asked)
        st.button("Send", key, on_click=send, type="primary", disabled=not waiting)


@alerts()
def _send(run: Run, asked: JudgingSpec) -> None:
    Job(workspace(), run.name).start(asked)
    st.session_state.update(last_job=run.name, ask=False)


def _forecast(run: Run, asked: JudgingSpec) -> tuple[int, list[str]]:
    return forecast(workspace(), run, asked)
