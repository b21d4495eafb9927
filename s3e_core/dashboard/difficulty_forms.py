"""The jobs that the Language difficulty page starts."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import streamlit as st

from s3e_core.config import limits
from s3e_core.config.settings import Settings, XmiSettings
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import forms, jobs, uploads
from s3e_core.formats import parallel
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import File, Reading
from s3e_core.models.catalog import CHAT_MODEL, LANGUAGES, multilingual
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.pipeline.xmi_extension import extended
from s3e_core.pipeline.xmi_sampling import sampled_name, sampling
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, find_language, language_name


def _language_in(file_name: str) -> str | None:
    parts = reversed(re.split(r"[._ -]", file_name))
    return next((code for part in parts if (code := find_language(part)) in LANGUAGES), None)


def _read_files(files: list[File], key: str, beside: Collection[str]) -> parallel.Parallel | None:
    named, readings = [], {}
    for number, (file, column) in enumerate(zip(files, st.columns(len(files)), strict=True)):
        with column:
            label = f"Language of {literal(file.name)}"
            language = forms.pick_language(label, _language_in(file.name), f"{key}_{number}")
            if language and (reading := uploads.settle(file, partial(_sound_reading, language))):
                named.append((language, uploads.with_encoding(file)))
                readings[language] = reading
    with alerts():
        return parallel.from_files(named, beside, readings) if len(named) == len(files) else None
    return None


def _sound_reading(language: str, file: File, reading: Reading) -> Reading:
    parallel.one_language(file, language, reading)
    return reading


def _read_parallel(files: list[File], key: str, beside: Collection[str] = ()) -> XmiSpec | None:
    """A job with no settings yet. A lone file is a table, unless it adds its language to a run."""
    unread: list[str] = []
    if len(files) > 1 or (beside and (format_of(files[0]) is None or _language_in(files[0].name))):
        texts = _read_files(files, key, beside)
    else:
        read = uploads.settle(files[0], partial(parallel.from_table, beside=beside))
        texts, unread = read or (None, [])
    for warning in parallel.unread_warnings(unread):
        st.warning(literal(warning))
    return XmiSpec(texts, XmiSettings(), unread=tuple(unread)) if texts else None


def new_xmi_run() -> None:
    label = (
        "The same sentences in each language: one file a language, or one table with a "
        "column for each"
    )
    files = uploads.upload_several(label)
    if not files or not (spec := _read_parallel(files, "xmi")):
        return
    texts = spec.texts
    count = len(next(iter(texts.values())))
    st.caption(f"{count:,} sentences in {', '.join(map(language_name, texts))}.")
    left, right = st.columns(2)
    with left:
        offered = {s.id: f"{s.megabytes:,} MB, {s.licence}" for s in multilingual(list(texts))}
        offered[CHAT_MODEL.id] = f"{CHAT_MODEL.megabytes:,} MB, {CHAT_MODEL.licence}"
        model = forms.pick_model("Translation model", offered, "xmi_model")
    lm = right.text_input(
        "Language model",
        "self",
        help="It gives the bits without the source. self is the translator, shown no source. Or "
        "name a causal model, one that continues a text, such as GPT-2.",
    )
    prompt = forms.pick_prompt("xmi_prompt")
    bleu = st.checkbox(
        "Also BLEU and chrF++ (several times slower)",
        help="They count the words and letters that the model's output shares with your files.",
    )
    name = forms.ask_name("difficulty", hash(tuple(files)), "xmi_name")
    if st.button("Measure", type="primary", disabled=not name) and name:
        models = {"": model} if model else {}
        settings = XmiSettings(models=models, lms={"": lm}, prompt=prompt, bleu=bleu)
        jobs.start(name, replace(spec, settings=settings))
        st.rerun()


def add_language(run: XmiRun) -> None:
    label = (
        f"The same {len(run):,} sentences in another language, one a line, or a table of several"
    )
    files = uploads.upload_several(label, key=f"xmi_more_{run.name}")
    if not files or not (spec := _read_parallel(files, "xmi_more", run.texts)):
        return
    texts, _ = extended(run, spec.texts, run.settings)
    if not (added := ", ".join(language_name(code) for code in texts if code not in run.texts)):
        st.caption("The run has each of these languages.")
    elif st.button(f"Add {added}", type="primary", help="Only the new cells are computed."):
        jobs.start(run.name, replace(spec, settings=run.settings))
        st.rerun()


def sample_direction(run: XmiRun, pair: Pair) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    samples = row.number_input(
        "Draws for each segment", 2, limits.DRAWS, Settings().samples, 16, width=220
    )
    if row.button("Sample this direction", type="primary"):
        spec = sampling(run, pair, samples)
        settings = forms.with_embedder(spec.settings, pair)
        if Policy.current().models is not None:  # its list has no revisions
            settings = replace(settings, model=run.manifest.models[f"model:{pair}"].id)
        jobs.start(sampled_name(run, pair), replace(spec, settings=settings))
        st.rerun()
