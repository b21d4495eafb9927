"""The Parquet tables of a scoring run, to and from records.

A part is never rewritten: a later one replaces the same rows of an earlier one. It has a row for
each segment, with its hypothesis, flags and measures, and S3E and SSS by both estimators at each α
of the grid. `se_*` is S3E's standard error, by the estimator and at the α in its name.

A row whose `asked` is below the run's `samples` still awaits draws, and one of the
first round replaces none that has more. Segments with one source share these columns of the row
that `head` names:

- `source`, `context`: as the model saw them.
- `sequences`, `picks`: the distinct token sequences, and which one each draw gave.
- `non_translations`: for each sequence, why it is not a translation, or null. Every row counts
  those draws in `not_translated`.
- `distance_*`: 1 − S in float32, row by row. Any α off the grid is computed from it.
- `partners`, `support`, `coverage`: for each text, every word's nearest source word, its cosine,
  and every source word's best cosine.
- `source_vector`: the source's embedding, of unit length, in float16.
- `entities`, `source_entities`: the names in each text, and in the source.
- `gains`: each hypothesis token's characters, and the bits by which context makes it likelier.

Texts stand in this order: the draws' distinct texts, the hypotheses, the references. Their
embeddings are not stored. A column that a part lacks was not computed.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from s3e_core.config.validation import parsed
from s3e_core.measures.catalog import error_columns, stored_columns
from s3e_core.records.draws import (
    Alignment,
    Array,
    Compared,
    Draws,
    Entity,
    NonTranslation,
    Output,
)
from s3e_core.records.test_set import Corpus, Sample, Segment

_TEXTS = pa.list_(pa.string())
_SPANS = pa.list_(pa.list_(pa.int32()))
_DECODED = pa.struct(
    {
        "text": pa.string(),
        "tokens": pa.list_(pa.int32()),
        "logprob": pa.float64(),
        "entropy": pa.float64(),
        "flags": _TEXTS,
    }
)
_JUDGED = pa.struct(
    [
        *_DECODED,
        pa.field("surprisals", pa.list_(pa.float32())),
        pa.field("spans", _SPANS),
    ]
)
_ENTITIES = pa.list_(
    pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string(), "tokens": _TEXTS})
)
_GAIN = pa.struct({"start": pa.int32(), "end": pa.int32(), "bits": pa.float64()})
FINDING = pa.struct(
    dict.fromkeys(("name", "label", "severity", "sentence", "fix"), pa.string())
    | dict.fromkeys(("source_spans", "translation_spans"), _SPANS)
)

_CONTENT = pa.schema(
    dict.fromkeys(("id", "source", "hypothesis", "reference"), pa.string())
    | dict.fromkeys(("quality", "hypothesis_logprob"), pa.float64())
    | dict.fromkeys(("extras", "samples", "skip"), pa.string())
)
# Where a segment is from is no part of the digest, so a renamed file resumes its run.
_ORIGIN = dict.fromkeys(("file", "key", "note", "syntax", "plural_source"), pa.string()) | {
    "max_length": pa.int64()
}
SEGMENTS = pa.unify_schemas([_CONTENT, pa.schema(_ORIGIN)])
# A part has one row a segment: these columns, its measures, and what they came from.
ROW = pa.schema(
    dict.fromkeys(("row", "head", "asked", "draws", "distinct", "not_translated"), pa.int32())
    | {"translation": pa.string(), "flags": _TEXTS}
)
_OWN = {
    "hypothesis": _JUDGED,
    "reference": pa.string(),
    "own_flags": _TEXTS,
    "gains": pa.list_(_GAIN),
}
# Segments with one source share these. They stand in the row of the first, the `head`.
_SHARED = {
    "sequences": pa.list_(_DECODED),
    "picks": pa.list_(pa.int32()),
    "non_translations": _TEXTS,
    "source_flags": _TEXTS,
    "entities": pa.list_(_ENTITIES),
    "source_entities": _ENTITIES,
    "source": pa.string(),
    "context": pa.string(),
}
# So do the fields of their alignments, each with a list for every text.
_ALIGNED = {"partners": pa.int16(), "support": pa.float16(), "coverage": pa.float16()}
_DISTANCE = "distance_"
VECTOR = "source_vector"
BETTER = b"better"  # in the metadata of the segments' table: the direction of its `quality`
_SLICE = 256  # segments


def part_schema(similarities: Collection[str]) -> pa.Schema:
    measured = {
        name: pa.list_(pa.float64()) if measure.has_alpha else pa.float64()
        for name, measure in stored_columns(similarities, in_context=True).items()
    } | dict.fromkeys(error_columns(similarities), pa.float64())
    matrices = {_DISTANCE + name: pa.list_(pa.float32()) for name in similarities}
    aligned = {name: pa.list_(pa.list_(kind)) for name, kind in _ALIGNED.items()}
    if "embedding" in similarities:
        matrices[VECTOR] = pa.list_(pa.float16())
    return pa.unify_schemas([ROW, pa.schema(measured | _OWN | _SHARED | aligned | matrices)])


def distance_columns(columns: Collection[str]) -> dict[str, str]:
    """Those of the columns that hold distances, by their similarities."""
    return {c.removeprefix(_DISTANCE): c for c in columns if c.startswith(_DISTANCE)}


def segments_table(segments: Sequence[Segment]) -> pa.Table:
    rows = []
    for segment in segments:
        row = {name: getattr(segment, name) for name in SEGMENTS.names}
        row["extras"] = json.dumps(segment.extras, ensure_ascii=False)
        if segment.samples is not None:
            row["samples"] = json.dumps([[s.text, s.count, s.logprob] for s in segment.samples])
        rows.append(row)
    return pa.Table.from_pylist(rows, SEGMENTS)


def segment_tables(corpus: Corpus) -> Iterator[pa.Table]:
    """A test set's table in slices. With the user's draws, the whole is as large as their file."""
    for start in range(0, len(corpus.segments) or 1, _SLICE):
        table = segments_table(corpus.segments[start : start + _SLICE])
        yield with_direction(table, corpus.lower_is_better)


def with_direction(table: pa.Table, is_lower: bool) -> pa.Table:
    return table.replace_schema_metadata({BETTER: b"lower" if is_lower else b"higher"})


def lower_is_better(table: pa.Table) -> bool:
    return (table.schema.metadata or {}).get(BETTER) == b"lower"


def extras_from(table: pa.Table) -> list[dict[str, Any]]:
    return json.loads(f"[{','.join(table['extras'].to_pylist())}]")


def segments_from(table: pa.Table) -> tuple[Segment, ...]:
    segments = []
    for row, extras in zip(
        table.drop_columns("extras").to_pylist(), extras_from(table), strict=True
    ):
        row["extras"] = extras
        if row.get("samples") is not None:
            row["samples"] = tuple(Sample(*sample) for sample in json.loads(row["samples"]))
        segments.append(Segment(**row))
    return tuple(segments)


def digest(tables: Iterable[pa.Table]) -> str:
    """A hash of an input's content, to tell whether a command resumes the same job."""
    hashed = hashlib.sha256()
    # The direction of the scores counts too, and is hashed as their sign.
    tables = (negated(table) if lower_is_better(table) else table for table in tables)
    for batch in (batch for table in tables for batch in table.to_batches(_SLICE)):
        for row in batch.select([c for c in batch.column_names if c not in _ORIGIN]).to_pylist():
            hashed.update(json.dumps(row).encode())
    return hashed.hexdigest()[:32]


