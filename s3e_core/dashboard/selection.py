"""The selection that the Overview makes and other pages follow. It lives in the URL."""

from collections.abc import Sequence

import streamlit as st

from s3e_core.analysis.selection import Selection, rows_of
from s3e_core.dashboard import url
from s3e_core.dashboard.text import literal
from s3e_core.errors import InputError, counted
from s3e_core.store.run import Run


def in_url() -> Selection:
    return Selection(
        lasso=url.chosen("lasso", ""),
        slices=tuple(url.chosen("slice", [])),
        search=url.chosen("search", ""),
        order=url.chosen("sort", ""),
    )


def clear() -> None:
    url.choose(lasso=None, slice=None, search=None, page=None)


def followed(run: Run, lead: str = "This page follows your selection") -> Sequence[int] | None:
    """The selected rows in their order, which may be none at all. None if there is no selection.

    It shows a line that says so, with a button to clear the selection.
    """
    if not (selection := in_url()):
        return None
    rows: list[int] | None = None
    try:
        rows = rows_of(run, selection).tolist()
        said = f"{lead}: {len(rows or ()):,} of {counted(len(run), 'segment')} ({selection})."
    except InputError as error:
        said = f"The selection can't be followed, so this is the whole run. {error}"
    with st.container(horizontal=True, vertical_alignment="center", key="selection"):
        st.markdown(f":material/filter_alt: {literal(said)}", width="stretch")
        st.button("Clear the selection", on_click=clear, type="tertiary", icon=":material/close:")
    return rows
