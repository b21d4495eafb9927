"""A PO file back out. Only the lines of edited messages are written anew."""

import codecs
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import polib

from s3e_core.errors import InputError
from s3e_core.formats.file import File
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.po.read import NUMBERS_A_FORM, forms_of, parse, segments_of
from s3e_core.review.formats.writing import Edit, encode, encode_like, writable_note
from s3e_core.review.markup import placeholders
from s3e_core.review.markup.compare import UNPLACED, lacks_markup
from s3e_core.text.languages import Pair
from s3e_core.text.unit import Unit

_STRINGS = r'(?:\s*"(?:[^"\\\n]|\\.)*")+'
_FORM = re.compile(rf"^[ \t]*msgstr(?:\[(\d+)\])?{_STRINGS}", re.MULTILINE)
_MESSAGE = re.compile(
    rf"^(?P<context>[ \t]*msgctxt{_STRINGS}\s*)?[ \t]*msgid(?P<id>{_STRINGS})"
    rf"(?:\s*msgid_plural{_STRINGS})?(?:\s*msgstr(?:\[\d+\])?{_STRINGS})*",
    re.MULTILINE,
)
_OURS = "# s3e: "
_WIDTH = 79  # gettext's own
# What lies between two messages before the second's comments: obsolete messages and blank lines.
_NOT_ITS_OWN = re.compile(r"(?:(?s:.*)^#~.*)?(?:.*\n)??(?:\s*\n)?(?<![^\n])", re.MULTILINE)


class _Style(NamedTuple):
    """What holds for the whole catalogue."""

    width: int
    codec: str
    pair: Pair
    plurals: str | None  # the number of forms, as the header states it


def check(original: Original, _row: int, _segment: Segment, correction: str) -> None:
    if "\x04" in correction:
        raise InputError("The correction has the character U+0004, which gettext keeps. Remove it.")
    encode(correction, _codec(File("", original.data, original.options["encoding"])))


