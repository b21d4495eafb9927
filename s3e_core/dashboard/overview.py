"""The Overview's answer, and its two pictures of every segment."""

from concurrent.futures import Future
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from s3e_core.analysis import source_map
from s3e_core.analysis.columns import chosen_measure, labels_of, measured
from s3e_core.analysis.facets import LENGTH, facets, groups_of, is_binned, members, sliceable
from s3e_core.analysis.selection import Selection, rows_of
from s3e_core.analysis.standouts import mostly_in
from s3e_core.analysis.torn import count_torn, stored_torn, uncounted
from s3e_core.config.settings import Settings
from s3e_core.dashboard import selection, url, workers
from s3e_core.dashboard.explorer import rerun_after
from s3e_core.dashboard.figures import overview as figures
from s3e_core.dashboard.figures.style import BLUE, GREY, ORANGE, PALETTE
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal, on_page
from s3e_core.dashboard.widgets import charts, jobs
from s3e_core.errors import counted
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.measures.catalog import EFFECTIVE_MEANINGS
from s3e_core.pipeline.jobs import Job
from s3e_core.records.draws import Array
from s3e_core.store.memory import remember, remembered
from s3e_core.store.run import Run
from s3e_core.store.vectors import unembedded

_MEANINGS = EFFECTIVE_MEANINGS.name
_MOST_MEANS = 8
_LASSO = "Draw a loop round points to select them."


def _is_own(run: Run) -> bool:
    """Whether this server may write to the run."""
    return not (Policy.current().read_only or workspace().is_example(run.name))


@remembered
def _count(run: Run) -> "Future[Any]":
    run_meanings_alpha(run)  # read here, so that saving another starts a new count
    return workers.submit(count_torn, run.path, run.annotations.folder, _is_own(run), timeout=60)


def _start_map(run: Run) -> "Future[Any]":
    return workers.submit(source_map.make_map, run.path, _is_own(run), timeout=600)


def _offer(run: Run, label: str, **changes: Any) -> None:
    """A button that resumes the run, and the job's progress."""
    if not _is_own(run) or run.settings.functions:  # no page imports a function
        return
    status = Job(workspace(), run.name).status()
    is_busy = workspace().is_busy(run.name) or bool(status and status.active)
    with alerts():
        if st.button(label, disabled=is_busy):
            jobs.resume(run, **changes)
            st.rerun()
    if status and status.state != "done":
        jobs.watch(run.name, "score")


def torn_segments(run: Run) -> Array:
    """As `stored_torn`, with what a worker has counted so far."""
    torn = remember(stored_torn, run)
    if not len(uncounted(run, torn)):
        return torn
    if (future := _count(run)).done():
        return torn if future.exception() else future.result()
    # While a job adds draws there is always more to count, and the page would never rest.
    if np.isnan(torn).all() or not workspace().is_busy(run.name):
        rerun_after(future)
    return torn


def show_answer(run: Run, chosen: Selection, torn: Array) -> None:
    if _MEANINGS not in labels_of(run):
        _say_what_is_missing(run)
        return
    rows = np.sort(rows_of(run, chosen))
    known, waiting = rows[~np.isnan(torn[rows])], np.isin(uncounted(run, torn), rows).sum()
    if waiting and _count(run).done() and (error := _count(run).exception()):
        st.warning(literal(f"The torn segments could not be counted. {on_page(error)}"))
        return
    if not len(known):
        said = "Counting the segments where the model is torn…"
        st.markdown(f"#### {said if waiting else 'No selected segment has draws.'}")
        return
    found = known[torn[known] > 0]
    place, beside = st.columns([5, 1], vertical_alignment="center")
    among = counted(len(known), "selected segment" if chosen else "segment")
    among += " counted so far" if waiting else " with draws" if len(known) < len(rows) else ""
    said = f"In {len(found):,} of {among} the model is torn between meanings."
    if where := mostly_in(run, torn, rows):
        said += f" Mostly in: {', '.join(where[1])}."
    tip = "Torn: its draws fall into two or more meanings, each marked by words of its own."
    tip += literal(f" Those groups of “{where[0]}” have over half of them.") if where else ""
    place.markdown(f"#### {literal(said)}", help=tip)
    if 0 < len(found) < len(rows):
        beside.button("Select them", on_click=selection.pick_out, args=(run, found))


def _say_what_is_missing(run: Run) -> None:
    has_draws = (run.scores.column("draws") > 1).any()
    is_embedded = "embedding" in run.settings.similarities
    lacks = "the embedding similarity" if has_draws and not is_embedded else "draws"
    st.markdown(f"#### Telling meaning from wording needs {lacks}, which this run lacks.")
    st.markdown(literal(f"This page goes by “{labels_of(run)[chosen_measure(run)]}” instead."))
    if has_draws and not is_embedded:
        _offer(run, "Add that similarity", similarities=["embedding"])
    elif not has_draws and run.draw_source.has_translator:
        samples = run.settings.samples or Settings().samples
        _offer(run, f"Get {samples} draws for each segment", samples=samples)


