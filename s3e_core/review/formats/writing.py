"""A user's file back out, with what review decided and all else as it was."""

import codecs
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal

from s3e_core.errors import InputError
from s3e_core.formats.file import File
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.catalog import WRITERS
from s3e_core.text.languages import Pair

APPROVED = "Approved by statistics, not read by a person."
Splice = tuple[int, int, str]  # start, end, and the text that goes between them
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")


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
    own = {row - original.first_row: edit for row, edit in edits.items()}
    return _writer(original).write_back(original, pair, own)


def check_correction(original: Original, row: int, segment: Segment, correction: str) -> None:
    """Refuse a correction of the run's `row` that this file can't hold. The file is not read."""
    if found := re.search(r"[\0\ud800-\udfff]", correction):
        raise InputError(
            f"The correction has the character U+{ord(found[0]):04X}, which is no text. Remove it."
        )
    _writer(original).check(original, row - original.first_row, segment, correction)


def as_written(original: Original, source: str, correction: str) -> str:
    """A correction as the file will hold it. Only PO changes one."""
    return _writer(original).fitted(source, correction) if original.format == "po" else correction


def _writer(original: Original) -> ModuleType:
    return import_module(f"{__package__}.{WRITERS[original.format]}")


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The new pieces get the text's own line ends."""
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new.replace("\n", newline)]
        done = end
    return "".join([*pieces, text[done:]])


def encode_like(file: File, text: str) -> bytes:
    """The text in the file's own encoding, with its byte-order mark."""
    mark = next((mark for mark in _MARKS if file.data.startswith(mark)), b"")
    return mark + encode(text, file.codec)


def encode(text: str, codec: str) -> bytes:
    try:
        return text.encode(codec)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The file is in {codec}, which has no '{text[error.start]}'. "
            "Write the correction without it, or score the file again as UTF-8."
        ) from None


def writable_note(note: str, codec: str) -> str:
    """One line. Unlike a correction, a note of ours may lose the characters that a file lacks."""
    line = " ".join(note.split())
    line = line if codec.startswith("utf") else line.translate(_PLAIN_QUOTES)
    return line.encode(codec, "replace").decode(codec)
