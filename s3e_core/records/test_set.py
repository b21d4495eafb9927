"""A test set as it was read: its segments, and the files that they came from."""

from dataclasses import dataclass, field
from typing import Any

from s3e_core.text.languages import Pair

KEY_MISSING = "key_missing"  # in a segment's extras, if the translated file lacks its key
UNESCAPED = "unescaped"  # there too: its translation, if the file spells it with a bare apostrophe


@dataclass(frozen=True, slots=True)
class Sample:
    """A text that the user drew elsewhere, `count` times."""

    text: str
    count: int = 1
    logprob: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """One row of a test set. `quality` is its score as it was given."""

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
    syntax: str = ""  # of its placeholders, if its file says: such as "c-format", or "Flutter"
    plural_source: str = ""  # beside a singular source; msgfmt holds every form against this one

    @property
    def sense(self) -> tuple[str, ...]:
        """What rightly gives one source another translation: its context, and its plural form."""
        return str(self.extras.get("context") or ""), str(self.extras.get("plural_numbers") or "")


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
    lower_is_better: bool = False  # the direction of the segments' `quality`
    notes: tuple[str, ...] = ()
    originals: tuple[Original, ...] = ()
    fingerprints: tuple[str, ...] = field(default=(), compare=False)  # of the files that were read
    annotations: dict[str, dict[str, Any]] = field(default_factory=dict)  # to give its run, by name

    @property
    def has_translations(self) -> bool:
        return any(segment.hypothesis is not None for segment in self.segments)

    @property
    def has_draws(self) -> bool:
        return any(segment.samples is not None for segment in self.segments)
