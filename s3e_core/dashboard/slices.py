"""The Overview's slices: the means by one column, and the slices that stand out."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from s3e_core.analysis.columns import chosen_measure, labels_of, measured
from s3e_core.analysis.facets import FLAGS, LENGTH, NAMES, is_binned, sliceable
from s3e_core.analysis.selection import Selection, rows_of, slice_name
from s3e_core.analysis.slices import left_out, slices
from s3e_core.analysis.standouts import FEWEST, NONE_CLEAR, standouts
from s3e_core.dashboard import url
from s3e_core.dashboard.figures.overview import slice_means
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.widgets import charts
from s3e_core.records.flags import FLAG_HELP
from s3e_core.store.memory import remember
from s3e_core.store.run import Run

_SHOWN = 12  # groups
_NO_COLUMNS = (
    "A column of your file, such as a domain, would be offered here. A pack and a read-only server "
    "leave such columns out."
)
_METHOD = (
    f"Each slice of {FEWEST} sources or more is tested against the rest by its ranks, allowing for "
    "the number of slices tried."
)


def _toggle(name: str) -> None:
    held = url.chosen("slice", [])
    kept = [other for other in held if other != name] if name in held else [*held, name]
    url.choose(slice=kept or None, page=None, segment=None)


def show_slices(run: Run, chosen: Selection) -> tuple[str, str | None]:
    """Gives the measure and the column that the reader chose."""
    left, right = st.columns(2)
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    labels = labels_of(run)
    measure = url.pick(left.selectbox, "Measure", "of", labels, chosen_measure(run), **hidden)
    columns = {name: f"by {label}" for name, label in sliceable(run).items()}
    if not columns:
        st.info(f"No column divides the segments into groups. {_NO_COLUMNS}")
        return measure, None
    by = url.pick(right.selectbox, "Slice by", "by", columns, **hidden)
    # A column's own slices don't filter its chart, or no second one could be chosen.
    others = tuple(name for name in chosen.slices if not name.startswith(slice_name(by, "")))
    rows = rows_of(run, replace(chosen, slices=others))
    table = slices(run, by, measure, rows)
    shown = table.dropna(subset="mean")
    if shown.empty:
        st.info("No selected segment has this measure.")
        return measure, by
    if not is_binned(run, by):
        shown = shown.sort_values("mean", ascending=False, kind="stable")
    more = len(shown) > _SHOWN and f"These are the highest {_SHOWN} of {len(shown):,} groups."
    values = measured(run, measure)[rows]
    lit = [value for value in shown["value"] if slice_name(by, value) in chosen.slices]
    figure = slice_means(shown[:_SHOWN], labels[measure], values[np.isfinite(values)].mean(), lit)
    options: dict[str, Any] = {"credit": run, "data": table, "selection_mode": "points"}
    charts.selectable(figure, "slices", lambda at: _toggle(slice_name(by, at[0])), **options)
    captions(
        f"By {by}, the highest mean is that of {shown['value'][shown['mean'].idxmax()]}.",
        "Bars are 95% intervals, and the line is the mean of all. Click a slice to select it.",
        more or None,
        left_out(run, measure, rows),
        _NO_COLUMNS if set(columns) <= {LENGTH, NAMES, FLAGS, *labels} else None,
    )
    return measure, by


def _standouts(run: Run, measure: str, chosen: Selection) -> pd.DataFrame:
    return standouts(run, measure, np.sort(rows_of(run, chosen)))


def show_standouts(run: Run, chosen: Selection, measure: str) -> None:
    label = labels_of(run)[measure]
    st.markdown(literal(f"What stands out in “{label}”").join(["**", "**"]), help=_METHOD)
    found = remember(_standouts, run, measure, chosen).to_dict("records")
    if not found:
        st.markdown(NONE_CLEAR)
    with st.container(gap=None):
        for each in found:
            way = "higher" if each["mean"] > each["rest"] else "lower"
            said = (
                f"{way}, at {each['mean']:.3g} in {each['n']:,} segments, against "
                f"{each['rest']:.3g} in the rest."
            )
            said += " Length alone could explain it." if each["by_length"] else ""
            if each["column"] == FLAGS and each["value"] in FLAG_HELP:
                said += f" {literal(FLAG_HELP[each['value']])}"
            named = literal(f"{sliceable(run)[each['column']]}: {each['value']}")
            name = slice_name(each["column"], each["value"])
            st.button(
                f"**{named}** is {said}",
                key=f"standout_{name}",
                on_click=_toggle,
                args=(name,),
                type="tertiary",
                icon=f":material/arrow_{'upward' if way == 'higher' else 'downward'}:",
            )
