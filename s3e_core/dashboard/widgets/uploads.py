"""Files that users upload or paste, with a choice offered wherever one is ambiguous."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from s3e_core.dashboard.text import captions, literal
from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.delimited.read import AS_QUOTING, AS_TEXT
from s3e_core.formats.detection import xml_root
from s3e_core.formats.file import ENCODINGS, ORIGINS, ROLES, File, Reading
from s3e_core.formats.lines import TABBED
from s3e_core.formats.reading import read_corpus
from s3e_core.formats.table.columns import names_a_role
from s3e_core.formats.table.read import unused_columns
from s3e_core.formats.tree.members import is_tree
from s3e_core.languages import parse_pair
from s3e_core.records import Corpus

Result = TypeVar("Result")
Answers = dict[str, Any]
_QUESTIONS = {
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
_PASTED = {False: "One segment a line", True: "Columns from a spreadsheet"}
_OTHER_QUOTES = {
    AS_QUOTING: ("text", "Read the quotes as text"),
    AS_TEXT: ("csv", "Read the quotes as quoting"),
}


def upload(label: str, **options: Any) -> File | None:
    uploaded = st.file_uploader(label, **options)
    return File(uploaded.name, uploaded.getvalue()) if uploaded else None


def _answers(file: File) -> Answers:
    return st.session_state.setdefault(f"answers_{file.name}_{hash(file.data)}", {})


def settle(file: File, read: Callable[[Reading], Result]) -> Result | None:
    """Read with the user's answers so far. None while a question is open."""
    answers, key = _answers(file), f"{file.name}_{hash(file.data)}"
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
            Reading(
                columns={role: answers[role] for role in ROLES + ORIGINS if role in answers},
                systems=tuple(answers.get("systems", ())),
                encoding=answers.get("encoding"),
                quotes=answers.get("quotes"),
                sheet=answers.get("sheet"),
                pair=parse_pair(answers["pair"]) if "pair" in answers else None,
                spelt=answers.get("pair", ""),
                header=answers.get("header", True),
            )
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
        return _ask_translations(error.choices, error.choices, key)
    if error.option == "source" and "header" not in answers and not names_a_role(error.choices):
        label_of = _FIRST_ROW.__getitem__
        header = st.radio("What is the first row?", _FIRST_ROW, None, label_of, key=f"{key}_row")
        return None if header is None else {"header": header}
    answer = st.selectbox(_QUESTIONS[error.option], error.choices, index=None, key=key)
    return {error.option: answer} if answer else None


def _ask_translations(columns: Sequence[str], chosen: Sequence[str], key: str) -> Answers | None:
    picked = st.multiselect("Translations to judge", columns, chosen, key=key)
    label = ("Judge the model's own translations", "Judge this column", "Compare these systems")
    return _translations(picked) if st.button(label[min(len(picked), 2)], type="primary") else None


def _translations(columns: list[str]) -> Answers:
    if len(columns) > 1:
        return {"systems": columns, "hypothesis": ""}
    return {"systems": [], "hypothesis": "".join(columns)}


def test_set() -> Corpus | None:
    """Upload or paste, see how it was read, and correct the columns."""
    file = _source()
    _drop_spent(file)
    # Shown even with no source, since Streamlit forgets the files of a widget that it hides.
    with st.expander("Translations, references or scores in files of their own; other options"):
        aligned = _aligned()
        options: dict[str, Any] = {
            "lower_is_better": st.checkbox(
                "Lower scores are better, as with HTER", key=extra("lower")
            ),
            "own_output": st.checkbox(
                "Ignore the file's translations and scores, and judge the model's own",
                key=extra("own"),
            ),
            "limit": st.number_input(
                "Only the first segments", 1, value=None, placeholder="All", key=extra("limit")
            ),
        }
    if file is None:
        return None
    others = list(dict.fromkeys(f for files in aligned.values() for f in files if f != file))
    if not all(map(_is_text, others)):
        return None
    aligned = {role: list(map(_with_encoding, files)) for role, files in aligned.items()}
    corpus = settle(file, lambda reading: _read(file, reading, aligned, options))
    if corpus:
        if not options["own_output"] and _asks_for_translations(file, corpus):
            return None
        _preview(corpus)
        if not options["own_output"]:
            _correct_columns(corpus, _answers(file))
        if chosen := [answers for answers in map(_answers, (file, *others)) if answers]:
            st.button("Forget my choices for these files", on_click=_forget, args=chosen)
    return corpus


def extra(name: str) -> str:
    """The key of a control that goes with the source, in a part of the form that may be closed."""
    return f"extra_{name}_{st.session_state.setdefault('rounds', {}).setdefault(name, 0)}"


def note_spent() -> None:
    """A job has started on what the form holds."""
    held = {name: st.session_state.get(extra(name)) for name in st.session_state.rounds}
    st.session_state.spent = st.session_state.read[0][0], held


def _drop_spent(file: File | None) -> None:
    """What went with the last job's source doesn't go with another."""
    source, held = st.session_state.get("spent", (file, {}))
    if file not in (None, source):
        del st.session_state.spent
        for name, value in held.items():
            st.session_state.rounds[name] += st.session_state.get(extra(name)) == value


def _asks_for_translations(file: File, corpus: Corpus) -> bool:
    """Only the user knows whether a table with no translation column has some by other names."""
    answers = _answers(file)
    if "hypothesis" in (*answers, *corpus.columns) or not (unused := unused_columns(corpus)):
        return False
    st.info(
        literal(f"No column of {file.name} is named as the translation. Do any of these hold one?")
    )
    st.dataframe(
        pd.DataFrame(
            {corpus.columns["source"]: s.source} | {n: str(s.extras.get(n) or "") for n in unused}
            for s in corpus.segments[:5]
        ),
        hide_index=True,
    )
    if answer := _ask_translations(unused, [], f"ask_{file.name}_{hash(file.data)}_unused"):
        answers.update(answer)
        st.rerun()
    return True