def _across(run: Run) -> tuple[str, Array]:
    """Plain entropy or, failing that, the best stand-in."""
    if "sequence_entropy" in labels_of(run):
        return "Wordings: plain entropy", measured(run, "sequence_entropy")
    if (run.scores.column("draws") > 1).any():
        return "Wordings: distinct draws", run.scores.column("distinct")
    return "Characters in the source", facets(run)[LENGTH].to_numpy(float)


def _lassoed(run: Run, figure: Any, name: str, data: pd.DataFrame) -> None:
    def act(caught: Any) -> None:
        numbers = [trace.customdata for trace in figure.data]
        points = ((numbers[p["curve_number"]], p["point_index"]) for p in caught["points"])
        selection.pick_out(run, (own[at, 0] - 1 for own, at in points if own is not None))

    charts.chart(figure, name, credit=run, data=data, wide=True, **url.on_click(name, act))


def show_scatter(run: Run, rows: Array, torn: Array, by: str | None) -> None:
    """With the means of the slices `by` a column, if those are few."""
    measure, (across, x), every = chosen_measure(run), _across(run), np.arange(len(run))
    y, up = measured(run, measure), labels_of(run)[measure]
    points = run.texts[["id", "source"]].assign(x=x, y=y)
    coloured = {"": (every[torn != 1], BLUE), "Torn between meanings": (every[torn == 1], ORANGE)}
    figure = figures.segments(points, rows, coloured, x=across, y=up)
    if measure == _MEANINGS:
        figures.with_corners(figure, y)
    if by and not is_binned(run, by) and len(groups_of(run, by)) <= _MOST_MEANS:
        each = members(run, by, rows[np.isfinite(x + y)[rows]]).join(points[["x", "y"]], on="row")
        figures.with_means(figure, each.groupby("value", observed=True)[["x", "y"]].mean())
    titles = {"x": across, "y": up}
    _lassoed(run, figure, "meaning-against-wording", points.rename(columns=titles))
    unseen = int((~np.isfinite(x + y)[rows]).sum())
    captions(
        f"A point is a segment. {_LASSO}",
        "A high blue one has scattered draws, with no clear rivals." if (torn == 1).any() else None,
        f"Not shown, for a blank or infinite value: {unseen:,}." if unseen else None,
    )


def _layout(run: Run) -> tuple[pd.DataFrame, str]:
    """The best map that is ready, and what it is."""
    table, why = remember(source_map.stored_map, run), "until every source has its embedding"
    if table is None and source_map.has_all_vectors(run):
        future, why = remember(_start_map, run), "while UMAP gets ready (a minute or two, once)"
        if not future.done():
            rerun_after(future)
        elif future.exception():
            why = "as UMAP failed"
        else:
            table = future.result()
    if table is None:
        return remember(source_map.quick_map, run), f"These are principal components, {why}."
    if table["cluster"].isna().all():
        return table, "These are principal components, as the sources are too few for UMAP."
    return table, "It is a UMAP, so long distances mean little. Words name the clusters."


def _colours(run: Run, name: str) -> figures.Coloured:
    if name in labels_of(run):
        values = pd.Series(measured(run, name), name=labels_of(run)[name])
        blank = {"No value": (np.flatnonzero(values.isna()), GREY)}
        return blank | {"": (np.flatnonzero(values.notna()), values)}
    groups = groups_of(run, name)
    largest = sorted(groups, key=lambda value: -len(groups[value]))[: len(PALETTE) - 1]
    named = [value for value in groups if value in largest]
    others = np.setdiff1d(range(len(run)), np.concatenate([groups[value] for value in named]))
    return {"(others)": (others, GREY)} | {
        value: (groups[value], colour) for value, colour in zip(named, PALETTE, strict=False)
    }


def show_map(run: Run, rows: Array, controls: Any) -> None:
    layout, kind = _layout(run)
    if layout["x"].isna().all():
        st.info("The map needs the embeddings of the sources, which this run lacks.")
    else:
        names = {n: f"Colour: {said}" for n, said in (sliceable(run) | labels_of(run)).items()}
        options: dict[str, Any] = {"label_visibility": "collapsed"}
        name = url.pick(controls.selectbox, "Colour", "tint", names, chosen_measure(run), **options)
        points = layout.join(run.texts[["id", "source"]])
        figure = figures.as_map(figures.segments(points, rows, _colours(run, name)), points)
        _lassoed(run, figure, "map-of-sources", points)
        captions(f"Sources that mean alike lie close. {kind} {_LASSO}")
    if unembedded(run).any() and _is_own(run):
        st.caption("Update or resume the run on Home to add the embeddings. Its draws are kept.")
