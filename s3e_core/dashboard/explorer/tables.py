"""The explorer's tables: every segment, and the ambiguous words."""

from typing import Any

import pandas as pd
import streamlit as st

from s3e_core.analysis.draws import overview
from s3e_core.dashboard.memory import remember_scored
from s3e_core.dashboard.url import choose, in_url
from s3e_core.dashboard.widgets import choices, terms
from s3e_core.formats.export import export
from s3e_core.meanings.corpus import glossary, lacks_alignments, renderings
from s3e_core.meanings.questions import questions, why_none
from s3e_core.store.run import Run

_ROWS = 15
_FILTERS = {"system": "System", "doc": "Document"}
_GLOSSARY: dict[str, Any] = {
    "source_word": "Source word",
    "segments": "Segments",
    "splits": st.column_config.NumberColumn(
        "Rival meanings", help="Segments where it splits the meanings."
    ),
    "forks": st.column_config.NumberColumn(
        "Forks", help="Segments where one meaning has several words for it."
    ),
    "renderings": "Renderings",
    "ids": "Ids of the segments",
}
_IN_ORDER = "The file's order"


def show_segments(run: Run, row: int, similarity: str, alpha: float) -> None:
    """A page of the table at a time, starting with the page of the chosen segment."""
    controls = st.container(horizontal=True)
    query = controls.text_input(
        "Search",
        placeholder="Sources, translations, ids and flags",
        **in_url("search", "", resets=("page",)),
    )
    table = overview(run, similarity, alpha, query)
    for name, label in _FILTERS.items():
        values = pd.Series([extras.get(name) for extras in run.extras]).dropna().astype(str)
        if len(names := sorted(set(values))) > 1:
            options = in_url(name, None, names, resets=("page",))
            if wanted := controls.selectbox(label, names, None, placeholder="All", **options):
                table = table[table.index.isin(values.index[values == wanted])]
    known = run.measures
    scores = {n: known[n].label if n in known else n for n in table.select_dtypes("number")}
    order = controls.selectbox(
        "Highest first",
        [_IN_ORDER, *scores],
        format_func=lambda name: scores.get(name, name),
        **in_url("order", _IN_ORDER, scores, resets=("page",)),
    )
    if order in scores:
        table = table.sort_values(order, ascending=False, kind="stable")
    pages = max(1, -(-len(table) // _ROWS))
    own = int(table.index.get_loc(row)) // _ROWS + 1 if row in table.index else 1
    page = controls.number_input(
        f"Page, of {pages}", 1, pages, width=140, **in_url("page", own, range(1, pages + 1))
    )
    columns = {
        name: st.column_config.NumberColumn(
            label, format="%.2f", help=known[name].meaning if name in known else "A quality score."
        )
        for name, label in scores.items()
    }
    st.caption(f"{len(table):,} segments. Click one to open it.")
    choices.segment_table(
        table[_ROWS * (page - 1) : _ROWS * page],
        f"segments_{run.name}",
        marked=row,
        column_config=columns | {"source": "Source", "hypothesis": "Translation", "flags": "Flags"},
        height="content",
    )


def explain_no_source_words(run: Run) -> None:
    if remember_scored(lacks_alignments, run):
        if "embedding" in run.settings.similarities:
            st.caption("This run can't name source words yet. Update it on Home to add them.")
        else:
            st.caption("This run can't name source words: they need the embedding similarity.")


def show_questions(run: Run, similarity: str, alpha: float) -> None:
    with st.spinner("Reading every segment's draws…"):
        table = remember_scored(questions, run, alpha, similarity)
    if table.empty:
        st.info(why_none(run))
        return
    told = "even with their context" if run.manifest.in_context else "which it saw with no context"
    st.markdown(
        f"The model stays torn over {len(table):,} source(s), {told}. Their author can say which "
        "reading is meant."
    )
    st.download_button(
        "Questions for the author",
        lambda: export(table, "xlsx"),
        f"{run.name}-questions.xlsx",
        icon=":material/download:",
        on_click="ignore",
    )
    shown = table.drop(columns="answer").rename(columns=str.capitalize)
    st.dataframe(shown.loc[:, shown.ne("").any()], hide_index=True, row_height=70)


def show_glossary(run: Run, similarity: str, alpha: float) -> None:
    with st.spinner("Reading every segment's draws…"):
        table = remember_scored(glossary, run, alpha, similarity)
    if table.empty:
        st.info("No source word is known to split the draws of this run.")
        explain_no_source_words(run)
        return
    st.markdown(
        "The source words that the model renders in several ways. Click one to open a segment."
    )
    key = f"glossary_{run.name}"

    def open_word() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            row = run.texts["id"].eq(table["ids"].iloc[position][0]).argmax()
            choose(segment=int(row) + 1, view=None, meaning=None)

    shown = table.assign(ids=table["ids"].map(", ".join))
    st.dataframe(
        shown,
        hide_index=True,
        column_config=_GLOSSARY,
        key=key,
        on_select=open_word,
        selection_mode="single-cell",
    )
    st.download_button(
        "Excel",
        lambda: export(shown, "xlsx"),
        f"{run.name}-ambiguous-words.xlsx",
        icon=":material/download:",
        on_click="ignore",
    )
    terms.pick_rendering(run, renderings(table))
