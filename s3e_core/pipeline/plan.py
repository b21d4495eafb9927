"""Settling a job before it starts: which models, and whether it may go on under its name."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from s3e_core.config.contexts import contexts
from s3e_core.config.settings import (
    NO_MODEL,
    NO_MODEL_LIMIT,
    DrawSource,
    Settings,
    model_roles,
    similarity_kind,
)
from s3e_core.errors import InputError, ModelError, Option, counted
from s3e_core.measures.catalog import stored_columns
from s3e_core.measures.smoothing import Smoothing
from s3e_core.models.catalog import default_translator
from s3e_core.models.paragraphs import goes_by_sentence
from s3e_core.pipeline.contexts import goes_in_context
from s3e_core.pipeline.decoding import decoding_notes
from s3e_core.pipeline.presets import apply_preset
from s3e_core.records.test_set import Corpus
from s3e_core.review.judges.entailment import uncovered
from s3e_core.runtime.hub import Checkpoint, is_named, resolve
from s3e_core.similarity.calibration import calibration_notes
from s3e_core.similarity.protocol import similarity
from s3e_core.store.folder import RunFolder
from s3e_core.store.manifest import Input, ScoreManifest
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair, find_pair


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that decides a run's numbers."""

    pair: Pair
    settings: Settings
    draws: DrawSource
    models: dict[str, Checkpoint]
    estimator: str
    notes: list[str] = field(default_factory=list, compare=False)
    by_sentence: bool = False
    accepted: list[str] | None = None  # the options that a hosted service takes
    in_context: bool = False
    judge: str | None = None  # the entailment model
    smoothing: Smoothing | None = None  # of the translator, unless it is still to be measured

    @property
    def runs_models(self) -> bool:
        """Whether any of them runs in PyTorch."""
        return self.draws is DrawSource.LOCAL or "embedder" in self.models or bool(self.judge)

    def manifest(self, corpus: Corpus, digest: str) -> ScoreManifest:
        given = Input(
            segments=len(corpus.segments),
            digest=digest,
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
            draws=self.draws,
            estimator=self.estimator,
            accepted=self.accepted,
            columns=list(stored_columns(self.settings.similarities, self.in_context)),
            by_sentence=self.by_sentence,
            in_context=self.in_context,
        )


