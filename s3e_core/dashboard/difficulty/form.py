"""Starting an XMI run from uploaded files."""

import re
from functools import partial

import streamlit as st

from s3e_core.config.settings import XmiSettings
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import forms, jobs, uploads
from s3e_core.formats import parallel
from s3e_core.formats.file import File, Reading
from s3e_core.models.catalog import LANGUAGES, multilingual
from s3e_core.text.languages import find_language, language_name


def _guess(file_name: str) -> str | None:
    parts = reversed(re.split(r"[._ -]", file_name))
    return next((code for part in parts if (code := find_language(part)) in LANGUAGES), None)


def _read(files: list[File]) -> parallel.Parallel | None:
    if len(files) == 1:
        return uploads.settle(files[0], partial(parallel.from_table, files[0]))
    named = []
    for number, (file, column) in enumerate(zip(files, st.columns(len(files)), strict=True)):
        with column:
            label = f"Language of {literal(file.name)}"
            named.append(
                (forms.pick_language(label, _guess(file.name), f"xmi_{number}") or "", file)
            )

    def read(reading: Reading) -> parallel.Parallel:
        return parallel.from_files(named, reading.encoding)

    return uploads.settle(files[0], read) if all(language for language, _ in named) else None


def new_xmi_run() -> None:
    label = (
        "The same sentences in each language: one file a language, or one table with a "
        "column for each"
    )
    files = [
        File(f.name, f.getvalue()) for f in st.file_uploader(label, accept_multiple_files=True)
    ]
    if not files or not (texts := _read(files)):
        return
    count = len(next(iter(texts.values())))
    st.caption(f"{count:,} sentences in {', '.join(map(language_name, texts))}.")
    left, right = st.columns(2)
    with left:
        offered = {s.id: f"{s.megabytes:,} MB, {s.licence}" for s in multilingual(list(texts))}
        model = forms.pick_model("Translation model", offered, "xmi_model")
    lm = right.text_input(
        "Language model",
        "self",
        help="It gives the bits without the source. self is the translator, shown no source. Or "
        "name a causal model, one that continues a text, such as GPT-2.",
    )
    bleu = st.checkbox(
        "Also BLEU and chrF++ (several times slower)",
        help="They count the words and letters that the model's output shares with your files.",
    )
    name = forms.ask_name("difficulty", hash(tuple(files)), "xmi_name")
    if st.button("Measure", type="primary", disabled=not name) and name:
        jobs.start_xmi(
            name, texts, XmiSettings(models={"": model} if model else {}, lms={"": lm}, bleu=bleu)
        )
        st.rerun()
