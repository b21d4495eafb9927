"""What a check reads."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from s3e_core.languages import Pair
from s3e_core.markup import MARKUP

ADDRESS = re.compile(
    r"\b(?:(?:https?|ftp)://|www\.)[!#-&*-;=?-~]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
    re.ASCII,
)
_REFERENCE = re.compile(r"&#?\w+;")
_ESCAPE = re.compile(r"\\u[\da-fA-F]{4}")


class Unit(NamedTuple):
    """A source and its translation. `plural_numbers` are some of the n that select this form."""

    source: str
    translation: str
    pair: Pair | None = None
    plural_numbers: tuple[int, ...] = ()

    @property
    def languages(self) -> tuple[str, str]:
        return self.pair or ("und", "und")


@lru_cache(maxsize=8)
def prose(text: str) -> str:
    """The text without its tags, placeholders, links, email addresses and escapes."""
    if "<" in text or "%" in text or "{" in text or "$" in text:
        text = MARKUP.sub(" ", text)
    if "&" in text or "\\u" in text:
        text = _ESCAPE.sub(" ", _REFERENCE.sub(lambda match: html.unescape(match[0]), text))
    return ADDRESS.sub(" ", text) if has_address(text) else text


def has_address(text: str) -> bool:
    """A quick look, which spares most texts the search."""
    return "://" in text or "www." in text or "@" in text


def lacks(what: str) -> str:
    return f"The translation lacks {what}."


def adds(what: str) -> str:
    return f"The translation has {what}, which the source lacks."
