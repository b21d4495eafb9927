"""XML with no entity expansion and no network."""

import io
import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats.file import File, check_count

LANG = "{http://www.w3.org/XML/1998/namespace}lang"
ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# CAT tools write these faults, and open them. Recovery from any other would lose text.
_HARMLESS = {"NS_ERR_UNDEFINED_NAMESPACE", "WAR_NS_URI", "DTD_ID_REDEFINED", "DTD_XMLID_VALUE"}


def parse(file: File, *units: str) -> Any:
    """The root element. The encoding is the one that the file declares.

    Elements named in `units` count towards the limit on segments as they are met.
    """
    # huge_tree, since Trados embeds the whole original document in one text node.
    events = etree.iterparse(
        io.BytesIO(file.data),
        ("start", "end"),
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        strip_cdata=False,
        huge_tree=True,
        recover=True,
    )
    depth = count = 0
    try:
        for event, element in events:
            if depth == 0 and (dtd := element.getroottree().docinfo.internalDTD) and dtd.entities():
                raise _entities(file)
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                limits.enforce(depth, limits.NESTING, f"The nesting of {file.name}", "Flatten it.")
            if event == "end" and local_name(element) in units:
                check_count(file.name, count := count + 1)
    except etree.XMLSyntaxError as error:
        raise _malformed(file, error.msg) from None
    for entry in events.error_log.filter_from_errors():
        if entry.type_name not in _HARMLESS:
            raise _malformed(file, f"{entry.message}, line {entry.line}")
    if events.root is None:
        raise _malformed(file, "it has no elements")
    if next(events.root.iter(etree.Entity), None) is not None:
        raise _entities(file)
    return events.root


def sibling(beside: Any, name: str, text: str | None = None) -> Any:
    """A new element in the namespace of `beside`. Characters that XML lacks become spaces."""
    element = beside.makeelement(etree.QName(etree.QName(beside).namespace, name).text)
    element.text = text and ILLEGAL.sub(" ", text)
    return element


def _malformed(file: File, cause: str) -> InputError:
    return InputError(
        f"{file.name} is not well-formed XML: {cause}. Export it again, or correct it."
    )


def _entities(file: File) -> InputError:
    return InputError(
        f"{file.name} uses XML entities of its own, which are never expanded. Write their text out."
    )


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def notes(elements: Iterable[Any]) -> str:
    """Their texts, one a line."""
    return "\n".join(filter(None, ("".join(each.itertext()).strip() for each in elements)))
