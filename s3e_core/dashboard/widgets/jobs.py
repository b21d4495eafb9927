"""Starting jobs from a page, and watching them."""

import shlex
from dataclasses import replace
from typing import Any

import streamlit as st

from s3e_core.config.settings import Settings, model_roles
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import open_run, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import rerun_later
from s3e_core.dashboard.widgets import choices
from s3e_core.errors import Command, InputError, in_shell
from s3e_core.models.draw_sources import draw_source
from s3e_core.pipeline.jobs import Job, Status, jobs
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.specs import to_resume
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.records.flags import UNSCORABLE
from s3e_core.records.progress import STAGES
from s3e_core.similarity.entities import with_tagger
from s3e_core.store.manifest import read_manifest
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run
from s3e_core.store.xmi_run import XmiRun


def start(name: str, spec: ScoringSpec | XmiSpec) -> None:
    """Start a job, if the server allows its models and its endpoint."""
    home, policy, endpoint = workspace(), Policy.current(), None
    home.require_changeable(name)
    models: list[str | None]
    if isinstance(spec, XmiSpec):
        models = [*spec.settings.models.values()] or [None]
        models += [lm for lm in spec.settings.lms.values() if lm != "self"]
    else:
        spec = replace(spec, settings=policy.with_judge(spec.settings))
        draws, endpoint = draw_source(spec.corpus, spec.pair, spec.settings), spec.settings.endpoint
        models = [draws.settings.model] if draws.has_translator else []
        models += [getattr(spec.settings, r) for r in model_roles(draws.settings.similarities)]
        if spec.settings.ner and with_tagger(spec.pair, spec.settings, []).names == "carried":
            models.append(spec.settings.embedder)
    # A run that exists goes on with its manifest's models, and an imported one could name any.
    stored = read_manifest(path).models if (path := home.find(name)) else {}
    models += [
        model.id for role, model in stored.items() if role != "source_ner" or "/" in model.id
    ]
    policy.require_allowed(models, endpoint)
    try:
        home.require_named(endpoint)
    except InputError as error:
        command = in_shell(Command("resume", shlex.quote(getattr(spec, "since", None) or name)))
        raise InputError(error.message, f" Do that in a terminal: {command} says how.") from None
    st.session_state.last_job = name
    Job(home, name).start(spec)


def resume(run: Run | XmiRun, draws_for: list[int] | None = None, **changes: Any) -> None:
    start(run.name, to_resume(run, workspace(), draws_for, **changes))


def offer_draws(run: Run, row: int) -> None:
    """For a segment that has none. A job that is at work on the run will come to it, or end."""
    flags, home = run.flags[row].split(), workspace()
    can_draw = run.draw_source.has_translator and UNSCORABLE.isdisjoint(flags)
    can_draw &= not run.settings.functions  # no page imports one
    if not can_draw or Policy.current().read_only or home.is_example(run.name):
        return
    status, samples = Job(home, run.name).status(), run.settings.samples or Settings().samples
    is_busy = home.is_busy(run.name) or bool(status and status.active)
    with alerts():
        if st.button(f"Get its {samples} draws", type="primary", disabled=is_busy):
            resume(run, [row], samples=samples)
            st.rerun()
    if status and status.state != "done":
        watch(run.name, "score")


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"


def watch(only: str | None = None, kind: str | None = None, lead_on: bool = False) -> None:
    """The workspace's jobs, refreshed each second while any is at work.

    Of the finished ones, a tab shows only the last that it started or, failing that, saw at work:
    Home lists their runs. With `lead_on`, that one has a link to the next step.
    """

    def listed() -> list[tuple[Job, Status]]:
        return [
            (job, status)
            for job, status in jobs(workspace())
            if only in (None, job.name) and kind in (None, job.kind)
            if status.state != "done" or job.name == st.session_state.get("last_job")
        ]

    if Policy.current().read_only:
        return
    active = {job.name for job, status in listed() if status.active}
    if active:
        st.session_state.setdefault("last_job", min(active))

    rerun = rerun_later()

    @st.fragment(run_every=1 if active else None)
    def show() -> None:
        now = listed()
        for job, status in now:
            with st.container(border=True), alerts():
                _card(job, status, is_alone=len(active) == 1)
                is_ready = status.state == "done" and job.workspace.find(job.name)
                if lead_on and status.active and status.stage in ("early", "draws"):
                    additions().offer_early_start(job.name)
                if lead_on and is_ready and job.kind == "score":
                    captions((run := scoring_run(open_run(job.name))).extent)
                    choices.link_to_next_step(run)
        if {job.name for job, status in now if status.active} != active:
            rerun()  # last, or it would swallow a click on a card

    show()


def _card(job: Job, status: Status, is_alone: bool) -> None:
    name, counted = literal(job.name), f"{status.done:,} of {status.total:,} segments"
    has_run = job.workspace.find(job.name) is not None
    if status.state == "failed":
        st.error(f"**{name}**: {literal(status.error)}")
    elif status.state == "done":
        st.success(f"**{name}** is finished.")
    elif status.state == "cancelled":
        kept = "Finished segments are kept." if has_run else "No segment had been scored yet."
        st.info(f"**{name}** was cancelled. {kept}")
    else:
        left = "left in this pass" if status.stage.startswith(("quick", "early")) else "left"
        pace = (
            f"{counted}, {duration(status.seconds_left)} {left}"
            if status.seconds_left
            else counted
            if status.done
            else "waiting for the first answers"
            if job.kind == "judge"
            else "scoring the first segments, once the models are loaded"
        )
        waiting = "starting" if is_alone else "waiting its turn"
        stage = f"{STAGES[status.stage].lower()}, " if status.stage else ""
        doing = waiting if status.state == "queued" else stage + pace
        st.progress(status.done / (status.total or 1), f"**{name}**: {doing}")
    captions(*status.notes)
    buttons = st.container(horizontal=True)
    if has_run and buttons.button("Open", key=f"job_open_{job.name}", type="primary"):
        choices.go_to(job.name, job.kind)
    actions = {"Cancel": job.cancel} if status.active else {"Dismiss": job.dismiss}
    if status.state in ("failed", "cancelled"):
        actions = {"Resume" if has_run else "Try again": job.retry} | actions
    for label, action in actions.items():
        if buttons.button(label, key=f"job_{label}_{job.name}"):
            action()
            if action == job.retry:
                st.session_state.last_job = job.name
            st.rerun()
