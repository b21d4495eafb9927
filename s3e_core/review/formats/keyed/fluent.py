"""Mozilla's Fluent files. A text is its pattern as typed, placeables and all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent
from typing import Any

from fluent.syntax import ast, parse

from s3e_core.errors import InputError
from s3e_core.formats.file import check_count
from s3e_core.review.formats.keyed.dialect import (
    CATEGORIES,
    UNTRANSLATABLE,
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
    appended,
)
from s3e_core.review.formats.writing import spliced

_INDENT = "    "
_ENTRY = re.compile(r"^[-a-zA-Z]", re.MULTILINE)


def _messages(side: Side) -> dict[str, Any]:
    if "\r" in side.text.strip() and "\n" not in side.text:
        raise side.broken(0, "ends in a bare CR, which is no line end in Fluent")
    for count, _ in enumerate(_ENTRY.finditer(side.text), 1):  # the parser can't be stopped
        check_count(side.file.name, count)
    try:
        body = parse(side.text).body
    except RecursionError:
        raise InputError(f"{side.file.name} has braces nested too deeply.") from None
    messages: dict[str, Any] = {}
    repeated = []
    for node in body:
        if isinstance(node, ast.Junk) and node.span:
            raise side.broken(
                node.span.start, f"is no valid Fluent ({node.annotations[0].message})"
            )
        if isinstance(node, ast.Message | ast.Term):
            name = "-" * isinstance(node, ast.Term) + node.id.name
            repeated += [name] * (messages.setdefault(name, node) is not node)
    side.note_repeated(repeated, "first")
    return messages


def _patterns(side: Side) -> dict[tuple[Any, ...], KeyedText]:
    """Each value and attribute as one entry. A term's attributes are its language's grammar."""
    found = {}
    for name, node in _messages(side).items():
        parts: list[tuple[Any, Any]] = [((name,), node.value)] * bool(node.value)
        parts += [((name, a.id.name), a.value) for a in node.attributes if name[0] != "-"]
        for path, pattern in parts:
            note = node.comment.content if node.comment else ""
            skip = UNTRANSLATABLE if path[1:] == ("style",) else None
            found[path] = KeyedText(path, _typed(side, pattern), pattern, note, skip, group=name)
    return found


def _span(side: Side, pattern: Any) -> tuple[int, int]:
    start, end = pattern.span.start, pattern.span.end
    return start, start + len(side.text[start:end].rstrip(" \r\n"))


def _typed(side: Side, pattern: Any) -> str:
    typed = side.text[slice(*_span(side, pattern))].replace("\r\n", "\n")
    first, newline, rest = typed.partition("\n")
    return dedent(typed) if first.startswith(" ") else first + newline + dedent(rest)


def _variants(side: Side, entry: KeyedText) -> Iterator[KeyedText | None]:
    """Those of a pattern that is just a choice, the default last. None for a choice amid text."""
    elements = entry.place.elements
    choices = [
        element.expression
        for element in elements
        if isinstance(getattr(element, "expression", None), ast.SelectExpression)
    ]
    if not choices or len(elements) > 1:
        yield None if choices else entry
        return
    for variant in sorted(choices[0].variants, key=lambda variant: variant.default):
        key = variant.key.name if isinstance(variant.key, ast.Identifier) else variant.key.value
        text, path = _typed(side, variant.value), (*entry.variant, key)
        is_form = key in CATEGORIES or key.isdigit()
        inner = replace(entry, text=text, place=variant.value, variant=path)
        yield from _variants(side, replace(inner, plural="optional" * is_form))


def _entries(source: Side, target: Side) -> BothSides:
    """A choice is cut into its variants only if both sides can be. A missing one is added whole."""
    ours, theirs = _patterns(source), _patterns(target)
    found: BothSides = [], []
    for name, entry in ours.items():
        held = theirs.pop(name, None)
        cut: Any = [
            list(_variants(source, entry)),
            list(_variants(target, held)) if held else [None],
        ]
        parts: Any = cut if all(map(all, cut)) else [[entry], [held]]
        for side, own in zip(found, parts, strict=True):
            side.extend(filter(None, own))
    return source.listed(found[0]), target.listed([*found[1], *theirs.values()])


def _indented(text: str, depth: int) -> str:
    """To follow `=` or a variant's key. Several lines start on the next, unless they can't."""
    first, *rest = text.strip().replace("\r\n", "\n").split("\n")
    lines = "".join("\n" + (line and _INDENT * depth + line) for line in rest)
    if rest and first[0] not in "[*.":
        return f"\n{_INDENT * depth}{first}{lines}"
    return " " + (first or '{ "" }') + lines


def _check(change: Change) -> None:
    typed = _indented(change.text, 2)
    for message in (f"a ={typed}", f"a = {{ $a ->\n *[a]{typed}\n }}"):
        try:
            body: Any = parse(message).body
        except RecursionError:
            raise ValueError("its braces are nested too deeply") from None
        if len(body) > 1 or isinstance(body[0], ast.Junk) or body[0].attributes:
            raise ValueError(
                'it is no valid Fluent. Write a brace as { "{" }, and start no line with [, * or .'
            )
    if len(body[0].value.elements[0].expression.variants) > 1:
        raise ValueError("a line that starts with [ would begin another variant")


def _written(_source: Side, target: Side, changes: Sequence[Change]) -> str:
    text, messages = target.text, _messages(target)
    splices = []
    added: dict[str, str] = {}
    for entry, held, new in changes:
        name, *attribute = map(str, entry.name)
        typed = _indented(new, 1 + len(attribute) + 2 * len(entry.variant))
        typed = typed if held or not attribute else f"\n{_INDENT}.{attribute[0]} ={typed}"
        if held:
            start, end = _span(target, held.place)
            after_key = len(text[:start].rstrip(" \r\n"))
            is_inline = typed[0] == " " and text[after_key:start].strip(" ") == ""
            splices.append((start, end, typed[1:]) if is_inline else (after_key, end, typed))
        elif (node := messages.get(name)) is None:
            added[name] = added.get(name, f"{name} =") + typed
        else:
            last = node.attributes[-1].value if node.attributes else node.value
            at = _span(target, last)[1] if attribute else text.index("=", node.id.span.end) + 1
            splices.append((at, at, typed))
    return spliced(text, [*splices, appended(text, "".join(f"{m}\n" for m in added.values()))])


DIALECT = Dialect(_entries, _written, _check)
