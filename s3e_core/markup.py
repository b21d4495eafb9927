"""Inline tags and placeholders: finding them, and keeping them away from the models."""

import re
from collections.abc import Iterable

_TAG = r"""</?(?:[A-Za-z][\w:.-]*|\d+)(?:\s+[\w:.-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>"""
# Neither "5%ige" nor "50% sind" is a placeholder.
_PRINTF = r"(?<![\d%])%(?:\d+\$|\(\w+\))?[-+#]?\d*(?:\.\d+)?l{0,2}[sdifu@](?![A-Za-z])"
_BRACES = r"\{\{\s?[\w.]+\s?\}\}|[$%]?\{[\w.]*(?::[^{}\s]*)?\}"
MARKUP = re.compile(f"{_TAG}|{_PRINTF}|{_BRACES}")


def _gap(match: re.Match[str]) -> str:
    """Paired tags may sit inside a word; anything that stands alone parts words."""
    mark = match.group()
    paired = mark.startswith("<") and not mark.endswith("/>") and mark.lower() != "<br>"
    return "" if paired else " "


def strip_markup(text: str) -> str:
    stripped, found = MARKUP.subn(_gap, text)
    return re.sub(r" +(?=[ .,])", "", stripped).strip() if found else text


def defuse(text: str, special_tokens: Iterable[str]) -> str:
    """Break up text that spells a control token, which tokenizers would otherwise obey.

    `split_special_tokens` is not enough: SentencePiece vocabularies hold `</s>` as a piece.
    """
    for token in special_tokens:
        if len(token) > 1 and token in text:
            text = text.replace(token, f"{token[0]} {token[1:]}")
    return text
