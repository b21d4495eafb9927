"""A segment's texts as points in a plane, from the stored distances."""

import warnings

import numpy as np
import pyarrow as pa

from s3e_core.records.draws import Array
from s3e_core.store import files
from s3e_core.store.run import Run

MIN_FOR_UMAP = 8
PROJECTIONS = "projections.parquet"


def _symmetric(distances: Array) -> Array:
    return (distances.astype(np.float64) + distances.T) / 2


def classical(distances: Array) -> Array:
    """Classical scaling, shape (k, 2). Instant, and exact for up to three texts."""
    squared = _symmetric(distances)  # 1 - cosine is half a squared distance between unit vectors
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()
    values, vectors = np.linalg.eigh(-centred)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :2]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def umap_points(distances: Array) -> Array:
    """The first call compiles UMAP, which can take a minute: keep it out of a page's process."""
    if len(distances) < MIN_FOR_UMAP:
        return classical(distances)
    from umap import UMAP

    start = classical(distances) + np.random.default_rng(0).normal(0, 1e-4, (len(distances), 2))
    neighbours = min(15, len(distances) - 1)
    with warnings.catch_warnings(action="ignore"):
        model = UMAP(neighbours, metric="precomputed", init=start, min_dist=0.3, random_state=0)
        return np.nan_to_num(model.fit_transform(_symmetric(distances)))


def stored_points(run: Run, row: int, similarity: str, texts: int) -> Array | None:
    try:
        table = files.read_table(run.path / PROJECTIONS)
        flat = table[similarity][row].as_py()
    except files.DAMAGE:
        return None
    return np.reshape(flat, (-1, 2)) if flat and len(flat) == 2 * texts else None


def store_projections(run: Run) -> None:
    """Compute every segment's UMAP ahead of time, so that browsing never waits for it."""
    columns: dict[str, list[Array | None]] = {
        n: [None] * len(run) for n in run.settings.similarities
    }
    for row, compared in run.each_compared():
        for name, distances in compared.distances.items():
            if len(distances):
                columns[name][row] = umap_points(distances).astype(np.float32).ravel()
    schema = pa.schema(dict.fromkeys(columns, pa.list_(pa.float32())))
    files.write_table(run.path / PROJECTIONS, pa.table(columns, schema))
