"""An ICU message's arguments and cases, against those of its source."""

import re
from collections.abc import Iterable

from s3e_core.text import icu
from s3e_core.text.locales import plural_forms
from s3e_core.text.unit import Difference, Unit

_CATEGORY = re.compile(r"zero|one|two|few|many|other|=-?\d+(?:\.\d+)?")


def broken(unit: Unit) -> list[Difference]:
    """How a translation departs from the arguments of its source, where either is a message."""
    nodes = icu.parsed(unit.translation)
    if nodes is None:
        fault = "is not a valid ICU message. Keep its braces, and the words plural, select, one"
        return [Difference(f"{fault} and other, as they are", is_fatal=True)]
    before, after = list(icu.arguments(icu.parsed(unit.source) or [])), list(icu.arguments(nodes))
    known, used = ({node["name"] for node in side} for side in (before, after))
    # A language with no plural or gender may do without an argument that only chooses a case.
    found = [unit.lacks("argument", f"{{{name}}}") for name in sorted(_shown(before) - used)]
    found += [unit.adds("argument", f"{{{name}}}") for name in sorted(used - known)]
    if not found:
        unshown = _shown(before) - _shown(after)
        found += [unit.lacks("value of", f"{{{name}}}") for name in sorted(unshown)]
    cases = {node["name"]: node["options"] for node in before if node.get("type") == "select"}
    for node in after:
        own, name = node.get("options", {}), node["name"]
        if node.get("type") != "select":
            fault = "has '{}', which is no plural category of ICU, such as one or other"
            found += [unit.fault(fault.format(c), c) for c in own if not _CATEGORY.fullmatch(c)]
        # A language may need fewer cases, or more. One in place of another was translated.
        elif name in cases and own.keys() - cases[name].keys():
            found += [
                unit.lacks("case", f"'{c}' of {{{name}}}") for c in cases[name] if c not in own
            ]
    return found


def incomplete(unit: Unit) -> list[Difference]:
    """Plural forms that a language needs and lacks, or that serve many numbers and show none."""
    if not icu.is_message(unit.translation):
        return []
    source, nodes = (icu.parsed(text) or [] for text in (unit.source, unit.translation))
    plurals = [n for n in icu.arguments(nodes) if n.get("type") in ("plural", "selectordinal")]
    found = []
    for plural in plurals:
        name, own = plural["name"], plural["options"]
        kind = "cardinal" if plural["type"] == "plural" else "ordinal"
        showing = [form for form in own if name in _shown(icu.arguments(own[form]))]
        is_shown = showing and name in _shown(icu.arguments(source))
        for form, selected in plural_forms(unit.languages[1], kind).items():
            counts = [n + plural["offset"] for n in selected]
            counts = [n for n in counts if f"={n}" not in own]
            some = ", ".join(map(str, counts[:3]))
            if counts and form not in own:
                fault = f"lacks the form '{form}' of {{{name}}}, which its language uses for {some}"
                found.append(Difference(fault))
            elif len(set(counts) - {0}) > 1 and is_shown and form not in showing:
                fault = f"has no # in the form '{form}' of {{{name}}}, which is shown for {some}"
                found.append(Difference(fault))
    return list(dict.fromkeys(found))


def _shown(arguments: Iterable[icu.Argument]) -> set[str]:
    """The arguments whose value is printed, and doesn't only choose a case."""
    return {node["name"] for node in arguments if "options" not in node}
