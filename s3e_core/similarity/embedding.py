"""Cosines of sentence embeddings, and alignments. The embedder loads at the first cache miss."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from s3e_core.config.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.errors import ModelError
from s3e_core.records.draws import Alignment, Array, Compared
from s3e_core.runtime.hub import Checkpoint, Suggestion, resolve
from s3e_core.similarity.embedders import (
    covering_first,
    default_embedder,
    language_warning,
    other_ways,
)
from s3e_core.similarity.protocol import Context
from s3e_core.text.languages import Pair

_PACKING = ("<i2", "<f2", "<f2")  # of an alignment's fields, in the cache
Key = tuple[str, ...]  # the texts of one record, and then its source
Entry = dict[str, Any]  # what the cache keeps of them


def suggestions(pair: Pair) -> list[Suggestion]:
    return covering_first(pair)


def choose_models(pair: Pair, settings: Settings, notes: list[str]) -> dict[str, Checkpoint]:
    """No other embedder stands in for one that can't be had: it would give other scores."""
    if settings.embedder:
        checkpoint = resolve(settings.embedder)
        if warning := language_warning(checkpoint.id, pair):
            notes.append(f"Warning: {warning}")
        return {"embedder": checkpoint}
    name = default_embedder(pair, settings)
    try:
        checkpoint = resolve(name)
    except ModelError as error:
        raise ModelError(
            f"The embedder for {pair.names} can't be had. ", error.message, *other_ways(settings)
        ) from error
    if name != DEFAULT_EMBEDDER:
        notes.append(f"Using the embedder {name}, which covers {pair.names}.")
    return {"embedder": checkpoint}


def compare(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[Compared]:
    results = []
    for record, (key, entry) in zip(records, _entries(records, sources, context), strict=True):
        alignments = [
            Alignment.stored(*map(_unpacked, packed, _PACKING)) for packed in entry["alignments"]
        ]
        vector = _unpacked(entry["source"], "<f2")
        aligned = replace(
            record, alignments=alignments or record.alignments or [], source_vector=vector
        )
        # Stored distances stay: another batch would give them other last digits.
        kept = "embedding" in record.distances
        results.append(aligned if kept else _with_distances(aligned, key, entry))
    return results


def _entries(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[tuple[Key, Entry]]:
    """A record's entry builds on that of its round before, so no draw is read twice."""
    settings = context.settings
    scope = ["sourced", context.models["embedder"].revision, settings.pooling, settings.precision]
    keys = list(map(_to_read, records, sources))
    by_key = dict(zip(keys, records, strict=True))

    def compute(new: list[Key]) -> list[Entry]:
        before = {key: fewer for key in new if (fewer := _round_before(by_key[key], context))}
        earlier = (
            _entries([*before.values()], [key[-1] for key in before], context) if before else []
        )
        entries = _embed(new, earlier, context)
        for key, entry in zip(new, entries, strict=True):
            if len(by_key[key].draws.picks) > max(context.rounds, default=-1):
                del entry["vectors"]  # no round follows
        return entries

    return list(zip(keys, context.cached(scope, keys, compute), strict=True))


def _round_before(record: Compared, context: Context) -> Compared | None:
    passed = [count for count in context.rounds if count < len(record.draws.picks)]
    if not passed or "embedding" in record.distances:
        return None
    return Compared(draws=record.draws.first(max(passed)), outputs=record.outputs)


def _to_read(record: Compared, source: str) -> Key:
    """The texts for the embedder, with the source last. A stored record may lack only that."""
    if not record.texts:
        return ()
    is_compared = "embedding" in record.distances and record.alignments
    return (source,) if is_compared else (*record.texts, source)


def _with_distances(record: Compared, key: Key, entry: Entry) -> Compared:
    distances = _unpacked(entry["distances"], "<f4").reshape(len(key), len(key))
    outputs = []
    for output in record.outputs:
        if output.hypothesis:  # the source comes last
            distance = float(distances[key.index(output.hypothesis.text), -1])
            output = replace(output, source_distance=distance)
        outputs.append(output)
    return record.with_distances("embedding", distances[:-1, :-1], outputs=tuple(outputs))


def _embed(keys: list[Key], earlier: list[tuple[Key, Entry]], context: Context) -> list[Entry]:
    from s3e_core.similarity.embedder import Embedder

    if "embedder" not in context.loaded:
        context.loaded["embedder"] = Embedder(
            context.models["embedder"], context.settings, context.device
        )
    known: dict[tuple[str, str], Array] = {}  # by text and source, as are the alignments
    alignments: dict[tuple[str, str], list[str]] = {}
    for key, entry in (each for each in earlier if "vectors" in each[1]):
        pairs = [(text, key[-1]) for text in key]
        known |= zip(pairs, (_unpacked(vector, "<f4") for vector in entry["vectors"]), strict=True)
        alignments |= zip(pairs[:-1], entry["alignments"], strict=True)
    pairs = [(text, key[-1]) for key in keys for text in key[:-1]]
    new = [pair for pair in pairs if pair not in alignments]
    embedded, aligned = context.loaded["embedder"].embed_and_align(new)
    alignments |= {pair: list(map(_packed, found, _PACKING)) for pair, found in aligned.items()}
    if alone := [key[0] for key in keys if len(key) == 1]:
        embedded = context.loaded["embedder"].embed(alone) | embedded
    entries = []
    for key in keys:
        vectors = [known.get((text, key[-1]), embedded.get(text)) for text in key]
        entries.append(
            {
                "distances": _packed(1 - cosine_matrix(vectors), "<f4") if key else "",
                "source": _packed(_unit(vectors[-1:]), "<f2") if key else "",
                "alignments": [alignments[text, key[-1]] for text in key[:-1]],
                "vectors": [_packed(vector, "<f4") for vector in vectors],
            }
        )
    return entries


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _unpacked(packed: str, dtype: str) -> Array:
    return np.frombuffer(base64.b64decode(packed), dtype)


def _unit(vectors: Sequence[Array]) -> Array:
    given = np.array(vectors, np.float64)
    return given / np.maximum(np.linalg.norm(given, axis=1, keepdims=True), 1e-300)


def cosine_matrix(vectors: Sequence[Array]) -> Array:
    """max(0, cosine), shape (k, k), in float64."""
    unit = _unit(vectors)
    similarity = np.clip(unit @ unit.T, 0, 1)
    np.fill_diagonal(similarity, 1)
    return similarity
