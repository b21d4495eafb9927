"""What a check reads."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from s3e_core.records.draws import Span
from s3e_core.text.languages import Pair
from s3e_core.text.markup import MARKUP, SUBWORD

ADDRESS = re.compile(
    r"\b(?:(?:https?|ftp)://|www\.)[!#-&*-;=?-~]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
    re.ASCII,
)
_MOST_SPANS = 100
_REFERENCE = re.compile(r"&#?\w+;")
_MAY_HAVE_MARKUP = re.compile(r"[<%{$]|__|:[a-z]")
_ESCAPE = re.compile(r"\\u[\da-fA-F]{4}")


class Difference(NamedTuple):
    """`fault` follows "The translation" or "The correction". No file may hold a fatal one."""

    fault: str
    source_spans: tuple[Span, ...] = ()
    translation_spans: tuple[Span, ...] = ()
    is_fatal: bool = False

    @property
    def sentence(self) -> str:
        return f"The translation {self.fault}."


class Unit(NamedTuple):
    """A source and its translation, with what their file says of them."""

    source: str
    translation: str
    pair: Pair | None = None
    plural_numbers: tuple[int, ...] = ()  # some of the n that select this form
    syntax: str = ""  # of its placeholders: gettext's flags, such as "c-format"
    max_length: int | None = None
    plural_source: str = ""  # beside a singular source; msgfmt holds every form against this one

    @property
    def languages(self) -> tuple[str, str]:
        return self.pair or ("und", "und")

    def lacks(self, kind: str, mark: str) -> Difference:
        return Difference(f"lacks the {kind} {mark}", spans_of(mark, self.source))

    def adds(self, kind: str, mark: str) -> Difference:
        return self.fault(f"has the {kind} {mark}, which the source lacks", mark)

    def fault(self, fault: str, *marks: str, is_fatal: bool = False) -> Difference:
        """One that shows at these `marks` of the translation."""
        spans = sorted(span for mark in set(marks) for span in spans_of(mark, self.translation))
        return Difference(fault, (), tuple(spans), is_fatal)


@lru_cache(maxsize=8)
def spans_of(mark: str, text: str) -> tuple[Span, ...]:
    """Only the first ones, since each copy of a mark may be a fault that points at them all."""
    spans: list[Span] = []
    start = text.find(mark) if mark else -1
    while start >= 0 and len(spans) < _MOST_SPANS:
        spans.append((start, start + len(mark)))
        start = text.find(mark, start + len(mark))
    return tuple(spans)


@lru_cache(maxsize=8)
def prose(text: str) -> str:
    """The text without its tags, placeholders, links, email addresses and escapes."""
    if _MAY_HAVE_MARKUP.search(text):
        text = MARKUP.sub(" ", text)
    if "@@" in text:
        text = re.sub(f"{SUBWORD} ", "", text)
    if "&" in text or "\\u" in text:
        text = _ESCAPE.sub(" ", _REFERENCE.sub(lambda match: html.unescape(match[0]), text))
    return ADDRESS.sub(" ", text) if has_address(text) else text


def has_address(text: str) -> bool:
    """A quick look, which spares most texts the search."""
    return "://" in text or "www." in text or "@" in text
