"""The workspace's runs, each with what can be done to it."""

from functools import partial

import streamlit as st

from s3e_core.analysis.columns import export_table
from s3e_core.analysis.difficulty import difficulty
from s3e_core.analysis.sharing import pack
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import left_out, open_run, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.widgets import choices, forms, jobs
from s3e_core.formats.catalog import EXPORTS
from s3e_core.formats.export import export
from s3e_core.meanings.corpus import signature
from s3e_core.measures.catalog import stored_columns
from s3e_core.pipeline.jobs import Job, require_unfollowed
from s3e_core.pipeline.jobs import jobs as listed_jobs
from s3e_core.store import archive
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.vectors import unembedded
from s3e_core.store.workspace import scoring_run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import language_name


def has_own_work() -> bool:
    """Whether the workspace has a run or a job, beside the examples."""
    home = workspace()
    has_job = any(status.state != "done" for _, status in listed_jobs(home))
    return has_job or not all(map(home.is_example, home.names()))


def show_runs() -> None:
    st.subheader("Runs", anchor=False)
    jobs.watch()
    home, writable = workspace(), not Policy.current().read_only
    for name in home.names():
        with st.container(border=True):
            about, actions = st.columns([3, 2], vertical_alignment="center")
            is_busy = home.is_busy(name)
            can_change = writable and not is_busy and not home.is_example(name)
            about.markdown(f"**{literal(name)}**" + " :blue-badge[Running]" * is_busy)
            buttons = actions.container(horizontal=True, horizontal_alignment="right")
            with alerts():
                run = open_run(name)
                with about:
                    captions(_summary(run, home.is_example(name)))
                    choices.show_faults(run)
                    is_readable = False
                    with alerts():
                        _findings(run)
                        is_readable = True
                with buttons:
                    _actions(run, can_change)
                    if is_readable:
                        _downloads(run)
            if can_change:
                with buttons.popover("Delete", key=f"delete_{name}"), alerts():
                    st.write("This removes the run with its labels and marks, for good.")
                    if st.button("Delete it", key=f"really_{name}", type="primary"):
                        require_unfollowed(home, name)
                        Job(home, name).dismiss()
                        home.delete(name)
                        st.rerun()


def offer_import() -> None:
    imported = st.session_state.setdefault("imported", [])
    if name := st.session_state.pop("just_imported", None):
        # The new run moves the rest of the page, so only a toast is sure to be in view.
        said = f"**{literal(name)}** was imported. It is at the top of Home."
        st.toast(said, duration="infinite")
    with st.expander("Import a run that was downloaded elsewhere"), alerts():
        uploaded = st.file_uploader("The run's zip file", "zip", key=f"import_{len(imported)}")
        if uploaded:
            name = forms.ask_name(uploaded.name, uploaded.file_id, f"import_{len(imported)}_name")
            if st.button("Import", disabled=not name) and name:
                archive.unpack(uploaded, name, workspace())
                imported.append(name)
                st.session_state.just_imported = name
                st.rerun()


def _summary(run: Run | XmiRun, is_example: bool) -> str:
    if isinstance(run, Run):
        what = run.pair.names
    else:
        what = f"Difficulty among {', '.join(map(language_name, run.texts))}"
    done = (run.ranked if isinstance(run, Run) else run.complete).sum()
    size = f"{done:,}" if done == len(run) else f"{done:,} of {len(run):,}"
    part = f", {run.drawn:,} with draws" if isinstance(run, Run) and run.awaits_draws else ""
    if isinstance(run, Run) and run.early:
        part = f", early figures from {run.early:,} of {run.settings.samples:,} draws"
    made = "example" if is_example else run.manifest.created[:10]
    return f"{what} · {size} segment{'s' * (len(run) != 1)}{part} · {made}"


def _findings(run: Run | XmiRun) -> None:
    if isinstance(run, XmiRun) and run.complete.all():
        st.markdown(literal(remember(_difficulty, run)))
    if isinstance(run, Run) and run.ranked.all():
        if headline := additions().headline(run):
            st.markdown(literal(headline))
        choices.link_to_next_step(run)


def _difficulty(run: XmiRun) -> str:
    found = difficulty(run)
    caution = " Open it for a warning about its figures." if found.warnings else ""
    return found.extremes() + caution


def _actions(run: Run | XmiRun, writable: bool) -> None:
    name = run.name
    if st.button("Open", key=f"open_{name}"):
        choices.go_to(name, run.manifest.kind)
    status = Job(workspace(), name).status()
    if writable and not (status and status.active):
        if not run.finished or (isinstance(run, Run) and run.stale.any()):
            asked = st.button("Resume", key=f"resume_{name}")
        else:
            why = "Add what this run lacks, such as source words. Its draws are kept."
            asked = _is_outdated(run) and st.button("Update", key=f"update_{name}", help=why)
        if asked:
            jobs.resume(run)
            st.rerun()


def _downloads(run: Run | XmiRun) -> None:
    name, button = run.name, partial(st.download_button, on_click="ignore")
    with st.popover("Download", key=f"download_{name}"):
        if run.annotations.faults or run.damaged:
            st.caption("The run can be packed once its damaged files are mended.")
        else:
            label = "A pack to share: what was scored, with its marks"
            button(label, partial(pack, run), f"{name}.zip", key=f"zip_{name}")
            with st.container(width=400), alerts():
                captions(left_out(name))
            if not Policy.current().read_only:
                label, whole = "A backup: the whole run", partial(pack, run, everything=True)
                button(label, whole, f"{name}-backup.zip", key=f"backup_{name}")
        for kind in EXPORTS if isinstance(run, Run) else ():
            scores = partial(_scores, run, kind)
            button(f"Scores as {kind}", scores, f"{name}.{kind}", key=f"{kind}_{name}")
        with st.expander("For a paper"):
            st.caption("Quote this line, which lists the models and settings behind the figures.")
            line = signature(run) if isinstance(run, Run) else run.signature
            st.code(line, language=None, wrap_lines=True)


def _is_outdated(run: Run | XmiRun) -> bool:
    if not isinstance(run, Run):
        return False
    lacking = stored_columns(run.settings.similarities).keys() - set(run.manifest.columns)
    return bool(lacking or unembedded(run).any()) or additions().is_outdated(run)


def _scores(run: Run | XmiRun, kind: str) -> bytes:
    return export(export_table(scoring_run(run)), kind)
