"""What every page has: the menu, a title, and one place where errors become alerts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from s3e_core.dashboard import choices
from s3e_core.dashboard.text import literal
from s3e_core.errors import S3EError

PAGES = {
    "home": ("Home", ":material/home:"),
    "new_run": ("New run", ":material/add_circle:"),
    "review": ("Review", ":material/checklist:"),
    "explorer": ("Sample explorer", ":material/scatter_plot:"),
    "tune": ("Tune α", ":material/tune:"),
    "evaluate": ("Evaluate", ":material/fact_check:"),
    "entities": ("Entities", ":material/badge:"),
    "difficulty": ("Language difficulty", ":material/translate:"),
}


@contextmanager
def alerts(gentle: bool = False) -> Iterator[None]:
    """Show an error where it happens, and go on with the rest of the page."""
    try:
        yield
    except S3EError as error:
        (st.info if gentle else st.error)(literal(error))


@contextmanager
def page(name: str, introduction: str, heading: str | None = None) -> Iterator[None]:
    title, icon = PAGES[name]
    st.set_page_config(f"{title} · S3E", icon, layout="wide")
    st.html(Path(__file__).with_name("style.css"))
    choices.restore()
    with st.sidebar.container(gap="xxsmall"):
        for other, (label, symbol) in PAGES.items():
            st.page_link(f"pages/{other}.py", label=label, icon=symbol)
    st.header(heading or title, anchor=False)
    st.markdown(introduction)
    with alerts():
        yield
