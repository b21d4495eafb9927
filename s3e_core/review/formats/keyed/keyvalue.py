"""Key-value JSON: i18next's and its like, Flutter's ARB, and a WebExtension's messages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from s3e_core.review.formats.keyed.dialect import (
    CATEGORIES,
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
)
from s3e_core.review.formats.keyed.jsontext import Path, load, rewritten

_FORM = re.compile(rf"(.+?)(_ordinal_|_)({'|'.join(CATEGORIES)})")
_MESSAGE_FIELDS = {"message", "description", "placeholders"}


def _entries(source: Side, target: Side) -> BothSides:
    ours, theirs = load(source), load(target)
    if _is_webextension(source, ours):
        return source.listed(_messages(ours)), target.listed(_messages(theirs))
    if source.file.suffix == ".arb" or "@@locale" in ours:
        return source.listed(_resources(ours)), target.listed(_resources(theirs))
    leaves = [
        replace(entry, skip="laid out unlike its source") if _clashes(entry, theirs) else entry
        for entry in source.listed(_leaves(ours, ()))
    ]
    return _with_plurals(leaves, target.listed(_leaves(theirs, ())))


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
            yield KeyedText((key,), text, (key,), _description(value.get(f"@{key}")))


def _leaves(value: Any, path: Path) -> Iterator[KeyedText]:
    if isinstance(value, str):
        yield KeyedText(path, value, path)
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(member, (*path, key))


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


def _with_plurals(ours: list[KeyedText], theirs: list[KeyedText]) -> BothSides:
    """A lone key that ends in "other" is no plural: it may well be a menu's last choice."""
    forms = {entry: form for entry in (*ours, *theirs) if (form := _as_form(entry))}
    seen = defaultdict(set)
    for form in forms.values():
        seen[form.name, form.joint].add(form.variant)
    general = {(f.name, f.joint) for e in ours if (f := forms.get(e)) and f.variant == ("other",)}
    plurals = {stem for stem in general if len(seen[stem]) > 1}
    chosen = {entry: form for entry, form in forms.items() if (form.name, form.joint) in plurals}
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
