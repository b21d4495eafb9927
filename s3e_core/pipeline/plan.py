"""Settling a job before it starts: its source of draws, its models, its estimator and its cost."""

from dataclasses import dataclass, field, replace
from heapq import nlargest
from typing import Any

from s3e_core.config.settings import (
    DEFAULT_JUDGE,
    PAPER_EMBEDDER,
    Settings,
    model_roles,
    similarity_kind,
)
from s3e_core.errors import Command, Message, ModelError, Option
from s3e_core.measures.catalog import stored_columns
from s3e_core.measures.smoothing import Smoothing
from s3e_core.models.catalog import CHAT_MODEL, suggestions
from s3e_core.models.draw_sources import DrawSource, Local, draw_source
from s3e_core.pipeline.resuming import continued, refusal
from s3e_core.records.draws import Array
from s3e_core.records.test_set import Corpus
from s3e_core.runtime.hub import Checkpoint, is_downloaded, parted
from s3e_core.similarity.embedders import calibration_notes, language_warning
from s3e_core.similarity.entities import ENGLISH, with_tagger
from s3e_core.similarity.protocol import similarity
from s3e_core.store import schema
from s3e_core.store.manifest import Input, ScoreManifest
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair
from s3e_core.text.markup import strip_markup

SIMCSE = "princeton-nlp/sup-simcse-roberta-large"
TAGGER = "en_core_web_trf"
_MANY_TO_ONE = "facebook/mbart-large-50-many-to-one-mmt"
_TRANSLATORS = {"en-de": "facebook/wmt19-en-de", "et-en": _MANY_TO_ONE, "ne-en": _MANY_TO_ONE}
_TRIAL_SOURCES = 16  # more than are tried, as some may be too long for the model
# Seconds for one word of one draw, on two processor cores in fast precision.
_SAMPLING_A_MEGABYTE = 3e-6
_ENCODING_A_MEGABYTE = 9e-7
_JUDGING = 3e-3  # for one word of a source
_START_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that decides a run's numbers."""

    pair: Pair
    settings: Settings
    draws: DrawSource
    models: dict[str, Checkpoint]
    estimator: str
    notes: list[str] = field(default_factory=list, compare=False)
    smoothing: Smoothing | None = None  # of the translator, unless it is still to be measured

    def scored_in(self, run: Run, draws: int = 0) -> Array:
        """For each segment, whether the run has all of its measures, from so many draws."""
        return run.scores.have(stored_columns(self.settings.similarities), draws)

    def manifest(self, corpus: Corpus, earlier: Run | None = None) -> ScoreManifest:
        """A new run's, or the earlier run's with what it gains."""
        columns = list(stored_columns(self.settings.similarities, self.draws.in_context))
        if earlier:
            return replace(
                earlier.manifest, settings=self.settings, models=self.models, columns=columns
            )
        given = Input(
            segments=len(corpus.segments),
            digest=schema.digest(schema.segment_tables(corpus)),
            name=corpus.name,
            columns=corpus.columns,
            originals=[original.description for original in corpus.originals],
            fingerprints=list(corpus.fingerprints),
        )
        return ScoreManifest(
            input=given,
            models=self.models,
            pair=self.pair,
            settings=self.settings,
            draws=self.draws.kind,
            estimator=self.estimator,
            accepted=self.draws.accepted,
            columns=columns,
            by_sentence=self.draws.by_sentence,
            in_context=self.draws.in_context,
        )


def make_plan(
    corpus: Corpus, pair: Pair, settings: Settings, earlier: Run | None, needs_tagger: bool = True
) -> Plan:
    """`earlier` is the run that already has this name. Its models and revisions stay."""
    settings, notes = _with_preset(settings, pair)
    if earlier:
        settings = continued(earlier, pair, earlier.draw_source.usable(settings))
        draws = replace(earlier.draw_source, pair=pair, settings=settings)
        # Notes and files are no part of the input's digest.
        if draws.contexts(corpus.segments) != draws.contexts(earlier.bare_segments):
            raise refusal(earlier, "its segments had other context")
        models, estimator = dict(earlier.manifest.models), earlier.estimator
    else:
        draws = draw_source(corpus, pair, settings).planned(corpus, notes)
        settings, estimator = draws.settings, draws.estimator(corpus, notes)
        models = {"model": draws.model} if draws.model else {}
    notes += draws.notes(corpus)
    if "entities" in settings.similarities and "ner" not in models:
        try:
            settings = with_tagger(pair, settings, notes)
        except ModelError as error:
            others = tuple(name for name in settings.similarities if name != "entities")
            if needs_tagger or not others:
                raise
            settings = replace(settings, similarities=others)
            notes.append(Message("Warning: this run goes without entities. ", error.message))
    for name in settings.similarities:
        if (role := similarity_kind(name).model) and role not in models:
            models |= similarity(name).choose_models(pair, settings, notes)
    if "embedder" in models and not earlier:
        notes += calibration_notes(models["embedder"].id)
    named: dict[str, Any] = {r: models[r].id for r in ("model", *model_roles()) if r in models}
    settings = replace(settings, **named)
    smoothing = earlier.manifest.smoothing if earlier else None
    distinct = dict.fromkeys(segment.source for segment in corpus.segments)
    longest = [strip_markup(source) for source in nlargest(_TRIAL_SOURCES, distinct, key=len)]
    draws = replace(draws, settings=settings, trial_sources=longest)
    return Plan(pair, settings, draws, models, estimator, notes, smoothing)


def _with_preset(settings: Settings, pair: Pair) -> tuple[Settings, list[str]]:
    """The S3E paper's settings, and notes on what differs. Models that the user names win."""
    if not settings.preset:
        return settings, []
    english = pair.target == "en"
    multilingual = None if language_warning(PAPER_EMBEDDER, pair) else PAPER_EMBEDDER
    paper = Settings(
        model=_TRANSLATORS.get(str(pair)),
        embedder=SIMCSE if english else multilingual,
        ner=TAGGER if english else None,
    )
    embedder = settings.embedder or paper.embedder
    settings = replace(
        settings,
        embedder=embedder,
        pooling=settings.pooling or ("cls" if parted(embedder or "")[0] == SIMCSE else None),
        ner=settings.ner or paper.ner,
        names=settings.names or "raw",
        precision="exact",
    )
    compared = ["model", *model_roles(settings.similarities), "samples", "epsilon"]
    compared += [*settings.reshaping, "beams"]
    sides = {name: (getattr(settings, name), getattr(paper, name)) for name in compared}
    differences: list[str] = [
        Message(
            Option(name),
            f" is {'chosen for you' if ours is None else ours}, where the paper has "
            f"{'none for this pair' if theirs is None else theirs}",
        )
        for name, (ours, theirs) in sides.items()
        if theirs is None or theirs != (parted(ours)[0] if isinstance(ours, str) else ours)
    ]
    if str(pair) == "en-de":
        differences.append(f"its translator is an ensemble, of which {paper.model} is one member")
    differences.append(
        Message("CometKiwi is not run here; attach its scores with ", Command("label"))
    )
    return settings, [Message("Unlike the paper: ", each, ".") for each in differences]


@dataclass(frozen=True, slots=True)
class JobCost:
    seconds: float
    megabytes: int
    unsized: list[str]  # still to download, at a size that we don't know


def estimate(
    corpus: Corpus, pair: Pair, settings: Settings, draws_for: float | None = None
) -> JobCost:
    """A rough idea of a job's time and download."""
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
    if pair.source == "en" and ENGLISH in models:  # it reads only the sources
        per_word -= models[ENGLISH] * sizes[ENGLISH]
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
