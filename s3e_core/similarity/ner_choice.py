"""Which entity tagger serves a language, found without importing spaCy."""

import re
from importlib import metadata
from pathlib import Path

from s3e_core.errors import ModelError, Option
from s3e_core.runtime.hub import Checkpoint, parted, resolve
from s3e_core.text.languages import language_name

ENGLISH_FALLBACK = "dslim/bert-base-NER"
# Languages for which spaCy publishes a pipeline with entities (spacy.io/models).
_NEWS = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk"
_PIPELINES = {code: f"{code}_core_news" for code in _NEWS.split()} | {
    "en": "en_core_web",
    "zh": "zh_core_web",
    "no": "nb_core_news",
}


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
