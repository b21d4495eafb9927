"""Android's string resources: strings, plurals and arrays."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from s3e_core.formats import xml
from s3e_core.formats.file import File
from s3e_core.records.draws import Span
from s3e_core.review.formats.keyed.dialect import (
    UNTRANSLATABLE,
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
    joined_surrogates,
)
from s3e_core.review.formats.patch import tags
from s3e_core.review.formats.writing import Splice, spliced
from s3e_core.review.markup.directives import STRING_FORMAT

_EMPTY = '<?xml version="1.0" encoding="utf-8"?>\n<resources>\n</resources>\n'
_UNITS = ("string", "item")
_REFERENCE = re.compile(r"\s*[@?][*+]?[\w.:/]+\s*")
_SPECIAL = re.compile(r'\\u([\da-fA-F]{4})|\\(.)|(")|([ \t\r\n]+)|\x27', re.DOTALL)
_IGNORE = "{http://schemas.android.com/tools}ignore"
_LETTERS = {"n": "\n", "t": "\t"}
_ESCAPES = str.maketrans({c: f"\\{c}" for c in "\\'\""} | {"\n": r"\n", "\t": r"\t", "\r": ""})
_SPACE = "\0"  # one that Android would join with its neighbours, or trim


class _Place(NamedTuple):
    element: Any
    tags: dict[Any, tuple[Span, Span]]  # of every node in the file
    text: str  # of the file

    def opening(self, element: Any) -> str:
        tag = self.text[slice(*self.tags[element][0])].replace("\r\n", "\n")
        return re.sub(r"\s*/>\Z", ">", tag)


def _root(side: Side) -> _Place:
    data, text = (side.file.data, side.text) if side.text.strip() else (_EMPTY.encode(), _EMPTY)
    root = xml.parse(File(side.file.name, data), *_UNITS)
    if root.tag != "resources":
        raise side.broken(0, "does not start <resources>, as Android's strings do")
    return _Place(root, {node: (a, b) for node, a, b in tags(text, root)}, text)


def _name(element: Any) -> str:
    return element.get("name", "") + (f"@{p}" if (p := element.get("product")) else "")


def _comment(element: Any) -> str:
    """The comments right above it. One that ends the line before belongs to that line."""
    notes = []
    for node in element.itersiblings(preceding=True):
        before = node.getprevious()
        is_trailing = before is not None and "\n" not in (before.tail or "")
        if node.tag is not etree.Comment or is_trailing or (node.tail or "").count("\n") > 1:
            break
        notes.append(" ".join((node.text or "").split()))
    return "\n".join(reversed(notes))


def _elements(root: Any) -> Iterator[Any]:
    found = root.iterchildren("string", "plurals", "string-array", "item")
    return (each for each in found if each.tag != "item" or each.get("type") == "string")


@lru_cache(maxsize=256)
def _resources(name: str, data: bytes) -> frozenset[str]:
    """Each is named as an entry's `group` is."""
    found = _elements(xml.parse(File(name, data), *_UNITS)) if data.strip() else ()
    return frozenset(f"{e.tag.replace('item', 'string')}/{_name(e)}" for e in found)


def merged(
    source: File, target: File, sources: Sequence[File], targets: Sequence[File]
) -> dict[str, Any]:
    """The options for a pair of files among those of two folders, each of which Android merges.

    A translation is read where it lies, and one that is lacking beside its source's namesake.
    """
    own, held = (_resources(file.name, file.data) for file in (source, target))
    others = [_resources(file.name, file.data) for file in targets]
    is_namesake = PurePath(source.name).name == PurePath(target.name).name
    options = {
        "elsewhere": sorted((own & frozenset().union(*others) if is_namesake else own) - held),
        "more_sources": {
            file.name: etree.tostring(xml.parse(file, *_UNITS), encoding="unicode")
            for file in sources
            if _resources(file.name, file.data) & (held - own)
        },
    }
    return {name: value for name, value in options.items() if value}


