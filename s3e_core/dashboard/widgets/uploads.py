"""An uploaded file, with a choice offered wherever it is ambiguous."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from s3e_core.dashboard.text import literal
from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import ENCODINGS, ORIGINS, ROLES, File, Reading
from s3e_core.formats.table.columns import names_a_role
from s3e_core.text.languages import parse_pair

Result = TypeVar("Result")
Answers = dict[str, Any]
QUESTIONS = {
    "id": "Id",
    "source": "Source text",
    "hypothesis": "Translation",
    "reference": "Reference",
    "quality": "Quality score",
    "key": "Key",
    "note": "Note",
    "encoding": "Encoding",
    "quotes": "Are the quotes part of the text, or CSV quoting?",
    "sheet": "Sheet",
    "pair": "Language pair",
}
_FIRST_ROW = {True: "A header, which names the columns", False: "A segment like the others"}


def upload(label: str, **options: Any) -> File | None:
    uploaded = st.file_uploader(label, **options)
    return File(uploaded.name, uploaded.getvalue()) if uploaded else None


def upload_several(label: str, **options: Any) -> list[File]:
    uploaded = st.file_uploader(label, accept_multiple_files=True, **options)
    return [File(each.name, each.getvalue()) for each in uploaded]


def read_once(key: str, read: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
    """Call `read`, but not again at each change to the rest of the page."""
    if st.session_state.get(key, (None,))[0] != (*args, kwargs):
        st.session_state[key] = (*args, kwargs), read(*args, **kwargs)
    return st.session_state[key][1]


def answers_for(file: File) -> Answers:
    return st.session_state.setdefault(f"answers_{file.name}_{hash(file.data)}", {})


def with_encoding(file: File) -> File:
    return replace(file, encoding=answers_for(file).get("encoding"))


def settle(file: File, read: Callable[[File, Reading], Result]) -> Result | None:
    """Read with the user's answers so far. None while a question is open."""
    answers, key = answers_for(file), f"{file.name}_{hash(file.data)}"
    if "encoding" in answers:  # a wrong one seldom fails: it gives other letters, or other lines
        label, held = f"Encoding of {literal(file.name)}", answers["encoding"]
        st.selectbox(
            label,
            ENCODINGS,
            ENCODINGS.index(held),
            key=f"encoding_{key}_{held}",
            on_change=lambda: answers.update(encoding=st.session_state[f"encoding_{key}_{held}"]),
            width=320,
        )
    try:
        return read(
            with_encoding(file),
            Reading(
                columns={role: answers[role] for role in ROLES + ORIGINS if role in answers},
                systems=tuple(answers.get("systems", ())),
                quotes=answers.get("quotes"),
                sheet=answers.get("sheet"),
                pair=parse_pair(answers["pair"]) if "pair" in answers else None,
                spelt=answers.get("pair", ""),
                header=answers.get("header", True),
                sampled=answers.get("sampled", False),
            ),
        )
    except AmbiguousInputError as error:
        st.warning(literal(error))
        if answer := _ask(error, answers, f"ask_{key}_{error.option}_{answers}"):
            answers.update(answer)
            st.rerun()
    except InputError as error:
        st.error(literal(error))
    if answers:
        st.button("Forget my choices for this file", key=f"forget_{key}", on_click=answers.clear)
    return None


def _ask(error: AmbiguousInputError, answers: Answers, key: str) -> Answers | None:
    if error.option == "systems":
        return ask_translations(error.choices, error.choices, key)
    if error.option == "source" and "header" not in answers and not names_a_role(error.choices):
        label_of = _FIRST_ROW.__getitem__
        header = st.radio("What is the first row?", _FIRST_ROW, None, label_of, key=f"{key}_row")
        return None if header is None else {"header": header}
    answer = st.selectbox(QUESTIONS[error.option], error.choices, index=None, key=key)
    return {error.option: answer} if answer else None


def ask_translations(columns: Sequence[str], chosen: Sequence[str], key: str) -> Answers | None:
    picked = st.multiselect("Translations to judge", columns, chosen, key=key)
    label = ("Judge the model's own translations", "Judge this column", "Compare these systems")
    return (
        as_translations(picked) if st.button(label[min(len(picked), 2)], type="primary") else None
    )


def as_translations(columns: list[str]) -> Answers:
    if len(columns) > 1:
        return {"systems": columns, "hypothesis": ""}
    return {"systems": [], "hypothesis": "".join(columns)}
