"""gettext PO catalogues: one segment for each message and plural form."""

import gettext
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polib

from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.pairs import stated_pair
from s3e_core.records.test_set import Corpus, Original, Segment

# gettext needs no space after a comment's mark or a keyword, but polib does.
_TIGHT = re.compile(r'^[ \t]*(#~\||#[,.:|~]?|msg\w+(?:\[\d+\])?(?="))[ \t]*', re.MULTILINE)
_NUMBERS = (*range(200), 1000, 1_000_000)  # some languages have a form for millions
NUMBERS_A_FORM = 5


class _Text(str):
    def splitlines(self, _keepends: bool = False) -> list[str]:  # type: ignore[override]
        """For polib, which would otherwise also end a line at U+2028."""
        return self.split("\n")


def parse(name: str, text: str) -> Any:
    text = text if "\n" in text else text.replace("\r", "\n")
    check_count(name, text.count("\nmsgid ") - 1)  # the first may be the header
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
    numbers = _plural_numbers(catalogue.metadata.get("Plural-Forms", ""))
    for number, entry in enumerate((entry for entry in catalogue if not entry.obsolete), 1):
        yield from _segments(number, entry, numbers)


def _plural_numbers(rule: str) -> dict[int, list[int]]:
    """For each form, the first few n that select it. Empty if the rule can't be read."""
    stated = re.search(r"\bplural\s*=([^;]*)", rule)
    numbers: dict[int, list[int]] = {}
    try:
        select = gettext.c2py(stated[1] if stated else "")
        for n in _NUMBERS:
            numbers.setdefault(select(n), []).append(n)
    except (ValueError, ArithmeticError):
        return {}
    return {form: found[:NUMBERS_A_FORM] for form, found in numbers.items()}


def _segments(number: int, entry: Any, numbers: dict[int, list[int]]) -> Iterator[Segment]:
    places = " ".join(":".join(filter(None, place)) for place in entry.occurrences)
    extras = {"context": entry.msgctxt, "location": places, "po_flags": " ".join(entry.flags)}
    forms = forms_of(entry)
    if entry.msgid_plural and not numbers and len(forms) <= 2:  # gettext's rule where none is given
        numbers = _plural_numbers("plural=n != 1" if len(forms) == 2 else "plural=0")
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
