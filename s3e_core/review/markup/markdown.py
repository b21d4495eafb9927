"""Markdown's links, emphasis and code spans, as CommonMark reads them."""

import re
from functools import cache
from typing import Any, NamedTuple

from s3e_core.text import icu
from s3e_core.text.markup import MARKUP
from s3e_core.text.unit import Difference, Unit

_MAY_HAVE = re.compile(r"[*`]|\]\(|(?<![^\W_])_")
_QUOTATION = re.compile(r"(?<![\w`])`[^`'\s][^`']*'(?![^`']*`(?!\S))")  # `this', as GNU quotes


class Inline(NamedTuple):
    links: list[str]
    code: list[str]
    emphases: int
    text: str  # with each sign that marks nothing


def broken(unit: Unit) -> list[Difference]:
    """Emphasis may be dropped, and code may be put in quotation marks, but neither left in half."""
    if not _MAY_HAVE.search(unit.source):
        return []
    before, after = _read(unit.source), _read(unit.translation)
    found = [
        unit.lacks("code", f"`{code}`") for code in before.code if code not in unit.translation
    ]
    if len(after.links) < len(before.links):
        fault = "has no working link to {}. Write it as [text]({}), with no space between"
        found += [
            unit.fault(fault.format(to, to), to) for to in before.links if to not in after.links
        ]
    halves = {"`": len(after.code) < len(before.code)}
    halves |= dict.fromkeys("*_", after.emphases < before.emphases)
    return list(dict.fromkeys(found)) + [
        unit.fault(f"has a {sign} that opens or closes nothing, and so is shown as it is", sign)
        for sign, is_short in halves.items()
        if is_short and _loose(sign, after.text) > _loose(sign, before.text)
    ]


def _loose(sign: str, text: str) -> int:
    return len(re.findall(rf"(?<![^\W_])[{sign}]|[{sign}](?![^\W_])|[{sign}]{{2}}", text))


def _read(text: str) -> Inline:
    # A placeholder is a word to the parser, whatever signs it is written with.
    text = MARKUP.sub(lambda mark: mark[0] if mark[0][0] != "_" else "x", icu.as_read(text))
    tokens = _parser().parseInline(_QUOTATION.sub(" ", text))[0].children or []
    return Inline(
        [
            t.attrs.get("href", t.attrs.get("src"))
            for t in tokens
            if t.type in ("link_open", "image")
        ],
        [token.content for token in tokens if token.type == "code_inline"],
        sum(token.type in ("em_open", "strong_open") for token in tokens),
        " ".join(token.content for token in tokens if token.type == "text"),
    )


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt  # slow to import, and most strings have no Markdown

    parser = MarkdownIt("commonmark")
    parser.normalizeLink = str  # type: ignore[method-assign, assignment]
    return parser
