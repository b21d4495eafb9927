"""Java's .properties files."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import javaproperties

from s3e_core.review.formats.keyed.dialect import (
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
    appended,
    joined_surrogates,
)
from s3e_core.review.formats.writing import spliced
from s3e_core.review.markup.directives import MESSAGE_FORMAT, STRING_FORMAT, read

_KEY = re.compile(r"[ \t\f]*(?:\\(?:\r\n|.)|[^\s\\=:])*([ \t\f]*[=:]?[ \t\f]*)", re.DOTALL | re.A)


def _scan(side: Side) -> Iterator[KeyedText]:
    at = 0
    comments: list[str] = []
    try:
        for line in javaproperties.parse(io.StringIO(side.text, newline="")):
            if isinstance(line, javaproperties.KeyValue):
                place = at, at + len(line.source.rstrip("\r\n"))
                name, text = map(joined_surrogates, (line.key, line.value))
                yield KeyedText((name,), text, place, "\n".join(comments))
            if isinstance(line, javaproperties.Comment):
                comments.append(line.source.strip()[1:].strip())
            else:
                comments = []
            at += len(line.source)
    except javaproperties.InvalidUEscapeError as error:
        raise side.broken(at, f"has {error.escape}, which is no valid escape") from None


def _entries(source: Side, target: Side) -> BothSides:
    """A text with {0} is MessageFormat's, unless the source's apostrophes show that none is."""
    ours = source.listed(_scan(source))
    texts = {entry.text for entry in ours if re.search(r"\{\d", entry.text)}
    is_careless = any(read(text, MESSAGE_FORMAT).stray == "'" for text in texts)
    numbered = "" if is_careless and not any("''" in text for text in texts) else MESSAGE_FORMAT
    ours = [replace(e, syntax=numbered if e.text in texts else STRING_FORMAT) for e in ours]
    return ours, target.listed(_scan(target))


def _written(source: Side, target: Side, changes: Sequence[Change]) -> str:
    # Java reads an escape whatever encoding it expects, which a file of plain ASCII doesn't tell.
    is_ascii = target.text.isascii() or not target.is_unicode
    splices, added = [], ""
    for entry, held, text in changes:
        value = javaproperties.join_key_value("", text, "", ensure_ascii=is_ascii)
        value = re.sub(r"\\([:=#!])|\\.", lambda m: m[1] if m[1] and m.start() else m[0], value)
        if held and (key := _KEY.match(target.text, *held.place)):
            splices.append((key.end(), held.place[1], "=" * (not key[1]) + value))
        else:
            added += f"{javaproperties.escape(str(entry.name[0]), is_ascii)}={value}\n"
    if added and re.search(r"\\\s*\Z", target.text):  # the last line would run on into ours
        added = "\n" + added
    return spliced(target.text, [*splices, appended(target.text, added)])


DIALECT = Dialect(_entries, _written, escapes=True)
