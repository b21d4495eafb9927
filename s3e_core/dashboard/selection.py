"""The selection that the Overview makes and other pages follow. It lives in the URL."""

from collections.abc import Iterable, Sequence
from functools import partial

import streamlit as st

from s3e_core.analysis.selection import Selection, packed, rows_of
from s3e_core.dashboard import url
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import choices
from s3e_core.errors import InputError, counted
from s3e_core.store.run import Run

_OVERVIEW = "pages/overview.py"


def in_url() -> Selection:
    return Selection(
        lasso=url.chosen("lasso", ""),
        slices=tuple(url.chosen("slice", [])),
        search=url.chosen("search", ""),
        order=url.chosen("sort", ""),
    )


def clear() -> None:
    url.choose(lasso=None, slice=None, search=None, page=None)


def pick_out(run: Run, rows: Iterable[int]) -> None:
    """Make these rows the lasso. With none, there is no lasso."""
    rows = list(rows)
    url.choose(lasso=packed(run, rows) if rows else None, page=None, segment=None)


def _query(*left_out: str) -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params if name not in left_out}


def open_in_explorer(run: Run, row: int, order: str) -> None:
    """The Overview's own choices go along, so that a way back finds them."""
    opened = {"run": [run.name], "segment": [str(row + 1)], "sort": [order]}
    st.switch_page("pages/explorer.py", query_params=_query("page", "meaning") | opened)


def step_through(run: Run) -> int:
    """The open row. If the Overview led here, a line offers its neighbours and a way back."""
    if not ((selection := in_url()) or selection.order):
        return choices.pick_segment(run)
    try:
        rows = rows_of(run, selection).tolist()
    except InputError:
        followed(run)  # which says why
        return choices.pick_segment(run)
    row = choices.pick_segment(run, rows[0] if rows else None)
    at = rows.index(row) if row in rows else -1
    place = f"{at + 1:,} of" if at >= 0 else "Not one of the"
    said = f"{place} {len(rows):,}" + (f" selected ({selection})" if selection else "")
    with st.container(horizontal=True, vertical_alignment="center", key="selection"):
        for label, icon, to in (("Previous", "left", at - 1), ("Next", "right", at + 1)):
            number = rows[to] + 1 if 0 <= to < len(rows) else None
            st.button(
                label,
                on_click=partial(url.choose, segment=number, meaning=None),
                disabled=number is None,
                icon=f":material/chevron_{icon}:",
            )
        st.markdown(literal(said), width="stretch")
        back = _query("page", "meaning", "view") | {"segment": [str(row + 1)]}
        st.page_link(_OVERVIEW, label="Back to the overview", query_params=back)
    return row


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
