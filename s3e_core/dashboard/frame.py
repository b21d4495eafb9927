"""What every page has: the menu, a title, and one place where errors become alerts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from s3e_core.dashboard import url
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import literal, on_page
from s3e_core.errors import S3EError

MENU = {
    "Start": {
        "home": ("Home", ":material/home:"),
        "try": ("Try a sentence", ":material/chat:"),
        "new_run": ("New run", ":material/add_circle:"),
    },
    "Explore": {
        "explorer": ("Sample explorer", ":material/scatter_plot:"),
        "tune": ("Tune α", ":material/tune:"),
        "entities": ("Entities", ":material/badge:"),
    },
    "Decide": {
        "review": ("Review", ":material/checklist:"),
        "systems": ("Systems", ":material/leaderboard:"),
    },
    "Research": {
        "evaluate": ("Evaluate", ":material/fact_check:"),
        "difficulty": ("Language difficulty", ":material/translate:"),
    },
}
PAGES = {name: entry for group in MENU.values() for name, entry in group.items()}
_SAME_SIMILARITY = {"explorer", "tune"}  # so an unsaved α may follow from one to the other


def is_usable(name: str) -> bool:
    return name not in ("try", "new_run") or not Policy.current().read_only


@contextmanager
def alerts(gentle: bool = False) -> Iterator[None]:
    """Show an error where it happens, and go on with the rest of the page."""
    try:
        yield
    except S3EError as error:
        message, policy = on_page(error), Policy.current()
        # Visitors need not know the server's paths.
        if policy.read_only or policy.models is not None:
            message = message.replace(str(workspace().path), "the workspace")
        (st.info if gentle else st.error)(literal(message))


@contextmanager
def page(name: str, introduction: str, heading: str | None = None) -> Iterator[None]:
    title, _ = PAGES[name]
    # With one of the menu's icons here, the browser would fetch it from Google.
    st.set_page_config(f"{title} · S3E", str(Path(__file__).with_name("icon.svg")), layout="wide")
    st.html(Path(__file__).with_name("style.css"))
    with st.sidebar.container(gap=None, key="menu"):
        for group, pages in MENU.items():
            st.caption(group)
            for other, (label, symbol) in pages.items():
                if is_usable(other):
                    path, query = f"pages/{other}.py", url.shared({name, other} <= _SAME_SIMILARITY)
                    st.page_link(path, label=label, icon=symbol, query_params=query)
    st.header(heading or title, anchor=False)
    st.markdown(introduction)
    with alerts():
        yield
