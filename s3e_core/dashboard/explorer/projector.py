"""UMAP in a process of its own, so that its slow first call never holds up a page."""

from concurrent.futures import Future
from typing import Any

import streamlit as st

from s3e_core.analysis.projection import MIN_FOR_UMAP, classical, stored_points, umap_points
from s3e_core.dashboard import workers
from s3e_core.records.draws import Array
from s3e_core.store.memory import remember
from s3e_core.store.run import Run


def _submit(run: Run, row: int, similarity: str) -> "Future[Any]":
    compared = run.compared(row)
    assert compared is not None
    return workers.submit(umap_points, compared.distances[similarity], timeout=3600)


def points(run: Run, row: int, similarity: str, distances: Array) -> tuple[Array, str]:
    """The best layout that is ready, and its name. The page reruns when a better one is."""
    if len(distances) < MIN_FOR_UMAP:
        return classical(distances), "Too few texts for UMAP, so this is classical scaling"
    if (stored := stored_points(run, row, similarity, len(distances))) is not None:
        return stored, "UMAP"
    future = remember(_submit, run, row, similarity)
    if future.done():
        if future.exception() is None:
            return future.result(), "UMAP"
        return classical(distances), "UMAP failed, so this is classical scaling"

    @st.fragment(run_every=1)
    def wait() -> None:
        if future.done():
            st.rerun()

    wait()
    return classical(distances), "Classical scaling, while UMAP gets ready (up to a minute, once)"
