"""What a run is asked to do. Everything here can change a result; a device can't."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from s3e_core.config import limits
from s3e_core.config.validation import must, require_valid
from s3e_core.errors import InputError, Option


@dataclass(frozen=True, slots=True, kw_only=True)
class SimilarityKind:
    label: str
    compares: str
    module: str  # see `similarity.protocol.Similarity`
    alpha: float = 6.0  # untuned: the middle of the S3E paper's tuned values
    is_default: bool = False
    model: str = ""  # the field of `Settings` that names its model, which is that model's role
    model_label: str = ""


SIMILARITIES = {
    "embedding": SimilarityKind(
        label="embedding",
        compares="meaning",
        module="s3e_core.similarity.embedding",
        is_default=True,
        model="embedder",
        model_label="Embedder",
    ),
    "chrf": SimilarityKind(
        label="chrF++",
        compares="spelling",
        module="s3e_core.similarity.chrf",
        alpha=4.0,
        is_default=True,
    ),
    "entities": SimilarityKind(
        label="entities",
        compares="names",
        module="s3e_core.similarity.entities",
        alpha=1.0,
        model="ner",
        model_label="Entity tagger",
    ),
}


def similarity_kind(name: str) -> SimilarityKind:
    """Any other than ours is a user's function."""
    own = SimilarityKind(label=name, compares="what its function compares", module="")
    return SIMILARITIES.get(name, own)


@dataclass(frozen=True, slots=True)
class Column:
    """A score that a judge gives. Exports and commands use its name, and pages its label."""

    name: str
    label: str
    meaning: str
    higher_is_better: bool = False


PRECISIONS = ("fast", "exact")
# A text's names: the source's, by the alignment; the tagger's that the source bears out; or all.
NAMES = ("carried", "checked", "raw")
DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAPER_EMBEDDER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
LABSE = "sentence-transformers/LaBSE"
DEFAULT_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NO_MODEL = "none"  # as the model: judge the file's translations by the embedder alone
NO_MODEL_LIMIT = (
    "With no translation model, this finds gross errors, such as a missing clause or an unrelated "
    "sentence, and few of the subtle ones of a good engine."
)
BEAMS, MOST_BEAMS = 5, 64
MOST_CONTEXT = 50
REPLIES_A_REQUEST = 32
PARALLEL_REQUESTS = 4


def model_roles(similarities: Collection[str] = SIMILARITIES) -> list[str]:
    return [role for name in similarities if (role := similarity_kind(name).model)]


def require_choice(value: str, choices: Collection[str], what: str) -> None:
    if value not in choices:
        raise InputError(f"'{value}' is not a known {what}. Choose from: {', '.join(choices)}.")


def require_own_name(name: str, taken: Collection[str], what: str) -> None:
    if name in taken or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise InputError(
            f"'{name[:60]}' can't name your own {what}. Give it an unused name of small letters, "
            "digits and _: mine=MODULE:FUNCTION, or {'mine': function} in Python."
        )


