"""A segment's draws: their map, the picture of where they part, and their list."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import text
from s3e_core.dashboard.figures.branches import Branches
from s3e_core.dashboard.figures.draws import draw_map, map_table
from s3e_core.dashboard.url import choose, chosen, pick
from s3e_core.dashboard.widgets import charts
from s3e_core.dashboard.widgets.meanings import DRAW, FAILED, OTHER, marked
from s3e_core.errors import counted
from s3e_core.meanings.forks import RAREST
from s3e_core.meanings.records import Meanings
from s3e_core.meanings.segment import small_groups
from s3e_core.meanings.texts import distinct
from s3e_core.records.draws import Array

Picked = Sequence[int] | None  # places in `Compared.texts`
_COLOURINGS = {"probability": "Probability", "meaning": "Meaning"}
_BRANCHES_JS = """export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".s3e-branches");
  const words = () => [...frame.querySelectorAll("[data-places]")];
  const focused = words().indexOf(document.activeElement);
  frame.innerHTML = data;
  words()[focused]?.focus({ preventScroll: true });
  frame.onclick = frame.onkeydown = (event) => {
    const word = event.target.closest("[data-places]");
    if (!word || ![undefined, "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    setTriggerValue("places", word.dataset.places);
  };
}"""


def picked_in(view: SegmentView, found: Meanings) -> Picked:
    """What `meaning` in the URL names: a meaning's number, another group, or "draws-0-4"."""
    drawn, name = np.flatnonzero(view.distribution.counts).tolist(), chosen("meaning", "")
    named = {str(number): m.places for number, m in enumerate(found.meanings, 1)}
    named[FAILED] = found.not_translated.places if found.not_translated else ()
    taken = {place for places in named.values() for place in places}
    named[OTHER] = tuple(place for place in drawn if place not in taken)
    kind, *listed = name.split("-")
    places = [p for p in drawn if str(p) in listed] if kind == "draws" else named.get(name)
    return places or None


def _pick(places: Iterable[object]) -> None:
    choose(meaning="-".join(map(str, ["draws", *places])))


def show_other(view: SegmentView, found: Meanings, language: str, alpha: float) -> None:
    """The small groups, if they are picked."""
    if chosen("meaning", "") == OTHER and (
        groups := small_groups(view.compared, found, language, alpha)
    ):
        with st.container(height=240 if len(groups) > 7 else "content", border=True):
            text.show_rows((f"{group.share:.0%}", marked(group)) for group in groups)


def show_map(
    view: SegmentView, found: Meanings, picked: Picked, layout: tuple[Array, str], credit: str
) -> None:
    """`layout` has the points, and the name of their method."""
    (points, method), texts = layout, view.texts(found.similarity, 0)
    has_probabilities = texts["logprob"][texts["count"] > 0].notna().all()
    by_meaning = not has_probabilities or chosen("colour", "") == "meaning"
    figure = draw_map(texts, points, found.meanings, picked, by_meaning)
    with st.container(gap=None):
        row = charts.lassoed(
            figure,
            "map",
            lambda selected: _pick(sorted({own for (own,) in selected})),
            credit=[credit],
            data=map_table(texts, points, found),
        )
        if has_probabilities:
            options: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
            pick(row.segmented_control, "Colour the map by", "colour", _COLOURINGS, **options)
        st.caption(
            f"{method}. Larger points were drawn more often. Click or lasso some."
            + " Some have no probability, so all are coloured by meaning." * (not has_probabilities)
        )


def show_branches(
    view: SegmentView, found: Meanings, picked: Picked, language: str, credit: str
) -> None:
    failed = view.compared.non_translations
    texts = [each for each in distinct(view.compared, language) if each.text not in failed]
    if len(texts) < 2 or not (branches := Branches(texts, found)).columns:
        return
    st.markdown(
        "**Where the draws part**",
        help="Each branch is as wide as the share of the draws that have its word there, in the "
        "colours of their meanings. "
        f"Words in under {RAREST:.0%} of them are left out, or shown as “…”. Click a branch to "
        "list its draws.",
    )
    drawing = st.components.v2.component(
        "s3e_branches",
        html='<div class="s3e-branches"></div>',
        js=_BRANCHES_JS,
        isolate_styles=False,
    )
    with st.container(gap=None):
        drawing(
            key="branches",
            data=branches.svg(picked),
            on_places_change=lambda: _pick([st.session_state.branches["places"]]),
        )
        charts.offer_downloads("branches", "branches", credit, branches.table, wide=True)


def show_list(view: SegmentView, picked: Picked) -> None:
    """The draws, or those `picked`, with their differences from the translation."""
    drawn, failed = view.distribution, view.compared.non_translations
    base = drawn.texts[drawn.counts.argmax() if drawn.hypothesis is None else drawn.hypothesis]
    places = sorted(
        picked or np.flatnonzero(drawn.counts).tolist(), key=lambda at: -drawn.counts[at]
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        said = f"{len(places)} selected" if picked else counted(len(places), "distinct draw")
        whose = "its" if len(places) == 1 else "their"
        st.markdown(f"**{said}**, with {whose} differences", help=DRAW, width="stretch")
        if picked:
            st.button("Show all", type="tertiary", on_click=choose, kwargs={"meaning": None})

    def shown(draw: str) -> str:
        if draw in failed:
            return f"{text.plain(draw) or '(empty)'} <small>not a translation</small>"
        return text.changed(draw, base)

    with st.container(height=340 if len(places) > 10 else "content", border=False):
        text.show_rows((f"{drawn.counts[at]:.0f}×", shown(drawn.texts[at])) for at in places)
