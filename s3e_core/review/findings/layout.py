"""Whether a translation fits its place: its length limit, and the white space at its ends."""

import re

from s3e_core.text import icu
from s3e_core.text.markup import TAG
from s3e_core.text.unit import Difference, Unit

_ENDS = {"start": slice(1), "end": slice(-1, None)}


def too_long(unit: Unit) -> list[Difference]:
    """Tags take no room. A placeholder counts as it is written."""
    if unit.max_length is None:
        return []
    length = len(re.sub(TAG, "", icu.as_read(unit.translation)))
    fault = f"has {length:,} characters, and the limit is {unit.max_length:,}"
    return [Difference(fault)] if length > unit.max_length else []


def line_breaks(unit: Unit) -> list[Difference]:
    """As msgfmt has it: at either end, both texts have a line break or neither has."""
    return _ends(unit, "\r\n", "a line break")


def spaces(unit: Unit) -> list[Difference]:
    """A program may join a string to the next. Full-width punctuation brings its own space."""
    return (
        []
        if line_breaks(unit)
        else _ends(unit, " \t\u00a0\u202f\u3000", "a space", "：，。、；！？（）")
    )


def _ends(unit: Unit, signs: str, name: str, roomy: str = "") -> list[Difference]:
    found = []
    for place, end in _ENDS.items():
        old, new = unit.source[end], unit.translation[end]
        if not (old and new) or old in roomy or new in roomy:
            continue
        if old in signs and new not in signs:
            found.append(Difference(f"lacks {name} at its {place}, where the source has one"))
        elif new in signs and old not in signs:
            found.append(Difference(f"has {name} at its {place}, where the source has none"))
    return found
