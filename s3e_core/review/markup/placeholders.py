"""Placeholders of printf, Qt, Python, .NET, templates and ICU, compared by the value they print."""

import re
from collections.abc import Iterable
from itertools import count
from string import Formatter

from s3e_core.review.markup import directives
from s3e_core.review.markup.directives import FLUTTER, MESSAGE_FORMAT, STRING_FORMAT, Placeholder
from s3e_core.text import icu
from s3e_core.text.locales import percent_leads, plural_forms
from s3e_core.text.markup import BRACES, PRINTF, VARIABLE
from s3e_core.text.unit import Difference, Unit

Spellings = dict[Placeholder, str]

QT = re.compile(r"(?!(?<=%)%n)%L?([1-9]|n)(?![\d$A-Za-z]|[.,]\d)")
_PLACEHOLDER = re.compile(f"({VARIABLE})|({PRINTF})|{BRACES}")
_SIGN = re.compile("[%{$]|__|:[a-z]")
# Where the source has printf's, one in the translation counts even if a digit comes before it.
_AFTER_DIGIT = re.compile(r"(?<=\d)(?=%(?:\d\$)?[sd@](?![a-z]))")
_STRFTIME = re.compile(r"(?<![\d%])%[-_]?[AabBHMSY](?![A-Za-z\d])")
_COUNT = re.compile(r"\bn\b|num|count|total", re.IGNORECASE)
_CONVERSION = re.compile(r"%(?:(\d{1,4})\$|\((\w+)\))?[^A-Za-z@]*(?:I[\d.]*)?(.+)")
_NO_PRINTF = re.compile(r"\bno-(?:c|python|php|javascript)-format")
_PER_CENT = ". Write a per cent sign as %%"
_FLUTTERS_FORMS = {"=0": "zero", "=1": "one", "=2": "two"}
_CATEGORY = re.compile(r"zero|one|two|few|many|other|=-?\d+(?:\.\d+)?")


def broken(unit: Unit) -> list[Difference]:
    """By the syntax that the file states. If it states none, by what looks like a placeholder."""
    source = unit.plural_source or unit.source
    stated = [s for s in directives.stated(unit.syntax) if not directives.read(source, s).stray]
    if stated:
        found = [each for syntax in stated for each in _by_grammar(unit, source, syntax)]
        return [each._replace(is_fatal=True) for each in found]
    if not _SIGN.search(f"{unit.source} {unit.translation}"):
        return []
    if icu.is_message(unit.source) or icu.is_message(unit.translation):
        return _by_message(unit)
    if _STRFTIME.search(unit.source) and "%s" not in unit.source:
        return []  # each language has its own pattern for a date
    return _by_looks(unit)


def _by_grammar(unit: Unit, source: str, syntax: str) -> list[Difference]:
    before, _, own_styles = directives.read(source, syntax)
    after, stray, styles = directives.read(unit.translation, syntax)
    hint = _PER_CENT * ("%%" in source and "%%" not in unit.translation)
    if stray and syntax == MESSAGE_FORMAT:
        remedy = "''" if stray == "'" else f"'{stray}'"
        return [
            unit.fault(f"has a lone {stray}, which breaks Java's {syntax}. Write {remedy}", stray)
        ]
    if stray:
        return [unit.fault(f"has {stray}, which is not valid in {syntax}-format{hint}", stray)]
    if len(styles) > 1 and styles.keys() != own_styles.keys():
        mixed = " with ".join(f"the {style} {mark}" for style, mark in styles.items())
        return [unit.fault(f"mixes {mixed}{hint or '. Write them all one way'}", *styles.values())]
    lost = [p for p in before if p not in after]
    if after.keys() < before.keys() and all(directives.may_go_unused(p, before) for p in lost):
        # French has one form for 0 and 1, which may do without what the singular source lacks.
        is_spared = directives.read(unit.source, syntax).placeholders.keys().isdisjoint(lost)
        is_single = len(unit.plural_numbers) == 1
        if is_spared and (is_single or unit.plural_numbers == (0, 1)):
            return []
        if is_single and _is_count(lost, before):
            return []
    found = _compared(unit, before, after)
    return [*found[:-1], *(last._replace(fault=last.fault + hint) for last in found[-1:])]


