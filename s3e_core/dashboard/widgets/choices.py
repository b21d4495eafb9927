"""The run, segment and two α that all pages share."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from s3e_core.analysis.draws import showcase
from s3e_core.analysis.saved_alpha import SETTINGS
from s3e_core.config.settings import similarity_kind
from s3e_core.dashboard import url
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.figures.alpha import Axis, scatter
from s3e_core.dashboard.frame import link
from s3e_core.dashboard.memory import open_run, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal, plain, show_rows
from s3e_core.dashboard.url import choose, chosen, in_url, pick
from s3e_core.dashboard.widgets import charts, context
from s3e_core.errors import InputError, S3EError, counted
from s3e_core.meanings.corpus import chosen_similarity
from s3e_core.measures import catalog
from s3e_core.measures.entropy import ALPHAS
from s3e_core.pipeline.jobs import Job
from s3e_core.records.flags import explained_flags
from s3e_core.store.folder import RunFolder
from s3e_core.store.manifest import read_manifest
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run

WORDINGS = "Unless this similarity compares meaning, its groups may be mere wordings."


def run_names(kind: str = "score") -> list[str]:
    names, home = [], workspace()
    for name in home.names():
        with suppress(S3EError):  # Home lists it, with the reason
            path = home.find(name)
            names += [name] if path and read_manifest(path).kind == kind else []
    return names


def _why_missing(name: str) -> str:
    with suppress(S3EError):  # an address can hold what no run may be called
        if (status := Job(workspace(), name).status()) and status.active:
            return f"'{name}' has been started but has nothing to show yet"
    return f"There is no run '{name}' here"


def pick_run() -> Run:
    names = run_names()
    if not names:
        raise InputError("There is no run yet. Make one on the New run page.")
    # A run that finishes meanwhile must not take the place of the one on show.
    if st.session_state.get("default_run") not in names:
        st.session_state.default_run = names[0]
    default = st.session_state.default_run
    if (wanted := chosen("run", default)) not in names:
        st.warning(literal(f"{_why_missing(wanted)}, so this is '{default}'."))
    name = pick(st.sidebar.selectbox, "Run", "run", names, default)
    run = scoring_run(open_run(name))
    with st.sidebar:
        captions(f"{run.pair.names}, {counted(len(run), 'segment')}, {run.draw_source}.")
    show_faults(run)
    if not run.finished:
        damage = f" {counted(len(run.damaged), 'damaged part')} must be computed again."
        st.info(
            f"{run.extent}{damage * bool(run.damaged)}"
            + " Follow or resume the run on Home." * (not Policy.current().read_only)
        )
    return run


def show_faults(run: RunFolder) -> None:
    for fault in run.annotations.faults:
        st.warning(literal(fault.replace(str(run.path.parent), "runs")))
    if isinstance(run, Run) and run.stale_warning:
        st.warning(literal(run.stale_warning))


def other_run(label: str, run: Run, key: str, placeholder: str = "Choose a run") -> Run | None:
    names = [name for name in run_names() if name != run.name]
    name = pick(st.selectbox, label, key, names, placeholder=placeholder)
    return scoring_run(open_run(name)) if name else None


def alpha_in_url(setting: str, own: float) -> float:
    """The URL's value, or else the run's `own`, at the nearest step of the slider."""
    return float(ALPHAS[abs(ALPHAS - chosen(setting, float(own), math.isfinite)).argmin()])


def _slide(setting: str, own: float, said: str, resets: tuple[str, ...] = ()) -> float:
    options = in_url(setting, float(own), math.isfinite, resets)
    st.session_state[options["key"]] = alpha_in_url(setting, own)
    with st.sidebar.container(gap=None):
        value = st.slider(
            SETTINGS[setting], float(ALPHAS[0]), float(ALPHAS[-1]), step=0.25, **options
        )
        st.caption(literal(said))
        if setting in st.query_params and value != own:
            st.button(
                f"Back to {own:g}",
                f"reset_{setting}",
                on_click=choose,
                kwargs=dict.fromkeys((setting, *resets)),
                type="tertiary",
                icon=":material/undo:",
            )
    return value


def alpha_slider(run: Run, similarity: str | None) -> float:
    """The α of S3E and SSS, which starts from the run's own on every page."""
    similarity = chosen_similarity(run, similarity)
    own = run.alpha_of(similarity)
    kind = "default" if run.annotations.saved_alpha(similarity) is None else "saved"
    said = f"Moves scores, never groups. Exports use the {kind} value, {own:g}."
    if len(run.settings.similarities) > 1:
        said += f" Each similarity has its own α: this is for {similarity_label(similarity)}."
    return _slide("alpha", own, said)