def _forget(*chosen: Answers) -> None:
    for answers in chosen:
        answers.clear()


def _source() -> File | None:
    uploading, pasting = st.tabs(["Upload a file", "Paste text"])
    with uploading:
        file = upload(
            "XLIFF, TMX, PO, a table, plain text, strings of an app, subtitles, or a zip of them"
        )
    text = pasting.text_area("One segment a line, or columns copied from a spreadsheet")
    if not text.strip():
        return file
    if file:
        offered = (literal(f"The file {file.name}"), "The pasted text")
        question = "There is a file and pasted text. Which is to be scored?"
        if (answer := st.radio(question, offered, index=None, horizontal=True)) != offered[1]:
            return file if answer else None
    tabbed = {"\t" in line for line in text.split("\n") if line.strip()}
    is_table: bool | None = True in tabbed
    if len(tabbed) > 1:
        question = "Only some of the lines have a tab. What did you paste?"
        is_table = st.radio(question, _PASTED, None, _PASTED.__getitem__, horizontal=True)
    suffix = "tsv" if is_table else "txt"
    return None if is_table is None else File(f"pasted.{suffix}", text.encode())


def _aligned() -> dict[str, list[File]]:
    hints = {
        "hypothesis": "A file of keys, or a zip, is paired with its source by key and path. "
        "Give several files to compare systems. Each is named after its file.",
        "quality": "One file for each file of translations, in the same order.",
    }
    aligned = {}
    for role, column in zip(ROLES[2:], st.columns(3), strict=True):
        label = f"{_QUESTIONS[role]}, one a line" + " or key" * (role != "quality")
        with column:
            if role in hints:
                files = st.file_uploader(
                    label, accept_multiple_files=True, help=hints[role], key=extra(role)
                )
                aligned[role] = [File(file.name, file.getvalue()) for file in files]
            elif file := upload(label, key=extra(role)):
                aligned[role] = [file]
    return aligned


def _is_text(file: File) -> bool:
    if is_tree(file.name) or xml_root(file):
        return True
    return settle(file, lambda reading: file.text(reading.encoding)) is not None


def _with_encoding(file: File) -> File:
    usual = None if is_tree(file.name) else "utf-8"
    return replace(file, encoding=_answers(file).get("encoding", usual))


def _read(
    file: File, reading: Reading, aligned: dict[str, list[File]], options: dict[str, Any]
) -> Corpus:
    """Read once, and not again at each change to the rest of the form."""
    key = (file, reading, aligned, options)
    if st.session_state.get("read", (None,))[0] != key:
        st.session_state.read = key, read_corpus(file, reading, aligned=aligned, **options)
    return st.session_state.read[1]


def _preview(corpus: Corpus) -> None:
    count = len(corpus.segments)
    said = "**1 segment** was read." if count == 1 else f"**{count:,} segments** were read."
    st.markdown(said + " These are the first:" * (count > 5))
    origins = [role for role in ORIGINS if role in corpus.columns or not corpus.header]
    rows = [
        {_QUESTIONS[role]: getattr(s, role) for role in ROLES[is_tree(corpus.name) :]}
        | {_QUESTIONS[role]: getattr(s, role) or None for role in origins}
        | ({"File": s.file} if is_tree(corpus.name) else {})
        | {"System": s.extras.get("system")}
        for s in corpus.segments[:5]
    ]
    st.dataframe(pd.DataFrame(rows).dropna(axis=1, how="all"), hide_index=True, placeholder="–")
    captions(*corpus.notes)


def _correct_columns(corpus: Corpus, answers: Answers) -> None:
    if TABBED in corpus.notes:
        st.button("Read them as columns", on_click=answers.update, kwargs={"header": False})
    for note, (way, label) in _OTHER_QUOTES.items():
        if note in corpus.notes:
            st.button(label, on_click=answers.update, kwargs={"quotes": way})
    if not corpus.header:
        return
    places = [*st.columns([2, 3, 5]), *st.columns(4)]
    for role, column in zip(ROLES + ORIGINS, places, strict=True):
        current, label = corpus.columns.get(role), f"{_QUESTIONS[role]} column"
        held = (role == "hypothesis" and answers.get("systems")) or [current] * bool(current)
        if not set(held) <= set(corpus.header):  # it comes from a file of its own
            continue
        key = f"column_{role}_{held}_{hash(corpus.header)}"
        if role == "hypothesis":
            hint = "Choose several to compare systems."
            picked = column.multiselect(
                label, corpus.header, held, key=key, help=hint, placeholder="(none)"
            )
            answer = _translations(picked) if picked != held else {}
        else:
            names = ["", *corpus.header]
            name = column.selectbox(
                label, names, names.index(current or ""), lambda name: name or "(none)", key=key
            )
            answer = {role: name} if name != (current or "") else {}
        if answers | answer != answers:
            answers.update(_given_up(corpus, answers, answer) | answer)
            st.rerun()


def _given_up(corpus: Corpus, answers: Answers, answer: Answers) -> Answers:
    """A column has one role, so it leaves the one that it had."""
    taken = {*answer.get("systems", ()), *(answer[role] for role in ROLES if role in answer)}
    given_up: Answers = {role: "" for role in ROLES if corpus.columns.get(role) in taken}
    if taken & set(systems := answers.get("systems", ())):
        given_up |= _translations([name for name in systems if name not in taken])
    return given_up