def _by_looks(unit: Unit) -> list[Difference]:
    before, after = (_read(text, unit) for text in (unit.source, unit.translation))
    marks = [mark for p, mark in after.items() if p.syntax == "printf" and "(" not in mark]
    styles = [
        {"$" in m for p, m in side.items() if p.syntax == "printf"} for side in (before, after)
    ]
    if len(styles[1]) > 1 >= len(styles[0]):
        fault = "mixes numbered placeholders with unnumbered ones. Number all of them, or none"
        return [unit.fault(fault, *marks)]
    is_formatted = unit.syntax == STRING_FORMAT or "%%" in unit.source
    is_formatted &= any(styles) and not _has_lone_per_cent(unit.source)
    if is_formatted and _has_lone_per_cent(unit.translation):
        return [unit.fault(f"has a lone %{_PER_CENT}", "%", is_fatal=True)]
    lost = [p for p in before if p not in after]
    added = [p for p in after if p not in before]
    # "One file" may become "%d файл", and a form that a single n selects needs no number.
    if unit.plural_numbers and not lost and _is_count(added, after):
        return []
    if len(unit.plural_numbers) == 1 and not added and _is_count(lost, before):
        return []
    return _compared(unit, before, after)


def _compared(unit: Unit, before: Spellings, after: Spellings) -> list[Difference]:
    lost = [p for p in before if p not in after]
    added = [p for p in after if p not in before]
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
    return found + [unit.adds("placeholder", after[p]) for p in added]


def _has_lone_per_cent(text: str) -> bool:
    return "%" in _PLACEHOLDER.sub("", _AFTER_DIGIT.sub(" ", re.sub("%[%n]", " ", text)))


def uses_qt(unit: Unit) -> bool:
    """Turkish writes five per cent as %5."""
    return bool(QT.search(unit.source)) and not percent_leads(unit.languages[0])


def _is_count(these: list[Placeholder], among: Spellings) -> bool:
    """Whether this is one placeholder, and the likeliest of a message's to print its number."""
    counts = [p for p in among if p.kind.endswith(("d", "u")) or _COUNT.search(str(p.argument))]
    return len(these) == 1 and these[0] in (counts or list(among)[:1])


def _read(text: str, unit: Unit) -> Spellings:
    """Each placeholder with its spelling. A named or numbered one may be repeated at will."""
    found = {}
    printf, braces = count(), count()
    variables = sorted({v for v, _ in _PLACEHOLDER.findall(unit.source) if v}, key=len)
    if variables:  # a letter next to one hides it from the pattern, but not from the program
        text = re.sub("|".join(map(re.escape, reversed(variables))), r" \g<0> ", text)
    for match in _PLACEHOLDER.finditer(_AFTER_DIGIT.sub(" ", text)):
        mark = match[0]
        if match[1]:
            # A colon or underscores make a variable only where the source uses them so.
            if mark[0] not in ":_" or any(mark[0] == variable[0] for variable in variables):
                found[Placeholder("variable", _variable(mark))] = mark
        elif match[2]:
            if not _NO_PRINTF.search(unit.syntax):
                position, name, kind = _CONVERSION.findall(mark)[0]
                argument = name or (int(position) - 1 if position else next(printf))
                kind = "*" * mark.count("*") + kind.replace("i", "d")
                found[Placeholder("printf", argument, kind)] = mark
        elif mark.startswith("{") and not mark.startswith("{{"):
            found[Placeholder("braces", _field(mark) or str(next(braces)))] = mark
        else:
            # A format may be adapted, as in i18next's {{price, currency(EUR)}}.
            found[Placeholder("template", re.sub(r"\s|,.*(?=\}\})", "", mark))] = mark
    if uses_qt(unit):
        found |= {Placeholder("qt", match[1]): match[0] for match in QT.finditer(text)}
    return found


def _variable(mark: str) -> str:
    """In Fluent, each language formats a value, and inflects a term, in its own way."""
    named = mark[0] == "{" and re.search(r"(?<![\w-])[$-][A-Za-z][\w-]*", mark)
    return named[0] if named else mark.replace(" ", "")


