"""A PO file back out. Only the lines of edited messages are written anew."""

import codecs
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polib

from s3e_core.errors import InputError
from s3e_core.formats.file import File, encode, writable_note
from s3e_core.formats.po.read import NUMBERS_A_FORM, forms_of, parse, segments_of
from s3e_core.formats.writing import Edit
from s3e_core.languages import Pair
from s3e_core.markup import BRACES, PRINTF
from s3e_core.markup.compare import UNPLACED, lacks_markup
from s3e_core.records import Original, Segment

_STRINGS = r'(?:\s*"(?:[^"\\\n]|\\.)*")+'
_FORM = re.compile(rf"^[ \t]*msgstr(?:\[(\d+)\])?{_STRINGS}", re.MULTILINE)
_MESSAGE = re.compile(
    rf"^(?P<context>[ \t]*msgctxt{_STRINGS}\s*)?[ \t]*msgid(?P<id>{_STRINGS})"
    rf"(?:\s*msgid_plural{_STRINGS})?(?:\s*msgstr(?:\[\d+\])?{_STRINGS})*",
    re.MULTILINE,
)
_OURS = "# s3e: "
_WIDTH = 79  # gettext's own


def check(original: Original, _row: int, _segment: Segment, correction: str) -> None:
    if "\x04" in correction:
        raise InputError("The correction has the character U+0004, which gettext keeps. Remove it.")
    encode(correction, _codec(File("", original.data, original.options["encoding"])))


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    file = File("the original PO file", original.data, original.options["encoding"])
    text, codec = file.text(None), _codec(file)
    text = text if "\n" in text else text.replace("\r", "\n")  # gettext takes no bare CR
    catalogue = parse(file.name, text)
    entries = [entry for entry in catalogue if not entry.obsolete]
    segments = list(segments_of(catalogue))
    forms = [(at, form) for at, entry in enumerate(entries) for form in forms_of(entry)]
    edited: dict[int, dict[int, Edit]] = defaultdict(dict)
    broken: set[int] = set()
    for row, edit in sorted(edits.items()):
        at, form = forms[row]
        new = edit.replacement(segments[row].hypothesis or "") or ""
        encode(new, codec)
        if new and _misfits(segments[row], entries[at], new, edit.state == "corrected"):
            edit = replace(edit, comment=f"{edit.comment} {UNPLACED}".strip())
            broken.add(at)
        edited[at][form] = edit
    is_unwrapped = re.search(rf'^(msg\S+ )?"[^:\n]*\w \w.{{{_WIDTH},}}', text, re.MULTILINE)
    width = 0 if is_unwrapped else _WIDTH
    newline = "\r\n" if "\r\n" in text else "\n"
    pieces, done, at = [], 0, -1
    for message in _MESSAGE.finditer(text):
        is_header = not message["context"] and not re.sub(r'""|\s', "", message["id"])
        at += not is_header
        piece = text[done : message.end()]
        if at in edited and not is_header:
            above = text[done : message.start()].replace("\r\n", "\n")
            lines = message[0].replace("\r\n", "\n")
            piece = _edited(above, lines, entries[at], edited[at], at in broken, width, codec)
            piece = piece.replace("\n", newline)
        pieces.append(piece)
        done = message.end()
    return file.encode("".join([*pieces, text[done:]]))


def _codec(file: File) -> str:
    """`File` reads ISO-8859-1 as windows-1252, as browsers do. gettext takes it at its word."""
    with suppress(LookupError):
        if file.codec == "cp1252":
            return codecs.lookup(file.encoding or "").name
    return file.codec


def _misfits(segment: Segment, entry: Any, text: str, is_correction: bool) -> bool:
    """Would msgfmt or the program choke on it? A form for few numbers may leave one out."""
    found = _arguments(text)
    if len(segment.extras.get("plural_numbers") or range(NUMBERS_A_FORM)) < NUMBERS_A_FORM:
        return not found <= _arguments(entry.msgid_plural) | _arguments(entry.msgid)
    is_bare = not is_correction and lacks_markup(segment.source, text)
    return is_bare or found != _arguments(entry.msgid_plural or entry.msgid)


def _arguments(text: str) -> set[tuple[str, str]]:
    """Each placeholder's position or name, and its type."""
    found = {(mark, "") for mark in re.findall(BRACES, text)}
    for position, mark in enumerate(re.findall(PRINTF, text), 1):
        named = re.match(r"%(\d+(?=\$)|\(\w+\))", mark)
        found.add((named[1] if named else str(position), mark[-1]))
    return found


def _edited(
    above: str,
    lines: str,
    entry: Any,
    edits: dict[int, Edit],
    is_broken: bool,
    width: int,
    codec: str,
) -> str:
    """A message's lines, and what lies between them and the message before."""
    held = forms_of(entry)
    texts = {
        form: _like(entry.msgid, text)
        for form, edit in edits.items()
        if (text := edit.replacement(held[form])) is not None
    }

    def field(match: re.Match[str]) -> str:
        form = int(match[1] or 0)
        return _field(match[1], texts[form], width) if form in texts else match[0]

    states = [edits[form].state if form in edits else None for form in held]
    is_read = all(state in ("fine", "corrected") for state in states)
    # gettext would show an empty form as it is, so a message that is only partly filled is fuzzy.
    is_partial = bool(texts) and not all((held | texts).values())
    fuzzy = "wrong" in states or is_partial or is_broken or (entry.fuzzy and not is_read)
    notes = [
        f"Form {form}: " * bool(entry.msgid_plural) + writable_note(note, codec)
        for form, edit in edits.items()
        if (note := edit.note(held[form]))
    ]
    return _comments(above, notes, fuzzy, entry.fuzzy) + _FORM.sub(field, lines)


def _like(source: str, text: str) -> str:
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
    lines = [line for line in above.split("\n")[:-1] if not line.startswith(_OURS)]
    start = max((at + 1 for at, line in enumerate(lines) if line.startswith("#~")), default=0)
    while start < len(lines) and not lines[start].strip():
        start += 1
    own = lines[start:]
    if fuzzy != was_fuzzy:
        stated = [line[2:] for line in own if line.startswith("#,")]
        flags = [flag.strip() for flag in ",".join(stated).split(",")]
        flags = ["fuzzy"] * fuzzy + [flag for flag in flags if flag not in ("", "fuzzy")]
        own = [line for line in own if not line.startswith("#,")]
        place = next((at for at, line in enumerate(own) if line.startswith("#|")), len(own))
        own[place:place] = [f"#, {', '.join(flags)}"] if flags else []
    return "".join(f"{line}\n" for line in [*lines[:start], *(_OURS + n for n in notes), *own])
