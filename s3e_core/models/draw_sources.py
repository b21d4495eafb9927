"""Where a run's draws come from: a local model, a hosted one, the user's file, or nowhere.

Each source settles its own part of a job's plan, signs its runs, says what keys its cache and
loads its translator. Opening a run makes one, so all that is slow is imported only on use.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import exp
from typing import Any, ClassVar, Literal, Self

from s3e_core.config.contexts import contexts
from s3e_core.config.settings import (
    BEAMS,
    NO_MODEL,
    NO_MODEL_LIMIT,
    PARALLEL_REQUESTS,
    Settings,
    similarity_kind,
)
from s3e_core.errors import InputError, Message, ModelError, Option, counted
from s3e_core.models import prompts
from s3e_core.models.translator import Translator
from s3e_core.records.draws import FIRST_ROUND
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.runtime.hub import Checkpoint, resolve
from s3e_core.text.languages import Pair
from s3e_core.text.markup import strip_markup

DrawKind = Literal["local", "hosted", "supplied", "none"]  # as a manifest states it
HOSTED = "hosted"  # in place of a revision, which a service doesn't tell
_ROUNDED = 1.01  # what probabilities that were written with few digits can add up to


@dataclass(frozen=True)
class DrawSource:
    """What all sources have, and what one with no translator does."""

    kind: ClassVar[DrawKind]
    has_draws: ClassVar[bool] = True
    has_translator: ClassVar[bool] = False
    sources_a_chunk: ClassVar[int | None] = None  # None leaves it to the hardware

    pair: Pair
    settings: Settings
    model: Checkpoint | None = None
    in_context: bool = False  # whether the translator is given context, where there is any
    by_sentence: bool = False  # whether it takes paragraphs a sentence at a time
    accepted: list[str] | None = None  # the options that a hosted service takes
    trial_sources: Sequence[str] = field(default=(), compare=False)  # to try a local model on

    @staticmethod
    def usable(settings: Settings) -> Settings:
        """The settings, less what this kind of source can't use."""
        return settings

    def planned(self, corpus: Corpus, notes: list[str]) -> Self:
        """The source of a new run, with its model chosen and its ways settled."""
        count = sum(map(bool, contexts(corpus.segments, self.settings)))
        if not (count or self.settings.context):
            return self
        if self.takes_context():
            notes.append(
                f"{count:,} of {len(corpus.segments):,} segments are translated with context."
            )
            return replace(self, in_context=bool(count))
        if self.settings.context:
            raise InputError(self.context_refusal(), " Or leave out ", Option("context"), ".")
        if self.has_translator:
            ignored = f"The context or note of {counted(count, 'segment')} is ignored. "
            notes.append(Message(ignored, self.context_refusal()))
        return self

    def estimator(self, corpus: Corpus, notes: list[str]) -> str:
        """A new run's estimator: X̂ if every draw will have its probability, and otherwise X."""
        return "xhat"

    def notes(self, corpus: Corpus) -> list[str]:
        """What the user should know before each job."""
        unused = [*self.settings.reshaping, *["beams"] * (self.settings.beams != BEAMS)]
        return [Message("No model draws here, so ", Option(n), " is not used.") for n in unused]

    def takes_context(self) -> bool:
        return False

    def context_refusal(self) -> Message:
        from s3e_core.models.catalog import CHAT_MODEL

        model = self.model
        cause = f"{model.id} can't be given context" if model else "No translator is asked"
        return Message(
            f"{cause}. A chat model can be given it: choose one with ",
            Option("model"),
            f", such as {CHAT_MODEL.id} ({CHAT_MODEL.megabytes / 1000:.1f} GB).",
        )

    def contexts(self, segments: Sequence[Segment]) -> list[str]:
        """What the translator is told beside each segment's source."""
        return contexts(segments, self.settings) if self.in_context else [""] * len(segments)

    def signature(self, models: dict[str, Checkpoint]) -> dict[str, Any]:
        """The fields of a run's signature that name its models and say how it draws."""
        raise NotImplementedError


