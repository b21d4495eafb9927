"""Inline tags of HTML, XML and XLIFF, and the links in and between them."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from lxml.html.defs import tags as HTML_TAGS

from s3e_core.text import icu
from s3e_core.text.markup import CONTROL_TOKEN, PHRASE, PRINTF, TAG
from s3e_core.text.unit import ADDRESS, Difference, Unit, has_address

_TAG = re.compile(f"{TAG}|{PHRASE}")
_NAME = re.compile(r"[<{]/?([^\s/>}]+)")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)=("[^"]*"|'[^']*'|[^\s>]+)""")
# HTML's translatable attributes, ARIA's, and those that name the text's language or direction.
_TRANSLATABLE = re.compile(
    "abbr|alt|content|download|label|placeholder|summary|title|value|accesskey|dir|(xml:|href)?lang"
    "|aria-(label|description|placeholder|roledescription|valuetext)"
)
_WORD = re.compile(r"<[^\W\d][\w.-]*>")
_LINKS = ("href", "src")
_ORDINAL = re.compile(r"(?<=[\d}])<sup>[^\W\d]{1,4}</sup>")  # few languages raise the ending
# A translator's tool may add an annotation, and control tokens have a check of their own.
_IGNORED = re.compile(f"</?(mrk|sm|em id)|{CONTROL_TOKEN}")
_NEVER_CLOSED = {"br", "hr", "img", "input", "wbr"}
_HALVES = {"ept": "bpt", "ex": "bx", "ec": "sc"}  # XLIFF's and TMX's ends, each with its start
_HALF = re.compile(r'<([be]pt|[be]x|[se]c) id="([^"]*)"/>')


class Tag(NamedTuple):
    """What must stay the same in a tag."""

    name: str
    closes: bool
    attributes: frozenset[tuple[str, str]]


def broken(unit: Unit) -> list[Difference]:
    before, after = _tags(unit.source), _tags(unit.translation)
    if before == after:
        return []
    found = [] if _are_words(unit) else _differences(unit)
    closed = {tag.name for tag, _ in before + after if tag.closes}
    fault, mark, closer = _misnesting(after, closed)
    # A sentence cut from a paragraph may open a tag that the next sentence closes.
    if fault and fault != _misnesting(before, closed)[0]:
        said = (unit.lacks("tag", closer), unit.adds("tag", mark))
        found = [unit.fault(fault, mark, is_fatal=True), *(d for d in found if d not in said)]
    return found + [
        unit.fault(f"has the end {end} before its start {start}", start, end, is_fatal=True)
        for start, end in halves(unit.source)
        if unit.translation.find(start) > unit.translation.find(end) >= 0
    ]


def adapted(unit: Unit) -> list[Difference]:
    """A link may lead to the translated page, and <file> or <Enter> may be a word."""
    kept = set(_links(unit.translation))
    found = [unit.lacks("link", to) for to in dict.fromkeys(_links(unit.source)) if to not in kept]
    return found + [
        each._replace(fault=f"{each.fault}. That may be right, if it is a word in brackets")
        for each in (_differences(unit) if _are_words(unit) else [])
    ]


def halves(text: str) -> list[tuple[str, str]]:
    """The start and end of each pair that is written as two lone tags, such as bpt and ept.

    An end belongs to the start with its id, or else to the latest that is still open.
    """
    pairs = []
    opened: list[re.Match[str]] = []
    ends = {match[2] for match in _HALF.finditer(text) if match[1] in _HALVES}
    for match in _HALF.finditer(text):
        if match[1] not in _HALVES:
            opened.append(match)
            continue
        starts = [start for start in opened if start[1] == _HALVES[match[1]]]
        own = [start for start in starts if start[2] == match[2]]
        if starts := own or [start for start in starts if start[2] not in ends]:
            opened.remove(starts[-1])
            pairs.append((starts[-1][0], match[0]))
    return pairs


def _differences(unit: Unit) -> list[Difference]:
    before, after = _tags(unit.source), _tags(unit.translation)
    found = [unit.lacks("tag", mark) for mark in _lost(_needed(before), after)]
    allowed, counts = (Counter(tag for tag, _ in tags) for tags in (before, after))
    for tag, mark in dict(after).items():
        if counts[tag] > max(allowed[tag], 1) and not tag.closes:
            fault = f"has the tag {mark} {counts[tag]} times. Remove the extra one"
            found.append(unit.fault(fault, mark, is_fatal="id" in dict(tag.attributes)))
        elif counts[tag] > allowed[tag]:
            found.append(unit.adds("tag", mark))
    return found


def _needed(tags: list[tuple[Tag, str]]) -> list[tuple[Tag, str]]:
    """Less those that close an element a second time. An earlier one may be a neighbour's."""
    depths: dict[str, int] = {}
    kept = []
    for tag, mark in tags:
        if not tag.closes:
            depths[tag.name] = depths.get(tag.name, 0) + 1
        elif depths.get(tag.name) == 0:
            continue
        elif tag.name in depths:
            depths[tag.name] -= 1
        kept.append((tag, mark))
    return kept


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
    marks = [mark for mark in found if not _IGNORED.match(mark)]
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
    lost, added = _lost(_needed(before), after), _lost(after, before)
    # A translated word may happen to spell a tag of HTML, whose longer names are words: <source>.
    known = [mark for mark in lost or added if mark[1:-1].lower() in HTML_TAGS]
    if unit.translation.count("<") == unit.source.count("<"):
        known = [mark for mark in known if len(mark) <= len("<div>")]
    return (
        all(_WORD.fullmatch(mark) and mark[1:-1] not in closed for mark in lost + added)
        and unit.translation.count("<") >= unit.source.count("<")
        and not known
    )


def _misnesting(tags: list[tuple[Tag, str]], closed: set[str]) -> tuple[str, str, str]:
    """The first fault of nesting, the tag at fault, and the closing tag that is missing.

    Only the tags named in `closed` come in pairs: with no closing tag anywhere, <Enter> is a word.
    """
    opened: list[tuple[str, str]] = []
    for at, (tag, mark) in enumerate(tags):
        if not tag.closes:
            if tag.name in closed - _NEVER_CLOSED and not mark.endswith("/>"):
                opened.append((tag.name, mark))
        elif all(name != tag.name for name, _ in opened):
            return f"has {mark}, which closes nothing. Open it first, or remove it", mark, ""
        elif opened[-1][0] == tag.name:
            opened.pop()
        elif any(later.closes and later.name == opened[-1][0] for later, _ in tags[at:]):
            return f"crosses its tags: {mark} comes before {opened[-1][1]} is closed", mark, ""
        else:
            break
    if not opened:
        return "", "", ""
    name, mark = opened[-1]
    closer = f"<{name}}}" if mark[0] == "{" else f"</{name}>"
    return f"never closes {mark}. Add {closer}", mark, closer
