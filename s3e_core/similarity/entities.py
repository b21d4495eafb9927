"""Named-entity token recall (NETR) between texts, and which tagger serves a pair.

spaCy is imported, and a tagger loaded, only at the first cache miss.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import metadata
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, Option
from s3e_core.measures.segment import entity_tokens
from s3e_core.records.draws import Array, Compared, Entity
from s3e_core.runtime.hub import Checkpoint, Suggestion, loading, parted, resolve
from s3e_core.similarity import embedding, names
from s3e_core.similarity.protocol import Context
from s3e_core.text.languages import UNSPACED, Pair
from s3e_core.text.markup import MARKUP

Texts = tuple[str, ...]
ENGLISH = "dslim/bert-base-NER"
MULTILINGUAL = "Davlan/bert-base-multilingual-cased-ner-hrl"
_TEN = "ar de en es fr it lv nl pt zh".split()
# Languages for which spaCy publishes a pipeline with entities (spacy.io/models).
_NEWS = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk"
_PIPELINES = {code: f"{code}_core_news" for code in _NEWS.split()} | {
    "en": "en_core_web",
    "zh": "zh_core_web",
    "no": "nb_core_news",
}


def suggestions(pair: Pair) -> list[Suggestion]:
    english = Suggestion(ENGLISH, 430, "MIT", "for an English source or target")
    others = Suggestion(MULTILINGUAL, 710, "AFL-3.0", "for ten languages; untested")
    return [english] * ("en" in _bare(pair)) + [others] * bool({*_bare(pair)} & {*_TEN})


def _bare(pair: Pair) -> Pair:
    return Pair(*(code.split("-")[0] for code in pair))


def with_tagger(pair: Pair, settings: Settings, notes: list[str]) -> Settings:
    """The settings, stating the tagger and what is made of its output."""
    source, target = _bare(pair)
    if settings.ner:
        fits_source = parted(settings.ner)[0] == ENGLISH and source == "en" != target
        way = settings.names or ("carried" if fits_source else "checked")
        return replace(settings, names=way)
    ways = [(ENGLISH, "checked")] * (target == "en")
    # The alignment goes a character at a time in these scripts, and misplaces a name's edges.
    ways += [(ENGLISH, "carried")] * (source == "en" and target not in UNSPACED)
    ways += [(name, "checked") for name in _taggers_for(target)]
    ways += [(name, "carried") for name in _taggers_for(source)]
    faults = []
    for name, way in dict.fromkeys(ways):
        if settings.names and (way == "carried") != (settings.names == "carried"):
            continue
        try:
            resolve_tagger(name)
        except ModelError:
            faults.append(f" {name} could not be downloaded.")
            continue
        if way == "carried":
            notes.append(f"Names are found in the source by {name}, and carried over.")
        return replace(settings, ner=name, names=settings.names or way)
    stem = _PIPELINES.get(source if settings.names == "carried" else target)
    remedy = f"Install one with `python -m spacy download {stem}_sm`, or name" if stem else "Name"
    raise ModelError(
        f"There is no entity tagger for {pair.names}.{''.join(dict.fromkeys(faults))} {remedy} a "
        "spaCy pipeline or a token-classification model with ",
        Option("ner"),
        ".",
    )


def _taggers_for(language: str) -> list[str]:
    hub = [ENGLISH] * (language == "en") + [MULTILINGUAL] * (language in _TEN)
    return [*hub, *filter(None, [installed_pipeline(language)])]


def choose_models(pair: Pair, settings: Settings, notes: list[str]) -> dict[str, Checkpoint]:
    models = {"ner": resolve_tagger(settings.ner or "")}
    if settings.names == "carried" and "embedding" not in settings.similarities:
        models |= embedding.choose_models(pair, settings, notes)  # it aligns the words
    return models


def compare(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[Compared]:
    if context.settings.names == "carried":
        records = _aligned(records, sources, context)
        tagged = _tag(context.pair.source, [(source,) for source in sources], context)
    else:
        keys = [key for record in records for key in _by_round(record, context)]
        named = _tag(context.pair.target, keys, context)
        found = dict(zip(chain(*keys), chain(*named), strict=True))
        tagged = [[found[text] for text in record.texts] for record in records]
    return [_with_names(*each, context) for each in zip(records, sources, tagged, strict=True)]


def _by_round(record: Compared, context: Context) -> Iterator[Texts]:
    """The texts that each round adds. They are cached apart, so that none is tagged twice."""
    seen: set[str] = set()
    for count in (*context.rounds, len(record.draws.picks)):
        texts = replace(record, draws=record.draws.first(count)).texts
        if new := tuple(text for text in texts if text not in seen):
            yield new
        seen.update(new)


def _aligned(records: Sequence[Compared], sources: Sequence[str], context: Context) -> list:
    if all(record.alignments is not None for record in records):
        return list(records)
    embedded = embedding.compare(records, sources, context)
    return [replace(r, alignments=e.alignments) for r, e in zip(records, embedded, strict=True)]


def _with_names(
    record: Compared, source: str, tagged: list[list[Entity]], context: Context
) -> Compared:
    texts, found, way = record.texts, tagged, context.settings.names
    if way == "carried":
        pairs = zip(texts, record.alignments or (), strict=True)
        found = [names.carried(text, source, tagged[0], aligned) for text, aligned in pairs]
        record = replace(record, source_entities=tagged[0])
    elif way == "checked":
        each = zip(texts, tagged, record.alignments or repeat(None), strict=False)
        found = [
            names.checked(text, source, own, aligned, context.pair.target)
            for text, own, aligned in each
        ]
    distances = 1 - netr_matrix(found)  # taken first, so that S3E owes nothing to a reference
    if way != "raw":
        givers = {o.hypothesis.text for o in record.outputs if o.hypothesis}
        found = names.spread(texts, found, givers | {o.reference or "" for o in record.outputs})
    return record.with_distances("entities", distances, entities=found)


def load_tagger(checkpoint: Checkpoint, language: str, precision: str, device_name: str) -> Any:
    from s3e_core.runtime.devices import pick_device
    from s3e_core.similarity.taggers import HubTagger, SpacyTagger

    device = pick_device(device_name)
    with loading(checkpoint.id):
        if is_spacy(checkpoint.id):
            return SpacyTagger(checkpoint.id)
        return HubTagger(checkpoint, language, precision, device)


def _tag(language: str, keys: list[Texts], context: Context) -> list[list[list[Entity]]]:
    checkpoint, precision = context.models["ner"], context.settings.precision

    def tag(new: list[Texts]) -> list[list[list[Entity]]]:
        if "ner" not in context.loaded:
            context.loaded["ner"] = load_tagger(checkpoint, language, precision, context.device)
        texts = list(dict.fromkeys(text for key in new for text in key))
        # Kept markup is blanked, or else a tagger may cut right through a tag.
        shown = [MARKUP.sub(lambda mark: " " * len(mark[0]), text) for text in texts]
        found = dict(zip(texts, context.loaded["ner"].tag(shown), strict=True))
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
    sized = (f"{stem}_{size}" for size in ("lg", "md", "sm", "trf"))
    return next((name for name in sized if name in installed), None)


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