class NoDraws(DrawSource):
    """The file's translations are judged with no translator."""

    kind = "none"
    has_draws = False

    def __str__(self) -> str:
        return "judged with no translation model"

    @staticmethod
    def usable(settings: Settings) -> Settings:
        # chrF++ would have no draws to compare.
        kept = (name for name in settings.similarities if similarity_kind(name).model)
        return replace(settings, samples=0, similarities=("embedding", *kept))

    def planned(self, corpus: Corpus, notes: list[str]) -> Self:
        if not corpus.has_translations:
            raise InputError(
                f"{corpus.name or 'The test set'} has no translations, and ",
                Option("model", NO_MODEL),
                " only judges those that it is given. Add them",
                (" with ", Option("hypothesis")),
                ", or name a model.",
            )
        notes.append(NO_MODEL_LIMIT)
        return super().planned(corpus, notes)

    def signature(self, models: dict[str, Checkpoint]) -> dict[str, Any]:
        return {"model": self.settings.model, **models}


class Supplied(DrawSource):
    """The user's file brings the draws."""

    kind = "supplied"

    def __str__(self) -> str:
        return "your own draws"

    @staticmethod
    def usable(settings: Settings) -> Settings:
        return replace(settings, model=None) if settings.model == NO_MODEL else settings

    def planned(self, corpus: Corpus, notes: list[str]) -> Self:
        if model := self.settings.model:
            notes.append(f"The file brings its own draws, so {model} is not used.")
        return super().planned(corpus, notes)

    def estimator(self, corpus: Corpus, notes: list[str]) -> str:
        samples = [sample for segment in corpus.segments for sample in segment.samples or ()]
        if lacking := sum(sample.logprob is None for sample in samples):
            texts = counted(lacking, "drawn text", "have")
            notes.append(f"{texts} no logprob, so this run uses estimator X.")
        return "x" if lacking else "xhat"

    def notes(self, corpus: Corpus) -> list[str]:
        notes = super().notes(corpus)
        if over := [segment.id for segment in corpus.segments if _mass(segment) > _ROUNDED]:
            notes.append(
                f"Warning: in {counted(len(over), 'segment')}, such as '{over[0]}', the "
                "probabilities of the distinct draws add up to more than 1. The usual cause is "
                "length normalisation, as in a beam score. Give each text's summed "
                "log-probability, or rely on estimator X alone."
            )
        return notes

    def signature(self, models: dict[str, Checkpoint]) -> dict[str, Any]:
        return {**models, "draws": "own"}


class Translating(DrawSource):
    """A source that has a translator."""

    has_translator = True
    model: Checkpoint

    def __str__(self) -> str:
        name, draws = self.model.id, self.settings.samples
        return f"{draws} draws from {name}" if draws else f"a quick pass by {name}"

    def estimator(self, corpus: Corpus, notes: list[str]) -> str:
        if not self.settings.reshaping:
            return "xhat"
        notes.append(
            "With a temperature, top-k or top-p, the draws don't follow the model's own "
            "probabilities, so this run uses estimator X, which needs none."
        )
        return "x"

    def notes(self, corpus: Corpus) -> list[str]:
        return []

    def signature(self, models: dict[str, Checkpoint]) -> dict[str, Any]:
        settings = self.settings
        fields = {**models, "n": settings.samples, **self.randomness}
        fields |= {name: getattr(settings, name) for name in settings.reshaping}
        return fields if settings.beams == BEAMS else fields | {"beams": settings.beams}

    @property
    def randomness(self) -> dict[str, float]:
        """The settings that shape the draws, as a signature names them."""
        raise NotImplementedError

    def cache_key(self) -> list[Any]:
        """All that changes any of the translator's results, besides the texts."""
        wording = [self.settings.prompt, prompts.CONTEXT_PROMPT, prompts.CONTEXT_LEAD]
        return [self.kind, self.model.revision, self.pair, *wording]

    def load(self, device: str) -> Translator:
        raise NotImplementedError


