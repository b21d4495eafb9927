"""Cheap checks for errors that a model can make with full confidence."""

from collections.abc import Callable
from typing import NamedTuple

from s3e_core.findings import wording
from s3e_core.findings.numbers import compare as numbers
from s3e_core.markup import compare, tags
from s3e_core.markup.unit import Unit


class Check(NamedTuple):
    """`find` gives a sentence for each fault. One that is not certain only earns a caution."""

    label: str
    is_certain: bool
    find: Callable[[Unit], list[str]]


CHECKS = {
    "empty_translation": Check("The translation is empty", True, wording.empty),
    "untranslated": Check("The translation is a copy of the source", True, wording.copied),
    "length_differs": Check("The translation is far too short or long", True, wording.length),
    "numbers_differ": Check("Numbers differ from the source's", True, numbers.changed),
    "placeholders_differ": Check(
        "Tags or placeholders differ from the source's",
        True,
        lambda unit: [each.sentence for each in compare.differences(unit)],
    ),
    "name_copied": Check("A name or title is left as it is", False, wording.name_copied),
    "numbers_unmatched": Check("A number may be spelt out or converted", False, numbers.unmatched),
    "links_differ": Check(
        "A link or a word in <…> differs",
        False,
        lambda unit: [d.sentence for d in tags.adapted(unit)],
    ),
}


def faults(unit: Unit) -> dict[str, list[str]]:
    """What each check finds, by its name, for those that find something."""
    names = list(CHECKS) if unit.translation.strip() else ["empty_translation"]
    return {name: found for name in names if (found := CHECKS[name].find(unit))}


__all__ = ["CHECKS", "Check", "Unit", "faults"]
