"""The placeholders of a text whose file states their syntax, by the grammar that msgfmt checks."""

import re
from collections.abc import Collection
from functools import cache
from itertools import count
from typing import NamedTuple


class Placeholder(NamedTuple):
    syntax: str
    argument: int | str  # its position, from 0, or its name
    kind: str = ""  # what it prints, as printf's d or s says


class Grammar(NamedTuple):
    """`pattern` finds each `escape`, each placeholder, and each `stray` sign that is neither.

    A placeholder may have a `position` or a `name`, a `size` and a `kind`. The letters of each
    group in `alike` print the same kind of value.
    """

    pattern: str
    alike: tuple[str, ...] = ()


class Directives(NamedTuple):
    placeholders: dict[Placeholder, str]  # each with its spelling
    stray: str  # the first sign that begins no placeholder, which makes the text invalid
    styles: dict[str, str]  # a named, a numbered and an unnumbered placeholder, if it has them


def _printf(body: str, *alike: str, escape: str = r"[-+ #0']*\d*%") -> Grammar:
    return Grammar(rf"(?P<escape>%{escape})|%(?:{body})|(?P<stray>%\S?)", alike)


# What prints the texts of an app's file. Such a file has no flags, so its format states one.
MESSAGE_FORMAT, STRING_FORMAT, FLUTTER = "MessageFormat", "String.format", "Flutter"
_POSITION = r"(?:(?P<position>[1-9]\d{0,3})\$)?"
_STAR = r"\*(?:[1-9]\d{0,3}\$)?"  # a width or precision that is an argument of its own
_WIDTH = r"(?:[1-9]\d*)?"
_C = (
    rf"{_POSITION}[-+ #0'I]*(?:{_STAR}|{_WIDTH})(?:\.(?:{_STAR}|\d*))?"
    r"(?P<size>hh?|ll?|[LqjzZt])?(?P<kind>[diouxXeEfFgGaAcCsSpn]|<PRI[diouxX]\w+>)"
)
_C_ESCAPE = r"[-+ #0']*\d*[%m]"  # %m prints errno's message
_C_KINDS = ("di", "uoxX", "feEFgGaA")
# Where only the order may change, the whole of a placeholder is its kind.
_VERBATIM = r"(?P<kind>(?:[-+ #,(\d.]|\*(?:\d+\$)?|q[+#]?(?=[A-Za-z])){0,20}[hl]{0,2}[tT]?[A-Za-z])"
_IDENTIFIER = r"[A-Za-z_]\w*"
_FIELD = rf"(?:\d+|{_IDENTIFIER})(?:\.{_IDENTIFIER}|\[\w+\])*"
_SPECIFIER = r"(?::(?:[^{}]?[<>=^])?[-+ ]?#?\d*(?:\.\d+)?[bcdoxXneEfFgG%]?)?"
GRAMMARS = {
    "c": _printf(_C, *_C_KINDS, escape=_C_ESCAPE),
    "objc": _printf(_C.replace("Spn", "Spn@"), *_C_KINDS, escape=_C_ESCAPE),
    "python": _printf(
        rf"(?:\((?P<name>[^()]*)\))?[-+ #0]*(?:\*|{_WIDTH})"
        r"(?:(?P<size>\.0+(?=[sr]))|\.(?:\*|\d*))?[hlL]?"
        r"(?P<kind>[diouxXeEfgGcrs])",
        *("diuoxX", "feEgG", "sr"),
    ),
    "javascript": _printf(rf"{_POSITION}[-+ 0I]*{_WIDTH}(?:\.\d*)?(?P<kind>[csbdoxXfj])", "dboxX"),
    "php": _printf(
        rf"{_POSITION}(?:[-0 ]|'.)*{_WIDTH}(?:\.\d+)?l?(?P<kind>[bcdouxXefs])",
        "dbouxX",
        "fe",
        escape="%",
    ),
    "java-printf": _printf(_POSITION + _VERBATIM, escape="[%n]"),
    "gcc-internal": _printf(f"(?P<name>m)|{_POSITION}{_VERBATIM}", escape="[%<>']"),
    **dict.fromkeys(("awk", "perl", "tcl"), _printf(_POSITION + _VERBATIM)),
    "lua": _printf(_VERBATIM, escape="%"),
    "qt": Grammar(r"%(?P<kind>L?)(?P<name>\d\d?)"),
    "qt-plural": Grammar(r"%L?(?P<name>n)"),
    "kde": Grammar(r"%(?P<position>[1-9]\d{0,3})"),
    "sh": Grammar(rf"\$(\{{)?(?P<name>{_IDENTIFIER})(?(1)\}})(?![^\0-~])|(?P<stray>\$\S?)"),
    "perl-brace": Grammar(rf"\{{(?P<name>{_IDENTIFIER})\}}"),
    "python-brace": Grammar(
        rf"(?P<escape>\{{\{{|\}}\}})|\{{(?P<name>{_FIELD}{_SPECIFIER})\}}|(?P<stray>[{{}}])"
    ),
    "csharp": Grammar(
        r"(?P<escape>\{\{|\}\})|\{(?P<name>\d+)(?:,-?\d+)?(?::[^{}]*)?\}|(?P<stray>[{}])"
    ),
    "java": Grammar(r"(?P<escape>'[^']*'?)|\{(?P<name>\d+)(?P<kind>,[^{}]+)?\}|(?P<stray>[{}])"),
    # As Java itself reads one: a lone apostrophe is lost, and turns off all that follows it.
    MESSAGE_FORMAT: Grammar(
        r"(?P<escape>''|'[{}](?:[^']|'')*')|\{(?P<name>\d+)"
        r"(?:\}|,\s*(?:number|date|time|choice)\s*(?=\}|,(?:[^{}]|\{[^{}]*\})*\}))"
        r"|(?P<stray>['{])"
    ),
}


@cache
def stated(syntax: str) -> list[str]:
    """The names in `GRAMMARS` that gettext's flags give: c for "c-format"."""
    if syntax == MESSAGE_FORMAT:
        return [syntax]
    flags = syntax.replace(",", " ").split()
    return [name for name in GRAMMARS if {f"{name}-format", f"possible-{name}-format"} & {*flags}]


def read(text: str, syntax: str) -> Directives:
    grammar, unnumbered = GRAMMARS[syntax], count()
    found: dict[Placeholder, str] = {}
    styles: dict[str, str] = {}
    for match in re.finditer(grammar.pattern, text, re.ASCII):
        mark, part = match[0], match.groupdict(default="").get
        if part("stray"):
            return Directives(found, mark, styles)
        if part("escape"):
            continue
        kind = part("kind", "")
        kind = part("size", "") + next((g[0] for g in grammar.alike if kind and kind in g), kind)
        stars = re.findall(r"\*(\d*)", mark) if mark[0] == "%" else []
        uses = [(star, "", "d") for star in stars] + [(part("position"), part("name"), kind)]
        for position, name, printed in uses:
            argument = name or (int(position) - 1 if position else next(unnumbered))
            found[Placeholder(syntax, argument, printed)] = mark
            styles.setdefault("named" if name else "numbered" if position else "unnumbered", mark)
    return Directives(found, "", styles)


def may_go_unused(placeholder: Placeholder, among: Collection[Placeholder]) -> bool:
    """Whether a plural form may leave it out. By position, mostly the last alone can go."""
    syntax, argument, _ = placeholder
    if isinstance(argument, str):
        return syntax not in ("qt", "gcc-internal")
    if syntax in ("python", "lua") or {each.argument for each in among} != {*range(len(among))}:
        return False
    return syntax == "kde" or argument == len(among) - 1
