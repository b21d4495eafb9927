"""The comparing stage: each source's matrices over its distinct texts, through the cache."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from s3e_core.pipeline.plan import Plan
from s3e_core.records import Array, Compared, Entity, Flag
from s3e_core.similarity.chrf import chrf_matrix
from s3e_core.similarity.entities import netr_matrix
from s3e_core.store.cache import Cache

if TYPE_CHECKING:
    from s3e_core.similarity.embedding import Embedder
    from s3e_core.similarity.taggers import Tagger

Texts = tuple[str, ...]


class Comparer:
    """Each model is loaded at the first cache miss that needs it."""

    def __init__(self, plan: Plan, cache: Cache, device: str) -> None:
        self.plan, self.cache, self.device = plan, cache, device
        self._taggers: dict[str, Tagger] = {}

    @cached_property
    def embedder(self) -> "Embedder":
        from s3e_core.devices import pick_device
        from s3e_core.similarity.embedding import Embedder

        settings, checkpoint = self.plan.settings, self.plan.models["embedder"]
        return Embedder(checkpoint, settings.pooling, settings.precision, pick_device(self.device))

    def compare(self, records: Sequence[Compared], sources: Sequence[str]) -> list[Compared]:
        """Give each record the similarities that it lacks."""
        steps = {"embedding": self._embedding, "chrf": self._chrf, "entities": self._entities}
        done = list(records)
        for name in self.plan.settings.similarities:
            if lacking := [at for at, record in enumerate(done) if name not in record.distances]:
                added = steps[name]([done[at] for at in lacking], [sources[at] for at in lacking])
                for at, record in zip(lacking, added, strict=True):
                    done[at] = record
        return done

    def _chrf(self, records: list[Compared], _sources: list[str]) -> list[Compared]:
        return [_with(record, "chrf", 1 - chrf_matrix(record.texts)) for record in records]

    def _embedding(self, records: list[Compared], sources: list[str]) -> list[Compared]:
        settings = self.plan.settings
        scope = [
            "embedding",
            self.plan.models["embedder"].revision,
            settings.pooling,
            settings.precision,
        ]
        keys = [
            (*record.texts, source) if record.texts else ()
            for record, source in zip(records, sources, strict=True)
        ]
        results = []
        for record, key, entry in zip(
            records, keys, self.cache.through(scope, keys, self._embed), strict=True
        ):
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
            results.append(_with(record, "embedding", distances[:-1, :-1], outputs=tuple(outputs)))
        return results

    def _embed(self, keys: list[Texts]) -> list[dict[str, Any]]:
        from s3e_core.similarity.embedding import cosine_matrix

        texts = [text for key in keys for text in key]
        embedded = self.embedder.embed(texts) if texts else {}
        entries = []
        for key in keys:
            similarity = cosine_matrix([embedded[text][0] for text in key]) if key else np.zeros(0)
            packed = base64.b64encode((1 - similarity).astype("<f4").tobytes()).decode()
            entries.append({"distances": packed, "cut": any(embedded[text][1] for text in key)})
        return entries

    def _entities(self, records: list[Compared], sources: list[str]) -> list[Compared]:
        pair = self.plan.pair
        tagged = self._tag("ner", pair.target, [tuple(record.texts) for record in records])
        in_source: Sequence[Any] = [[None]] * len(records)
        if "source_ner" in self.plan.models:
            in_source = self._tag("source_ner", pair.source, [(source,) for source in sources])
        return [
            _with(
                record, "entities", 1 - netr_matrix(found), entities=found, source_entities=own[0]
            )
            for record, found, own in zip(records, tagged, in_source, strict=True)
        ]

    def _tag(self, role: str, language: str, keys: list[Texts]) -> list[list[list[Entity]]]:
        checkpoint, precision = self.plan.models[role], self.plan.settings.precision

        def tag(new: list[Texts]) -> list[list[list[Entity]]]:
            from s3e_core.devices import pick_device
            from s3e_core.similarity.taggers import load_tagger

            if role not in self._taggers:
                device = pick_device(self.device)
                self._taggers[role] = load_tagger(checkpoint, language, precision, device)
            texts = list(dict.fromkeys(text for key in new for text in key))
            found = dict(zip(texts, self._taggers[role].tag(texts), strict=True))
            return [[found[text] for text in key] for key in new]

        scope = ["entities", checkpoint.id, checkpoint.revision, language, precision]
        entries = self.cache.through(scope, keys, tag)
        return [[[Entity(*entity) for entity in found] for found in entry] for entry in entries]


def _with(record: Compared, name: str, distances: Array, **changes: Any) -> Compared:
    matrices = record.distances | {name: distances.astype(np.float32)}
    return replace(record, distances=matrices, **changes)
