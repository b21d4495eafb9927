"""Terms and a memory: uploading them for a run, and picking a term from the renderings."""

from dataclasses import replace
from functools import partial

import streamlit as st

from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick, shared
from s3e_core.dashboard.widgets.charts import download
from s3e_core.dashboard.widgets.inputs import extra
from s3e_core.dashboard.widgets.uploads import read_once, settle, upload
from s3e_core.formats.export import export
from s3e_core.formats.file import File, Reading
from s3e_core.records.test_set import Corpus, Original
from s3e_core.review.terms import editing
from s3e_core.review.terms.editing import Given, describe, give, read_given, set_term, terms_table
from s3e_core.review.terms.stored import memory_of, terms_of
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair

_UPLOADS = {
    "terms": (
        "Terms, as CSV, xlsx or TBX",
        "A table with a column for each language and one named *forbidden*, such as "
        "`en,de,forbidden` over `password,Passwort,Kennwort`. A term that is the same in both "
        "languages is not to be translated.",
    ),
    "memory": (
        "Earlier translations, as TMX or another bilingual file",
        "They are trusted: a segment that departs from them is named as inconsistent.",
    ),
}


def _upload(
    kind: str, key: str, pair: Pair, originals: tuple[Original, ...]
) -> tuple[File | None, Given | None]:
    """The file of terms or of a memory, if there is one, and what it holds, if it can be read."""
    label, tip = _UPLOADS[kind]
    file = upload(label, key=key, help=tip)

    def read(own: File, reading: Reading) -> Given:
        return read_once(f"read_{kind}", read_given, kind, own, pair, reading, originals)

    return file, settle(file, read) if file else None


def for_new_run(corpus: Corpus, pair: Pair) -> Corpus | None:
    """The corpus with what is uploaded. None while an upload can't be read."""
    annotations, unread = {}, []
    with st.expander("Terms and earlier translations"):
        for kind, column in zip(_UPLOADS, st.columns(2), strict=True):
            with column:
                file, given = _upload(kind, extra(kind), pair, corpus.originals)
                if given:
                    annotations[kind] = given.fields
                    captions(*given.notes)
                elif file:
                    unread.append(file.name)
    if unread:
        st.warning(literal(f"To go on, mend or remove {unread[0]} under “Terms and earlier…”."))
    return None if unread else replace(corpus, annotations=corpus.annotations | annotations)


def for_run(run: Run) -> None:
    """An upload is stored once, so that an old tab doesn't undo a later change."""
    with st.popover("Terms", icon=":material/spellcheck:"), st.container(width=560), alerts():
        st.markdown(literal(describe(run)))
        held = {"terms": terms_of(run).terms, "memory": memory_of(run).pairs}
        buttons = st.container(horizontal=True)
        if held["terms"]:
            content = partial(export, terms_table(run), "xlsx")
            with buttons:
                download("The terms as Excel", content, f"{run.name}-terms.xlsx")
        if Policy.current().read_only:
            return
        stored = st.session_state.setdefault("stored_uploads", set())
        for kind in _UPLOADS:
            turn = f"{kind}_turn"  # another key empties the uploader
            if held[kind] and buttons.button(f"Remove the {kind}"):
                give(run, kind, None)
                st.session_state[turn] = st.session_state.get(turn, 0) + 1
                st.rerun()
            key = f"{kind}_{run.name}_{st.session_state.get(turn, 0)}"
            if given := _upload(kind, key, run.pair, run.originals)[1]:
                if (upload_id := st.session_state[key].file_id) not in stored:
                    editing.store(run, kind, given.fields)
                    stored.add(upload_id)
                    st.rerun()  # the queue above was ranked without it
                captions(*given.notes)
        captions("A file takes the place of what the run has. No model runs again.")


def pick_rendering(run: Run, renderings: dict[str, list[str]]) -> None:
    """A click on a rendering makes it the word's term, and a second click takes that back."""
    if Policy.current().read_only:
        return
    st.subheader("Make a rendering a term", anchor=False)
    word = pick(st.selectbox, "Source word", "word", list(renderings), width=300)
    terms = (term for term in terms_of(run).terms if term.source.casefold() == word.casefold())
    allowed = [text for term in terms for text in term.allowed]
    with st.container(horizontal=True):
        for at, text in enumerate(dict.fromkeys([*renderings[word], *allowed])):
            st.button(
                literal(text),
                key=f"rendering_{word}_{at}",
                type="primary" if text in allowed else "secondary",
                on_click=alerts()(partial(set_term, run, word, None if text in allowed else text)),
            )
    if allowed:
        said = f"“{word}” must be “{'” or “'.join(allowed)}”. Click it again to drop the term."
        captions(f"{said} {describe(run)}")
        st.page_link("pages/review.py", label="Review these segments", query_params=shared())
    else:
        captions("Click the right one. Review then names each segment that has another.")
