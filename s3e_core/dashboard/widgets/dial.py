"""The α slider, with all that moves under it. The browser gets every α's figures at once.

So a drag asks nothing of the server, and what is sent doesn't grow with the run.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import streamlit as st
from plotly.colors import sample_colorscale

from s3e_core.analysis.alpha_curves import Rows, Span
from s3e_core.analysis.alpha_frames import ORDERS, Parting, Ranking, parting, ranking
from s3e_core.analysis.columns import grid
from s3e_core.analysis.saved_alpha import SETTINGS, value_of
from s3e_core.dashboard.figures.style import GREY, SCALE, colour_of
from s3e_core.dashboard.url import choose, chosen
from s3e_core.meanings.records import Meanings
from s3e_core.measures.catalog import scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

_KEY = "dial"
_LISTED = 8
_PARTS = {
    part: Path(__file__).with_suffix(f".{part}").read_text("utf-8")
    for part in ("html", "css", "js")
}


class Curve(NamedTuple):
    """A line over the slider. `band` has its low and high ends, and `pattern` spells a value."""

    name: str
    colour: str
    values: Array
    band: Sequence[Array] = ()
    is_level: bool = False
    pattern: str = ".2f"


class Track(NamedTuple):
    curves: Sequence[Curve]
    shades: Sequence[tuple[str, Span]] = ()
    best: float | None = None  # the α to mark on the first curve


def show(
    run: Run, similarity: str, rows: Rows, row: int, setting: str, alpha: float, track: Track
) -> None:
    """Letting the slider go puts its value in the URL, as `setting`."""
    ranked, parted = ranking(run, similarity, rows), parting(run, similarity, row)
    orders = ORDERS if ranked.climbs.notna().any(axis=None) else ORDERS[:1]
    order = chosen("movers", ORDERS[0], orders)
    said = st.session_state.get(_KEY) or {}
    data = {
        "alphas": ALPHAS.tolist(),
        "alpha": alpha,
        "own": value_of(run, setting, similarity),
        "setting": SETTINGS[setting],
        "heard": (said.get("move") or {}).get("at"),
        "track": _track(track),
        "orders": orders,
        "order": order,
        "ranking": _ranking(run, ranked, order),
        "segment": _segment(run, similarity, ranked, row),
        "draws": parted and _draws(parted),
    }

    def latest(name: str) -> Any:
        return st.session_state[_KEY][name]["value"]

    st.components.v2.component("s3e_dial", isolate_styles=False, **_PARTS)(
        key=_KEY,
        data=data,
        on_move_change=lambda: choose(tuning=setting, **{setting: latest("move")}),
        on_open_change=lambda: choose(segment=latest("open")),
        on_order_change=lambda: choose(movers=latest("order")),
    )


def _spelt(value: float, pattern: str = ".2f") -> str:
    return "–" if np.isnan(value) else "∞" if np.isinf(value) else format(value, pattern)


def _track(track: Track) -> dict[str, Any]:
    """Heights go from 0 to 1, between round values that hold all the curves."""
    curves = [curve for curve in track.curves if not np.isnan(curve.values).all()]
    every = np.concatenate([[], *(line for c in curves for line in (c.values, *c.band))])
    low, high = (np.nanmin(every), np.nanmax(every)) if curves else (0, 1)
    low, high = np.floor(10 * low) / 10, np.ceil(10 * high) / 10
    high = max(high, low + 0.1)

    def heights(values: Array) -> list[float | None]:
        return [None if np.isnan(v) else round((v - low) / (high - low), 4) for v in values]

    drawn = [
        {"name": curve.name, "colour": curve.colour, "isLevel": curve.is_level}
        | {"heights": heights(curve.values), "band": list(map(heights, curve.band))}
        | {"values": [_spelt(value, curve.pattern) for value in curve.values]}
        for curve in curves
    ]
    ends = [_spelt(end + 0.0, curve.pattern) for curve in curves[:1] for end in (low, high)]
    return {"curves": drawn, "ends": ends, "shades": track.shades, "best": track.best}


def _ranking(run: Run, ranked: Ranking, order: str) -> dict[str, Any]:
    first = ranked.first(order, _LISTED)
    tables = [table.to_numpy() for table in (ranked.ranks, ranked.s3e, ranked.climbs)]
    frames = [
        [
            {"number": row + 1, "rank": rank, "s3e": _spelt(s3e), "climb": _spelt(climb, "+,.0f")}
            for row, rank, s3e, climb in zip(
                rows.tolist(),
                *(table[ranked.s3e.index.get_indexer(rows), at].tolist() for table in tables),
                strict=True,
            )
        ]
        for at, rows in enumerate(first)
    ]
    return {
        "frames": frames,
        "sources": {int(row) + 1: run.texts["source"][row][:300] for row in np.unique(first)},
        "total": len(ranked.s3e),
        "most": ranked.edges[-1],
        "counts": ranked.counts.tolist(),
    }


def _segment(run: Run, similarity: str, ranked: Ranking, row: int) -> dict[str, Any]:
    s3e, sss = (list(map(_spelt, grid(run, m.name)[row])) for m in scaled(similarity))
    texts = run.texts.loc[row]
    return {
        "number": row + 1,
        "source": texts["source"],
        "translation": texts["hypothesis"] if isinstance(texts["hypothesis"], str) else "",
        "s3e": s3e,
        "sss": sss,
        "ranks": ranked.ranks.loc[row].tolist() if row in ranked.ranks.index else None,
    }


def _draws(parted: Parting) -> dict[str, Any]:
    return {
        "summaries": [found.summary for found in parted.meanings],
        "bars": list(map(_bars, parted.meanings)),
        "texts": parted.texts,
        "similarities": parted.similarities.round(8).tolist(),
        "groups": parted.groups.tolist(),
        "cells": parted.cells.tolist(),
        "sizes": [len(found.meanings) for found in parted.meanings],
        "scale": (255 * np.array(sample_colorscale(SCALE, 64, colortype="tuple"))).round().tolist(),
    }


def _bars(found: Meanings) -> list[dict[str, Any]]:
    bars = [
        (
            meaning.label,
            meaning.share,
            colour_of(at),
            meaning.text,
        )
        for at, meaning in enumerate(found.meanings)
    ]
    rest = [("Small groups", found.other, GREY, "")]
    if failed := found.not_translated:
        rest.append((failed.label.capitalize(), failed.share, GREY, failed.why))
    return [
        {"label": label, "share": f"{share:.0%}", "colour": colour, "text": text}
        for label, share, colour, text in bars + [bar for bar in rest if bar[1] >= 0.005]
    ]
