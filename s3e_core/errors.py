"""Errors that a user can mend. Each message gives the place, the cause and the remedy."""

from collections.abc import Sequence


class S3EError(Exception):
    """Base of every error that the command line and the pages show without a traceback."""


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
    """A run is read without one of its files."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return (lines[0] if lines else type(error).__name__)[:300].rstrip(".")
