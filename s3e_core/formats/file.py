"""A user's file, and the choices that settle how it is read."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import webencodings

from s3e_core.config import limits
from s3e_core.config.settings import require_choice
from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.text.languages import Pair

ROLES = ("id", "source", "hypothesis", "reference", "quality")
ORIGINS = ("key", "note")  # roles too, but their columns still ride along or serve as ids
ENCODINGS = ("windows-1252", "windows-1250", "windows-1251", "utf-16le", "shift_jis", "gb18030")


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """`columns` maps a role to a column's name or number; an empty name leaves the role
    unfilled. With `header` off, a table's first row is a segment and its columns are numbered.
    `systems` are the columns of a table that has one for each system.
    """

    columns: dict[str, str] = field(default_factory=dict)
    quotes: str | None = None
    sheet: str | None = None
    pair: Pair | None = None
    header: bool = True
    systems: tuple[str, ...] = ()
    sampled: bool = False  # whether the entries of an engine's lists are draws, and not beams
    spelt: str = ""  # the pair as it was given, whose region tells pt-BR from pt-PT

    def __post_init__(self) -> None:
        for role in self.columns:
            require_choice(role, ROLES + ORIGINS, "column role")
        require_choice(self.quotes or "text", ("text", "csv"), "way to read quotes")
        if self.systems and self.columns.get("hypothesis"):
            raise InputError("Name one translation column, or a column for each system, not both.")


@dataclass(frozen=True)
class File:
    """A file's bytes, and the `encoding` that the user has named for it, if any.

    One that is gzipped stands for the file within.
    """

    name: str
    data: bytes
    encoding: str | None = None
    path: Path | None = field(default=None, compare=False)
    members: "tuple[File, ...] | None" = None  # of a zip, or of a folder, whose name ends in /

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", storable(self.name))
        _check_size(self.name, len(self.data))
        if self.suffix == ".gz" and self.data:
            if self.data.startswith(b"\x1f\x8b"):  # a browser may have unpacked it
                object.__setattr__(self, "data", _gunzipped(self.name, self.data))
            object.__setattr__(self, "name", self.name[:-3])

    @classmethod
    def open(cls, path: "str | os.PathLike[str] | File", encoding: str | None = None) -> "File":
        if isinstance(path, File):
            return path
        try:
            if Path(path).is_dir():
                return cls(f"{Path(path).resolve().name}/", b"", encoding, Path(path).resolve())
            _check_size(Path(path).name, Path(path).stat().st_size)
            with Path(path).open("rb") as stream:  # a pipe states no size
                data = stream.read(-1 if Path(path).is_file() else limits.FILE_BYTES + 1)
            return cls(Path(path).name, data, encoding, Path(path).resolve())
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        """Decoded strictly: by its byte-order mark, or else as `encoding`, or else as UTF-8."""
        named = (", or name its encoding, as in ", Option("encoding", "windows-1252"))
        remedy = Message("Save it as UTF-8", named, ".")
        try:
            text, _ = webencodings.decode(self.data, self.encoding or "utf-8", errors="strict")
        except LookupError:
            raise InputError(
                f"'{self.encoding}' is not a known encoding. Try one of: {', '.join(ENCODINGS)}."
            ) from None
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise AmbiguousInputError(
                Message(f"{self.name} is not valid {error.encoding} (line {line}). ", remedy),
                "encoding",
                ENCODINGS,
            ) from None
        if "\0" in text:
            raise AmbiguousInputError(
                Message(f"{self.name} has NUL characters, so it is binary or UTF-16. ", remedy),
                "encoding",
                ENCODINGS,
            )
        return text

    @property
    def codec(self) -> str:
        _, encoding = webencodings.decode(self.data[:4], self.encoding or "utf-8")
        return encoding.codec_info.name


def storable(name: str) -> str:
    """A file's name with U+FFFD for each byte that is not UTF-8, which no run could store."""
    return re.sub("[\ud800-\udfff]", "\ufffd", name)


def is_tree(name: str) -> bool:
    """Whether this is the name of a folder or a zip."""
    return name.lower().endswith(("/", ".zip"))


def fingerprint(what: bytes | Path) -> str:
    """Knows a file's content or place again, without giving either away."""
    return hashlib.sha256(what if isinstance(what, bytes) else os.fsencode(what)).hexdigest()[:32]


def _check_size(name: str, size: int) -> None:
    limits.enforce(size, limits.FILE_BYTES, f"The size of {name} in bytes", "Split the file.")


def _gunzipped(name: str, data: bytes) -> bytes:
    limit = min(limits.FILE_BYTES, limits.UNPACKED_BYTES)
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} can't be unpacked ({error}). Copy or pack it again.") from None
    if len(unpacked) > limit:
        raise InputError(f"{name} unpacks to more than the limit of {limit:,} bytes. Split it.")
    return unpacked


def check_count(name: str, rows: int) -> None:
    """`rows` may be the count so far, so that a reader stops early."""
    if rows > limits.SEGMENTS:
        raise InputError(
            f"{name} has too many rows: the limit is {limits.SEGMENTS:,}. Split the file."
        )


def check_columns(name: str, count: int) -> None:
    limits.enforce(count, limits.COLUMNS, f"The number of columns in {name}", "Remove some.")


def check_names(name: str, names: Iterable[str], repeats: int = 1) -> None:
    """Keys or columns. A file may spell a long one once, but each of its segments keeps a copy."""
    total = 0
    for length in map(len, names):
        total += length * repeats
        limits.enforce(
            length, limits.SEGMENT_CHARACTERS, f"The length of a name in {name}", "Shorten it."
        )
        limits.enforce(
            total, limits.UNPACKED_BYTES, f"The length of all names in {name}", "Shorten them."
        )


def unpacked_size(*members: zipfile.ZipInfo) -> int:
    """What a zip's members unpack to, for whoever must hold that to a limit."""
    # Python unpacks the other methods with no bound, whatever size the zip states.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is not compressed with Deflate, the usual method")
    return sum(member.file_size for member in members)
