"""The Parquet tables of a scoring run, to and from records."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from s3e_core.measures.entropy import ESTIMATORS
from s3e_core.measures.segment import BASELINES
from s3e_core.records import Compared, Decoded, Draws, Entity, Output, Sample, Segment
from s3e_core.settings import SIMILARITIES

_TEXTS = pa.list_(pa.string())
_DECODED = pa.struct(
    {
        "text": pa.string(),
        "tokens": pa.list_(pa.int32()),
        "logprob": pa.float64(),
        "entropy": pa.float64(),
        "flags": _TEXTS,
    }
)
_ENTITIES = pa.list_(
    pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string(), "tokens": _TEXTS})
)
SCALED = tuple(f"{kind}_{name}" for name in SIMILARITIES for kind in ("s3e", "sss"))

SEGMENTS = pa.schema(
    dict.fromkeys(("id", "source", "hypothesis", "reference"), pa.string())
    | dict.fromkeys(("quality", "hypothesis_logprob"), pa.float64())
    | dict.fromkeys(("extras", "samples", "skip"), pa.string())
)
# A part has one row a segment: first what tables need, then what the measures came from.
SCORES = pa.schema(
    dict.fromkeys(("row", "head", "asked", "draws", "distinct"), pa.int32())
    | {"similarities": _TEXTS, "translation": pa.string(), "flags": _TEXTS}
    | dict.fromkeys((*BASELINES, "source_distance", "entity_recall"), pa.float64())
    | {f"{name}_{kind}": pa.list_(pa.float64()) for name in SCALED for kind in ESTIMATORS}
)
_OWN = {"hypothesis": _DECODED, "reference": pa.string(), "own_flags": _TEXTS}
# Segments with one source share these. They stand in the row of the first, the `head`.
_SHARED = {
    "sequences": pa.list_(_DECODED),
    "picks": pa.list_(pa.int32()),
    "source_flags": _TEXTS,
    "entities": pa.list_(_ENTITIES),
    "source_entities": _ENTITIES,
} | {f"distance_{name}": pa.list_(pa.float32()) for name in SIMILARITIES}
PART = pa.unify_schemas([SCORES, pa.schema(_OWN | _SHARED)])


def segments_table(segments: Sequence[Segment]) -> pa.Table:
    rows = []
    for segment in segments:
        row = {name: getattr(segment, name) for name in SEGMENTS.names}
        row["extras"] = json.dumps(segment.extras, ensure_ascii=False)
        if segment.samples is not None:
            row["samples"] = json.dumps([[s.text, s.count, s.logprob] for s in segment.samples])
        rows.append(row)
    return pa.Table.from_pylist(rows, SEGMENTS)


def segments_from(table: pa.Table) -> tuple[Segment, ...]:
    segments = []
    for row in table.to_pylist():
        row["extras"] = json.loads(row["extras"])
        if row["samples"] is not None:
            row["samples"] = tuple(Sample(*sample) for sample in json.loads(row["samples"]))
        segments.append(Segment(**row))
    return tuple(segments)


def digest(table: pa.Table) -> str:
    """Names an input by its content, to tell whether a command resumes the same job."""
    hashed = hashlib.sha256()
    for batch in table.to_batches(256):
        for row in batch.to_pylist():
            hashed.update(json.dumps(row).encode())
    return hashed.hexdigest()[:32]


def part_rows(compared: Compared, scores: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """One row for each of the source's outputs, given the measures of each."""
    rows: list[dict[str, Any]] = [
        score
        | {
            "row": output.row,
            "head": compared.outputs[0].row,
            "similarities": list(compared.distances),
            "source_distance": output.source_distance,
            "hypothesis": output.hypothesis and asdict(output.hypothesis),
            "reference": output.reference,
            "own_flags": output.flags,
        }
        for output, score in zip(compared.outputs, scores, strict=True)
    ]
    rows[0] |= {f"distance_{name}": matrix.ravel() for name, matrix in compared.distances.items()}
    rows[0] |= {
        "sequences": [asdict(sequence) for sequence in compared.draws.sequences],
        "picks": compared.draws.picks,
        "source_flags": compared.draws.flags,
        "entities": compared.entities,
        "source_entities": compared.source_entities,
    }
    return rows


def compared_from(part: pa.Table) -> dict[int, Compared]:
    """The part's sources, by their head's row."""
    matrices = {name: part[f"distance_{name}"] for name in SIMILARITIES}
    plain = [name for name in (*_OWN, *_SHARED) if not name.startswith("distance_")]
    groups: dict[int, list[dict[str, Any]]] = {}
    for at, row in enumerate(part.select(["row", "head", "source_distance", *plain]).to_pylist()):
        groups.setdefault(row["head"], []).append(row | {"at": at})
    return {head: _compared(rows, matrices) for head, rows in groups.items()}


def _compared(rows: list[dict[str, Any]], matrices: dict[str, Any]) -> Compared:
    head = rows[0]
    distances = {}
    for name, column in matrices.items():
        if (flat := column[head["at"]].values) is not None:
            size = round(len(flat) ** 0.5)
            distances[name] = np.array(flat.to_numpy()).reshape(size, size)
    outputs = tuple(
        Output(
            row=row["row"],
            hypothesis=row["hypothesis"] and Decoded.from_dict(row["hypothesis"]),
            reference=row["reference"],
            source_distance=row["source_distance"],
            flags=tuple(row["own_flags"]),
        )
        for row in rows
    )
    tagged, source = head["entities"], head["source_entities"]
    return Compared(
        draws=Draws.from_dict(head | {"flags": head["source_flags"]}),
        outputs=outputs,
        distances=distances,
        entities=tagged and [[Entity(**entity) for entity in found] for found in tagged],
        source_entities=source and [Entity(**entity) for entity in source],
    )
