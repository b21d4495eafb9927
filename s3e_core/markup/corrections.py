"""Whether a correction's tags are sound: the source's own, once each, and properly nested."""

import re
from collections import Counter
from typing import NamedTuple

from s3e_core.errors import InputError
from s3e_core.markup import MARKUP

_NAME = re.compile(r"</?([\w:.-]+)")
_ID = re.compile(r'\sid="[^"]*"')
UNPLACED = "The source's placeholders or tags are still to be placed."
_NEVER_CLOSED = {"br", "hr", "img", "input", "wbr"}


class Tag(NamedTuple):
    """`shown` leaves out all attributes but the id, since a link or a title may be translated."""

    name: str
    shown: str

    @property
    def closes(self) -> bool:
        return self.shown.startswith("</")

    @property
    def opens(self) -> bool:
        return not (self.closes or self.shown.endswith("/>"))


def require_same_tags(source: str, correction: str, translation: str | None = None) -> None:
    """Refuse doubled, unclosed, crossed, missing or unknown tags, naming the first.

    In place of the source's tags, the correction may keep those of the `translation` it corrects.
    """
    texts = [_tags(text) for text in (source, translation or source, correction)]
    # With no closing tag anywhere, <Enter> is a word.
    closed = {tag.name for tags in texts for tag in tags if tag.closes}
    wanted, held, found = (
        [tag for tag in tags if not tag.opens or tag.name in closed or _ID.search(tag.shown)]
        for tags in texts
    )
    counts, allowed = Counter(found), Counter(wanted)
    for tag, count in counts.items():
        is_limited = tag in allowed or _ID.search(tag.shown)
        if is_limited and not tag.closes and count > max(allowed[tag], 1):
            raise InputError(f"The correction has {tag.shown} {count} times. Remove the extra one.")
    # A sentence cut from a paragraph may open a tag that the next sentence closes.
    if (fault := _nesting_fault(found)) and fault != _nesting_fault(wanted):
        raise InputError(f"The correction {fault}.")
    if counts != Counter(held):
        faults = [f"lacks {tag.shown}" for tag in allowed - counts if not tag.closes]
        faults += [f"adds {tag.shown}" for tag in counts - allowed if _ID.search(tag.shown)]
        if faults:
            raise InputError(f"The correction {' and '.join(faults)}. Keep the source's tags.")


def lacks_markup(source: str, text: str) -> bool:
    """As a model's own translation does, since tags and placeholders are hidden from it."""
    return bool(MARKUP.search(source)) and not MARKUP.search(text)


def _tags(text: str) -> list[Tag]:
    tags = []
    for mark in (match.group() for match in MARKUP.finditer(text)):
        if mark.endswith(">") and (start := _NAME.match(mark)):
            alone = mark.endswith("/>") or start[1].lower() in _NEVER_CLOSED
            label = "".join(_ID.findall(mark))
            tags.append(Tag(start[1], start[0] + label + ("/>" if alone else ">")))
    return tags


def _nesting_fault(tags: list[Tag]) -> str | None:
    pending: list[Tag] = []
    for at, tag in enumerate(tags):
        if tag.opens:
            pending.append(tag)
        elif tag.closes:
            if all(opened.name != tag.name for opened in pending):
                return f"has {tag.shown}, which closes nothing. Open it first, or remove it"
            if (inner := pending.pop()).name != tag.name:
                if Tag(inner.name, f"</{inner.name}>") not in tags[at:]:
                    return _unclosed(inner)
                return f"crosses its tags: {tag.shown} comes before {inner.shown} is closed"
    return _unclosed(pending[-1]) if pending else None


def _unclosed(tag: Tag) -> str:
    return f"never closes {tag.shown}. Add </{tag.name}>"
