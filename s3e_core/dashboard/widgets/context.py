"""A segment's context, and what it changes."""

import streamlit as st

from s3e_core.dashboard import text
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.widgets import meanings
from s3e_core.meanings.contrast import Contrast, shifted_words
from s3e_core.records.draws import Compared
from s3e_core.store.run import Run


def _lines(context: str) -> str:
    return "<br>".join(map(text.plain, context.splitlines()))


def shifted_rows(compared: Compared, row: int) -> list[tuple[str, str]]:
    """For `text.rows_of`."""
    said = " · ".join(
        f"<b>{text.plain(s.word)}</b> is {s.times} times {'more' if s.bits > 0 else 'less'} likely"
        for s in shifted_words(compared.output(row), additions().against_bits)
    )
    return [("With context", said)] if said else []


def rows(run: Run, row: int) -> list[tuple[str, str]]:
    """The context that a segment was scored with, and the words that it moves."""
    compared = run.compared(row) if run.manifest.in_context else None
    if compared is None or not compared.context:
        return []
    return [("Context", _lines(compared.context)), *shifted_rows(compared, row)]


def show_contrast(contrast: Contrast, is_brief: bool = False) -> None:
    """If it `is_brief`, each meaning has one row for both ways, and no forks."""
    st.markdown(
        f"**{text.literal(contrast.summary)}**", help=f"Shares are of the draws. {meanings.DRAW}"
    )
    source = text.stressed(contrast.within.source, contrast.within.source_spans)
    text.show_rows([("Context", _lines(contrast.context)), ("Sentence", source)])
    if is_brief:
        meanings.show_bars(contrast.within, can_pick=False, without=contrast.without)
        return
    sides = {"Without context": contrast.without, "With context": contrast.within}
    for column, (title, found) in zip(st.columns(2, gap="large"), sides.items(), strict=True):
        with column, st.container(key=title.lower().replace(" ", "_")):
            st.caption(title)
            meanings.show_bars(found, can_pick=False)
            meanings.show_forks(found)
