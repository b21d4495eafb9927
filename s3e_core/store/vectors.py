"""The embeddings of a run's sources. They lie in its parts, and not in the summary of scores."""

from contextlib import suppress

import numpy as np
import pyarrow.parquet as pq

from s3e_core.records.draws import Array
from s3e_core.store import files
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run
from s3e_core.store.schema import VECTOR


@remembered
def source_vectors(run: Run) -> Array:
    """Unit vectors, shape (segments, width). That of a segment which has none is all zeros."""
    held = {}
    for name, part in run.read_parts(["row", VECTOR]).items():
        if VECTOR in part.column_names:
            for row, cell in zip(part["row"].to_pylist(), part[VECTOR].to_numpy(), strict=True):
                held[name, row] = cell
    places = zip(run.scores.listed("part"), run.scores.listed("head"), strict=True)
    found = {row: v for row, at in enumerate(places) if (v := held.get(at)) is not None and len(v)}
    vectors = np.zeros((len(run), max(map(len, found.values()), default=0)), np.float32)
    for row, vector in found.items():
        vectors[row] = vector
    return vectors


@remembered
def unembedded(run: Run) -> Array:
    """For each segment, whether it was scored with an embedder, and yet has no stored vector."""
    lacking = set()
    for name in run.scores.held if "embedding" in run.settings.similarities else ():
        with suppress(*files.DAMAGE):  # said when its draws are asked for
            if VECTOR not in pq.read_schema(run.path / "parts" / name).names:
                lacking.add(name)
    return np.array([name in lacking for name in run.scores.listed("part")], bool)