def _field(mark: str) -> str:
    """The name in {name!r:>10}, or in ICU's and .NET's {name, number}. A format may be adapted."""
    try:
        ((_, field, _, _),) = Formatter().parse(mark)
    except ValueError:
        return mark
    return (field or "").partition(",")[0].strip()


def _parsed(unit: Unit) -> tuple[icu.Nodes, icu.Nodes | None, bool]:
    """Both texts, and whether by Flutter's grammar. A source may fit only the other grammar."""
    own = unit.syntax == FLUTTER
    is_flutter = next((each for each in (own, not own) if icu.parsed(unit.source, each)), own)
    source, translation = (icu.parsed(t, is_flutter) for t in (unit.source, unit.translation))
    return source or [], translation, is_flutter


def _by_message(unit: Unit) -> list[Difference]:
    """How a translation departs from the arguments of its source, where either is a message."""
    source, nodes, is_flutter = _parsed(unit)
    if nodes is None:
        fault = "is not a valid ICU message. Keep its braces, and the words plural, select, one"
        return [Difference(f"{fault} and other, as they are", is_fatal=True)]
    before, after = list(icu.arguments(source)), list(icu.arguments(nodes))
    known, used = ({node["name"] for node in side} for side in (before, after))
    # A language with no plural or gender may do without an argument that only chooses a case.
    found = [unit.lacks("argument", f"{{{name}}}") for name in sorted(_shown(before) - used)]
    found += [unit.adds("argument", f"{{{name}}}") for name in sorted(used - known)]
    if not found:
        unshown = _shown(before) - _shown(after)
        found += [unit.lacks("value of", f"{{{name}}}") for name in sorted(unshown)]
    if is_flutter and "#" not in unit.source and re.search(r"#(?![{\d])", unit.translation):
        found.append(unit.fault("has #, which Flutter prints as it is. Write the {argument}", "#"))
    cases = {node["name"]: node["options"] for node in before if node.get("type") == "select"}
    for node in after:
        own, name = node.get("options", {}), node["name"]
        if node.get("type") != "select":
            fault = "has '{}', which is no plural category of ICU, such as one or other"
            found += [unit.fault(fault.format(c), c) for c in own if not _CATEGORY.fullmatch(c)]
            fault = "has the case {}, but Flutter knows only =0, =1 and =2"
            exact = (c for c in own if is_flutter and c[0] == "=" and c not in _FLUTTERS_FORMS)
            found += [unit.fault(fault.format(c), c, is_fatal=True) for c in exact]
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
    source, nodes, is_flutter = _parsed(unit)
    plurals = [
        n for n in icu.arguments(nodes or []) if n.get("type") in ("plural", "selectordinal")
    ]
    found = []
    for plural in plurals:
        name, own = plural["name"], plural["options"]
        exact = set(own)
        if is_flutter:  # =1 is the form one, so Russian's is shown for 21 too
            own = {_FLUTTERS_FORMS.get(form, form): case for form, case in own.items()}
            exact = {n for n, form in _FLUTTERS_FORMS.items() if form in own}
        kind = "cardinal" if plural["type"] == "plural" else "ordinal"
        showing = [form for form in own if name in _shown(icu.arguments(own[form]))]
        is_shown = showing and name in _shown(icu.arguments(source))
        for form, selected in plural_forms(unit.languages[1], kind).items():
            counts = [n + plural["offset"] for n in selected]
            counts = [n for n in counts if f"={n}" not in exact or (is_flutter and form in own)]
            some = ", ".join(map(str, counts[:3]))
            if counts and form not in own:
                fault = f"lacks the form '{form}' of {{{name}}}, which its language uses for {some}"
                found.append(Difference(fault))
            elif len(set(counts) - {0}) > 1 and is_shown and form not in showing:
                fault = f"has no number in the form '{form}' of {{{name}}}, shown for {some}"
                found.append(Difference(fault))
    return list(dict.fromkeys(found))


def _shown(arguments: Iterable[icu.Argument]) -> set[str]:
    """The arguments whose value is printed, and doesn't only choose a case."""
    return {node["name"] for node in arguments if "options" not in node}
