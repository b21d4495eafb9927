"""A user's file back out, with what review decided and all else as it was."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from s3e_core.errors import InputError
from s3e_core.formats.catalog import FORMATS
from s3e_core.records.test_set import Original, Segment
from s3e_core.text.languages import Pair

APPROVED = "Approved by statistics, not read by a person."


@dataclass(frozen=True, slots=True)
class Edit:
    """`text` is the correction, or else the translation that was judged.

    "fine" is a person's verdict. "approved" rests on statistics, and is never shown as a person's.
    An `unfinished` one, such as a correction that fails a check, is written but still needs review.
    """

    state: Literal["queued", "wrong", "corrected", "fine", "approved"]
    text: str | None = None
    comment: str = ""
    unfinished: bool = False

    @property
    def needs_review(self) -> bool:
        return self.unfinished or self._is_doubted

    @property
    def label(self) -> str:
        """For a format that has no states of its own."""
        return self.state + ", needs review" * (self.unfinished and not self._is_doubted)

    @property
    def _is_doubted(self) -> bool:
        return self.state in ("queued", "wrong")

    def replacement(self, held: str) -> str | None:
        """What takes the place of the file's translation, `held`. None if that stays."""
        if self.state == "corrected":
            return self.text or ""
        return None if self._is_doubted or not self._judged_another(held) else self.text

    def note(self, held: str) -> str:
        """What the file says of it. A doubted translation that the file lacks is quoted."""
        said = {"approved": APPROVED, "wrong": "" if self.comment else "Marked as wrong."}
        parts = [said.get(self.state, ""), self.comment]
        if self._is_doubted and self._judged_another(held):
            parts.append(f"The translation that was judged: {(self.text or '').strip()}")
        return " ".join(filter(None, parts))

    def _judged_another(self, held: str) -> bool:
        return self.text is not None and self.text.strip() != held.strip()


def write_back(original: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    """`edits` is keyed by the run's rows, and holds only those of this file."""
    write = FORMATS[original.format].write_back
    assert write, "a reader keeps the original only of a format that goes back out"
    return write(original, pair, {row - original.first_row: edit for row, edit in edits.items()})


def check_correction(original: Original, row: int, segment: Segment, correction: str) -> None:
    """Refuse a correction of the run's `row` that this file can't hold. The file is not read."""
    if found := re.search(r"[\0\ud800-\udfff]", correction):
        raise InputError(
            f"The correction has the character U+{ord(found[0]):04X}, which is no text. Remove it."
        )
    check = FORMATS[original.format].check
    assert check, "a format that goes back out checks its corrections"
    check(original, row - original.first_row, segment, correction)