def write_back(original: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    file = File("the original PO file", original.data, original.options["encoding"])
    text, codec = file.text, _codec(file)
    text = text if "\n" in text else text.replace("\r", "\n")  # gettext takes no bare CR
    catalogue = parse(file.name, text)
    entries = [entry for entry in catalogue if not entry.obsolete]
    segments = list(segments_of(catalogue))
    forms = [(at, form) for at, entry in enumerate(entries) for form in forms_of(entry)]
    first_rows = {at: row for row, (at, _) in reversed(list(enumerate(forms)))}
    edited: dict[int, dict[int, Edit]] = defaultdict(dict)
    for row, edit in sorted(edits.items()):
        edited[forms[row][0]][forms[row][1]] = edit
    is_unwrapped = re.search(rf'^(msg\S+ )?"[^:\n]*\w \w.{{{_WIDTH},}}', text, re.MULTILINE)
    plurals = re.search(r"nplurals\s*=\s*(\w+)", catalogue.metadata.get("Plural-Forms", ""))
    style = _Style(0 if is_unwrapped else _WIDTH, codec, pair, plurals[1] if plurals else None)
    pieces, done, at = [], 0, -1
    for message in _MESSAGE.finditer(text):
        is_header = not message["context"] and not re.sub(r'""|\s', "", message["id"])
        at += not is_header
        if at in edited and not is_header:
            start = _NOT_ITS_OWN.match(text, done, message.start()).end()  # type: ignore[union-attr]
            above, lines = (
                part.replace("\r\n", "\n") for part in (text[start : message.start()], message[0])
            )
            own = segments[first_rows[at] : first_rows.get(at + 1)]
            piece = _edited(above, lines, entries[at], own, edited[at], style)
            newline = "\r\n" if "\r\n" in text[start : message.end() + 2] else "\n"
            pieces += [text[done:start], piece.replace("\n", newline)]
        else:
            pieces.append(text[done : message.end()])
        done = message.end()
    return encode_like(file, "".join([*pieces, text[done:]]))


def _codec(file: File) -> str:
    """`File` reads ISO-8859-1 as windows-1252, as browsers do. gettext takes it at its word."""
    with suppress(LookupError):
        if file.codec == "cp1252":
            return codecs.lookup(file.encoding or "").name
    return file.codec


def _edited(
    above: str,
    lines: str,
    entry: Any,
    segments: list[Segment],
    edits: dict[int, Edit],
    style: _Style,
) -> str:
    """A message's comments and lines."""
    held = forms_of(entry)
    texts = {
        form: fitted(entry.msgid, text)
        for form, edit in edits.items()
        if (text := edit.replacement(held[form])) is not None
    }
    encode("".join(texts.values()), style.codec)

    def field(match: re.Match[str]) -> str:
        form = int(match[1] or 0)
        return _field(match[1], texts[form], style.width) if form in texts else match[0]

    faults = {
        form: _fault(entry, segment, text, edits[form].state if form in texts else None, style)
        for (form, text), segment in zip((held | texts).items(), segments, strict=True)
    }
    is_read = all(form in edits and edits[form].state in ("fine", "corrected") for form in held)
    is_doubted = any(edit.state == "wrong" or edit.unfinished for edit in edits.values())
    # gettext would show an empty form as it is, so a message that is only partly filled is fuzzy.
    is_partial = (bool(texts) or entry.fuzzy) and len(set(map(bool, (held | texts).values()))) > 1
    fuzzy = is_doubted or is_partial or any(faults.values()) or (entry.fuzzy and not is_read)
    said = {f: f"{edits[f].note(held[f]) if f in edits else ''} {faults[f]}".strip() for f in held}
    notes = [
        f"Form {form}: " * bool(entry.msgid_plural) + writable_note(note, style.codec)
        for form, note in said.items()
        if note
    ]
    return _comments(above, notes, fuzzy, entry.fuzzy) + _FORM.sub(field, lines)


def _fault(entry: Any, segment: Segment, text: str, written_as: str | None, style: _Style) -> str:
    """Why msgfmt or the program would choke on this form. `written_as` is a new text's state."""
    if not text:
        return ""
    source = entry.msgid_plural or entry.msgid  # msgfmt compares every form with the plural
    if any(fitted(entry.msgid, each) != each for each in (source, text)):
        return "It must start and end with a line break just where the source does."
    miscounts = entry.msgid_plural and style.plurals != str(len(entry.msgstr_plural))
    if miscounts and (style.plurals or not entry.translated()):
        return "The header's Plural-Forms doesn't give this number of forms."
    if not (written_as or any(not flag.startswith("no-") for flag in segment.syntax.split())):
        return ""
    # msgfmt lets a form leave its number out if fewer than five n up to 1,000 select it. Plural
    # rules repeat by the hundred, so a form for 101 is also one for 201.
    numbers = segment.extras.get("plural_numbers", [])
    is_rare = len(numbers) < NUMBERS_A_FORM and not any(100 <= n < 200 for n in numbers)
    few = tuple(numbers[:1]) if is_rare else ()
    unit = Unit(segment.source, text, style.pair, few, segment.syntax, plural_source=source)
    is_bare = written_as not in (None, "corrected") and lacks_markup(segment.source, text)
    return UNPLACED if (is_bare and not few) or placeholders.broken(unit) else ""


def fitted(source: str, text: str) -> str:
    """msgfmt wants a line break at the start or end exactly where the source has one."""
    if text and source.startswith("\n") != text.startswith("\n"):
        text = "\n" * source.startswith("\n") + text.lstrip("\n")
    if text and source.endswith("\n") != text.endswith("\n"):
        text = text.rstrip("\n") + "\n" * source.endswith("\n")
    return text


def _field(form: str | None, text: str, width: int) -> str:
    given = {"msgstr_plural": {int(form): text}} if form else {"msgstr": text}
    written = polib.POEntry(msgid="", **given).__unicode__(width)
    return written.removeprefix('msgid ""\n').removesuffix("\n")


def _comments(above: str, notes: list[str], fuzzy: bool, was_fuzzy: bool) -> str:
    """Our notes come first, in place of earlier ones. Flags come last but for previous sources."""
    own = [line for line in above.split("\n")[:-1] if not line.startswith(_OURS)]
    if fuzzy != was_fuzzy:
        stated = [line[2:] for line in own if line.startswith("#,")]
        flags = [flag.strip() for flag in ",".join(stated).split(",")]
        flags = ["fuzzy"] * fuzzy + [flag for flag in flags if flag not in ("", "fuzzy")]
        own = [line for line in own if not line.startswith("#,")]
        place = next((at for at, line in enumerate(own) if line.startswith("#|")), len(own))
        own[place:place] = [f"#, {', '.join(flags)}"] if flags else []
    return "".join(f"{line}\n" for line in [*(_OURS + n for n in notes), *own])
