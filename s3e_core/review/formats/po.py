"""gettext PO catalogues, in and back out: one segment for each message and plural form."""

import codecs
import gettext
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import polib

from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.pairs import stated_pair
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.review.formats.writing import Edit, encode, encode_like, writable_note
from s3e_core.review.markup import placeholders
from s3e_core.review.markup.compare import UNPLACED, lacks_markup
from s3e_core.text.languages import Pair
from s3e_core.text.unit import Unit

# gettext needs no space after a comment's mark or a keyword, but polib does.
_TIGHT = re.compile(r'^[ \t]*(#~\||#[,.:|~]?|msg\w+(?:\[\d+\])?(?="))[ \t]*', re.MULTILINE)
_TRANSLATION = re.compile(r"^[ \t]*msgstr", re.MULTILINE)
_NUMBERS = (*range(200), 1000, 1_000_000)  # some languages have a form for millions
_NUMBERS_A_FORM = 5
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


class _Text(str):
    def splitlines(self, _keepends: bool = False) -> list[str]:  # type: ignore[override]
        """For polib, which would otherwise also end a line at U+2028."""
        return self.split("\n")


def parse(name: str, text: str) -> Any:
    text = text if "\n" in text else text.replace("\r", "\n")
    for count, _ in enumerate(_TRANSLATION.finditer(text)):  # the first may be the header
        check_count(name, count)
    try:  # with a last newline, polib doesn't take the text for a path
        return polib.pofile(_Text(_TIGHT.sub(r"\1 ", text) + "\n"), encoding="utf-8")
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: {error}. Check it with msgfmt.") from None


def forms_of(entry: Any) -> dict[int, str]:
    return dict(sorted(entry.msgstr_plural.items())) or {0: entry.msgstr}


def read(file: File, reading: Reading) -> Corpus:
    declared = re.search(rb'"Content-Type:[^"]*charset=(?!CHARSET)([\w-]+)', file.data)
    if declared and not file.encoding:
        file = replace(file, encoding=declared[1].decode())
    catalogue = parse(file.name, file.text)
    header = catalogue.metadata
    notes: list[str] = []
    entries = [entry for entry in catalogue if not entry.obsolete]
    translated = any(any(forms_of(entry).values()) for entry in entries)
    segments = tuple(
        segment if translated else replace(segment, hypothesis=None)
        for segment in segments_of(catalogue)
    )
    pair = stated_pair(header.get("X-Source-Language", "en"), header.get("Language"))
    if pair and not reading.pair and "X-Source-Language" not in header:
        taken = "The source is taken to be English, as is usual for gettext"
        notes.append(Message(taken, ("; ", Option("pair"), " overrides"), "."))
    if obsolete := len(catalogue) - len(entries):
        notes.append(f"{counted(obsolete, 'obsolete message', 'were')} passed over.")
    original = Original("po", file.data, {"encoding": file.encoding})
    return Corpus(
        segments=segments, pair=reading.pair or pair, notes=tuple(notes), originals=(original,)
    )


def segments_of(catalogue: Any) -> Iterator[Segment]:
    numbers = plural_numbers(catalogue.metadata.get("Plural-Forms", ""))
    for number, entry in enumerate((entry for entry in catalogue if not entry.obsolete), 1):
        yield from _segments(number, entry, numbers)


def plural_numbers(rule: str) -> dict[int, list[int]]:
    """For each form, the first few n that select it. Empty if the rule can't be read."""
    stated = re.search(r"\bplural\s*=([^;]*)", rule)
    numbers: dict[int, list[int]] = {}
    try:
        select = gettext.c2py(stated[1] if stated else "")
        for n in _NUMBERS:
            numbers.setdefault(select(n), []).append(n)
    except (ValueError, ArithmeticError):
        return {}
    return {form: found[:_NUMBERS_A_FORM] for form, found in numbers.items()}


def _segments(number: int, entry: Any, numbers: dict[int, list[int]]) -> Iterator[Segment]:
    places = " ".join(":".join(filter(None, place)) for place in entry.occurrences)
    extras = {"context": entry.msgctxt, "location": places, "po_flags": " ".join(entry.flags)}
    forms = forms_of(entry)
    if entry.msgid_plural and not numbers and len(forms) <= 2:  # gettext's rule where none is given
        numbers = plural_numbers("plural=n != 1" if len(forms) == 2 else "plural=0")
    singular = next((form for form, found in numbers.items() if 1 in found), 0)
    for form, target in forms.items():
        # A language with one form uses it for every number.
        is_plural = entry.msgid_plural and (form != singular or len(forms) == 1)
        extras["plural_numbers"] = entry.msgid_plural and numbers.get(form)
        yield Segment(
            id=f"{number}[{form}]" if entry.msgid_plural else str(number),
            source=entry.msgid_plural if is_plural else entry.msgid,
            hypothesis=target,
            extras={name: value for name, value in extras.items() if value},
            key=entry.msgid,
            note="\n".join(filter(None, (entry.msgctxt, entry.comment))),
            syntax=" ".join(flag for flag in entry.flags if flag.endswith("-format")),
            plural_source="" if is_plural else entry.msgid_plural,
        )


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
    """Only the lines of edited messages are written anew."""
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
    is_rare = len(numbers) < _NUMBERS_A_FORM and not any(100 <= n < 200 for n in numbers)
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
