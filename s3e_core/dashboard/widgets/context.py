"""A segment's context, and what it changes."""

from dataclasses import asdict

import streamlit as st

from s3e_core.dashboard import text
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.widgets import meanings
from s3e_core.meanings.contrast import Contrast, shifted_words
from s3e_core.models.draw_sources import Local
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


def show_contrast(contrast: Contrast, with_forks: bool = True) -> None:
    st.markdown(
        f"**{text.literal(contrast.summary)}**", help=f"Shares are of the draws. {meanings.DRAW}"
    )
    source = text.stressed(contrast.within.source, contrast.within.source_spans)
    text.show_rows([("Context", _lines(contrast.context)), ("Sentence", source)])
    sides = {"Without context": contrast.without, "With context": contrast.within}
    for column, (title, found) in zip(st.columns(2, gap="large"), sides.items(), strict=True):
        with column, st.container(key=title.lower().replace(" ", "_")):
            st.caption(title)
            meanings.show_bars(found, can_pick=False)
            if with_forks:
                meanings.show_forks(found)


def offer_try(run: Run, row: int) -> None:
    """A button, since a link can't name the run's models and prompt."""
    can_try = isinstance(run.draw_source, Local) and not Policy.current().read_only
    if (
        can_try
        and run.manifest.in_context
        and st.button("Try it with and without context", icon=":material/chat:")
    ):
        # A shared server knows its models by the names that its operator gave.
        own = run.pinned if Policy.current().models is None else asdict(run.settings)
        st.session_state.update(
            try_model=own["model"], embedder=own["embedder"], try_prompt=own["prompt"] or ""
        )
        segment, compared = run.bare_segments[row], run.compared(row)
        asked = {
            "text": segment.source,
            "context": compared and compared.context,
            "translation": segment.hypothesis,
            "pair": ">".join(run.pair),
        }
        st.switch_page("pages/try.py", query_params={k: v for k, v in asked.items() if v})