def _entries(source: Side, target: Side) -> BothSides:
    def resource(entry: KeyedText) -> str:
        return entry.group or f"string/{entry.name[0]}"

    theirs = target.listed(_scan(target, "MissingQuantity"))
    elsewhere, held = set(source.options.get("elsewhere", ())), set(map(resource, theirs))
    ours = source.listed(_scan(source, "MissingTranslation"))
    ours = [entry for entry in ours if resource(entry) not in elsewhere]
    for name, text in source.options.get("more_sources", {}).items():
        other = replace(source, file=File(name, text.encode()), text=text)
        ours += (entry for entry in _scan(other) if resource(entry) in held)
    return ours, theirs


def _scan(side: Side, warning: str = "all") -> Iterator[KeyedText]:
    """What is missing may be so where tools:ignore turns off this `warning` of Android's lint."""
    root = _root(side)
    for element in _elements(root.element):
        ignored = ",".join(each.get(_IGNORE, "") for each in (root.element, element))
        name, is_group = _name(element), element.tag in ("plurals", "string-array")
        is_fixed = element.get("translatable") == "false"
        is_fixed |= PurePath(side.file.name).name.startswith("donottranslate")
        for index, item in enumerate(element.findall("item") if is_group else [element]):
            place, is_plural = root._replace(element=item), element.tag == "plurals"
            is_reference = not len(item) and _REFERENCE.fullmatch(item.text or "")
            text, is_unescaped = _text(place, side.is_first_edition)
            yield KeyedText(
                (name, index) if element.tag == "string-array" else (name,),
                text,
                place,
                "\n".join(filter(None, map(_comment, dict.fromkeys((element, item))))),
                UNTRANSLATABLE if is_fixed else "a reference" if is_reference else None,
                variant=(item.get("quantity", ""),) * is_plural,
                plural="cardinal" * is_plural,
                joint=":" * is_plural,  # a string may have the same name
                group=f"{element.tag}/{name}" * is_group,
                syntax=STRING_FORMAT,
                may_lack=not {warning, "all"}.isdisjoint(map(str.strip, ignored.split(","))),
                is_unescaped=is_unescaped,
            )


def _text(place: _Place, keeps_every_tag: bool) -> tuple[str, bool]:
    """As aapt2 reads it, and whether it has a bare apostrophe.

    Only within quotes is that allowed, and is white space kept. A tag ends the quotes, but for
    one with a namespace, such as xliff:g, which is left out.
    """
    is_quoted = is_unescaped = False

    def meant(match: re.Match[str]) -> str:
        nonlocal is_quoted, is_unescaped
        code, escaped, quote, space = match.groups()
        is_quoted ^= bool(quote)
        if code or escaped:
            return chr(int(code, 16)) if code else _LETTERS.get(escaped, escaped)
        if not (quote or space):
            is_unescaped |= not is_quoted
            return match[0]
        return "" if quote else space if is_quoted else _SPACE

    def content(element: Any) -> Iterator[str]:
        nonlocal is_quoted
        yield _SPECIAL.sub(meant, element.text or "")
        for child in element:
            if isinstance(child.tag, str) and child.tag.startswith("{") and not keeps_every_tag:
                yield from content(child)
            elif isinstance(child.tag, str):
                opening, closing = (place.text[slice(*span)] for span in place.tags[child])
                is_quoted = False
                yield from (" ".join(opening.split()), *content(child), closing)
                is_quoted = False
            yield _SPECIAL.sub(meant, child.tail or "")

    text = re.sub(f"{_SPACE}+", " ", "".join(content(place.element)).strip(_SPACE))
    return joined_surrogates(text), is_unescaped


