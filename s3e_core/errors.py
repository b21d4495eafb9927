"""Errors that a user can mend. Each message gives the place, the cause and the remedy.

The core doesn't know whether a program, a terminal or a page will show a message. So a message
names an `Option` or a `Command` as a part of its own, and each way in words that part:

    raise InputError("No GPU was found", (", so use ", Option("device", "cpu")), ".")

A tuple is an aside. A page leaves it out if it has no control for something that it names.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

_FUNCTIONS = ("audit", "judge", "resume", "score", "xmi")


@dataclass(frozen=True, slots=True)
class Option:
    """An argument of the Python API, and perhaps a value for it, which JSON can hold."""

    argument: str
    value: Any = None


@dataclass(frozen=True, slots=True)
class Command:
    """A command of `s3e`, and perhaps the run to give it."""

    command: str
    run: str = ""


Part = str | Option | Command | tuple["Part", ...]
Wording = Callable[[Option | Command], str | None]  # None where that way in has no such thing


def in_python(named: Option | Command) -> str:
    if isinstance(named, Option):
        return f"`{named.argument}={'' if named.value is None else repr(named.value)}`"
    if named.command in _FUNCTIONS:
        return f"`{named.command}({repr(named.run) if named.run else ''})`"
    return in_shell(named)


def in_shell(named: Command) -> str:
    return f"`s3e {named.command} {named.run}".rstrip() + "`"


class Message(str):
    """An error's or a note's text. As a string it is worded for Python.

    Formatting it into another string fixes that wording, so make it a part of another `Message`.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        message = super().__new__(cls, _worded(parts, in_python))
        message.parts = tuple(_flattened(parts))
        return message

    def as_json(self) -> list[Any]:
        return _to_json(self.parts)

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        return cls(*map(_from_json, stored))


def worded(said: object, wording: Wording) -> str:
    """An error or a note as one way in words it. Any other text stays as it is."""
    said = said.message if isinstance(said, S3EError) else said
    return _worded(said.parts, wording) if isinstance(said, Message) else str(said)


def _worded(parts: Sequence[Part], wording: Wording) -> str:
    def word(part: Part) -> str:
        if isinstance(part, tuple):
            fits = all(wording(p) for p in part if isinstance(p, Option | Command))
            return _worded(part, wording) if fits else ""
        if not isinstance(part, Option | Command):
            return str(part)
        name = part.argument if isinstance(part, Option) else part.command
        return wording(part) or f"“{name.replace('_', ' ')}”"

    return "".join(map(word, parts))


def _flattened(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        if isinstance(part, Message):
            yield from part.parts
        else:
            yield tuple(_flattened(part)) if isinstance(part, tuple) else part


def _to_json(part: Part) -> Any:
    if isinstance(part, tuple):
        return list(map(_to_json, part))
    return part if isinstance(part, str) else asdict(part)


def _from_json(stored: Any) -> Part:
    if isinstance(stored, dict):
        return Option(**stored) if "argument" in stored else Command(**stored)
    return stored if isinstance(stored, str) else tuple(map(_from_json, stored))


class S3EError(Exception):
    """Base of every error that the command line and the pages show without a traceback."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


class InputError(S3EError):
    """A file, a language or an option is wrong."""


class AmbiguousInputError(InputError):
    """A file can be read in several ways: `option` settles it, with one of `choices`."""

    def __init__(self, message: str, option: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


class ModelError(S3EError):
    """A model can't be found, loaded or run."""


class NotCoveredError(ModelError):
    """A model doesn't translate a language pair."""


class StoreError(S3EError):
    """A run is missing, busy, damaged or can't be written."""


class DamagedError(StoreError):
    """A file of a run is missing or can't be read."""


class DamageWarning(UserWarning):
    """A run is read without one of its files, or with draws that are unsound."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return (lines[0] if lines else type(error).__name__)[:300].rstrip(".")


def counted(count: int, noun: str, verb: str = "") -> str:
    """Gives "1 row has" and "2 rows have". It takes a singular noun and a plural verb."""
    if count == 1 and verb:
        forms = {"are": "is", "were": "was", "have": "has", "match": "matches"}
        verb = forms.get(verb, f"{verb}s")
    return f"{count:,} {noun}{'' if count == 1 else 's'} {verb}".rstrip()
