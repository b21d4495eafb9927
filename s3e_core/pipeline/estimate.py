"""A rough idea of a job's time and download, before it starts."""

from dataclasses import dataclass

from s3e_core.config.settings import DEFAULT_JUDGE, Settings, similarity_kind
from s3e_core.models.catalog import CHAT_MODEL, suggestions
from s3e_core.models.draw_sources import Local, draw_source
from s3e_core.records.test_set import Corpus
from s3e_core.runtime.hub import is_downloaded
from s3e_core.similarity.protocol import similarity
from s3e_core.text.languages import Pair

# Seconds for one word of one draw, on two processor cores in fast precision.
_SAMPLING_A_MEGABYTE = 3e-6
_ENCODING_A_MEGABYTE = 9e-7
_JUDGING = 3e-3  # for one word of a source
_START_SECONDS = 20


@dataclass(frozen=True, slots=True)
class JobCost:
    seconds: float
    megabytes: int
    unsized: list[str]  # still to download, at a size that we don't know


def estimate(
    corpus: Corpus, pair: Pair, settings: Settings, draws_for: float | None = None
) -> JobCost:
    # Each model's suggestions, the name given for it, and its cost.
    used = [
        (similarity(name).suggestions(pair), getattr(settings, role), _ENCODING_A_MEGABYTE)
        for name in settings.similarities
        if (role := similarity_kind(name).model)
    ]
    origin = draw_source(corpus, pair, settings)
    if isinstance(origin, Local):
        used.append(([*suggestions(pair), CHAT_MODEL], settings.model, _SAMPLING_A_MEGABYTE))
    sizes = {s.id: s.megabytes for offered, _, _ in used for s in offered}
    models = {named or offered[0].id: cost for offered, named, cost in used if named or offered}
    per_word = sum(cost * sizes.get(model, 1000) for model, cost in models.items())
    asked = settings.samples * (draws_for or 1) if origin.has_translator else 0
    draws = {s.source: len(s.samples or ()) or asked for s in corpus.segments}
    work = sum(len(source) / 6 * (count + 5) for source, count in draws.items())
    judged = 0.0
    if judge := settings.entailment_model:
        sizes[DEFAULT_JUDGE], models[judge] = 575, 0
        judged = _JUDGING * sum(len(segment.source) / 6 for segment in corpus.segments)
    missing = [model for model in models if not is_downloaded(model)]
    return JobCost(
        _START_SECONDS + (work * per_word + judged) * (2 if settings.precision == "exact" else 1),
        sum(sizes.get(model, 0) for model in missing),
        [model for model in missing if model not in sizes],
    )
