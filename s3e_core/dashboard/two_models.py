"""The parts of the Two models page."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from s3e_core.analysis import pooled as pools
from s3e_core.analysis.comparison import Comparison, quadrant_labels, systems_to_choose
from s3e_core.analysis.significance import say_p
from s3e_core.dashboard import text
from s3e_core.dashboard.figures.style import GREY, colour_of
from s3e_core.dashboard.figures.two_models import pool_map
from s3e_core.dashboard.memory import open_run, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.url import pick
from s3e_core.dashboard.widgets import charts, choices, jobs, meanings
from s3e_core.errors import InputError, S3EError
from s3e_core.meanings.pool import APART, Pool, Verdict
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.pooling import PoolingSpec
from s3e_core.store.manifest import read_manifest
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run

_DISAGREEMENT = (
    "How far apart in meaning the two models' draws lie: 0 if they agree, however torn both are, "
    f"and 0.69 for two sure, unrelated answers. From {APART:.2f}, they count as disagreeing."
)
_ORDERS = {
    "disagreement": "Most disagreement",
    "both": "Most unsure in both",
    "difference": "Largest difference",
}


def pick_other(run: Run) -> Run | None:
    """It starts on a run of the same input and languages, if there is one."""
    names, alike = [name for name in choices.run_names() if name != run.name], []
    for name in names:
        with suppress(S3EError):
            manifest = read_manifest(workspace().find(name) or run.path)
            same = (manifest.input.digest, getattr(manifest, "pair", None))
            alike += [name] * (same == (run.manifest.input.digest, run.pair))
    start = {"default": alike[0]} if alike else {"placeholder": "Choose a run"}
    name = pick(st.selectbox, "Compare with", "compare_with", names, resets=("show",), **start)
    return scoring_run(open_run(name)) if name else None


def pick_systems(run: Run, other: Run) -> tuple[str, ...]:
    offered, chosen = [remember(systems_to_choose, each) for each in (run, other)], []
    hint = "Each with its namesake" if offered[0] == offered[1] else "Choose a system"
    for each, key, names in zip((run, other), ("system", "other_system"), offered, strict=True):
        if names:
            title = text.literal(f"System of {each.name}")
            chosen.append(pick(st.selectbox, title, key, names, placeholder=hint))
    return tuple(filter(None, chosen))


def pooled_or_offer(run: Run, other: Run) -> pools.Pooled | None:
    """The runs' pooled draws. Until there are any, a button that starts the job."""
    spec, home, policy = PoolingSpec(run.name, other.name), workspace(), Policy.current()
    if (pairing := pools.pairing(run, other)).is_done(home.cache):
        return remember(pools.Pooled.read, run, other, home.cache)
    if policy.read_only:
        raise InputError("These runs' draws have not been pooled, so there are no verdicts.")
    job = Job(home, spec.name)
    status, line = job.status(), st.container(horizontal=True, vertical_alignment="center")
    if line.button("Pool their draws", type="primary", disabled=bool(status and status.active)):
        policy.require_allowed([pairing.lead.manifest.models["embedder"].id])
        job.start(spec)
        st.rerun()
    line.markdown("to see whether they are unsure of the same meanings. It runs only the embedder.")
    if status and status.state != "done":
        jobs.watch(spec.name)
    return None


def pick_listed(segments: pd.DataFrame, names: list[str], is_usual_measure: bool) -> pd.DataFrame:
    """The segments of one quadrant or verdict, in the order that the reader asks for."""
    groups: dict[str, str] = {}
    orders = dict(_ORDERS)
    if "verdict" in segments:
        groups |= {verdict.value: verdict.capitalize() for verdict in Verdict}
    else:
        del orders["disagreement"]
    if "unsure" in segments:
        groups |= quadrant_labels(names)
    else:
        del orders["both"]
    (left, right), resets = st.columns(2), ("segment",)
    show = pick(left.selectbox, "Show", "show", groups, resets=resets, placeholder="All segments")
    usual = next(order for order in orders if is_usual_measure or order != "disagreement")
    order = pick(right.selectbox, "Order", "order", orders, usual, resets)
    if show:
        segments = segments[segments.filter(["verdict", "unsure"]).eq(show).any(axis=1)]
    if order == "both":  # by ranks, since the runs' values may be on different scales
        ranks = segments[["value_first", "value_second"]].rank().min(axis=1)
        return segments.loc[ranks.sort_values(ascending=False, kind="stable").index]
    return segments.sort_values(order, key=abs, ascending=False, kind="stable")


