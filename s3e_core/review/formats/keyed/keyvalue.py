"""Key-value JSON: i18next's and its like, Flutter's ARB, and a WebExtension's messages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from babel.messages.plurals import get_plural

from s3e_core.review.formats.keyed.dialect import (
    CATEGORIES,
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
)
from s3e_core.review.formats.keyed.jsontext import Path, load, rewritten
from s3e_core.review.formats.po import plural_numbers
from s3e_core.review.markup.directives import FLUTTER
from s3e_core.text.locales import locale_of

_FORM = re.compile(rf"(.+?)(_ordinal_|_)({'|'.join(CATEGORIES)})")
_MESSAGE_FIELDS = {"message", "description", "placeholders"}


def _entries(source: Side, target: Side) -> BothSides:
    ours, theirs = load(source), load(target)
    if _is_webextension(source, ours):
        return source.listed(_messages(ours)), target.listed(_messages(theirs))
    if source.file.suffix == ".arb" or "@@locale" in ours:
        return source.listed(_resources(ours)), target.listed(_resources(theirs))
    leaves, held = source.listed(_leaves(ours, ())), target.listed(_leaves(theirs, ()))
    if not source.is_first_edition:
        leaves = list(_numbered(leaves, held, target.language))
    leaves = [replace(entry, skip=_why_skipped(entry, theirs)) for entry in leaves]
    return _with_plurals(leaves, held, falls_back=not source.is_first_edition)


def _why_skipped(entry: KeyedText, theirs: Any) -> str | None:
    if any(str(key).startswith("@") for key in entry.name):
        return "comments"
    return "laid out unlike its source" if _clashes(entry, theirs) else None


def _clashes(entry: KeyedText, value: Any) -> bool:
    """Whether something else lies on its path, which a correction would overwrite."""
    for key in entry.place:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        elif isinstance(value, dict) and isinstance(key, str):
            value = value.get(key)
        else:
            return bool(value)
    return bool(value) and not isinstance(value, str)


def _is_webextension(side: Side, value: dict[str, Any]) -> bool:
    is_named = side.file.name.endswith("messages.json")
    return all(
        isinstance(each, dict) and "message" in each and (is_named or {*each} <= _MESSAGE_FIELDS)
        for each in value.values()
    )


def _description(fields: Any) -> str:
    return str(fields.get("description") or "") if isinstance(fields, dict) else ""


def _messages(value: dict[str, Any]) -> Iterator[KeyedText]:
    for key, fields in value.items():
        if isinstance(fields, dict) and isinstance(text := fields.get("message"), str):
            yield KeyedText((key,), text, (key, "message"), _description(fields))


def _resources(value: dict[str, Any]) -> Iterator[KeyedText]:
    for key, text in value.items():
        if isinstance(text, str) and not key.startswith("@"):
            yield KeyedText(
                (key,), text, (key,), _description(value.get(f"@{key}")), syntax=FLUTTER
            )


def _leaves(value: Any, path: Path) -> Iterator[KeyedText]:
    if isinstance(value, str):
        yield KeyedText(path, value, path)
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(member, (*path, key))


def _numbered(
    ours: list[KeyedText], theirs: list[KeyedText], language: str | None
) -> Iterator[KeyedText]:
    """The sources, with the plurals of i18next's JSON v3 named as the translation needs them.

    A language with two forms has item and item_plural. Any other has item_0, item_1 and so on,
    in gettext's order, and falls back on item.
    """
    texts, held = {entry.name: entry for entry in ours}, {entry.name for entry in theirs}
    numbers = plural_numbers(get_plural(locale_of(language or "und")).plural_forms)
    plurals = {name: texts.get(_suffixed(name, "plural")) for name in texts}
    taken = {plural.name for plural in plurals.values() if plural}
    for entry in ours:
        if not (plural := plurals[entry.name]):
            yield from [entry] * (entry.name not in taken)
            continue
        names = [_suffixed(entry.name, form) for form in range(len(CATEGORIES))]
        is_numbered = not held.isdisjoint(names)
        if not is_numbered and (len(numbers) == 2 or plural.name in held):
            names = [entry.name, plural.name]
        else:
            names = [name for form, name in enumerate(names) if form in numbers or name in held]
            names[0] = entry.name if entry.name in held and names[0] not in held else names[0]
        known = numbers if len(numbers) == len(names) else {}
        singular = next((form for form in known if 1 in known[form]), 0) if names[1:] else None
        for form, name in enumerate(names):
            like = entry if form == singular else plural
            yield replace(like, name=name, place=name, numbers=tuple(known.get(form, ())))


def _suffixed(name: Path, suffix: object) -> Path:
    return (*name[:-1], f"{name[-1]}_{suffix}")


def _as_form(entry: KeyedText) -> KeyedText | None:
    """i18next writes a form as item_one, and others as {"item": {"one": …}}."""
    *parents, last = entry.name
    if last in CATEGORIES and parents:
        name, joint = tuple(parents), "."
    elif match := _FORM.fullmatch(str(last)):
        name, joint, last = (*parents, match[1]), match[2], match[3]
    else:
        return None
    plural = "ordinal" if "ordinal" in joint else "cardinal"
    return replace(entry, name=name, variant=(str(last),), plural=plural, joint=joint)


def _with_plurals(ours: list[KeyedText], theirs: list[KeyedText], falls_back: bool) -> BothSides:
    """A lone key that ends in "other" is no plural: it may well be a menu's last choice."""
    forms = {entry: form for entry in (*ours, *theirs) if (form := _as_form(entry))}
    seen = defaultdict(set)
    for form in forms.values():
        seen[form.name, form.joint].add(form.variant)
    general = {(f.name, f.joint) for e in ours if (f := forms.get(e)) and f.variant == ("other",)}
    plurals = {stem for stem in general if len(seen[stem]) > 1}
    chosen = {entry: form for entry, form in forms.items() if (form.name, form.joint) in plurals}
    # For a form that is lacking, i18next falls back on the key with no suffix.
    held = {chosen[entry].key for entry in theirs if entry in chosen}
    sources = {entry.name for entry in ours}
    unsuffixed = (e for e in theirs if (e.name, "_") in plurals and e.name not in sources)
    for entry in unsuffixed if falls_back else ():
        bare = (
            replace(entry, variant=(v,), plural="cardinal", joint="_") for v in ("other", "one")
        )
        chosen[entry] = next((form for form in bare if form.key not in held), entry)
    return [chosen.get(e, e) for e in ours], [chosen.get(e, e) for e in theirs]


def _written(source: Side, target: Side, changes: Sequence[Change]) -> str:
    model, value = load(source), load(target)
    is_webextension = _is_webextension(source, model)
    for entry, held, text in changes:
        *parents, last = (held or entry).place
        if entry.variant and not held:  # its source may be another form
            last = re.sub("[a-z]+$", entry.variant[0], last)
        ours: Any = model
        theirs: Any = value
        for key in parents:
            ours = ours[key]
            if not isinstance(theirs[key] if isinstance(key, int) else theirs.get(key), type(ours)):
                # A message needs its placeholders, and an array's items their places.
                is_whole = is_webextension or isinstance(ours, list) or isinstance(key, int)
                theirs[key] = deepcopy(ours) if is_whole else {}
            theirs = theirs[key]
            if isinstance(theirs, list) and not held:
                theirs += deepcopy(ours[len(theirs) :])
        theirs[last] = text
    return rewritten(target, value, source)


DIALECT = Dialect(_entries, _written, escapes=True)
