"""Files that users upload or paste, with a choice offered wherever one is ambiguous."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from s3e_core.dashboard.text import captions, literal
from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.reading import read_corpus
from s3e_core.formats.source import ROLES, File, Reading
from s3e_core.languages import parse_pair
from s3e_core.records import Corpus

Result = TypeVar("Result")
_QUESTIONS = {
    "id": "Id",
    "source": "Source text",
    "hypothesis": "Translation",
    "reference": "Reference",
    "quality": "Quality score",
    "encoding": "Encoding",
    "quotes": "Are the quotes part of the text, or CSV quoting?",
    "sheet": "Sheet",
    "pair": "Language pair",
}


def upload(label: str, **options: Any) -> File | None:
    uploaded = st.file_uploader(label, **options)
    return File(uploaded.name, uploaded.getvalue()) if uploaded else None


def _answers(file: File) -> dict[str, str]:
    return st.session_state.setdefault(f"answers_{file.name}_{hash(file.data)}", {})


def settle(file: File, read: Callable[[Reading], Result]) -> Result | None:
    """Read with the user's answers so far. None while a question is open."""
    answers = _answers(file)
    reading = Reading(
        columns={role: answers[role] for role in ROLES if role in answers},
        encoding=answers.get("encoding"),
        quotes=answers.get("quotes"),
        sheet=answers.get("sheet"),
        pair=parse_pair(answers["pair"]) if "pair" in answers else None,
    )
    try:
        return read(reading)
    except AmbiguousInputError as error:
        st.warning(literal(error))
        if answer := st.selectbox(_QUESTIONS[error.option], error.choices, index=None):
            answers[error.option] = answer
            st.rerun()
        if error.option == "source" and not answers:
            label = "There is no header: the first row is a segment"
            st.button(label, on_click=partial(answers.update, source="1"))
    except InputError as error:
        st.error(literal(error))
    if answers:
        st.button("Forget my choices for this file", on_click=answers.clear)
    return None


def test_set() -> Corpus | None:
    """Upload or paste, see how it was read, and correct the columns."""
    uploading, pasting = st.tabs(["Upload a file", "Paste text"])
    with uploading:
        file = upload("XLIFF, TMX, PO, xlsx, CSV, TSV, JSON, Parquet, WMT XML, MQM, or plain text")
    pasted = pasting.text_area("One segment a line, or columns copied from a spreadsheet")
    if file is None and pasted.strip():
        file = File("pasted.tsv" if "\t" in pasted else "pasted.txt", pasted.encode())
    if file is None:
        return None
    with st.expander("Translations, references or scores in files of their own; other options"):
        aligned = {}
        for role, column in zip(ROLES[2:], st.columns(3), strict=True):
            with column:
                if other := upload(f"{_QUESTIONS[role]}, one a line"):
                    aligned[role] = other
        options: dict[str, Any] = {
            "lower_is_better": st.checkbox("Lower scores are better, as with HTER"),
            "own_output": st.checkbox(
                "Ignore the file's translations and scores, and judge the model's own"
            ),
            "limit": st.number_input("Only the first segments", 1, value=None, placeholder="All"),
        }
    corpus = settle(file, lambda reading: _read(file, reading, aligned, options))
    if corpus:
        _preview(corpus, _answers(file))
    return corpus


def _read(
    file: File, reading: Reading, aligned: dict[str, File], options: dict[str, Any]
) -> Corpus:
    """Read once, and not again at each change to the rest of the form."""
    key = (file, reading, aligned, options)
    if st.session_state.get("read", (None,))[0] != key:
        st.session_state.read = key, read_corpus(file, reading, aligned=aligned, **options)
    return st.session_state.read[1]


def _preview(corpus: Corpus, answers: dict[str, str]) -> None:
    st.markdown(f"**{len(corpus.segments):,} segments** were read. These are the first:")
    rows = [{_QUESTIONS[role]: getattr(s, role) for role in ROLES} for s in corpus.segments[:5]]
    st.dataframe(pd.DataFrame(rows).dropna(axis=1, how="all"), hide_index=True, placeholder="–")
    captions(*corpus.notes)
    for role, column in zip(ROLES, st.columns(len(ROLES)), strict=True):
        current = corpus.columns.get(role)
        if corpus.header and current in (None, *corpus.header):
            index = corpus.header.index(current) if current else None
            names = ["", *corpus.header]
            picked = column.selectbox(
                f"{_QUESTIONS[role]} column",
                names,
                0 if index is None else index + 1,
                format_func=lambda name: name or "(none)",
                key=f"column_{role}_{current}_{hash(corpus.header)}",
            )
            if picked != (current or "") and answers.get(role) != picked:
                answers[role] = picked
                st.rerun()
