"""The Sample explorer's views: the map, the ambiguous words and the questions."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import pandas as pd
import streamlit as st

from s3e_core.analysis.projection import MIN_FOR_UMAP, classical, stored_points, umap_points
from s3e_core.dashboard import workers
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import plain, show_rows
from s3e_core.dashboard.url import in_url, rerun_later
from s3e_core.dashboard.widgets import charts, choices
from s3e_core.errors import counted
from s3e_core.meanings.corpus import (
    ABOUT_NO_WORD,
    QUESTIONS,
    glossary,
    lacks_alignments,
    questions,
    renderings,
    why_none,
)
from s3e_core.meanings.records import LEANS
from s3e_core.records.draws import Array
from s3e_core.store.memory import remember
from s3e_core.store.run import Run

_QUESTIONS = 50  # on a page
_GLOSSARY: dict[str, Any] = {
    "source_word": st.column_config.Column("Source word", width=110),
    "shares": st.column_config.Column("Where it splits most evenly", width=360),
    "clearest": st.column_config.Column("In segment", width=85),
    "segments": st.column_config.Column(
        "Segments", help="All those where the model has several words for it.", width=75
    ),
    "words": st.column_config.Column("Key words in those segments", width=230),
}
_HEADINGS = {name: name.capitalize() for name in QUESTIONS}
_SKIP_ON_TAB = """<script>window.onkeydown = () => document.querySelectorAll(
  "[class*=st-key-segments_] canvas, [class*=st-key-glossary_] canvas"
).forEach((grid) => { grid.tabIndex = -1; });</script>"""


def rerun_after(future: "Future[Any]") -> None:
    rerun = rerun_later()

    @st.fragment(run_every=1)
    def wait() -> None:
        if future.done():
            rerun()

    wait()


def _start_umap(run: Run, row: int, similarity: str) -> "Future[Any]":
    compared = run.compared(row)
    assert compared is not None
    return workers.submit(umap_points, compared.distances[similarity], timeout=3600)


def map_layout(run: Run, row: int, similarity: str, distances: Array) -> tuple[Array, str]:
    """The best layout that is ready, and its name. The page reruns when a better one is."""
    if len(distances) < MIN_FOR_UMAP:
        return classical(distances), "Too few texts for UMAP, so this is classical scaling"
    if (stored := stored_points(run, row, similarity, len(distances))) is not None:
        return stored, "UMAP"
    future = remember(_start_umap, run, row, similarity)
    if future.done():
        if future.exception() is None:
            return future.result(), "UMAP"
        return classical(distances), "UMAP failed, so this is classical scaling"
    rerun_after(future)
    return classical(distances), "Classical scaling, while UMAP gets ready"


def offer_by_keyboard(
    said: str,
    segments: dict[str, int],
    on_open: Callable[[int | None], None] = choices.open_segment,
) -> None:
    """A box that opens a row. Tab must skip the table: its focus would open the first one."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(said, width="stretch")
        st.html(_SKIP_ON_TAB, unsafe_allow_javascript=True, width="content")
        st.selectbox(
            "Open one",
            segments,
            None,
            key="opened",
            on_change=lambda: on_open(segments.get(st.session_state.opened)),
            placeholder="Or choose one here",
            label_visibility="collapsed",
            width=260,
        )


def explain_no_source_words(run: Run) -> None:
    if remember(lacks_alignments, run):
        if "embedding" in run.settings.similarities:
            remedy = " Update it on Home to add them." * (not Policy.current().read_only)
            st.caption(f"This run can't name source words yet.{remedy}")
        else:
            st.caption("This run can't name source words: they need the embedding similarity.")


def _of_all_draws(
    tabulate: Callable[..., pd.DataFrame], run: Run, alpha: float, similarity: str
) -> pd.DataFrame:
    with st.spinner("Reading every segment's draws…"):
        return remember(tabulate, run, alpha, similarity)


def show_questions(run: Run, similarity: str, alpha: float) -> None:
    table = _of_all_draws(questions, run, alpha, similarity)
    if table.empty:
        st.info(why_none(run))
        return
    told = "Even with their context" if run.manifest.in_context else "With no context"
    st.markdown(
        f"{told}, the model leaves {counted(len(table), 'source')} open: no meaning has "
        f"{LEANS:.0%} of its translations. The author can say which reading is meant."
        + " With this similarity, the readings may be mere wordings."
        * (similarity != "embedding")
    )
    page, pages = 1, -(-len(table) // _QUESTIONS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = f"{run.name}-questions-meanings"
        charts.excel(table, _HEADINGS, name, alpha, "Questions for the author")
        if pages > 1:
            options = in_url("page", 1, range(1, pages + 1))
            page = st.number_input(f"Page, of {pages}", 1, pages, width=140, **options)
    # With no word to ask about, the readings are often the model's own noise, so those come last.
    table = table.sort_values("question", key=lambda q: q == ABOUT_NO_WORD, kind="stable")
    shown = table[_QUESTIONS * (page - 1) : _QUESTIONS * page]
    for row, asked in zip(shown.index, shown.to_dict("records"), strict=True):
        with st.container(border=True, gap=None):
            rows = [
                (name.capitalize(), plain(asked[name])) for name in ("ids", "context", "source")
            ]
            readings = "<br>".join(map(plain, asked["readings"].splitlines()))
            rows += [("Question", f"<b>{plain(asked['question'])}</b>"), ("Readings", readings)]
            show_rows(each for each in rows if each[1])
            opening: dict = {
                "on_click": choices.open_segment,
                "args": (row + 1,),
                "type": "tertiary",
            }
            st.button(f"Open segment {row + 1}", icon=":material/arrow_forward:", **opening)


def show_glossary(run: Run, similarity: str, alpha: float) -> None:
    table = _of_all_draws(glossary, run, alpha, similarity)
    if table.empty:
        st.info("No source word is known to split the draws of this run.")
        explain_no_source_words(run)
        return
    clearest = table["clearest"].tolist()
    offer_by_keyboard(
        "The source words that the model renders in several ways. Click one to open a segment.",
        dict(zip(table["source_word"], clearest, strict=True)),
    )
    shown = table.assign(words=list(map(", ".join, renderings(table).values())))[list(_GLOSSARY)]
    options = charts.clickable(
        f"glossary_{run.name}", lambda at: choices.open_segment(clearest[at])
    )
    charts.table(shown, column_config=_GLOSSARY, **charts.tall(len(shown)), **options)
    charts.excel(shown, _GLOSSARY, f"{run.name}-ambiguous-words-meanings", alpha)
    additions().offer_renderings(run, renderings(table))
