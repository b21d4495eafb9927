"""Plain text, one segment a line."""

import io
from collections.abc import Iterator

from s3e_core.errors import Message, Option
from s3e_core.formats.file import File, check_count
from s3e_core.records.test_set import Corpus, Segment

TABBED = Message(
    "Every line has a tab, but there is no header.",
    (" If these are columns, use ", Option("header", False), "."),
)


def read_lines(file: File) -> list[str]:
    check_count(file.name, max(file.text.count("\n"), file.text.count("\r")))
    return list(unlimited_lines(file))


def unlimited_lines(file: File) -> Iterator[str]:
    """Only a newline ends a line: `str.splitlines` would also cut at form feeds and U+2028."""
    # Old Mac files end lines with a bare CR. In any other file, one is part of the text.
    stream = io.StringIO(file.text, newline="\n" if "\n" in file.text else "\r")
    return (line.removesuffix("\n").rstrip("\r") for line in stream)


def read(file: File) -> Corpus:
    lines = read_lines(file)
    segments = (Segment(id=str(number), source=line) for number, line in enumerate(lines, 1))
    tabbed = lines and all("\t" in line for line in lines)
    return Corpus(segments=tuple(segments), notes=(TABBED,) if tabbed else ())
