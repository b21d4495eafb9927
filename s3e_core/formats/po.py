"""gettext PO catalogues: one segment for each message and plural form."""

import re
import tempfile
from pathlib import Path

import polib

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.source import File, Reading, check_count
from s3e_core.records import Corpus, Segment


def read(file: File, reading: Reading) -> Corpus:
    declared = re.search(rb'"Content-Type:[^"]*charset=(?!CHARSET)([\w-]+)', file.data)
    text = file.text(reading.encoding or (declared[1].decode() if declared else None))
    check_count(file.name, text.count("\nmsgid ") - 1)  # the first may be the header
    # Through a file: given a string, polib would open it if it named a path, and cut at U+2028.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "catalogue.po")
        path.write_bytes(text.encode())
        try:
            catalogue = polib.pofile(str(path), encoding="utf-8")
        except (OSError, ValueError) as error:
            cause = str(error).replace(f"{path} ", "")
            raise InputError(f"{file.name}: {cause}. Check it with msgfmt.") from None
    entries = [entry for entry in catalogue if not entry.obsolete]
    translated = any(entry.msgstr or any(entry.msgstr_plural.values()) for entry in entries)
    segments = []
    for number, entry in enumerate(entries, 1):
        places = " ".join(":".join(filter(None, place)) for place in entry.occurrences)
        extras = {"context": entry.msgctxt, "location": places, "po_flags": " ".join(entry.flags)}
        forms = entry.msgstr_plural or {0: entry.msgstr}
        for form, target in sorted(forms.items()):
            # A language with one form uses it for every number.
            is_plural = entry.msgid_plural and (form or len(forms) == 1)
            segments.append(
                Segment(
                    id=f"{number}[{form}]" if entry.msgid_plural else str(number),
                    source=entry.msgid_plural if is_plural else entry.msgid,
                    hypothesis=target if translated else None,
                    extras={name: value for name, value in extras.items() if value},
                )
            )
    header, notes = catalogue.metadata, []
    pair = xml.stated_pair(header.get("X-Source-Language", "en"), header.get("Language"))
    if pair and not reading.pair and "X-Source-Language" not in header:
        notes.append(
            "The source is taken to be English, as is usual for gettext; --pair overrides."
        )
    if obsolete := len(catalogue) - len(entries):
        notes.append(f"{obsolete} obsolete message(s) were passed over.")
    return Corpus(segments=tuple(segments), pair=reading.pair or pair, notes=tuple(notes))