def negated(table: pa.Table) -> pa.Table:
    """The segments with the sign of their scores turned. A zero stays as it is."""
    scores = pa.array([score and -score for score in table["quality"].to_pylist()], pa.float64())
    return table.set_column(table.column_names.index("quality"), "quality", scores)


def part_rows(compared: Compared, scores: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """One row for each of the source's outputs, given the measures of each."""
    rows: list[dict[str, Any]] = [
        score
        | {
            "row": output.row,
            "head": compared.outputs[0].row,
            "hypothesis": output.hypothesis and asdict(output.hypothesis),
            "reference": output.reference,
            "own_flags": output.flags,
            "gains": output.gains,
        }
        for output, score in zip(compared.outputs, scores, strict=True)
    ]
    rows[0] |= {_DISTANCE + name: matrix.ravel() for name, matrix in compared.distances.items()}
    rows[0] |= {
        "sequences": [asdict(sequence) for sequence in compared.draws.sequences],
        "picks": compared.draws.picks,
        "non_translations": [
            compared.non_translations.get(sequence.text) for sequence in compared.draws.sequences
        ],
        "source_flags": compared.draws.flags,
        "entities": compared.entities,
        "source_entities": compared.source_entities,
        "source": compared.source,
        "context": compared.context,
        VECTOR: compared.source_vector,
    }
    if compared.alignments is not None:
        rows[0] |= {
            name: [getattr(a, name).astype(kind.to_pandas_dtype()) for a in compared.alignments]
            for name, kind in _ALIGNED.items()
        }
    return rows


def compared_from(part: pa.Table) -> dict[int, Compared]:
    """The part's sources, by their head's row."""
    matrices = {name: part[c] for name, c in distance_columns(part.column_names).items()}
    plain = {"row", "head", "source_distance", *_OWN, *_SHARED} & set(part.column_names)
    groups: dict[int, list[dict[str, Any]]] = {}
    for at, row in enumerate(part.select(list(plain)).to_pylist()):
        groups.setdefault(row["head"], []).append(row | {"at": at})
    return {head: _compared(rows, matrices, part) for head, rows in groups.items()}


def _alignments(part: pa.Table, at: int) -> list[Alignment] | None:
    if not part["partners"][at].is_valid:
        return None
    fields = (part[name][at].values.to_numpy(zero_copy_only=False) for name in _ALIGNED)
    return list(map(Alignment.stored, *fields))


def _vector(part: pa.Table, at: int) -> Array | None:
    if VECTOR not in part.column_names or not part[VECTOR][at].is_valid:
        return None
    return np.array(part[VECTOR][at].values.to_numpy())


def _compared(rows: list[dict[str, Any]], matrices: dict[str, Any], part: pa.Table) -> Compared:
    head = rows[0]
    distances = {}
    for name, column in matrices.items():
        flat = np.array(column[head["at"]].values.to_numpy())
        distances[name] = flat.reshape([round(len(flat) ** 0.5)] * 2)
    kinds = zip(head["sequences"], head["non_translations"] or (), strict=False)
    return Compared(
        draws=parsed(Draws, head | {"flags": head["source_flags"]}),
        outputs=tuple(map(_output, rows)),
        distances=distances,
        entities=head["entities"] and parsed(list[list[Entity]], head["entities"]),
        source_entities=head["source_entities"] and parsed(list[Entity], head["source_entities"]),
        source=head["source"],
        context=head["context"] or "",
        alignments=_alignments(part, head["at"]),
        source_vector=_vector(part, head["at"]),
        non_translations={drawn["text"]: NonTranslation(kind) for drawn, kind in kinds if kind},
    )


def _output(row: dict[str, Any]) -> Output:
    known = {name: cell for name, cell in row.items() if cell is not None}
    return parsed(Output, known | {"flags": row["own_flags"]})
