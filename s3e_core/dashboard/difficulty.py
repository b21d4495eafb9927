"""The picture, the sections and the form of the Language difficulty page."""

import re
from dataclasses import replace

import pandas as pd
import streamlit as st

from s3e_core.analysis.correlation import STATISTICS
from s3e_core.analysis.difficulty import Difficulty
from s3e_core.analysis.difficulty_terms import FEATURE_NAMES, QUANTITIES, SENTENCES, SIDED, UNSIDED
from s3e_core.config.settings import XmiSettings
from s3e_core.dashboard.figures import difficulty as figures
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.url import choose, pick
from s3e_core.dashboard.widgets import charts, forms, jobs, uploads
from s3e_core.formats import parallel
from s3e_core.formats.file import File, Reading
from s3e_core.models.catalog import LANGUAGES, multilingual
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.text.languages import find_language, language_name

_BITS = ("xmi", "h_lm", "h_mt")
_ORDERS = ("Hardest first", "Easiest first", "As in the files")


def _names(result: Difficulty) -> pd.Series:
    sides = result.directions[["src", "tgt"]].map(language_name)
    return sides["src"] + " to " + sides["tgt"]


def _origin(result: Difficulty) -> tuple[list[str], str]:
    """What a download says of where it is from, and the start of its name."""
    return ([result.run.signature], result.run.name) if result.run else (result.notes, "published")


def overview(result: Difficulty) -> str:
    """Every direction, and the figures of the one that is chosen."""
    table, names = result.directions, _names(result)
    quantities = {name: label for name, (label, _) in QUANTITIES.items() if name in table}
    left, right = st.columns([3, 1])
    with right.container(border=True):
        hardest = str(table["xmi"].idxmin())
        direction = pick(st.selectbox, "Direction", "direction", dict(names), hardest)
        for term in _BITS:
            label, meaning = QUANTITIES[term]
            st.metric(label, f"{table[term][direction]:.1f} bits", help=meaning)
            if result.run and len(result.run.kept) > 1:
                low, high = table.loc[direction, [f"{term}_low", f"{term}_high"]]
                st.caption(f"95% interval: {low:.1f} to {high:.1f}")
    with left:
        tip = charts.glossary(QUANTITIES[name] for name in quantities)
        quantity = pick(st.radio, "Show", "show", quantities, "xmi", help=tip, horizontal=True)
        picture = (
            figures.paired_bars(table, quantity, result.hub, direction)
            if result.hub
            else figures.matrix(table, quantity, result.languages, direction)
        )
        charts.selectable(picture, "directions", lambda at: choose(direction=at[0], section=None))
        st.caption(
            "Click a bar to open its direction."
            if result.hub
            else "Click a cell to open its direction. An empty cell was not measured."
        )
    return direction


def sentences(result: Difficulty, direction: str) -> None:
    label = f"The sentences of {_names(result)[direction]}"
    tip = "Short sentences have few bits to save, so they tend to come out as hardest."
    order = pick(st.radio, label, "order", _ORDERS, help=tip, horizontal=True)
    table = result.sentences(direction)
    if order != "As in the files":
        table = table.sort_values("xmi", ascending=order == "Hardest first")
    patterns = dict.fromkeys(_BITS, "%.1f")
    config = charts.explained(SENTENCES, ("source", "reference"), line="%d", **patterns)
    charts.table(table, column_config=config, row_height=charts.TALL_ROW, height=480)
    credit, stem = _origin(result)
    charts.downloads(table, f"{stem}-{direction}", credit, terms=SENTENCES)


def directions(result: Difficulty) -> None:
    terms = {name: term for name, term in QUANTITIES.items() if name in result.table}
    table = result.directions[list(terms)].rename(columns={n: t[0] for n, t in terms.items()})
    table.insert(0, "Direction", _names(result))
    charts.explained_table(table, terms, "%.1f")
    credit, stem = _origin(result)
    title = "XMI and its two terms, in bits a sentence"
    more = {"n": "Sentences"} | {
        f"{term}_{end}": f"{QUANTITIES[term][0]}: 95% interval, {end}"
        for term in _BITS
        for end in ("low", "high")
    }
    rest = result.directions.drop(columns=["src", "tgt", *terms])
    whole = table.join(rest.rename(columns=more | FEATURE_NAMES))
    charts.downloads(whole, f"{stem}-xmi", credit, title, paper=table)


def into_and_out(result: Difficulty, pivot: str) -> None:
    paired, name = result.around(pivot), language_name(pivot)
    if paired.empty:
        st.caption(f"No language was measured both into and out of {name}.")
        return
    st.caption(f"To the right of the line, translating out of {name} is easier than into it.")
    charts.chart(figures.differences(paired), "differences")


def correlations(result: Difficulty, pivot: str) -> None:
    statistic = pick(
        st.radio,
        "Correlation",
        "statistic",
        STATISTICS,
        format_func=str.capitalize,
        help="Spearman's asks if two figures put the directions in the same order, and Pearson's "
        "if they lie on a line. 1 is perfect, 0 chance, and −1 the reverse.",
        horizontal=True,
    )
    table = result.correlation_table(pivot, statistic)
    shown = {name.split(",")[0] for name in table["Feature"]}
    st.caption(
        "A star marks a correlation that chance would rarely give (p < 0.05, allowing for the "
        "tests in its column by Bonferroni's rule). A dash is a constant feature, or fewer than "
        "four directions.",
        help=charts.glossary(term for term in (UNSIDED | SIDED).values() if term[0] in shown),
    )
    charts.explained_table(table, {})
    credit, stem = _origin(result)
    charts.downloads(
        table, f"{stem}-features", credit, f"{statistic.capitalize()} correlation with XMI"
    )
    if "bleu" in result.table:
        charts.chart(figures.against_bleu(result.table), "bleu")


def _language_in(file_name: str) -> str | None:
    parts = reversed(re.split(r"[._ -]", file_name))
    return next((code for part in parts if (code := find_language(part)) in LANGUAGES), None)


def _read_parallel(files: list[File]) -> parallel.Parallel | None:
    if len(files) == 1:
        return uploads.settle(files[0], parallel.from_table)
    named = []
    for number, (file, column) in enumerate(zip(files, st.columns(len(files)), strict=True)):
        with column:
            label = f"Language of {literal(file.name)}"
            named.append(
                (forms.pick_language(label, _language_in(file.name), f"xmi_{number}") or "", file)
            )

    def read(first: File, _reading: Reading) -> parallel.Parallel:
        return parallel.from_files([(k, replace(f, encoding=first.encoding)) for k, f in named])

    return uploads.settle(files[0], read) if all(language for language, _ in named) else None


def new_xmi_run() -> None:
    label = (
        "The same sentences in each language: one file a language, or one table with a "
        "column for each"
    )
    files = uploads.upload_several(label)
    if not files or not (texts := _read_parallel(files)):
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
        settings = XmiSettings(models={"": model} if model else {}, lms={"": lm}, bleu=bleu)
        jobs.start(name, XmiSpec(texts, settings))
        st.rerun()
