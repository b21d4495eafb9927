"""An XML file with some elements changed, and every other byte as it was.

A serialiser would respell quotes, attributes, entities and CDATA all through the file.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

from lxml import etree

from s3e_core.errors import InputError

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
# Only for text that a parser has accepted.
_MARKUP = re.compile(
    r"(?P<leaf><!--.*?-->|<\?.*?\?>)|<!\[CDATA\[.*?\]\]>"
    rf"""|<!(?:[^"'>\[]|{_QUOTED})*+|(?P<end></[^>]*>)|(?P<start><(?:[^"'>]++|{_QUOTED})*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"""(\s+)([^\s=]+)(\s*=\s*){_QUOTED}""")
_TAG_END = re.compile(r"\s*/?>\Z")
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_IN_VALUES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


@dataclass(slots=True)
class _Typed:
    """A node as it was parsed, and where its opening and closing tags lie in the file's text."""

    attributes: dict[str, str]
    text: str | None
    tail: str | None
    opening: tuple[int, int]
    closing: tuple[int, int]
    typed_text: str = ""
    typed_tail: str = ""


class Patch:
    """Made before the tree changes. Only `units` and the root's attributes may change."""

    def __init__(self, data: bytes, root: Any, units: Iterable[Any]) -> None:
        self._root, self._units = root, set(units)
        self._codec = _codec(data, root)
        self._text = data.decode(self._codec, "surrogateescape")
        self._typed: dict[Any, _Typed] = {}
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        wanted = {root, *(node for unit in self._units for node in unit.iter())}
        for node, opening, closing in tags(self._text, root):
            if node in wanted:
                self._typed[node] = _Typed(
                    dict(node.items()), node.text, node.tail, opening, closing
                )
        for node in (node for unit in self._units for node in unit.iter()):
            own, inner = self._typed[node], [self._typed[child] for child in node]
            ends = [*(child.opening[0] for child in inner), own.closing[0]]
            own.typed_text = self._text[own.opening[1] : ends[0]]
            for child, end in zip(inner, ends[1:], strict=True):
                child.typed_tail = self._text[child.closing[1] : end]

    def written(self) -> bytes:
        start, done = self._typed[self._root].opening
        pieces = [self._text[:start], self._opening(self._root)]
        for unit in sorted(self._units, key=lambda unit: self._typed[unit].opening):
            if (typed := self._typed[unit]).opening[0] >= done:  # or it lies within the last
                pieces += [self._text[done : typed.opening[0]], self._node(unit)]
                done = typed.closing[1]
        return "".join([*pieces, self._text[done:]]).encode(self._codec, "surrogateescape")

    def _node(self, node: Any) -> str:
        typed = self._typed.get(node)
        if not isinstance(node.tag, str):  # a comment or an instruction
            as_new = etree.tostring(node, encoding="unicode", with_tail=False)
            return self._text[slice(*typed.opening)] if typed else as_new
        parts = [self._run(node.text, *((typed.text, typed.typed_text) if typed else ()))]
        for child in node:
            own = self._typed.get(child)
            tail = self._run(child.tail, *((own.tail, own.typed_tail) if own else ()))
            parts += [self._node(child), tail]
        opening, content = self._opening(node), "".join(parts)
        if not opening.endswith("/>") and typed:
            return opening + content + self._text[slice(*typed.closing)]
        return f"{opening[:-2].rstrip()}>{content}</{_name(node)}>" if content else opening

    def _opening(self, node: Any) -> str:
        if typed := self._typed.get(node):
            tag, before = self._text[slice(*typed.opening)], typed.attributes
        else:
            outer = node.getparent().nsmap.items()
            declared = (
                f' xmlns{f":{prefix}" if prefix else ""}="{escape(uri, _IN_VALUES)}"'
                for prefix, uri in node.nsmap.items()
                if (prefix, uri) not in outer
            )
            tag, before = f"<{_name(node)}{''.join(declared)}/>", {}
        changed = {
            _attribute_name(node, name): f'"{self._encodable(escape(value, _IN_VALUES))}"'
            for name, value in node.items()
            if before.get(name) != value
        }

        def respelled(old: re.Match[str]) -> str:
            return "".join(old.groups()) + changed.pop(old[2]) if old[2] in changed else old[0]

        tag = _ATTRIBUTE.sub(respelled, tag)
        added = "".join(f" {name}={value}" for name, value in changed.items())
        return _TAG_END.sub(lambda end: added + end[0], tag)

    def _run(self, text: str | None, parsed: str | None = None, typed: str = "") -> str:
        """Text between two tags: as it was typed, or else in the manner of what was there."""
        if not text or text == parsed:
            return typed if text else ""
        fits = "]]>" not in text and "\r" not in text and self._encodable(text) == text
        if fits and typed.startswith("<![CDATA["):
            return f"<![CDATA[{text}]]>".replace("\n", self._newline)
        return self._encodable(escape(text, {"\r": "&#13;"})).replace("\n", self._newline)

    def _encodable(self, text: str) -> str:
        return text.encode(self._codec, "xmlcharrefreplace").decode(self._codec)


def _codec(data: bytes, root: Any) -> str:
    """One that leaves a byte-order mark in the text."""
    for codec in _WIDE:
        if data.startswith(("\ufeff".encode(codec), "<".encode(codec))):
            return codec
    codec = "utf-8" if data.startswith("\ufeff".encode()) else root.getroottree().docinfo.encoding
    try:
        "".encode(codec)
    except LookupError:
        raise InputError(f"{codec} can't be written. Score the file again as UTF-8.") from None
    return codec


def tags(text: str, root: Any) -> Iterator[tuple[Any, tuple[int, int], tuple[int, int]]]:
    """Each node with the spans of its two tags. One that has a single tag closes at its end."""
    nodes = root.iter()
    opened: list[tuple[Any, tuple[int, int]]] = []
    for mark in _MARKUP.finditer(text):
        if mark["end"]:
            yield *opened.pop(), mark.span()
        elif mark["start"] and not mark["start"].endswith("/>"):
            opened.append((next(nodes), mark.span()))
        elif mark["start"] or (mark["leaf"] and opened):
            yield next(nodes), mark.span(), (mark.end(), mark.end())


def _name(element: Any) -> str:
    return (f"{element.prefix}:" if element.prefix else "") + element.tag.rpartition("}")[2]


def _attribute_name(element: Any, name: str) -> str:
    if not name.startswith("{"):
        return name
    uri, _, local = name[1:].partition("}")
    prefixes = (prefix for prefix, own in element.nsmap.items() if prefix and own == uri)
    return f"{next(prefixes, 'xml')}:{local}"