def slide_meanings_alpha(own: float, similarity: str) -> float:
    said = "Higher divides the draws into finer groups."
    said += f" {WORDINGS}" * (similarity != "embedding")
    return _slide("meanings_alpha", own, said, resets=("meaning",))


def similarity_label(name: str) -> str:
    return similarity_kind(name).label


def pick_similarity(run: Run) -> str:
    labels = {name: similarity_label(name) for name in run.settings.similarities}
    resets = ("meaning", *url.ALPHAS)
    return pick(st.sidebar.selectbox, "Similarity", "similarity", labels, resets=resets)


def pick_measure(label: str, key: str, names: Collection[str], **options: Any) -> str:
    tip = charts.glossary((m.label, m.meaning) for m in map(catalog.measure, names))
    return pick(
        st.selectbox, label, key, list(names), format_func=catalog.label, help=tip, **options
    )


def pick_segment(run: Run, default: int | None = None) -> int:
    """Gives the row, counted from 0. With no `default`, it opens on a telling one."""
    if default is None and chosen("segment", 0, range(1, len(run) + 1)) == 0:
        # It stays while scoring goes on, or else the page would change under the reader.
        opened, key = st.session_state.setdefault("opened_on", {}), run.name
        if key not in opened or opened[key] >= len(run):
            opened[key] = remember(showcase, run)
        default = opened[key]
    first = default or 0
    options = in_url("segment", first + 1, range(1, len(run) + 1), resets=("meaning",))
    return int(st.sidebar.number_input("Segment", 1, len(run), **options)) - 1


def open_segment(number: int | None) -> None:
    """Choose a segment, counted from 1, and leave any table of segments for its own view."""
    choose(segment=number, meaning=None, view=None, page=None)


def segment_table(
    table: pd.DataFrame,
    key: str,
    marked: int | None = None,
    on_open: Callable[[int], None] = open_segment,
    **options: Any,
) -> None:
    """A table indexed by row, in which a click chooses the segment."""
    shown = table.set_axis(table.index + 1).rename_axis("#")
    lit = [row + 1 for row in table.index if row == marked]
    st.dataframe(
        shown.style.map(lambda _: "background-color: #56B4E944", subset=(lit, slice(None)))
        if lit
        else shown,
        placeholder="–",
        **charts.clickable(key, lambda position: on_open(int(shown.index[position]))),
        **options,
    )


def differing_table(
    segments: pd.DataFrame, key: str, terms: dict[str, tuple[str, str]], **patterns: str
) -> None:
    """The segments where two sides differ most. Columns with no pattern of numbers are texts."""
    config = charts.explained(terms, list(terms), **patterns)
    options: dict[str, Any] = {
        "column_order": list(terms),
        "column_config": config,
        "row_height": charts.TALL_ROW,
    }
    segment_table(segments.head(200), key, None, **options)


def segment_scatter(run: Run, row: int, axes: tuple[Axis, Axis], name: str, alpha: float) -> None:
    """A chart with a point for each segment, in which a click chooses the segment."""
    figure = scatter(*axes, run.texts["source"], row)
    charts.selectable(figure, name, lambda point: choose(segment=point[0]), alpha, credit=run)


def show_segment(run: Run, row: int, under_meanings: bool = False) -> None:
    texts = run.texts.loc[row]
    sides = {"Source": "source", "Translation": "hypothesis", "Reference": "reference"}
    with st.container(border=True):
        given = ((label, texts[side]) for label, side in sides.items())
        shown_texts = [(label, plain(own)) for label, own in given if isinstance(own, str)]
        told = context.rows(run, row)
        show_rows([*told[:1], *shown_texts, *told[1:]])
        captions(*additions().suspicions(run, row, under_meanings))
        captions(*explained_flags(run.flags[row].split(), run.settings.samples).values())


def go_to(name: str, kind: str) -> None:
    """Open a run on the page for its kind, or for the kind of its job."""
    if kind == "xmi":
        st.switch_page("pages/difficulty.py", query_params={"xmi": name})
    page = "overview" if kind == "score" else additions().job_page
    st.switch_page(f"pages/{page}.py", query_params={"run": name})


def link_to_next_step(run: Run) -> None:
    if step := remember(additions().next_step, run):
        link(*step, icon="arrow_forward", run=run.name)
