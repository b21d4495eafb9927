"""WMT's and NIST's SGML. It is seldom well-formed XML: an ampersand stands bare."""

import html
import re

from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.table.columns import HeaderTest
from s3e_core.formats.table.grid import Table

_OPENING = re.compile(r"<(doc|seg)\b([^<>]*)>", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*("[^"]*"|'[^']*'|\S+)""")


def read_table(file: File, _reading: Reading, _test: HeaderTest) -> Table:
    _, *parts = _OPENING.split(file.text)
    rows: list[dict[str, str]] = []
    document: dict[str, str] = {}
    for tag, attributes, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        stated = {name.lower(): text.strip("\"'") for name, text in _ATTRIBUTE.findall(attributes)}
        if tag.lower() == "doc":
            document = {"doc": stated.pop("docid", "")} | stated
            continue
        check_count(file.name, number := len(rows) + 1)
        text, *closed = re.split("(?i)</seg>", after)
        if not closed:
            raise InputError(f"Segment {number} of {file.name} has no </seg>. Add it.")
        text = _REFERENCE.sub(lambda found: html.unescape(found[0]), text.strip())
        name = f"{document.get('doc', '')}/{stated.get('id', number)}"
        rows.append(document | {"id": name, "text": text})
    return Table(rows, [])
