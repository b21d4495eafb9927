"""The cosine of sentence embeddings. The embedder is loaded at the first cache miss."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from s3e_core.hub import Checkpoint, Suggestion, first_available, resolve
from s3e_core.languages import Pair
from s3e_core.records import Array, Compared, Flag
from s3e_core.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.similarity.protocol import Context


def suggestions(_pair: Pair) -> list[Suggestion]:
    mini = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return [
        Suggestion(DEFAULT_EMBEDDER, 1110, "Apache-2.0", "the S3E paper's embedder"),
        Suggestion(mini, 470, "Apache-2.0", "a smaller, quicker embedder than the paper's"),
        Suggestion(
            "sentence-transformers/all-MiniLM-L6-v2", 90, "Apache-2.0", "English only", False
        ),
    ]


def choose_models(pair: Pair, settings: Settings, notes: list[str]) -> dict[str, Checkpoint]:
    if settings.embedder:
        return {"embedder": resolve(settings.embedder)}
    return {"embedder": first_available(suggestions(pair), "embeddings", notes, "--embedder")}


def compare(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[Compared]:
    settings = context.settings
    scope = ["embedding", context.models["embedder"].revision, settings.pooling, settings.precision]
    keys = [
        (*r.texts, source) if r.texts else () for r, source in zip(records, sources, strict=True)
    ]
    entries = context.cached(scope, keys, lambda new: _embed(new, context))
    results = []
    for record, key, entry in zip(records, keys, entries, strict=True):
        flat = np.frombuffer(base64.b64decode(entry["distances"]), "<f4")
        distances = flat.reshape(len(key), len(key))  # the source comes last
        outputs = []
        for output in record.outputs:
            if output.hypothesis:
                distance = float(distances[key.index(output.hypothesis.text), -1])
                output = replace(output, source_distance=distance)
            if entry["cut"]:
                output = replace(output, flags=(*output.flags, Flag.EMBEDDER_CUT_OFF))
            outputs.append(output)
        results.append(
            record.with_distances("embedding", distances[:-1, :-1], outputs=tuple(outputs))
        )
    return results


def _embed(keys: list[tuple[str, ...]], context: Context) -> list[dict[str, Any]]:
    from s3e_core.similarity.embedder import Embedder

    if "embedder" not in context.loaded:
        context.loaded["embedder"] = Embedder(
            context.models["embedder"], context.settings, context.device
        )
    embedded = context.loaded["embedder"].embed([text for key in keys for text in key])
    entries = []
    for key in keys:
        similarity = cosine_matrix([embedded[text][0] for text in key]) if key else np.zeros(0)
        packed = base64.b64encode((1 - similarity).astype("<f4").tobytes()).decode()
        entries.append({"distances": packed, "cut": any(embedded[text][1] for text in key)})
    return entries


def cosine_matrix(vectors: Sequence[Array]) -> Array:
    """max(0, cosine), shape (k, k), in float64."""
    unit = np.array(vectors, np.float64)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-300)
    similarity = np.clip(unit @ unit.T, 0, 1)
    np.fill_diagonal(similarity, 1)
    return similarity
