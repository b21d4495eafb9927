"""Named-entity token recall (NETR) between texts, and which tagger serves a language.

spaCy is imported, and a tagger loaded, only at the first cache miss.
"""

import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, Option
from s3e_core.measures.segment import entity_tokens
from s3e_core.records.draws import Array, Compared, Entity
from s3e_core.runtime.hub import Checkpoint, Suggestion, loading, parted, resolve
from s3e_core.similarity.protocol import Context
from s3e_core.text.languages import Pair, language_name

Texts = tuple[str, ...]
ENGLISH_FALLBACK = "dslim/bert-base-NER"
# Languages for which spaCy publishes a pipeline with entities (spacy.io/models).
_NEWS = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk"
_PIPELINES = {code: f"{code}_core_news" for code in _NEWS.split()} | {
    "en": "en_core_web",
    "zh": "zh_core_web",
    "no": "nb_core_news",
}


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


def load_tagger(checkpoint: Checkpoint, language: str, precision: str, device_name: str) -> Any:
    from s3e_core.runtime.devices import pick_device
    from s3e_core.similarity.taggers import HubTagger, SpacyTagger

    device = pick_device(device_name)
    with loading(checkpoint.id):
        if is_spacy(checkpoint.id):
            return SpacyTagger(checkpoint.id)
        return HubTagger(checkpoint, language, precision, device)


def _tag(role: str, language: str, keys: list[Texts], context: Context) -> list[list[list[Entity]]]:
    checkpoint, precision = context.models[role], context.settings.precision

    def tag(new: list[Texts]) -> list[list[list[Entity]]]:
        if role not in context.loaded:
            context.loaded[role] = load_tagger(checkpoint, language, precision, context.device)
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


def installed_pipeline(language: str) -> str | None:
    stem = _PIPELINES.get(language.split("-")[0])
    installed = metadata.entry_points(group="spacy_models").names
    names = (f"{stem}_{size}" for size in ("lg", "md", "sm", "trf"))
    return next((name for name in names if name in installed), None)


def default_tagger(language: str) -> str:
    if name := installed_pipeline(language):
        return name
    if language == "en":
        return ENGLISH_FALLBACK
    stem = _PIPELINES.get(language.split("-")[0])
    remedy = f"Install one with `python -m spacy download {stem}_sm`, or name" if stem else "Name"
    raise ModelError(
        f"No entity tagger for {language_name(language)} is installed. {remedy} a spaCy "
        "pipeline or a token-classification model with ",
        Option("ner"),
        ".",
    )


def is_spacy(name: str) -> bool:
    if Path(name).is_dir():
        return (Path(name) / "config.cfg").is_file()
    return bool(re.fullmatch(r"[a-z]{2,3}_(core|ent|dep)_\w+", name)) or (
        name in metadata.entry_points(group="spacy_models").names
    )


def resolve_tagger(given: str) -> Checkpoint:
    name, wanted = parted(given)
    if Path(name).is_dir() or not is_spacy(name):
        return resolve(given)
    try:
        if wanted not in ("", version := metadata.version(name)):
            raise ModelError(f"The spaCy pipeline '{name}' is at {version}. Install {wanted}.")
        return Checkpoint(name, version)
    except metadata.PackageNotFoundError:
        raise ModelError(
            f"The spaCy pipeline '{name}' is not installed. "
            f"Install it with `python -m spacy download {name}`."
        ) from None
