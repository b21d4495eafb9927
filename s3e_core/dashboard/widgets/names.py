"""The table of a run's names, and one name's rivals with the draws behind each."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from s3e_core.analysis import entities
from s3e_core.analysis.naming import Rendering
from s3e_core.dashboard import text
from s3e_core.dashboard.figures.style import BLUE, GREY, ORANGE
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.url import choose, in_url
from s3e_core.dashboard.widgets import charts, forms, jobs
from s3e_core.dashboard.widgets.meanings import DRAW, share_bar
from s3e_core.store.run import Run
from s3e_core.text.words import MISSING

PILLS: dict = {"required": True, "label_visibility": "collapsed"}
_MISSING_MEANS = f"{MISSING} is a character that the model's vocabulary lacks."
_COLUMNS = {
    "name": st.column_config.Column("Name", width=140),
    "source_words": st.column_config.Column("In the source", width=130),
    "status": st.column_config.Column(
        "Status",
        help="Recalled: the translation has the reference's name, spelt alike. Missed: only the "
        "reference has it. Added: only the translation has it.",
    ),
    "instead": st.column_config.Column(
        "In its place",
        help="What the translation has for a missed name, or the reference for an added one.",
        width=120,
    ),
    "share": st.column_config.ProgressColumn(
        "Draws with it",
        help=f"{DRAW} For a name in several segments, each share is the mean over them.",
        format="%.0f%%",
        min_value=0,
        max_value=100,
        width=110,
    ),
    "rivals": st.column_config.Column(
        "Rivals in the draws",
        help=f"What {entities.RAREST:.0%} or more of a segment's draws have in its place.",
        width=230,
    ),
    "segments": st.column_config.Column("Segments", width=75),
}


def offer_entities(run: Run) -> None:
    st.info(
        "This run has no entities yet. They are found in the stored draws, with no new sampling."
    )
    if Policy.current().read_only:
        return
    tagger = forms.pick_model_of("entities", run.pair)
    with alerts():
        if st.button("Add entities", type="primary"):
            jobs.resume(run, similarities=("entities",), ner=tagger)
    jobs.watch(run.name)


def show_table(run: Run, table: pd.DataFrame, key: str, on_pick: Callable[[int], None]) -> None:
    """From `entities.by_name`. Columns that say nothing are left out."""
    shown = table.assign(share=(100 * table["share"]).round())
    telling = [c for c in _COLUMNS if not shown[c].isin(["", "found"]).all()]
    charts.table(
        shown[[c for c in telling if c != "segments" or shown[c].max() > 1]],
        column_config=_COLUMNS,
        height=38 + int(35 * min(len(shown), 5.6)),
        **charts.clickable(f"names_{run.name}_{key}", on_pick),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        has_missing = shown.astype(str).stack().str.contains(MISSING).any()
        text.captions(
            "The names in the fewest draws come first. Click one to open it.",
            _MISSING_MEANS if has_missing else None,
        )
        headings = _COLUMNS | {"share": "Draws with it, %", "type": "Type"}
        charts.excel(shown, headings, f"{run.name}-names", None)


def show_segment(run: Run, row: int, wanted: str) -> None:
    """The segment's texts, and the draws for its name `wanted`, or else for its first."""
    if (segment := entities.segment_names(run, row)) is None:
        st.info(f"Segment {row + 1} has not been scored.")
        return
    with st.container(border=True):
        sides = entities.marked_texts(segment)
        text.show_rows((side, text.with_entities(marked)) for side, marked in sides.items())
        own = {name.text: (side, name) for side, name, _ in segment.listed()}
        if not own:
            st.caption(f"No names were found in the translation or reference of segment {row + 1}.")
            return
        opened = wanted if wanted in own else next(iter(own))
        if len(own) > 1:
            labels = {name: text.literal(name) for name in own}
            opened = _pick_name(labels, opened, row)
        side, name = own[opened]
        if not (renderings := segment.renderings(side, name)):
            return
        source = " ".join(segment.source[a:b] for a, b in sorted(name.source))
        asked = f"What the draws have for “{source or opened}”"
        st.markdown(f"**{text.literal(asked)}**", help=DRAW)
        _show_renderings(renderings, opened)
        if any(MISSING in each for each in (*own, *(r.name for r in renderings))):
            st.caption(_MISSING_MEANS)


def _pick_name(labels: dict[str, str], opened: str, row: int) -> str:
    options = in_url("name", opened, labels)
    options["on_change"] = lambda: choose(name=st.session_state[options["key"]], segment=row + 1)
    return st.pills("Name", list(labels), format_func=labels.__getitem__, **options, **PILLS)


def _show_renderings(renderings: list[Rendering], name: str) -> None:
    if all(each.name != name for each in renderings):
        text.captions(f"No draw has “{name}”.")
    shown = [r for r in renderings if r.share >= entities.RAREST or r.name in (name, "")]
    for each in shown:
        colour = BLUE if each.name == name else ORANGE if each.name else GREY
        _show_draws(each.name or "No name found", each, colour)
    if rare := [each for each in renderings if each not in shown]:
        draws = [draw for each in rare for draw in each.draws]
        _show_draws("Rarer words", Rendering("", sum(each.share for each in rare), draws), GREY)


def _show_draws(called: str, rendering: Rendering, colour: str) -> None:
    """A bar under the commonest draw, and a button that opens them all."""
    button, bar = st.columns([1, 3], vertical_alignment="center")
    with button.popover(f"**{text.literal(called)}** {rendering.share:.0%}", width="stretch"):
        text.show_rows((f"{d.draws}×", text.stressed(d.text, d.spans)) for d in rendering.draws)
    first = rendering.draws[0]
    said = text.stressed(first.text, first.spans)
    bar.html(share_bar(said, rendering.share, colour))
