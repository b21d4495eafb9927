"""The Overview's table of the selected segments, and the ways to keep them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from s3e_core.analysis.choosing import choose
from s3e_core.analysis.columns import chosen_measure, errors_of, export_table, labels_of, measured
from s3e_core.analysis.facets import FLAGS, LENGTH, NAMES, facets, sliceable
from s3e_core.analysis.selection import FILE_ORDER, Selection, notes_of, rows_of
from s3e_core.analysis.standard_errors import MEANING
from s3e_core.dashboard import explorer, selection, url
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import charts, choices
from s3e_core.errors import counted
from s3e_core.formats.catalog import EXPORTS
from s3e_core.formats.export import export
from s3e_core.meanings.corpus import signature
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

_ROWS = 15
_TEXTS = {"source": "Source", "hypothesis": "Translation"}


def show_segments(run: Run, chosen: Selection, measure: str) -> None:
    """A page at a time. It opens on the page of the segment that was last looked at."""
    rows, controls = (
        rows_of(run, chosen),
        st.container(horizontal=True, vertical_alignment="bottom"),
    )
    controls.text_input(
        "Search",
        placeholder="Texts, ids or notes",
        **url.in_url("search", "", resets=("page", "segment")),
    )
    orders = labels_of(run) | {FILE_ORDER: "The file's order"}
    leading, resets = chosen_measure(run), ("page", "segment")
    order = url.pick(controls.selectbox, "Most uncertain first", "sort", orders, leading, resets)
    pages, marked = max(1, -(-len(rows) // _ROWS)), url.chosen("segment", 0) - 1
    own = int((rows == marked).argmax()) // _ROWS + 1 if len(rows) else 1
    page = controls.number_input(
        f"Page, of {pages:,}", 1, pages, width=140, **url.in_url("page", own, range(1, pages + 1))
    )
    with controls:
        _offer_choice(run, rows, measure)
        _offer_downloads(run, rows)
    shown = rows[_ROWS * (page - 1) : _ROWS * page]
    explorer.offer_by_keyboard(
        f"{counted(len(rows), 'segment')}. Click one to open it in the explorer.",
        {f"{at + 1}. {run.texts['source'][at][:80]}": at + 1 for at in shown.tolist()},
        _ask_to_open,
    )
    table, columns = _table(run, shown, [order, measure, leading])
    options: dict[str, Any] = {"column_config": columns, "height": "content"}
    choices.segment_table(table, "segments", marked, _ask_to_open, **options)


def _ask_to_open(number: int | None) -> None:
    """A callback can't change the page, so `leave_if_asked` does."""
    st.session_state.to_open = number


def leave_if_asked(run: Run) -> None:
    if number := st.session_state.pop("to_open", None):
        selection.open_in_explorer(run, number - 1, url.chosen("sort", chosen_measure(run)))


def _table(run: Run, rows: Array, first: list[str]) -> tuple[pd.DataFrame, dict[str, Any]]:
    known, labels = run.measures, labels_of(run)
    wanted = [*first, "sequence_entropy", *(name for name in labels if name not in known)]
    scores = [name for name in dict.fromkeys(wanted) if name in labels]
    values = pd.DataFrame({name: measured(run, name)[rows] for name in scores}, rows)
    own = [name for name in sliceable(run) if name not in (LENGTH, NAMES, FLAGS, *labels, *_TEXTS)]
    parts = [values[scores[:1]], run.texts.loc[rows, list(_TEXTS)]]
    parts += [facets(run).loc[rows, own], values[scores[1:]]]
    table = pd.concat(parts, axis=1)
    if any(notes := notes_of(run)):
        table[FLAGS] = [notes[row] or None for row in rows]
    terms = {n: (labels[n], known[n].meaning if n in known else "A score.") for n in scores}
    columns = charts.explained(terms, **dict.fromkeys(scores, "%.2f"))
    for name in scores:
        if (errors := errors_of(run, name, tuple(rows.tolist()))) is not None:
            table.insert(list(table).index(name) + 1, key := f"± {name}", errors)
            columns[key] = st.column_config.NumberColumn("±", help=MEANING, format="%.2f")
    texts = _TEXTS | {FLAGS: "Notes"}
    return table, columns | {n: st.column_config.Column(t, width=270) for n, t in texts.items()}


def _offer_choice(run: Run, rows: Array, measure: str) -> None:
    def act() -> None:
        picked, said = choose(run, st.session_state.choice_count, measure, np.sort(rows))
        selection.pick_out(run, picked)
        st.toast(literal(said))

    with st.popover("Choose some to translate", disabled=not len(rows), key=f"choice_{len(rows)}"):
        st.caption("Narrows the selection to uncertain segments that are unlike each other.")
        st.number_input("How many", 1, value=20, key="choice_count")
        st.button("Choose them", on_click=act, type="primary")


def _exported(run: Run, rows: Array, kind: str) -> bytes:
    return export(export_table(run).iloc[rows].assign(signature=signature(run)), kind)


def _offer_downloads(run: Run, rows: Array) -> None:
    with st.popover(f"Download these {len(rows):,}", disabled=not len(rows)):
        for kind in EXPORTS:
            file = f"{run.name}-selection.{kind}"
            charts.download(f"As {kind}", partial(_exported, run, rows, kind), file)
