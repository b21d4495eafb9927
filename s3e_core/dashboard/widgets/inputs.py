"""What New run scores: the source, the files that go with it, and how they were read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.widgets import uploads
from s3e_core.dashboard.widgets.uploads import QUESTIONS, Answers, answers_for, as_translations
from s3e_core.formats.delimited import AS_QUOTING
from s3e_core.formats.detection import xml_root
from s3e_core.formats.engines import FIRST_ENTRIES
from s3e_core.formats.file import ORIGINS, ROLES, File, is_tree
from s3e_core.formats.lines import TABBED
from s3e_core.formats.reading import read_corpus
from s3e_core.formats.rows import readable_format
from s3e_core.formats.table.read import unused_columns
from s3e_core.records.test_set import Corpus

Picked = TypeVar("Picked")
_PASTED = {False: "One segment a line", True: "Columns from a spreadsheet"}
_LISTED = {
    True: "By sampling: use them as the draws",
    False: "By beam search, which is no sample: use only the first, as the translation",
}


def latest(name: str, pick: Callable[[], Picked | None]) -> tuple[Picked | None, bool]:
    """What `pick` last gave on this visit to the page, and whether it gives that still.

    Streamlit forgets a widget that it hides, so a fault must not hide the rest of the form.
    """
    if "pasted" not in st.session_state:  # as it has, if the page was left
        st.session_state.latest = {}
    with alerts():
        if picked := pick():
            st.session_state.latest[name] = picked
            return picked, True
    return st.session_state.latest.get(name), False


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
    if not all(map(_is_readable, others)):
        return None
    aligned = {role: list(map(uploads.with_encoding, files)) for role, files in aligned.items()}
    answers, corpus = answers_for(file), None
    if answers.get("sampled_with") not in (None, hash(tuple(others))):  # said of other lists
        del answers["sampled"], answers["sampled_with"]
    to_mend = None if options["own_output"] else _last_read(file, answers)
    if to_mend and not to_mend.columns["source"]:
        st.warning("Choose the column of the source text to go on.")
    else:
        read = partial(uploads.read_once, "read", read_corpus, aligned=aligned, **options)
        corpus = uploads.settle(file, read)
    if corpus:
        if not options["own_output"] and _asks_for_translations(file, corpus):
            return None
        if not options["own_output"] and _asks_about_lists(corpus, answers, others):
            return None
        _preview(corpus)
        if not options["own_output"]:
            _correct_columns(corpus, answers)
        if chosen := [answers for answers in map(answers_for, (file, *others)) if answers]:
            st.button("Forget my choices for these files", on_click=_forget, args=chosen)
    elif to_mend:
        _correct_columns(to_mend, answers)
    return corpus


def _last_read(file: File, answers: Answers) -> Corpus | None:
    """The file as it could last be read, with the roles that the user has given its columns."""
    roles = {role: answers[role] for role in ROLES + ORIGINS if role in answers}
    if not roles or "read" not in st.session_state:
        return None
    (read, *_), corpus = st.session_state.read
    if read != uploads.with_encoding(file) or not corpus.header:
        return None
    return replace(corpus, columns=corpus.columns | roles, notes=())


def extra(name: str) -> str:
    """The key of a control that goes with the source, in a part of the form that may be closed."""
    return f"extra_{name}_{st.session_state.setdefault('rounds', {}).setdefault(name, 0)}"


def note_spent() -> None:
    """A job has started on what the form holds."""
    held = {name: st.session_state.get(extra(name)) for name in st.session_state.rounds}
    st.session_state.spent = replace(st.session_state.read[0][0], encoding=None), held


def _drop_spent(file: File | None) -> None:
    """What went with the last job's source doesn't go with another."""
    source, held = st.session_state.get("spent", (file, {}))
    if file not in (None, source):
        del st.session_state.spent
        # An uploader that has got more files meanwhile can't be rid of just the old ones.
        several = (value for value in held.values() if isinstance(value, list))
        st.session_state.spent_uploads = {each.file_id for value in several for each in value}
        for name, value in held.items():
            st.session_state.rounds[name] += st.session_state.get(extra(name)) == value


def _asks_for_translations(file: File, corpus: Corpus) -> bool:
    """Only the user knows whether a table with no translation column has some by other names."""
    answers = answers_for(file)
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
    if answer := uploads.ask_translations(unused, [], f"ask_{file.name}_{hash(file.data)}_unused"):
        answers.update(answer)
        st.rerun()
    return True


def _asks_about_lists(corpus: Corpus, answers: Answers, others: list[File]) -> bool:
    if FIRST_ENTRIES not in corpus.notes or "sampled" in answers:
        return False
    question = "The engine lists several translations of each source. How did it make them?"
    if (sampled := st.radio(question, _LISTED, None, _LISTED.__getitem__)) is not None:
        answers.update(sampled=sampled, sampled_with=hash(tuple(others)))
        st.rerun()
    return True


def _forget(*chosen: Answers) -> None:
    for answers in chosen:
        answers.clear()


def _source() -> File | None:
    uploading, pasting = st.tabs(["Upload a file", "Paste text"])
    with uploading:
        file = uploads.upload(
            additions().wording("formats", "A table, plain text or fairseq's output")
        )
    text = pasting.text_area(
        "One segment a line, or columns copied from a spreadsheet", key="pasted"
    )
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
    pairing = additions().wording("pairing", "A file is paired with its source by ids, or by line.")
    hints = {
        "hypothesis": f"{pairing} Give several files to compare systems. Each is named after its "
        "file.",
        "quality": "One file for each file of translations, in the same order, or one that "
        "names the systems.",
    }
    aligned = {}
    for role, column in zip(ROLES[2:], st.columns(3), strict=True):
        label = f"{QUESTIONS[role]}, by line or by id"
        with column:
            if role in hints:
                aligned[role] = _unspent(label, hints[role], extra(role))
            elif file := uploads.upload(label, key=extra(role)):
                aligned[role] = [file]
    return aligned


def _unspent(label: str, hint: str, key: str) -> list[File]:
    files, kept = uploads.upload_several(label, help=hint, key=key), []
    for file, uploaded in zip(files, st.session_state[key], strict=True):
        if uploaded.file_id in st.session_state.get("spent_uploads", ()):
            captions(f"{file.name} went with the last source, so it is left out.")
        else:
            kept.append(file)
    return kept


def _is_readable(file: File) -> bool:
    if is_tree(file.name) or xml_root(file):
        return True

    def decodes(own: File, _: object) -> bool:
        kind = readable_format(own)
        return bool(kind and kind.name in ("xlsx", "parquet")) or own.text is not None

    return bool(uploads.settle(file, decodes))


def _preview(corpus: Corpus) -> None:
    count = len(corpus.segments)
    said = "**1 segment** was read." if count == 1 else f"**{count:,} segments** were read."
    st.markdown(said + " These are the first:" * (count > 5))
    origins = [role for role in ORIGINS if role in corpus.columns or not corpus.header]
    rows = [
        {QUESTIONS[role]: getattr(s, role) for role in ROLES[is_tree(corpus.name) :]}
        | {QUESTIONS[role]: getattr(s, role) or None for role in origins}
        | ({"File": s.file} if is_tree(corpus.name) else {})
        | {"System": s.extras.get("system")}
        | {"Draws": sum(sample.count for sample in s.samples) if s.samples else None}
        for s in corpus.segments[:5]
    ]
    st.dataframe(pd.DataFrame(rows).dropna(axis=1, how="all"), hide_index=True, placeholder="–")
    captions(*corpus.notes)


def _correct_columns(corpus: Corpus, answers: Answers) -> None:
    if TABBED in corpus.notes:
        st.button("Read them as columns", on_click=answers.update, kwargs={"header": False})
    if AS_QUOTING in corpus.notes:
        st.button("Read the quotes as text", on_click=answers.update, kwargs={"quotes": "text"})
    if not corpus.header:
        return
    places = [*st.columns([2, 3, 5]), *st.columns(4)]
    for role, column in zip(ROLES + ORIGINS, places, strict=True):
        current, label = corpus.columns.get(role), f"{QUESTIONS[role]} column"
        held = (role == "hypothesis" and answers.get("systems")) or [current] * bool(current)
        if not set(held) <= set(corpus.header):  # it comes from a file of its own
            continue
        key = f"column_{role}_{held}_{hash(corpus.header)}"
        if role == "hypothesis":
            hint = "Choose several to compare systems."
            picked = column.multiselect(
                label, corpus.header, held, key=key, help=hint, placeholder="(none)"
            )
            answer = as_translations(picked) if picked != held else {}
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
        given_up |= as_translations([name for name in systems if name not in taken])
    return given_up
