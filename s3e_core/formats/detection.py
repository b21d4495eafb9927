"""Which format a file is in."""

import json
import re

import webencodings

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.catalog import FORMATS, ROOTS, SUFFIXES, Format
from s3e_core.formats.file import File, Reading
from s3e_core.formats.jsonl.read import key_of_rows
from s3e_core.formats.table.columns import language_of, names_roles
from s3e_core.review.formats.keyed.jsontext import uncommented

_OTHER_XML = {"TS": "a Qt Linguist file", "martif": "a TBX term base", "tbx": "a TBX term base"}
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[.*?\])*+>)*+"
_ROOT = re.compile(rf"({_PROLOGUE})<((?:[\w.-]+:)?([\w.-]+))[\s/>]", re.DOTALL)


def xml_root(file: File) -> str | None:
    """The name of the root element. Lines of text that merely start with a tag have none."""
    start, _ = webencodings.decode(file.data[:200], "utf-8")
    if not start.lstrip().startswith("<"):
        return None
    text, _ = webencodings.decode(file.data, "utf-8")
    if not (match := _ROOT.match(text)):
        return None
    prologue, tag, name = match.groups()
    is_declared = "<?xml" in prologue or "<!DOCTYPE" in prologue
    first_line = text[match.end() :].strip().partition("\n")[0]
    wraps_lines = text.rstrip().endswith(f"</{tag}>") and f"</{tag}>" not in first_line
    return name if is_declared or wraps_lines or name in (*ROOTS, *_OTHER_XML) else None


def format_of(file: File) -> Format | None:
    """XML goes by its root element, and all else by its suffix. None is plain text."""
    kind = SUFFIXES.get(file.suffix)
    if (root := xml_root(file)) is None and not (kind and kind.roots):
        return kind
    root = root or xml.local_name(xml.parse(file))  # in another encoding, or else broken
    if root not in ROOTS:
        raise InputError(
            f"{file.name} is {_OTHER_XML.get(root, 'XML')} that starts with <{root}>. Of XML, only "
            "XLIFF, TMX, Android's strings and WMT's test sets are read. Export it as one of those."
        )
    return ROOTS[root]


def keyed_format(file: File, reading: Reading, is_paired: bool) -> Format | None:
    """`is_paired` if another language's file comes with it, so that it can't be a table."""
    if file.suffix != ".json":
        is_empty_xml = file.suffix == ".xml" and not file.data
        root = "resources" if is_empty_xml else xml_root(file)
        kind = ROOTS.get(root) if root else SUFFIXES.get(file.suffix)
        return kind if kind and kind.keyed and not kind.read else None
    text = uncommented(webencodings.decode(file.data, "utf-8")[0]).strip()
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return FORMATS["json"] if is_paired else None  # either reader names the fault
    if end < len(text) or not isinstance(value, dict):
        return None
    is_table = reading.columns or reading.systems or key_of_rows(value)
    is_row = names_roles(reading)(list(value)) or all(map(language_of, value))
    return FORMATS["json"] if is_paired or not (is_table or is_row) else None
