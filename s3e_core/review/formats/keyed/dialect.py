"""What each keyed format provides: its entries, and its text with some of them changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats.file import File, check_count, check_names
from s3e_core.review.formats.writing import Splice

EDITION = 2  # of the rules that turn a file into rows, which is stored with the file
CATEGORIES = ("zero", "one", "two", "few", "many", "other")  # CLDR's plural forms
UNTRANSLATABLE = "not to be translated"


@dataclass(frozen=True, slots=True)
class KeyedText:
    """One text. Those of one `name` and `joint` are variants of one message."""

    name: tuple[str | int, ...]
    text: str
    place: Any = None  # where it lies in its file, in its format's own terms
    note: str = ""
    skip: str | None = None
    variant: tuple[str, ...] = ()
    plural: str = ""  # if `variant` ends in a plural form: "cardinal", "ordinal" or "optional"
    joint: str = ""  # between name and variant in the file's own key, as in item_one
    group: str = ""  # entries that a program takes all from one language, such as an array's
    syntax: str = ""  # of its placeholders, as in `Segment`
    numbers: tuple[int, ...] = ()  # some that select it, if it is a plural form but no `variant`
    may_lack: bool = False  # whether a translation may do without it, or without its other forms
    is_unescaped: bool = False  # whether it has an apostrophe that its compiler refuses

    @property
    def key(self) -> str:
        name, variant = ".".join(map(str, self.name)), ",".join(self.variant)
        return f"{name}[{variant}]" if variant and not self.joint else name + self.joint + variant


@dataclass
class Side:
    """One language's file. It is empty where that has none."""

    file: File
    text: str
    language: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # those of its `Original`
    notes: list[str] = field(default_factory=list)

    def broken(self, at: int, cause: str) -> InputError:
        line = self.text.count("\n", 0, at) + 1
        return InputError(f"Line {line} of {self.file.name} {cause}. Correct it and try again.")

    def listed(self, entries: Iterable[KeyedText]) -> list[KeyedText]:
        """The entries, held to the limits as they are read."""
        found = list(islice(entries, limits.SEGMENTS + 1))
        check_count(self.file.name, len(found))
        check_names(self.file.name, (entry.key for entry in found))
        return found

    @property
    def is_first_edition(self) -> bool:
        """Whether a run of 0.2 stored the file. Its marks go back by the rows that it had then."""
        return "edition" not in self.options

    @property
    def is_unicode(self) -> bool:
        return self.file.codec.startswith("utf")

    def note_repeated(self, keys: Iterable[str], winner: str = "last") -> None:
        if repeated := list(dict.fromkeys(keys)):
            said = f"{self.file.name} repeats {some(repeated)}. The {winner} of each is read."
            self.notes.append(said)


class Change(NamedTuple):
    """`source` is named as the translation is to be. `held` is None if that is to be added."""

    source: KeyedText
    held: KeyedText | None
    text: str


BothSides = tuple[list[KeyedText], list[KeyedText]]


@dataclass(frozen=True, slots=True)
class Dialect:
    entries: Callable[[Side, Side], BothSides]  # of the source, and of the translation
    written: Callable[[Side, Side, Sequence[Change]], str]  # the translation's new text
    check: Callable[[Change], object] | None = None  # raises ValueError for what it can't hold
    escapes: bool = False  # whether it can spell a character that the file's encoding lacks
    encoding: Callable[[File], str | None] = lambda _file: None  # as the file declares it


def each(scan: Callable[[Side], Iterable[KeyedText]]) -> Callable[[Side, Side], BothSides]:
    """For a format whose files are read alike, and apart."""
    return lambda source, target: (source.listed(scan(source)), target.listed(scan(target)))


def appended(text: str, lines: str) -> Splice:
    is_open = bool(lines and text) and not text.endswith(("\n", "\r"))
    return len(text), len(text), "\n" * is_open + lines


def joined_surrogates(text: str) -> str:
    """Escapes spell a character beyond U+FFFF as two halves. A lone half is no text."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def some(names: Sequence[str], most: int = 10) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
