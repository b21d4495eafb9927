"""Inline tags of HTML, XML and XLIFF, and the links in and between them."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from lxml.html.defs import tags as HTML_TAGS

from s3e_core.markup import PHRASE, PRINTF, TAG, icu
from s3e_core.markup.unit import ADDRESS, Unit, adds, has_address, lacks

_TAG = re.compile(f"{TAG}|{PHRASE}")
_NAME = re.compile(r"[<{]/?([^\s/>}]+)")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)=("[^"]*"|'[^']*'|[^\s>]+)""")
# HTML's translatable attributes, ARIA's, and those that name the text's language or direction.
_TRANSLATABLE = re.compile(
    "abbr|alt|content|download|label|placeholder|summary|title|value|accesskey|dir|(xml:|href)?lang"
    "|aria-(label|description|placeholder|roledescription|valuetext)"
)
_WORD = re.compile(r"<[^\W\d][\w-]*>")
_LINKS = ("href", "src")
_ORDINAL = re.compile(r"(?<=\d)<sup>[^\W\d]{1,4}</sup>")  # few languages raise the ending
_ANNOTATION = re.compile("</?(mrk|sm|em id)")  # a translator's tool may add these


class Tag(NamedTuple):
    """What must stay the same in a tag."""

    name: str
    closes: bool
    attributes: frozenset[tuple[str, str]]


def broken(unit: Unit) -> list[str]:
    before, after = _tags(unit.source), _tags(unit.translation)
    found = _differences(unit)
    if found:
        return [] if _are_words(unit) else found
    mark = not _misplaced(before) and _misplaced(after)
    return [f"The tag {mark} is out of order in the translation."] if mark else []


def adapted(unit: Unit) -> list[str]:
    """A link may lead to the translated page, and <file> or <Enter> may be a word."""
    kept = set(_links(unit.translation))
    found = [lacks(f"the link {to}") for to in dict.fromkeys(_links(unit.source)) if to not in kept]
    if (differences := _differences(unit)) and _are_words(unit):
        found.append(" ".join([*differences, "That may be right, if it is a word in brackets."]))
    return found


def _differences(unit: Unit) -> list[str]:
    before, after = _tags(unit.source), _tags(unit.translation)
    found = [lacks(f"the tag {mark}") for mark in _lost(before, after)]
    found += [adds(f"the tag {mark}") for mark in _lost(after, before)]
    return list(dict.fromkeys(found))


def _links(text: str) -> list[str]:
    marks = _TAG.findall(text) if "<" in text else []
    links = [value for mark in marks for name, value in _attributes(mark) if name in _LINKS]
    return links + (ADDRESS.findall(_TAG.sub(" ", text)) if has_address(text) else [])


@lru_cache(maxsize=8)
def _tags(text: str) -> list[tuple[Tag, str]]:
    """Each tag with its spelling."""
    if "<" not in text and ">" not in text:
        return []
    found = _TAG.findall(_ORDINAL.sub("", icu.as_read(text)))
    marks = [mark for mark in found if not _ANNOTATION.match(mark)]
    return [(_tag(mark), mark) for mark in marks]


def _tag(mark: str) -> Tag:
    name = _NAME.findall(mark)[0]
    fixed = frozenset(
        (key, "" if key in _LINKS else re.sub(PRINTF, "%", value))  # these have their own checks
        for key, value in _attributes(mark)
        if not _TRANSLATABLE.fullmatch(key)
    )
    closes = mark[1] == "/" or mark[-1] == "}"
    return Tag(name.lower() if name.lower() in HTML_TAGS else name, closes, fixed)


def _attributes(mark: str) -> list[tuple[str, str]]:
    pairs = _ATTRIBUTE.findall(mark.removesuffix("/>"))
    return [(name.lower(), value.strip("\"'")) for name, value in pairs]


def _lost(these: list[tuple[Tag, str]], those: list[tuple[Tag, str]]) -> list[str]:
    surplus = Counter(tag for tag, _ in these) - Counter(tag for tag, _ in those)
    spellings = dict(these)
    return [spellings[tag] for tag in surplus.elements()]


def _are_words(unit: Unit) -> bool:
    """Whether only bare words in brackets differ, which nothing closes, and none is just gone."""
    before, after = _tags(unit.source), _tags(unit.translation)
    closed = {tag.name for tag, _ in before + after if tag.closes}
    lost, added = _lost(before, after), _lost(after, before)
    # A translated word may happen to spell a tag of HTML, whose longer names are words: <source>.
    known = [mark for mark in lost or added if mark[1:-1].lower() in HTML_TAGS]
    if len(lost) == len(added):
        known = [mark for mark in known if len(mark) <= len("<div>")]
    return (
        all(_WORD.fullmatch(mark) and mark[1:-1] not in closed for mark in lost + added)
        and unit.translation.count("<") >= unit.source.count("<")
        and not known
    )


def _misplaced(tags: list[tuple[Tag, str]]) -> str | None:
    """The first closing tag that doesn't close the innermost open one."""
    paired = {tag.name for tag, _ in tags if tag.closes}
    opened: list[str] = []
    for tag, mark in tags:
        if tag.closes:
            if not opened or opened.pop() != tag.name:
                return mark
        elif tag.name in paired and not mark.endswith("/>"):
            opened.append(tag.name)
    return None
