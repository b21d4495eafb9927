"""Placeholders of printf, Qt, Python, .NET, templates and ICU, compared by the value they print."""

import re
from itertools import count
from string import Formatter
from typing import NamedTuple

from s3e_core.locales import percent_leads
from s3e_core.markup import BRACES, PRINTF, VARIABLE, icu
from s3e_core.markup.unit import Difference, Unit

QT = re.compile(r"(?!(?<=%)%n)%L?([1-9]|n)(?![\d$A-Za-z]|[.,]\d)")
_PLACEHOLDER = re.compile(f"{PRINTF}|{BRACES}|{VARIABLE}")
# Where the source has printf's, one in the translation counts even if a digit comes before it.
_AFTER_DIGIT = re.compile(r"(?<=\d)(?=%(?:\d\$)?[sd@](?![a-z]))")
_STRFTIME = re.compile(r"(?<![\d%])%[-_]?[AabBHMSY](?![A-Za-z\d])")
_COUNT = re.compile(r"\bn\b|num|count|total", re.IGNORECASE)
_CONVERSION = re.compile(r"%(?:(\d+)\$|\((\w+)\))?[^A-Za-z@]*(\D+)")


class Placeholder(NamedTuple):
    syntax: str
    argument: int | str  # its position, from 0, or its name
    kind: str = ""  # printf's conversion, such as d or s


def broken(unit: Unit) -> list[Difference]:
    if not any(sign in unit.source or sign in unit.translation for sign in "%{$"):
        return []
    if _STRFTIME.search(unit.source) and "%s" not in unit.source:
        return []  # each language has its own pattern for a date
    if icu.is_message(unit.source) or icu.is_message(unit.translation):
        return icu.broken(unit)
    before, after = (_read(text, uses_qt(unit)) for text in (unit.source, unit.translation))
    lost = [p for p in before if p not in after]
    added = [p for p in after if p not in before]
    # "One file" may become "%d файл", and a form that a single n selects needs no number.
    if unit.plural_numbers and not lost and _is_count(added, after):
        return []
    if len(unit.plural_numbers) == 1 and not added and _is_count(lost, before):
        return []
    if lost and sorted(before.values()) == sorted(after.values()):
        marks = [after[p] for p in added]
        fault = (
            f"has {' and '.join(marks)} in changed places, so each gets the other's value. "
            "Number them, as in %2$s, or keep their order"
        )
        return [unit.fault(fault, *marks)]
    # Losing the first of several shifts the others, which are not at fault.
    lost = [p for p in lost if before[p] not in after.values()] or lost
    added = [p for p in added if after[p] not in before.values()] or ([] if lost else added)
    found = [unit.lacks("placeholder", before[p]) for p in lost]
    found += [unit.adds("placeholder", after[p]) for p in added]
    return list(dict.fromkeys(found))


def uses_qt(unit: Unit) -> bool:
    """Turkish writes five per cent as %5."""
    return bool(QT.search(unit.source)) and not percent_leads(unit.languages[0])


def _is_count(these: list[Placeholder], among: dict[Placeholder, str]) -> bool:
    """Whether this is one placeholder, and the likeliest of a message's to print its number."""
    counts = [p for p in among if p.kind.endswith(("d", "u")) or _COUNT.search(str(p.argument))]
    return len(these) == 1 and these[0] in (counts or list(among)[:1])


def _read(text: str, with_qt: bool) -> dict[Placeholder, str]:
    """Each placeholder with its spelling. A named or numbered one may be repeated at will."""
    found = {}
    printf, braces = count(), count()
    for mark in _PLACEHOLDER.findall(_AFTER_DIGIT.sub(" ", text)):
        if mark.startswith("%") and (parts := _CONVERSION.fullmatch(mark)) and mark[1] != "{":
            position, name, kind = parts.groups()
            argument = name or (int(position) - 1 if position else next(printf))
            found[Placeholder("printf", argument, kind.replace("i", "d"))] = mark
        elif mark.startswith("{") and not mark.startswith("{{"):
            field = _field(mark) or str(next(braces))
            found[Placeholder("braces", field)] = mark
        else:
            found[Placeholder("template", mark.replace(" ", ""))] = mark
    if with_qt:
        found |= {Placeholder("qt", match[1]): match[0] for match in QT.finditer(text)}
    return found


def _field(mark: str) -> str:
    """The name in {name!r:>10}, or in ICU's and .NET's {name, number}. A format may be adapted."""
    try:
        ((_, field, _, _),) = Formatter().parse(mark)
    except ValueError:
        return mark
    return (field or "").partition(",")[0].strip()