def require_alpha(alpha: float) -> None:
    if not abs(alpha) <= 50:
        raise InputError(f"α must be a number between -50 and 50, not {alpha}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Settings of a scoring run. A model left as None is chosen for the pair.

    A whole number is never made a float, since signatures and cache keys spell it as given.
    """

    model: str | None = None
    prompt: str | None = must("contain {source}", default=None, pattern=r"\{source\}")
    embedder: str | None = None
    pooling: str | None = None
    ner: str | None = None
    names: str | None = None  # one of `NAMES`
    similarities: tuple[str, ...] = tuple(n for n, s in SIMILARITIES.items() if s.is_default)
    # The `Function` of each similarity that is the user's own.
    functions: dict[str, str] = field(default_factory=dict, hash=False)
    samples: int = must("be a count, 0 or more", default=128, ge=0)
    epsilon: float | int = must("be at least 0 and below 1", default=0.02, ge=0, lt=1)
    seed: int = must("be a whole number, 0 or more", default=0, ge=0)
    max_length: int | None = must("be a count, 1 or more", default=None, ge=1)
    precision: str = "fast"
    keep_markup: bool = False
    keep_paragraphs: bool = False
    # How many segments before a source the translator is given.
    context: int = must(
        f"be a number of segments, from 0 to {MOST_CONTEXT}", default=0, ge=0, le=MOST_CONTEXT
    )
    endpoint: str | None = must(  # it is stored with the run
        "be an http(s) URL with no key in it: put that in S3E_API_KEY",
        default=None,
        pattern=r"^(https?://[^@?\s]+)?$",
    )
    temperature: float | int = must("be above 0 and at most 2", default=1.0, gt=0, le=2)
    top_k: int = must("be a count, or 0 for all", default=0, ge=0)
    top_p: float | int = must("be above 0 and at most 1", default=1.0, gt=0, le=1)
    beams: int = must(f"be a count, from 1 to {MOST_BEAMS}", default=BEAMS, ge=1, le=MOST_BEAMS)
    preset: str | None = None
    judge: str | None = None  # the entailment model, or "none"

    def __post_init__(self) -> None:
        own = {name: f for name, f in self.functions.items() if name in self.similarities}
        for name in own:
            require_own_name(name, SIMILARITIES, "similarity")
        for name in self.similarities:
            require_choice(name, [*SIMILARITIES, *own], "similarity")
        ordered = tuple(name for name in (*SIMILARITIES, *own) if name in self.similarities)
        object.__setattr__(self, "functions", own)
        object.__setattr__(self, "similarities", ordered)
        require_valid(self)
        if self.model and self.model.lower() == NO_MODEL:
            object.__setattr__(self, "model", NO_MODEL)
        require_choice(self.precision, PRECISIONS, "precision")
        require_choice(self.pooling or "mean", ("mean", "cls"), "pooling")
        require_choice(self.names or "raw", NAMES, "way to find names")
        require_choice(self.preset or "paper", ("paper",), "preset")
        limits.enforce(
            self.samples, limits.DRAWS, "The number of draws", "Lower ", Option("samples"), "."
        )
        if not ordered:
            raise InputError("Choose at least one similarity.")
        if self.endpoint and (self.top_k or self.beams != BEAMS):
            option = Option("top_k" if self.top_k else "beams")
            raise InputError(option, " must be left out: an endpoint has none.")
        if self.endpoint and not self.model:
            raise InputError(Option("model"), " must give the name that the endpoint knows.")

    @property
    def reshaping(self) -> dict[str, float]:
        """The options, besides ε, that make the draws stray from the model's distribution."""
        neutral = {"temperature": 1, "top_k": 0, "top_p": 1}
        return {n: float(v) for n, plain in neutral.items() if (v := getattr(self, n)) != plain}

    @property
    def entailment_model(self) -> str | None:
        """The one asked for or, wherever the embedder runs, the default that S3E_JUDGE may name."""
        default = os.environ.get("S3E_JUDGE") or DEFAULT_JUDGE
        has_embedder = "embedding" in self.similarities or self.model == NO_MODEL
        model = self.judge or (default if has_embedder else NO_MODEL)
        return None if model.lower() == NO_MODEL else model


@dataclass(frozen=True, slots=True, kw_only=True)
class XmiSettings:
    """`models` maps a pair, and `lms` a target language, to a model; "" is the key for the rest."""

    models: dict[str, str] = field(default_factory=dict)
    lms: dict[str, str] = field(default_factory=dict)
    prompt: str | None = must("contain {source}", default=None, pattern=r"\{source\}")
    precision: str | None = None  # exact, wherever the models fit
    bleu: bool = False
    supplied: dict[str, str] = field(default_factory=dict)  # pair or language -> its file, signed

    def __post_init__(self) -> None:
        require_valid(self)
        require_choice(self.precision or "exact", PRECISIONS, "precision")
