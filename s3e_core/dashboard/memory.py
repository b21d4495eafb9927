"""The runs that pages have open. All tabs share one snapshot of each, until a job adds to it."""

from pathlib import Path

import streamlit as st

from s3e_core.analysis import sharing
from s3e_core.config.paths import EXAMPLES
from s3e_core.dashboard.policy import Policy
from s3e_core.store.folder import work_version
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun


def workspace() -> Workspace:
    return Workspace.at()


def _is_current(run: Run | XmiRun) -> bool:
    return run.version == work_version(run.path)


@st.cache_resource(max_entries=32, show_spinner=False, validate=_is_current)
def _open(home: Path, name: str, found_at: Path | None) -> Run | XmiRun:
    return Workspace(home).open(name)


def _open_whole(name: str) -> Run | XmiRun:
    home = workspace()
    return _open(home.path, name, home.find(name))


def open_run(name: str) -> Run | XmiRun:
    """A read-only server's pages get only what a pack holds, so that none can show more."""
    run = _open_whole(name)
    if not Policy.current().read_only:
        return run
    return remember(sharing.shared, run, is_public=workspace().is_example(name))


@st.cache_resource(show_spinner=False)
def shipped_example(name: str) -> Run:
    """An example as it ships, whatever the workspace has under that name."""
    return Run(EXAMPLES / name)


def left_out(name: str) -> str | None:
    """Of the run's pack."""
    return remember(sharing.left_out, _open_whole(name))
