"""The one comparison of a source's markup with its translation's, for checks and corrections."""

from s3e_core.errors import InputError
from s3e_core.review.markup import placeholders, tags
from s3e_core.text import icu
from s3e_core.text.markup import MARKUP
from s3e_core.text.unit import Difference, Unit

UNPLACED = "The source's placeholders or tags are still to be placed."


def differences(unit: Unit) -> list[Difference]:
    """The tags and placeholders that are lost, added, changed or out of order."""
    return list(dict.fromkeys(tags.broken(unit) + placeholders.broken(unit)))


def require_sound(unit: Unit, held: str | None = None) -> None:
    """Refuse a correction, `unit.translation`, that has `differences`, and name them.

    It may leave the markup just as it is in `held`, the translation that it replaces, unless that
    breaks a file: a tag may have moved to the next segment, or have been hidden from the model.
    """
    found = differences(unit)
    if found and held and not any(each.is_fatal for each in found):
        kept = differences(unit._replace(translation=held))
        found = [] if {each.fault for each in kept} == {each.fault for each in found} else found
    if found:
        raise InputError(" ".join(f"The correction {each.fault}." for each in found))


def lacks_markup(source: str, text: str) -> bool:
    """As a model's own translation does, since tags and placeholders are hidden from it."""
    had, has = (icu.is_message(each) or bool(MARKUP.search(each)) for each in (source, text))
    return had and not has
