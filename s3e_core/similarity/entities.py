"""Named-entity token recall (NETR) between texts. A tagger is loaded at the first cache miss."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError
from s3e_core.measures.segment import entity_tokens
from s3e_core.records.draws import Array, Compared, Entity
from s3e_core.runtime.hub import Checkpoint, Suggestion
from s3e_core.similarity.ner_choice import ENGLISH_FALLBACK, default_tagger, resolve_tagger
from s3e_core.similarity.protocol import Context
from s3e_core.text.languages import Pair

Texts = tuple[str, ...]


def suggestions(pair: Pair) -> list[Suggestion]:
    english = Suggestion(ENGLISH_FALLBACK, 430, "MIT", "for English, with no spaCy pipeline")
    return [english] if pair.target == "en" else []


def choose_models(pair: Pair, settings: Settings, notes: list[str]) -> dict[str, Checkpoint]:
    models = {"ner": resolve_tagger(settings.ner or default_tagger(pair.target))}
    try:
        models["source_ner"] = resolve_tagger(default_tagger(pair.source))
    except ModelError:
        notes.append("There is no tagger for the source language, so sources are not tagged.")
    return models


def compare(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[Compared]:
    tagged = _tag("ner", context.pair.target, [tuple(r.texts) for r in records], context)
    in_source: Sequence[Any] = [[None]] * len(records)
    if "source_ner" in context.models:
        in_source = _tag("source_ner", context.pair.source, [(s,) for s in sources], context)
    return [
        r.with_distances("entities", 1 - netr_matrix(found), entities=found, source_entities=own[0])
        for r, found, own in zip(records, tagged, in_source, strict=True)
    ]


def _tag(role: str, language: str, keys: list[Texts], context: Context) -> list[list[list[Entity]]]:
    checkpoint, precision = context.models[role], context.settings.precision

    def tag(new: list[Texts]) -> list[list[list[Entity]]]:
        from s3e_core.runtime.devices import pick_device
        from s3e_core.similarity.taggers import load_tagger

        if role not in context.loaded:
            device = pick_device(context.device)
            context.loaded[role] = load_tagger(checkpoint, language, precision, device)
        texts = list(dict.fromkeys(text for key in new for text in key))
        found = dict(zip(texts, context.loaded[role].tag(texts), strict=True))
        return [[found[text] for text in key] for key in new]

    scope = ["entities", checkpoint.id, checkpoint.revision, language, precision]
    entries = context.cached(scope, keys, tag)
    return [[[Entity(*entity) for entity in found] for found in entry] for entry in entries]


def netr_matrix(entities: Sequence[Sequence[Entity]]) -> Array:
    """|f(yᵢ) ∩ f(yⱼ)| / |f(yᵢ)|, shape (k, k), and 1 in the row of a text with no entities."""
    sets = [entity_tokens(found) for found in entities]
    vocabulary = set().union(*sets)
    table = np.array([[token in tokens for token in vocabulary] for tokens in sets], np.float64)
    table = table.reshape(len(sets), len(vocabulary))
    sizes = table.sum(axis=1, keepdims=True)
    return np.where(sizes > 0, table @ table.T / np.maximum(sizes, 1), 1.0)
