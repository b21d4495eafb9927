"""A user's file back out, with what review decided and all else as it was."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from s3e_core.formats.catalog import FORMATS
from s3e_core.languages import Pair
from s3e_core.records import Original


@dataclass(frozen=True, slots=True)
class Edit:
    """`text` is the correction, or else the translation that was judged."""

    state: Literal["queued", "wrong", "corrected"]
    text: str | None = None
    comment: str = ""


def write_back(original: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    """`edits` is keyed by row."""
    write = FORMATS[original.format].write_back
    assert write, "a reader keeps the original only of a format that goes back out"
    return write(original, pair, edits)
