"""A rough idea of a job's time and download, before it starts."""

from dataclasses import dataclass

from s3e_core.hub import is_downloaded
from s3e_core.languages import Pair
from s3e_core.models.catalog import EMBEDDERS, suggestions
from s3e_core.pipeline.plan import has_own_draws
from s3e_core.records import Corpus
from s3e_core.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.similarity.ner_choice import ENGLISH_FALLBACK

# Seconds for one word of one draw, on two processor cores in fast precision.
_SAMPLING_A_MEGABYTE = 3e-6
_ENCODING = 1e-3
_START_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Estimate:
    seconds: float
    megabytes: int
    unsized: list[str]  # still to download, at a size that we don't know


def estimate(corpus: Corpus, pair: Pair, settings: Settings) -> Estimate:
    offered = suggestions(pair)
    sizes = {s.id: s.megabytes for s in (*offered, *EMBEDDERS)} | {ENGLISH_FALLBACK: 430}
    models, per_word = [], 0.0
    if not has_own_draws(corpus) and not settings.endpoint:
        models.append(settings.model or offered[0].id)
        per_word += _SAMPLING_A_MEGABYTE * sizes.get(models[0], 1000)
    if "embedding" in settings.similarities:
        models.append(settings.embedder or DEFAULT_EMBEDDER)
        per_word += _ENCODING * (1 if models[-1] == DEFAULT_EMBEDDER else 0.3)
    if "entities" in settings.similarities and (settings.ner or pair.target == "en"):
        models.append(settings.ner or ENGLISH_FALLBACK)
        per_word += _ENCODING
    draws = {s.source: len(s.samples or ()) or settings.samples for s in corpus.segments}
    work = sum(len(source) / 6 * (count + 5) for source, count in draws.items())
    missing = [model for model in models if not is_downloaded(model)]
    return Estimate(
        _START_SECONDS + work * per_word * (2 if settings.precision == "exact" else 1),
        sum(sizes.get(model, 0) for model in missing),
        [model for model in missing if model not in sizes],
    )
