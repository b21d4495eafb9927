"""The values that pass between layers."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from s3e_core.languages import Pair

Array = NDArray[Any]
Span = tuple[int, int]  # start and end, in characters
KEY_MISSING = "key_missing"  # in a segment's extras, if the translated file lacks its key


class Flag(StrEnum):
    """Why a segment's measures are blank, or need care. `FLAG_HELP` explains each."""

    BLANK = "blank_source"
    SKIPPED = "skipped"
    TOO_LONG = "source_too_long"
    HYPOTHESIS_TOO_LONG = "hypothesis_too_long"
    UNKNOWN_IN_SOURCE = "unknown_characters_in_source"
    UNKNOWN_IN_HYPOTHESIS = "unknown_characters_in_hypothesis"
    DRAW_CUT_OFF = "draw_cut_off"
    DRAW_RAN_ON = "draw_ran_on"
    HYPOTHESIS_CUT_OFF = "hypothesis_cut_off"
    MISSING_DRAWS = "missing_draws"
    MISSING_HYPOTHESIS = "missing_hypothesis"
    REGROUPED = "sentences_regrouped"
    EMBEDDER_CUT_OFF = "too_long_for_embedder"
    MARKUP = "markup_hidden"
    NO_HYPOTHESIS = "no_hypothesis"
    NO_PROBABILITIES = "no_probabilities"
    NO_TOKEN_STATISTICS = "no_token_statistics"
    TOO_FEW_DRAWS = "too_few_draws"
    TOO_FEW_TRANSLATIONS = "too_few_translations"
    DECLINED = "hypothesis_declined"
    STALE_DRAWS = "stale_draws"
    PENDING = "not_scored_yet"


FLAG_HELP = {
    Flag.BLANK: "The source has no words, so it was not sent to the model.",
    Flag.SKIPPED: "The file marks this unit as locked, final or not to be translated.",
    Flag.TOO_LONG: "The source is longer than the model can read, so it was not scored.",
    Flag.HYPOTHESIS_TOO_LONG: "The translation is longer than the model can score.",
    Flag.UNKNOWN_IN_SOURCE: "The model's vocabulary lacks some of the source's characters.",
    Flag.UNKNOWN_IN_HYPOTHESIS: (
        "The model's vocabulary lacks some of the translation's characters, "
        "so its probability is approximate. In the model's own text, \ufffd stands for them."
    ),
    Flag.DRAW_CUT_OFF: "At least one draw reached the length limit before it ended.",
    Flag.DRAW_RAN_ON: (
        "At least one draw has a comment, or more lines than the source, so the model wrote more "
        "than a translation. Such draws form no meaning."
    ),
    Flag.HYPOTHESIS_CUT_OFF: "The model's own translation reached the length limit.",
    Flag.MISSING_DRAWS: (
        "The service refused, filtered or left empty some or all of the draws. "
        "Resuming the run asks for them again."
    ),
    Flag.MISSING_HYPOTHESIS: "The service refused, filtered or left empty its own translation.",
    Flag.REGROUPED: (
        "The translation joins sentences of the source, or leaves one out. The model takes them "
        "one at a time, so it doubts the words there even if they are right."
    ),
    Flag.EMBEDDER_CUT_OFF: (
        "The embedder read only the start of at least one text. Resuming the run reads it whole."
    ),
    Flag.MARKUP: "Tags and placeholders were hidden from the models.",
    Flag.NO_HYPOTHESIS: "The file gives no translation to judge.",
    Flag.NO_PROBABILITIES: "Some texts have no probability; measures that need one are blank.",
    Flag.NO_TOKEN_STATISTICS: (
        "The token baselines are blank. They need statistics that the model takes as it draws: a "
        "file's token_logprobs are not used for them."
    ),
    Flag.TOO_FEW_DRAWS: "There are too few draws for S3E.",
    Flag.TOO_FEW_TRANSLATIONS: (
        "Most draws are empty, copy the source or decline to translate it. That they agree is no "
        "sign of certainty, so the measures that need draws are blank."
    ),
    Flag.DECLINED: (
        "The model declined to translate this, so its reply has no surprisal and no SSS."
    ),
    Flag.STALE_DRAWS: (
        "The draws were made by a shortcut that loses likely words with many models, so they and "
        "their measures may be wrong. Resuming the run draws them again."
    ),
    Flag.PENDING: "Scoring has not reached this segment, or has still to make its draws.",
}


def explained_flags(flags: Iterable[str], draws_asked: int) -> dict[str, str]:
    """Each flag's sentence. Someone who asked for no draws needn't hear that there are too few."""
    return {f: FLAG_HELP[Flag(f)] for f in flags if draws_asked or f != Flag.TOO_FEW_DRAWS}


