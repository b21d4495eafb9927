"""Reading ICU MessageFormat: messages that choose their wording by a number or a gender."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pyicumessageformat import Parser

Argument = dict[str, Any]
Nodes = list[str | Argument]

_CHOICE = re.compile(r"\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,")


def is_message(text: str) -> bool:
    return "{" in text and bool(_CHOICE.search(text)) and bool(_by_either(text))


def as_read(text: str) -> str:
    """The wording of the general case, since languages differ in how many cases they have."""
    return _general(_by_either(text)) if is_message(text) else text


def _by_either(text: str) -> Nodes:
    return parsed(text) or parsed(text, is_flutter=True) or []


@lru_cache(maxsize=8)
def parsed(text: str, is_flutter: bool = False) -> Nodes | None:
    """To Flutter, an apostrophe quotes nothing, and # prints no number."""
    try:
        return Parser().parse(text.replace("'", "''").replace("#", "＃") if is_flutter else text)
    except (SyntaxError, ValueError):  # the parser leaves an offset of "-" to int()
        return None


def arguments(nodes: Nodes) -> Iterator[Argument]:
    """Those in every case too. A plural's # is an argument with the plural's name."""
    for node in nodes:
        if isinstance(node, dict):
            yield node
            for branch in node.get("options", {}).values():
                yield from arguments(branch)


def _general(nodes: Nodes) -> str:
    return "".join(
        node if isinstance(node, str) else _general(node.get("options", {}).get("other", [" "]))
        for node in nodes
    )
