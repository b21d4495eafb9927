"""What every page has: the menu, a title, and one place where errors become alerts."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import streamlit as st

from s3e_core import hooks
from s3e_core.dashboard import url
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import literal, on_page
from s3e_core.errors import S3EError

# Each page's script, with its group in the menu, its title and its Material icon.
PAGES = {
    "home": ("Start", "Home", "home"),
    "try": ("Start", "Try a sentence", "chat"),
    "new_run": ("Start", "New run", "add_circle"),
    "overview": ("Explore", "Overview", "dashboard"),
    "explorer": ("Explore", "Sample explorer", "scatter_plot"),
    "tune": ("Explore", "Tune α", "tune"),
    "entities": ("Explore", "Entities", "badge"),
    "difficulty": ("Explore", "Language difficulty", "translate"),
    "evaluate": ("Compare", "Evaluate", "fact_check"),
    "two_models": ("Compare", "Two models", "compare_arrows"),
    **hooks.more_pages().menu,
}
_SAME_SIMILARITY = {"explorer", "tune"}  # so an unsaved α may follow from one to the other


def is_usable(name: str) -> bool:
    return name not in ("try", "new_run") or not Policy.current().read_only


def link(name: str, label: str, /, icon: str = "", **choices: object) -> None:
    """A link to a page, with the page's own icon unless another is named."""
    symbol = f":material/{icon or PAGES[name][2]}:"
    query = {
        key: value if isinstance(value, list) else str(value) for key, value in choices.items()
    }
    st.page_link(f"pages/{name}.py", label=label, icon=symbol, query_params=query)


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
    _, title, _ = PAGES[name]
    # With one of the menu's icons here, the browser would fetch it from Google.
    st.set_page_config(f"{title} · S3E", str(Path(__file__).with_name("icon.svg")), layout="wide")
    st.html(Path(__file__).with_name("style.css"))
    with st.sidebar.container(gap=None, key="menu"):
        for group, names in groupby(filter(is_usable, PAGES), lambda other: PAGES[other][0]):
            st.caption(group)
            for other in names:
                link(other, PAGES[other][1], **url.shared({name, other} <= _SAME_SIMILARITY))
    st.header(heading or title, anchor=False)
    st.markdown(introduction)
    with alerts():
        yield