def make_plan(corpus: Corpus, pair: Pair, settings: Settings, earlier: Run | None) -> Plan:
    """`earlier` is the run that already has this name. Its models and revisions stay."""
    settings, notes = apply_preset(settings, pair)
    models: dict[str, Checkpoint] = {}
    estimator, accepted = "xhat", None
    draws = earlier.draw_source if earlier else settings.draw_source(has_own_draws(corpus))
    if earlier:
        settings = _continued(earlier, pair, settings)
        models, estimator = dict(earlier.manifest.models), earlier.estimator
        accepted = earlier.manifest.accepted
        require_same_files(earlier)
    elif draws is DrawSource.SUPPLIED:
        if settings.model == NO_MODEL:
            settings = replace(settings, model=None)
        if settings.model:
            notes.append(f"The file brings its own draws, so {settings.model} is not used.")
        samples = [sample for segment in corpus.segments for sample in segment.samples or ()]
        if lacking := sum(sample.logprob is None for sample in samples):
            estimator = "x"
            notes.append(
                f"{counted(lacking, 'drawn text', 'have')} no logprob, so this run uses estimator "
                "X."
            )
    elif draws is DrawSource.NONE:
        notes.append(NO_MODEL_LIMIT)
        if not has_translations(corpus):
            raise InputError(
                f"{corpus.name or 'The test set'} has no translations, and ",
                Option("model", NO_MODEL),
                " only judges those that it is given. Add them",
                (" with ", Option("hypothesis")),
                ", or name a model.",
            )
    elif draws is DrawSource.HOSTED:
        from s3e_core.models.endpoint import EndpointTranslator

        models["model"] = Checkpoint(settings.model or "", "hosted")
        service = EndpointTranslator(pair, settings)
        accepted, notes = service.accepted, notes + service.notes()
        # A server can't give the probability of a translation that it didn't write.
        if not service.gives_logprobs() or has_translations(corpus):
            estimator = "x"
            notes.append("Some texts will have no probability, so this run uses estimator X.")
    else:
        models["model"] = (
            resolve(settings.model) if settings.model else _translator(corpus, pair, notes)
        )
    if settings.reshaping and draws.has_translator and estimator == "xhat":
        estimator = "x"
        notes.append(
            "With a temperature, top-k or top-p, the draws don't follow the model's own "
            "probabilities, so this run uses estimator X, which needs none."
        )
    notes += decoding_notes(corpus, settings, draws)
    if draws is DrawSource.NONE:
        # chrF++ would have no draws to compare.
        kept = (name for name in settings.similarities if similarity_kind(name).model)
        settings = replace(settings, samples=0, similarities=("embedding", *kept))
    if draws is DrawSource.HOSTED:
        from s3e_core.models.endpoint import replies_a_request

        told = zip(corpus.segments, contexts(corpus.segments, settings), strict=True)
        sources = len({(segment.source, context) for segment, context in told})
        requests = -(-settings.samples // replies_a_request(accepted or []))
        notes.append(
            f"Up to {sources * (1 + requests):,} requests, or "
            f"{sources * (1 + settings.samples):,} if the server gives one reply to each."
        )
    for name in settings.similarities:
        if (role := similarity_kind(name).model) and role not in models:
            models |= similarity(name).choose_models(pair, settings, notes)
    if "embedder" in models and not earlier:
        notes += calibration_notes(models["embedder"].id)
    named: dict[str, Any] = {r: models[r].id for r in ("model", *model_roles()) if r in models}
    if earlier:
        by_sentence, in_context = earlier.manifest.by_sentence, earlier.manifest.in_context
        # Notes and files are no part of the input's digest.
        if in_context and contexts(corpus.segments, settings) != contexts(
            earlier.bare_segments, settings
        ):
            raise refusal(earlier, "its segments had other context")
    else:
        in_context = goes_in_context(corpus.segments, settings, draws, models.get("model"), notes)
        by_sentence = goes_by_sentence(corpus, pair, settings, models.get("model"), notes)
    settings = replace(settings, **named)
    plan = Plan(pair, settings, draws, models, estimator, notes, by_sentence, accepted, in_context)
    smoothing = earlier.manifest.smoothing if earlier else None
    return replace(plan, judge=_judge(pair, settings, notes), smoothing=smoothing)


def _judge(pair: Pair, settings: Settings, notes: list[str]) -> str | None:
    """A job goes on without the default judge, but not without one that was asked for."""
    if (model := settings.entailment_model) is None:
        return None
    try:
        lack = uncovered(resolve(model).id, pair)
    except ModelError:
        if settings.judge:
            raise
        lack = f"{model} could not be fetched"
    if lack and not settings.judge:
        notes.append(f"{lack}, so changes of meaning are not looked for.")
        return None
    return model


def _translator(corpus: Corpus, pair: Pair, notes: list[str]) -> Checkpoint:
    try:
        return default_translator(pair, notes)
    except ModelError as error:
        if not has_translations(corpus):
            raise
        raise ModelError(
            error.message,
            " Or do without a translator: ",
            Option("model", NO_MODEL),
            " finds gross errors in the file's translations, in any pair that the embedder covers.",
        ) from error


def has_translations(corpus: Corpus) -> bool:
    return any(segment.hypothesis is not None for segment in corpus.segments)


def has_own_draws(corpus: Corpus) -> bool:
    return any(segment.samples is not None for segment in corpus.segments)


def _continued(earlier: Run, pair: Pair, asked: Settings) -> Settings:
    """A run may gain draws, similarities and a judge. Any other change would mix unlike numbers."""
    held = earlier.settings
    if pair not in (earlier.pair, find_pair(*earlier.pair)):
        raise refusal(earlier, f"its pair is {earlier.pair}, not {pair}")
    if asked.samples < held.samples and earlier.draw_source.has_translator:
        raise refusal(earlier, f"it has {held.samples} draws, more than {asked.samples}")
    if earlier.draw_source is DrawSource.NONE and asked.model not in (None, NO_MODEL):
        raise refusal(earlier, f"its model is {held.model}, not {asked.model}")
    if earlier.draw_source is DrawSource.SUPPLIED and asked.model == NO_MODEL:
        asked = replace(asked, model=None)
    for name, function in asked.functions.items():
        if held.functions.get(name, function) != function:
            raise refusal(earlier, f"the function of its similarity '{name}' has changed since")
    changes: dict[str, Any] = {
        "functions": held.functions | asked.functions,
        "samples": max(asked.samples, held.samples),
        "similarities": held.similarities + asked.similarities,
        "judge": asked.judge or held.judge,
    }
    for name in (f.name for f in fields(Settings) if f.name not in changes):
        new, old = getattr(asked, name), getattr(held, name)
        if name in ("model", *model_roles()):
            if name not in earlier.manifest.models:
                changes[name] = new or old
            if (
                name not in earlier.manifest.models
                or not new
                or is_named(earlier.manifest.models[name], new)
            ):
                continue
        if new != old:
            raise refusal(earlier, f"its {name.replace('_', ' ')} is {old}, not {new}")
    return replace(held, **changes)


def refusal(earlier: RunFolder, cause: str) -> InputError:
    return InputError(
        f"The run '{earlier.name}' already exists, and {cause}. Use another name, or delete it."
    )


def require_same_input(earlier: RunFolder, digest: str) -> None:
    if earlier.manifest.input.digest != digest:
        raise refusal(earlier, f"its {len(earlier):,} segments are not the ones given now")


def require_same_files(earlier: RunFolder) -> None:
    """A hub model is pinned by its revision, but a folder can change under its name."""
    for model in set(earlier.manifest.models.values()):
        if Path(model.id).is_dir() and resolve(model.id).revision != model.revision:
            raise refusal(earlier, f"the files in {model.id} have changed since")