def _shares(pool: Pool, names: list[str]) -> str:
    """A row for each meaning, with a bar for each model."""
    rows = [
        (f"<b>{text.plain(label)}</b><br><small>{text.plain(pool.texts[own[0]])}</small>", own)
        for label, own in pool.groups
    ]
    placed = {*pool.failures, *(place for _, own in pool.groups for place in own)}
    rest = [place for place in range(len(pool.texts)) if place not in placed]
    rows += [("Not a translation", pool.failures), ("Small groups", rest)]
    drawn = zip(names, pool.draws, strict=True)
    cells = ["", *(f"{text.plain(name)}<br><small>{n:,} draws</small>" for name, n in drawn)]
    for number, (said, places) in enumerate(rows):
        colour = colour_of(number) if number < len(pool.groups) else GREY
        if (shares := pool.share_of(places)).max() >= 0.005:
            cells += [said, *(meanings.share_bar(f"{n:.0%}", n, colour) for n in shares)]
    grid = "".join(f'<div dir="auto">{cell}</div>' for cell in cells)
    return f'<div class="s3e-rows" style="grid-template-columns: 2fr 1fr 1fr">{grid}</div>'


def show_sentence(segment: pd.Series, pool: Pool | None, names: list[str], title: str) -> None:
    spans = pool.source_spans if pool else ()
    source = text.stressed(segment["source"], spans)
    st.html(f'<div class="s3e-text s3e-source" dir="auto">{source}</div>')
    if pool:
        st.markdown(f"**{text.literal(pool.said(names))}**")
        st.html(_shares(pool, names))
    first, second = segment[["hypothesis_first", "hypothesis_second"]].fillna("")
    sides = zip(names, (first, second), (second, first), strict=True)
    text.show_rows((n, text.changed(own, base or own, False)) for n, own, base in sides if own)
    figures = f"{title}: {segment['value_first']:.2f} and {segment['value_second']:.2f}."
    if pd.isna(segment["difference"]):
        figures = f"{title} is blank or infinite in a run, so the scatter lacks this segment."
    if pool:
        figures += f" Disagreement: {pool.disagreement:.2f} (against luck, {say_p(pool.p)})."
    st.caption(text.literal(figures), help=_DISAGREEMENT if pool else None)


def show_map(pool: Pool, names: list[str], signatures: list[str]) -> None:
    charts.chart(pool_map(pool, names), "pooled-draws", credit=signatures)
    st.caption("Classical scaling of both models' draws. Larger points were drawn more often.")


def show_table(listed: pd.DataFrame, result: Comparison, names: list[str], title: str) -> None:
    terms = {
        "source": ("Source", "The text that was translated."),
        "verdict": ("Verdict", "What the two models' draws say together."),
        "disagreement": ("Disagreement", _DISAGREEMENT),
        "value_first": (names[0], f"{title} in this run."),
        "value_second": (names[1], f"{title} in the other run."),
        "difference": ("Difference", "This run's value, less the other's."),
        "meanings": ("Meanings", "Each one's share of this run's draws, and of the other's."),
        "hypothesis_first": ("Translation here", "This run's."),
        "hypothesis_second": ("Translation there", "The other run's."),
        "system": ("System", "Whose translations these are."),
    }
    terms = {name: term for name, term in terms.items() if name in listed}
    patterns = dict.fromkeys(listed.select_dtypes(float), "%.2f")
    text.captions(
        "Click a row to open its segment.",
        f"These are the first 200 of {len(listed):,}. The CSV has all." * (len(listed) > 200),
    )
    choices.differing_table(listed, "compared", terms, **patterns)
    whole = listed[list(terms)]
    whole.insert(0, "#", listed.index + 1)
    charts.downloads(whole, "-".join(names), result.signatures, terms=terms)