class Local(Translating):
    """A transformers checkpoint that runs here."""

    kind = "local"

    def planned(self, corpus: Corpus, notes: list[str]) -> Self:
        model = self._chosen_model(corpus, notes)
        chosen = replace(self, model=model, by_sentence=self._splits(model, corpus, notes))
        return Translating.planned(chosen, corpus, notes)

    def _chosen_model(self, corpus: Corpus, notes: list[str]) -> Checkpoint:
        from s3e_core.models.catalog import default_translator

        if self.settings.model:
            return resolve(self.settings.model)
        try:
            return default_translator(self.pair, notes)
        except ModelError as error:
            if not corpus.has_translations:
                raise
            raise ModelError(
                error.message,
                " Or do without a translator: ",
                Option("model", NO_MODEL),
                " finds gross errors in the file's translations, in any pair that the embedder "
                "covers.",
            ) from error

    def _splits(self, model: Checkpoint, corpus: Corpus, notes: list[str]) -> bool:
        """Whether a new run splits its paragraphs. Chat models don't, nor does the paper."""
        from s3e_core.models.paragraphs.splitting import sentences

        if self.settings.keep_paragraphs or self.settings.preset:
            return False
        sources = (segment.source for segment in corpus.segments if not segment.skip)
        shown = sources if self.settings.keep_markup else map(strip_markup, sources)
        if not (count := sum(len(sentences(source, self.pair.source)) > 1 for source in shown)):
            return False
        from s3e_core.models.loading import is_encoder_decoder

        if splits := is_encoder_decoder(model):
            segments = counted(count, "segment", "have")
            notes.append(f"{segments} several sentences, which the model takes singly.")
        return splits

    def takes_context(self) -> bool:
        from s3e_core.models.loading import is_told_in_words

        return is_told_in_words(self.model)

    @property
    def randomness(self) -> dict[str, float]:
        return {"eps": self.settings.epsilon, "seed": self.settings.seed}

    def cache_key(self) -> list[Any]:
        from s3e_core.models.codec import CODEC_VERSION

        return [*super().cache_key(), self.settings.precision, CODEC_VERSION]

    def load(self, device: str) -> Translator:
        from s3e_core.models.loading import Network
        from s3e_core.models.local import LocalTranslator
        from s3e_core.models.proof import make_sound
        from s3e_core.runtime.devices import pick_device

        network = Network(self.model, self.settings.precision, pick_device(device))
        translator = LocalTranslator(network, self.pair, self.settings)
        make_sound(translator, self.trial_sources)
        return translator


class Hosted(Translating):
    """A model behind an endpoint."""

    kind = "hosted"
    sources_a_chunk = PARALLEL_REQUESTS  # replies are paid for, and a quota may end the job

    def planned(self, corpus: Corpus, notes: list[str]) -> Self:
        from s3e_core.models.endpoint import EndpointTranslator

        service = EndpointTranslator(self.pair, self.settings)
        notes += service.notes()
        model = Checkpoint(self.settings.model or "", HOSTED)
        chosen = replace(self, model=model, accepted=service.accepted)
        return Translating.planned(chosen, corpus, notes)

    def estimator(self, corpus: Corpus, notes: list[str]) -> str:
        # A server can't give the probability of a translation that it didn't write.
        if "logprobs" not in (self.accepted or ()) or corpus.has_translations:
            notes.append("Some texts will have no probability, so this run uses estimator X.")
            return "x"
        return super().estimator(corpus, notes)

    def notes(self, corpus: Corpus) -> list[str]:
        from s3e_core.models.endpoint import replies_a_request

        told = zip(corpus.segments, self.contexts(corpus.segments), strict=True)
        sources = len({(segment.source, context) for segment, context in told})
        first, replies = (
            min(self.settings.samples, FIRST_ROUND),
            replies_a_request(self.accepted or []),
        )
        requests = sum(-(-draws // replies) for draws in (first, self.settings.samples - first))
        return [
            f"Up to {sources * (1 + requests):,} requests, or "
            f"{sources * (1 + self.settings.samples):,} if the server gives one reply to each."
        ]

    def takes_context(self) -> bool:
        return True

    @property
    def randomness(self) -> dict[str, float]:
        return {"temperature": self.settings.temperature}

    def cache_key(self) -> list[Any]:
        return [*super().cache_key(), self.model.id, self.settings.endpoint, self.accepted]

    def load(self, device: str) -> Translator:
        from s3e_core.models.endpoint import EndpointTranslator

        return EndpointTranslator(self.pair, self.settings, self.accepted)


DRAW_SOURCES = {source.kind: source for source in (Local, Hosted, Supplied, NoDraws)}


def draw_source(corpus: Corpus, pair: Pair, settings: Settings) -> DrawSource:
    """The source that a new run would have, still to be `planned`."""
    source: type[DrawSource] = NoDraws if settings.model == NO_MODEL else Local
    if corpus.has_draws:
        source = Supplied
    elif settings.endpoint:
        source = Hosted
    return source(pair, source.usable(settings))


def _mass(segment: Segment) -> float:
    return sum(exp(s.logprob) for s in segment.samples or () if s.logprob is not None)