def _typed(change: Change, is_unicode: bool = True) -> str:
    """Tags are elements where the source's or the old text's are. Any other is text."""
    entry, held, text = change
    places = [each.place for each in (held, entry) if each]
    if text == entry.text and entry.skip == "a reference":
        return text
    elements = [node for place in places for node in place.element.iterdescendants(etree.Element)]
    names = {(f"{n.prefix}:" if n.prefix else "") + xml.local_name(n) for n in elements}
    tag = rf"(</?(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?:\s[^<>]*)?/?>)"
    start = places[0].tags[places[0].element][0][1]
    is_cdata = not names and "]]>" not in text and places[0].text[start:].lstrip()[:3] == "<!["
    pieces = re.split(tag, text)
    for at in range(0, len(pieces), 2):
        piece = pieces[at].translate(_ESCAPES)
        piece = re.sub(
            "(?<= ) " + "|^ " * (at == 0) + "| $" * (at == len(pieces) - 1), r"\\u0020", piece
        )
        piece = re.sub("^[@?]", r"\\\g<0>", piece) if at == 0 else piece
        pieces[at] = piece if is_cdata else escape(piece)
    typed = "".join(pieces)
    if not is_unicode:
        return (escape(typed) if is_cdata else typed).encode("ascii", "xmlcharrefreplace").decode()
    return f"<![CDATA[{typed}]]>" if is_cdata else typed


def _namespaces(changes: Sequence[Change]) -> dict[str, str]:
    entries = (entry for change in changes for entry in change[:2] if entry)
    nodes = (node for entry in entries for node in entry.place.element.iter(etree.Element))
    return {prefix: uri for node in nodes for prefix, uri in node.nsmap.items() if prefix}


def _declared(namespaces: dict[str, str]) -> str:
    return "".join(f" xmlns:{prefix}={quoteattr(uri)}" for prefix, uri in namespaces.items())


def _check(change: Change) -> None:
    try:
        etree.fromstring(f"<string{_declared(_namespaces([change]))}>{_typed(change)}</string>")
    except etree.XMLSyntaxError:
        raise ValueError("a tag is unclosed or crossed, or it has a control character") from None


def _within(root: _Place, element: Any, content: str, keep: bool) -> Splice:
    """`content` in place of the element's own, or else after it."""
    (start, inner), (closing, end) = root.tags[element]
    if closing == end:
        return start, end, f"{root.opening(element)}{content}</{element.tag}>"
    at = len(root.text[:closing].rstrip())
    return (at, at, content) if keep else (inner, closing, content)


def _written(_source: Side, target: Side, changes: Sequence[Change]) -> str:
    root = _root(target)
    roots = (root.element, changes[0].source.place.element.getroottree().getroot())
    indent = next(filter(None, ((each.text or "").rpartition("\n")[2] for each in roots)), "    ")
    groups = {f"{node.tag}/{_name(node)}": node for node in root.element.iterchildren("*")}
    splices, parents, added = [], {}, ""
    items: dict[str, str] = defaultdict(str)
    for change in changes:
        entry, held, typed = *change[:2], _typed(change, target.is_unicode)
        like = entry.place
        if held:
            splices.append(_within(held.place, held.place.element, typed, keep=False))
        elif entry.group:
            quantity = f" quantity={quoteattr(entry.variant[0])}" if entry.variant else ""
            items[entry.group] += f"\n{indent * 2}<item{quantity}>{typed}</item>"
            parents[entry.group] = like.opening(like.element.getparent())
        else:
            added += f"\n{indent}{like.opening(like.element)}{typed}</{like.element.tag}>"
    for group, own in items.items():
        if group in groups:
            splices.append(_within(root, groups[group], own, keep=True))
        else:
            added += f"\n{indent}{parents[group]}{own}\n{indent}</{group.partition('/')[0]}>"
    splices += [_within(root, root.element, added, keep=True)] * bool(added)
    new, text = "".join(splice[2] for splice in splices), spliced(root.text, splices)
    wanted = {p: uri for p, uri in _namespaces(changes).items() if f"{p}:" in new}
    lacking = {p: uri for p, uri in wanted.items() if p not in root.element.nsmap}
    at = root.tags[root.element][0][0] + len("<resources")
    return text[:at] + _declared(lacking) + text[at:]


def _encoding(file: File) -> str:
    return xml.parse(file, *_UNITS).getroottree().docinfo.encoding


DIALECT = Dialect(_entries, _written, _check, escapes=True, encoding=_encoding)
