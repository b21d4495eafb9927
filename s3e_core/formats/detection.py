"""Which format a file is in."""

import re

import webencodings

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.catalog import TSV, Format, readers
from s3e_core.formats.file import File

_OTHER_XML = {"TS": "a Qt Linguist file", "martif": "a TBX term base", "tbx": "a TBX term base"}
_START_BYTES = 2**17  # fairseq first logs all its settings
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
    is_known = name in readers().by_root or name in _OTHER_XML
    return name if is_declared or wraps_lines or is_known else None


def format_of(file: File) -> Format | None:
    """XML goes by its root element, and all else by its suffix or its sign. None is plain text."""
    kind, by_root = readers().by_suffix.get(file.suffix), readers().by_root
    if kind is None or kind is TSV:  # which an engine's output passes for
        start, _ = webencodings.decode(file.data[:_START_BYTES], "utf-8")
        signed = (each for each in readers().formats if each.sign and re.search(each.sign, start))
        kind = next(signed, kind)
    if kind and kind.name == "sgml":
        return kind
    if (root := xml_root(file)) is None and not (kind and kind.roots):
        return kind
    root = root or xml.local_name(xml.parse(file))  # in another encoding, or else broken
    if root not in by_root:
        labels = ", ".join(each.label for each in by_root.values())
        raise InputError(
            f"{file.name} is {_OTHER_XML.get(root, 'XML')} that starts with <{root}>. Of XML, only "
            f"these are read: {labels}. Export it as one of those."
        )
    return by_root[root]
