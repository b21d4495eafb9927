"""A map of a test set: its sources as points in a plane, in clusters named by their words."""

import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from math import log
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from s3e_core.analysis.projection import MIN_FOR_UMAP
from s3e_core.records.draws import Array
from s3e_core.store import files
from s3e_core.store.run import Run
from s3e_core.store.vectors import source_vectors, unembedded
from s3e_core.text.words import words

MAP = "map.parquet"
_MOST_CLUSTERS, _WORDS = 10, 2


def stored_map(run: Run) -> pd.DataFrame | None:
    """For each segment `x`, `y` and the name of its `cluster`, all blank if it has no vector."""
    with suppress(*files.DAMAGE):
        table = files.read_table(run.path / MAP).to_pandas()[["x", "y", "cluster"]]
        return table if len(table) == len(run) else None
    return None


def has_all_vectors(run: Run) -> bool:
    is_embedded = "embedding" in run.settings.similarities
    return bool(is_embedded and run.ranked.all() and not unembedded(run).any())


def quick_map(run: Run) -> pd.DataFrame:
    """The vectors' two principal components, with no clusters."""
    vectors = source_vectors(run)
    rows = np.flatnonzero(vectors.any(axis=1))
    points = _principal(vectors[rows]) if len(rows) else np.zeros((0, 2))
    return pd.DataFrame(points, rows, ["x", "y"]).reindex(range(len(run))).assign(cluster=None)


def make_map(path: Path, store: bool = True) -> pd.DataFrame:
    """The `stored_map` of the run in this folder. UMAP takes a minute: never call it in a page."""
    run = Run(path)
    if (table := stored_map(run)) is not None:
        return table
    vectors, table = source_vectors(run), quick_map(run)
    sources = run.texts["source"][vectors.any(axis=1)]
    # UMAP would make an island of a repeated source.
    if len(distinct := sources.drop_duplicates()) >= MIN_FOR_UMAP:
        points = _umap(vectors[distinct.index])
        placed = pd.DataFrame(points, distinct, ["x", "y"])
        placed["cluster"] = cluster_names(distinct.tolist(), _clusters(points))
        table = placed.loc[sources].set_axis(sources.index).reindex(range(len(run)))
    if store and path.is_dir() and has_all_vectors(run):
        files.write_table(path / MAP, pa.Table.from_pandas(table, preserve_index=False))
    return table


def _principal(vectors: Array) -> Array:
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]


def _umap(vectors: Array) -> Array:
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        model = UMAP(min(15, len(vectors) - 1), metric="cosine", init="pca", random_state=0)
        return np.nan_to_num(model.fit_transform(vectors))


def _clusters(points: Array) -> Array:
    from scipy.cluster.vq import kmeans, vq

    count = min(round((len(points) / 2) ** 0.5), _MOST_CLUSTERS)
    return vq(points, kmeans(points, count, rng=0)[0])[0]


def cluster_names(texts: Sequence[str], clusters: Array) -> list[str]:
    """For each text, the words that are common in its cluster and rare elsewhere.

    A word is worth the number of the cluster's texts that have it, times the cluster's share of all
    that have it, times its inverse document frequency. So no language needs a list of stop words.
    """
    held = [{word.lower() for word in words(text) if word[0].isalpha()} for text in texts]
    everywhere, names = Counter(chain.from_iterable(held)), {}
    for cluster in np.unique(clusters):
        counts = Counter(
            chain.from_iterable(held[at] for at in np.flatnonzero(clusters == cluster))
        )
        worth = {
            word: count**2 / everywhere[word] * log(len(texts) / everywhere[word])
            for word, count in sorted(counts.items())
            if count > 1 and count > everywhere[word] / 2
        }
        names[cluster] = ", ".join(sorted(worth, key=lambda word: -worth[word])[:_WORDS])
    return [names[cluster] for cluster in clusters]