class NonTranslation(StrEnum):
    """Why a draw is not a translation. It is then no meaning, and no pick."""

    EMPTY = "empty"
    COPY = "copy"
    REFUSAL = "refusal"
    LANGUAGE = "other_language"
    RAN_ON = "ran_on"


@dataclass(frozen=True, slots=True)
class Sample:
    """A text that the user drew elsewhere, `count` times."""

    text: str
    count: int = 1
    logprob: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """One row of a test set. `quality` is higher for better translations."""

    id: str
    source: str
    hypothesis: str | None = None
    reference: str | None = None
    quality: float | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    samples: tuple[Sample, ...] | None = None
    hypothesis_logprob: float | None = None
    skip: str | None = None  # why the file says to leave it alone, such as "locked"
    file: str = ""  # the path of its file, within the folder that was read
    key: str = ""  # its name in that file
    note: str = ""  # what its author tells a translator
    max_length: int | None = None  # of its translation, in characters
    syntax: str = ""  # of its placeholders, if its file says: gettext's flags, such as "c-format"
    plural_source: str = ""  # beside a singular source; msgfmt holds every form against this one

    @property
    def sense(self) -> tuple[str, ...]:
        """What rightly gives one source another translation: its context, and its plural form."""
        return str(self.extras.get("context") or ""), str(self.extras.get("plural_numbers") or "")


@dataclass(frozen=True, slots=True)
class Term:
    """How a source term is to be translated. With no `source`, it holds for every segment."""

    source: str
    allowed: tuple[str, ...] = ()  # any of them will do, and the first is preferred
    forbidden: tuple[str, ...] = ()
    note: str = ""
    exact: bool = False  # only as whole words in this form, and with this first letter's case

    @property
    def is_kept(self) -> bool:
        """Whether it is not to be translated."""
        return self.allowed == (self.source,)


@dataclass(frozen=True, slots=True)
class Original:
    """An input file, kept where its format can go back out. `options` say how it was read.

    Its segments are the rows from `first_row` up to the next original's.
    """

    format: str
    data: bytes
    options: dict[str, Any] = field(default_factory=dict)
    name: str = ""  # as `Segment.file`
    first_row: int = 0
    source: bytes | None = None  # the file of its sources, if it holds only translations

    @property
    def description(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("format", "options", "name", "first_row")}
        return fields | ({} if self.source is None else {"source": True})


@dataclass(frozen=True, slots=True, kw_only=True)
class Corpus:
    """A test set as read, with what the reader decided on the way."""

    segments: tuple[Segment, ...]
    name: str = ""
    pair: Pair | None = None
    header: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)  # role -> name in the header
    notes: tuple[str, ...] = ()
    originals: tuple[Original, ...] = ()
    fingerprints: tuple[str, ...] = field(default=(), compare=False)  # of the files that were read
    annotations: dict[str, dict[str, Any]] = field(default_factory=dict)  # to give its run, by name


