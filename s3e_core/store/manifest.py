"""What a run is, and how it was made: `manifest.json` as records."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar, Self

from s3e_core.config.settings import Settings, XmiSettings, model_roles
from s3e_core.config.validation import parsed
from s3e_core.errors import InputError, StoreError
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models.draw_sources import DRAW_SOURCES, DrawKind, DrawSource
from s3e_core.runtime.hub import Checkpoint
from s3e_core.store import files, migrations
from s3e_core.text.languages import Pair

_LIBRARIES = ("s3e-dashboard", "torch", "transformers", "sentence-transformers", "numpy", "spacy")


def _versions() -> dict[str, str]:
    return {name: d.version for name in _LIBRARIES for d in metadata.distributions(name=name)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    segments: int
    digest: str
    name: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # role -> name in the file's header
    originals: list[dict[str, Any]] = field(default_factory=list)  # see `Original.description`
    fingerprints: list[str] = field(default_factory=list)  # of each file's content and place


@dataclass(frozen=True, kw_only=True)
class Manifest:
    __pydantic_config__: ClassVar = {"extra": "forbid"}  # of the records within it too
    kind: ClassVar[str]
    input: Input
    models: dict[str, Checkpoint]  # by role
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    versions: dict[str, str] = field(default_factory=_versions)

    @property
    def version(self) -> str:
        return self.versions.get("s3e-dashboard", "unknown")

    def renaming(self, rename: Callable[[str], str]) -> Self:
        """With another name for each model, wherever it is named."""
        models = {role: replace(model, id=rename(model.id)) for role, model in self.models.items()}
        return replace(self, models=models)

    def write(self, folder: Path) -> None:
        head = {"format": migrations.FORMAT, "kind": self.kind}
        files.write_json(folder / "manifest.json", head | asdict(self))


@dataclass(frozen=True, kw_only=True)
class XmiManifest(Manifest):
    kind = "xmi"
    settings: XmiSettings
    directions: list[Pair]
    standing: int = 0  # so many directions were finished before a language was added
    unread: list[str] = field(default_factory=list)  # the table's columns that name no language

    def renaming(self, rename: Callable[[str], str]) -> Self:
        models, lms = (
            {key: rename(model) for key, model in named.items()}
            for named in (self.settings.models, self.settings.lms)
        )
        settings = replace(self.settings, models=models, lms=lms)
        return replace(super().renaming(rename), settings=settings)


@dataclass(frozen=True, kw_only=True)
class ScoreManifest(Manifest):
    kind = "score"
    pair: Pair
    settings: Settings
    draws: DrawKind
    estimator: str
    columns: list[str]  # of measures: those that every segment has once the run is finished
    by_sentence: bool = False  # whether the translator takes paragraphs a sentence at a time
    in_context: bool = False  # whether the translator is given context, where there is any
    accepted: list[str] | None = None  # the options that a hosted service took at the start
    smoothing: Smoothing = NO_SMOOTHING  # of its translator
    is_smoothing_measured: bool = True  # or else it was taken from the model's name
    last_stale_part: int = 0  # the draws in the parts up to this number must be drawn again

    @property
    def draw_source(self) -> DrawSource:
        ways = self.in_context, self.by_sentence, self.accepted
        return DRAW_SOURCES[self.draws](self.pair, self.settings, self.models.get("model"), *ways)

    def renaming(self, rename: Callable[[str], str]) -> Self:
        named = {role: getattr(self.settings, role) for role in ("model", "judge", *model_roles())}
        renamed: dict[str, Any] = {role: model and rename(model) for role, model in named.items()}
        return replace(super().renaming(rename), settings=replace(self.settings, **renamed))

    def signature(self, estimator: str | None = None) -> str:
        """One line that says how the numbers were made."""
        settings, draws = self.settings, self.draw_source
        fields = {"pair": self.pair, **draws.signature(self.models)}
        optional = {
            "maxlen": settings.max_length,
            "pooling": settings.pooling,
            "names": "ner" in self.models and settings.names != "raw" and settings.names,
            "prompt": settings.prompt and sha256(settings.prompt.encode()).hexdigest()[:8],
            "markup": settings.keep_markup and "kept",
            "context": self.in_context and f"given+{settings.context}",
            "split": self.by_sentence and "sentences",
        }
        fields |= {name: value for name, value in optional.items() if value} | {
            "sim": "+".join(
                name + "".join(settings.functions.get(name, "").partition("@")[1:])
                for name in settings.similarities
            ),
            "est": estimator or self.estimator,
            "prec": settings.precision,
            "version": self.version,
        }
        if not draws.has_draws:
            del fields["est"]
        return "|".join(f"{name}:{value}" for name, value in fields.items())


def read_manifest(folder: Path) -> ScoreManifest | XmiManifest:
    path = folder / "manifest.json"
    fields = files.read_json(path)
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        if (folder / "parts").exists():
            raise files.damaged(path, ValueError("it states no format"))
        raise StoreError(f"{folder} is not a run: its manifest.json is missing or is not ours.")
    try:
        fields = migrations.manifest(fields, folder)
        is_xmi = fields.pop("kind") == XmiManifest.kind
        return parsed(XmiManifest, fields) if is_xmi else parsed(ScoreManifest, fields)
    except (KeyError, ValueError, TypeError, AttributeError, InputError) as error:
        raise files.damaged(path, error) from error
