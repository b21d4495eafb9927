"""ICU MessageFormat: messages that choose their wording by a number or a gender."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pyicumessageformat import Parser

from s3e_core.markup.unit import Difference, Unit

Nodes = list[Any]  # text, or an argument as a dict

_CHOICE = re.compile(r"\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,")
_CATEGORY = re.compile(r"zero|one|two|few|many|other|=\d+")


def is_message(text: str) -> bool:
    return "{" in text and bool(_CHOICE.search(text)) and _parsed(text) is not None


def as_read(text: str) -> str:
    """The wording of the general case, since languages differ in how many cases they have."""
    return _general(_parsed(text) or []) if is_message(text) else text


def broken(unit: Unit) -> list[Difference]:
    """How a translation departs from the arguments of its source, where either `is_message`."""
    nodes = _parsed(unit.translation)
    if nodes is None:
        fault = "is not a valid ICU message. Keep its braces, and the words plural, select, one"
        return [Difference(f"{fault} and other, as they are", is_fatal=True)]
    before, after = list(_arguments(_parsed(unit.source) or [])), list(_arguments(nodes))
    names = [dict.fromkeys(node["name"] for node in side) for side in (before, after)]
    # A language with no plural or gender may do without an argument that only chooses a case.
    found = [unit.lacks("argument", f"{{{name}}}") for name in sorted(_shown(before) - {*names[1]})]
    found += [unit.adds("argument", f"{{{name}}}") for name in names[1] if name not in names[0]]
    if not found:
        shown = _shown(before) - _shown(after)
        found += [unit.lacks("value of", f"{{{name}}}") for name in sorted(shown)]
    cases = {n["name"]: n["options"] for n in before if n.get("type") == "select"}
    for node in after:
        for case in node.get("options", ()):
            if node["type"] != "select" and not _CATEGORY.fullmatch(case):
                fault = f"has '{case}', which is no plural category of ICU, such as one or other"
                found.append(unit.fault(fault, case))
        if node.get("type") == "select" and node["name"] in cases:
            # A language may need fewer cases, or more. One in place of another was translated.
            lost = [case for case in cases[node["name"]] if case not in node["options"]]
            if lost and set(node["options"]) - set(cases[node["name"]]):
                found += [unit.lacks("case", f"'{case}' of {{{node['name']}}}") for case in lost]
    return list(dict.fromkeys(found))


@lru_cache(maxsize=8)
def _parsed(text: str) -> Nodes | None:
    try:
        return Parser().parse(text)
    except SyntaxError:
        return None


def _arguments(nodes: Nodes) -> Iterator[dict[str, Any]]:
    for node in nodes:
        if isinstance(node, dict):
            yield node
            for branch in node.get("options", {}).values():
                yield from _arguments(branch)


def _shown(arguments: list[dict[str, Any]]) -> set[str]:
    """The arguments whose value is printed, and doesn't only choose a case."""
    return {node["name"] for node in arguments if "options" not in node}


def _general(nodes: Nodes) -> str:
    return "".join(
        node if isinstance(node, str) else _general(node.get("options", {}).get("other", [" "]))
        for node in nodes
    )