@dataclass(frozen=True, slots=True, kw_only=True)
class Decoded:
    """A token sequence with its totals in nats. Texts from elsewhere have no tokens.

    Only a judged translation has `surprisals`: one for each token, the end token included, with
    that token's characters in `spans`.
    """

    text: str
    tokens: tuple[int, ...] = ()
    logprob: float | None = None
    entropy: float | None = None
    flags: tuple[str, ...] = ()
    surprisals: tuple[float, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> "Decoded":
        row = row | {name: tuple(row.get(name, ())) for name in ("tokens", "flags", "surprisals")}
        row["spans"] = tuple(map(tuple, row.get("spans", ())))
        return cls(**row)


@dataclass(frozen=True, slots=True)
class Draws:
    """A source's distinct sequences in order of first appearance, and which each draw gave."""

    sequences: tuple[Decoded, ...] = ()
    picks: tuple[int, ...] = ()
    flags: tuple[str, ...] = ()  # about the source

    @classmethod
    def of(cls, drawn: list[Decoded], flags: tuple[str, ...] = ()) -> "Draws":
        distinct: dict[tuple[str, tuple[int, ...]], tuple[int, Decoded]] = {}
        picks = [distinct.setdefault((d.text, d.tokens), (len(distinct), d))[0] for d in drawn]
        return cls(tuple(d for _, d in distinct.values()), tuple(picks), flags)

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> "Draws":
        sequences = tuple(map(Decoded.from_dict, row["sequences"]))
        return cls(sequences, tuple(row["picks"]), tuple(row["flags"]))

    def listed(self) -> list[Decoded]:
        return [self.sequences[pick] for pick in self.picks]


class InContext(NamedTuple):
    """A source with what the translator is told beside it."""

    text: str
    context: str

    @classmethod
    def of(cls, source: "Source") -> "InContext":
        return cls(source, "") if isinstance(source, str) else source


Source = str | InContext  # as a translator takes it


class Gain(NamedTuple):
    """A token's characters in a translation, and by how many bits context makes it likelier."""

    start: int
    end: int
    bits: float


class Entity(NamedTuple):
    """A named entity: its character span in a text, its type and its tokens."""

    start: int
    end: int
    label: str
    tokens: list[str]


class Alignment(NamedTuple):
    """A text against its source, by the words of `words.word_spans`.

    A word that the embedder did not read has the partner -1 and the cosine NaN.
    """

    partners: Array  # for each word of the text, the index of its nearest source word
    support: Array  # for each word of the text, its cosine with that word
    coverage: Array  # for each source word, its highest cosine with a word of the text

    @classmethod
    def stored(cls, partners: Any, support: Any, coverage: Any) -> "Alignment":
        cosines = (np.asarray(values, np.float32) for values in (support, coverage))
        return cls(np.asarray(partners, np.int16), *cosines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    """What one segment adds to its source: its hypothesis and reference, as compared."""

    row: int
    hypothesis: Decoded | None = None
    reference: str | None = None
    source_distance: float = np.nan
    flags: tuple[str, ...] = ()
    gains: tuple[Gain, ...] = ()  # of the hypothesis, if its source has context


@dataclass(frozen=True, slots=True, kw_only=True)
class Compared:
    """A source's draws and outputs, with 1 - S between all of their distinct texts."""

    draws: Draws
    outputs: tuple[Output, ...]
    distances: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    entities: list[list[Entity]] | None = None  # for each of `texts`
    source_entities: list[Entity] | None = None
    source: str | None = None  # as the models saw it
    context: str = ""  # what the translator was told beside it
    alignments: list[Alignment] | None = None  # for each of `texts`, with `source`
    non_translations: Mapping[str, NonTranslation] = field(default_factory=dict)  # by drawn text
    is_screened: bool = False  # whether those were looked for

    @property
    def texts(self) -> list[str]:
        """The matrices' order: draws, then hypotheses, then references."""
        texts = [sequence.text for sequence in self.draws.sequences]
        texts += [out.hypothesis.text for out in self.outputs if out.hypothesis]
        texts += [out.reference for out in self.outputs if out.reference is not None]
        return list(dict.fromkeys(texts))

    def output(self, row: int) -> Output:
        return next(out for out in self.outputs if out.row == row)

    def alignment(self, text: str) -> Alignment | None:
        return self.alignments[self.texts.index(text)] if self.alignments else None

    def has(self, similarity: str) -> bool:
        """Whether it holds all that a similarity gives. The embedder gives alignments too."""
        unaligned = similarity == "embedding" and self.alignments is None
        return similarity in self.distances and not unaligned

    def with_distances(self, name: str, distances: Array, **changes: Any) -> "Compared":
        matrices = self.distances | {name: distances.astype(np.float32)}
        return replace(self, distances=matrices, **changes)


class Severity(StrEnum):
    """Gravest first."""

    FAILURE = "failure"  # almost never intended: it leads the queue, and bars approval
    REASON = "reason"  # suspected, for a person to judge
    CAUTION = "caution"  # may well be right

    @property
    def column(self) -> str:
        """Of the export, and of a ranking."""
        return "checks" if self is Severity.FAILURE else f"{self}s"


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is wrong with a translation, or may be.

    A finder gives the first fields, and its row in the table of finders gives the rest.
    """

    sentence: str  # plain text, which quotes the user's
    source_spans: tuple[Span, ...] = ()
    translation_spans: tuple[Span, ...] = ()
    fix: str | None = None  # a whole translation without the fault
    _: KW_ONLY
    name: str = ""
    label: str = ""
    severity: Severity = Severity.REASON

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> "Finding":
        spans = {n: tuple(map(tuple, row[n])) for n in ("source_spans", "translation_spans")}
        fields: dict[str, Any] = {**row, **spans, "severity": Severity(row["severity"])}
        return cls(**fields)

    def __str__(self) -> str:
        is_all = self.sentence == f"{self.label}."
        return self.sentence if is_all else f"{self.label}: {self.sentence}"


class Verdict(NamedTuple):
    """What a judge says of one segment: a value for each of its columns, and its findings."""

    scores: dict[str, float]
    findings: tuple[Finding, ...] = ()


STAGES = {"quick": "Quick pass", "draws": "Draws", "ranking": "Draws, which change the queue"}


class Stage(NamedTuple):
    """How far one pass of a job is, in segments. Its name is one of `STAGES`."""

    name: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Progress:
    """How many segments have all their work stored. `note` is a remark for the user, if any.

    So `done` hardly moves during a quick pass, and `stage` counts that.
    """

    done: int
    total: int
    note: str = ""
    stage: Stage | None = None

    @property
    def counted(self) -> Stage:
        """What a bar should show."""
        return self.stage or Stage("", self.done, self.total)
