"""A table's header: which column is which."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from s3e_core.errors import AmbiguousInputError, InputError, Message, Option, Part
from s3e_core.formats.file import ORIGINS, ROLES, Reading
from s3e_core.formats.pairs import choose_pair, stated_pair
from s3e_core.formats.table.cells import holds_text
from s3e_core.text.languages import Pair, find_language

ALIASES = {
    "id": ("id", "segment_id", "seg_id", "index", "key"),
    "source": ("source", "src", "original", "source_text", "source_segment", "src_text"),
    "hypothesis": (
        *("hypothesis", "hyp", "mt", "translation", "machine_translation", "mt_output"),
        *("target", "tgt", "target_text", "target_segment", "output", "prediction"),
        "tgt_text",
    ),
    "reference": ("reference", "ref", "reference_text", "reference_translation", "refs.refA.ref"),
    "quality": ("quality", "z_mean", "score", "quality_score", "human_score", "da", "comet"),
    "key": ("key",),
    "note": ("note", "notes"),
}
TEXTS = ("text", "sentence")  # the column of a file in one language, whatever its role
_NAME_LENGTH = 40  # no longer cell is taken for the name of a role or a language
# These are codes of languages too. In a header the first never mean one, and the second may.
_NEVER_LANGUAGES = "key doc src tgt ref idx num seg row url tag set len sid uid".split()
_SELDOM_LANGUAGES = "id no nr ts to cat mt".split()
HeaderTest = Callable[[list[str]], int]
Rows = Sequence[dict[str, Any]]


def normalise(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def last_step(name: str) -> str:
    """`en` of `translation.en`. Other names stay whole: `ref.de` is no translation."""
    parent, _, step = name.rpartition(".")
    is_text = normalise(parent) in (*ALIASES["source"], *ALIASES["hypothesis"], *TEXTS)
    return step if is_text else name


def language_of(name: str, cells: Sequence[str] | None = None) -> str | None:
    """The language that a header names.

    Too many words are also a small language or a three-letter code, such as Label or `pos`. So
    those count only in a table that is known to be of languages, for which `cells` are given.
    """
    name = last_step(name)
    plain, code = normalise(name), find_language(name) if len(name) <= _NAME_LENGTH else None
    if code is None or plain.split("_")[0] in _NEVER_LANGUAGES:  # `doc_id` reads as doc-ID
        return None
    if plain in _SELDOM_LANGUAGES:
        return code if any(" " in cell for cell in cells or ()) else None
    is_role = any(plain in names for names in ALIASES.values())
    is_usual = len(code.split("-")[0]) == 2 and len(name) != 3 and not is_role
    return code if is_usual or cells is not None else None


def candidates(role: str, header: Sequence[str], reading: Reading) -> list[str]:
    """The columns that could fill a role: the one that the user named, or else by their names."""
    if role in reading.columns:
        wanted = reading.columns[role]
        exact = [name for name in header if name == wanted]
        return exact or [name for name in header if normalise(name) == normalise(wanted)]
    named = (name for own, name in reading.columns.items() if own not in ORIGINS)
    taken = {normalise(name) for name in (*named, *reading.systems)}
    short = (name for name in header if len(name) <= _NAME_LENGTH)
    free = {name: plain for name in short if (plain := normalise(name)) not in taken}
    by_language = _named_after_languages(free, reading)
    if by_language.get(role):
        return by_language[role]
    spoken_for = {name for names in by_language.values() for name in names}
    found = [
        name
        for alias in ALIASES[role]
        for name in header
        if free.get(name) == alias.lower() and name not in spoken_for
    ]
    if role in ("id", *ORIGINS):
        return found[:1]
    return [name for name in found if free[name] == role] or found


def _named_after_languages(free: dict[str, str], reading: Reading) -> dict[str, list[str]]:
    """The source and hypothesis columns, where only the pair's languages name them.

    mt, da and id also name roles. They are the target language only beside a source so named.
    """
    found: dict[str, list[str]] = {}
    for role, language in zip(("source", "hypothesis"), reading.pair or (), strict=False):
        sources = found.get("source", [])
        left = [name for name in free if name not in sources]
        if role in reading.columns or any(free[name] in ALIASES[role] for name in left):
            continue
        if role == "hypothesis" and not sources:
            left = [name for name in left if all(free[name] not in a for a in ALIASES.values())]
        found[role] = [name for name in left if find_language(last_step(name)) == language]
    return found


def names_roles(reading: Reading) -> HeaderTest:
    """Scores a row by how many roles it names, and 0 unless the source is among them."""

    def score(cells: list[str]) -> int:
        named = [role for role in ROLES if candidates(role, cells, reading)]
        return len(named) if "source" in named else 0

    return score


def names_a_role(cells: Sequence[str]) -> bool:
    return any(candidates(role, cells, Reading()) for role in ROLES)


def assign_roles(name: str, header: Sequence[str], reading: Reading) -> dict[str, str]:
    listed = ", ".join(column[:40] for column in header[:30])
    roles = {}
    for role in (r for r in ROLES + ORIGINS if reading.columns.get(r) != "" or r == "source"):
        found = candidates(role, header, reading)
        remedy: tuple[Part, ...] = (" Name one with ", Option("columns", {role: "NAME"}), ".")
        if len(found) > 1:
            option = "systems" if role == "hypothesis" else role
            if role == "hypothesis":
                remedy = (*remedy[:-1], ", or each with ", Option("systems", ["NAME"]), ".")
            cause = f"{name} has several {role} columns ({', '.join(found)})."
            raise AmbiguousInputError(Message(cause, remedy), option, found)
        if found:
            roles[role] = found[0]
        elif role in reading.columns:
            cause = f"{name} has no column '{reading.columns[role]}' (found: {listed})."
            raise AmbiguousInputError(Message(cause, remedy), role, header)
        elif role == "source":
            if reading.header:
                remedy += (" If the first row is a segment, use ", Option("header", False), ".")
            cause = f"{name} has no source column (found: {listed})."
            raise AmbiguousInputError(Message(cause, remedy), role, header)
    return roles


def system_columns(name: str, header: Sequence[str], systems: Sequence[str]) -> tuple[str, ...]:
    """The systems as the header spells them."""
    found = []
    for system in systems:
        if not (alike := candidates("hypothesis", header, Reading(columns={"hypothesis": system}))):
            raise InputError(
                f"{name} has no column '{system}' (found: {', '.join(header[:30])}).",
                (" Name each system's column with ", Option("systems", ["NAME"]), "."),
            )
        found.append(alike[0])
    return tuple(dict.fromkeys(found))


def with_unnamed_columns(
    header: list[str], rows: Rows, reading: Reading, notes: list[str]
) -> Reading:
    """Source and translation where no name gives their role: by language, or by position."""
    if not reading.header:
        by_position = dict(zip(("source", "hypothesis"), header, strict=False))
        is_plain = len(header) <= 2 and "source" not in reading.columns
        return replace(reading, columns=by_position | reading.columns) if is_plain else reading
    found = {role: candidates(role, header, reading) for role in ("source", "hypothesis")}
    texts = [name for name in header if normalise(name) in TEXTS]
    if texts and not found["source"] and not any(map(language_of, header)):
        reading = replace(reading, columns={"source": texts[0]} | reading.columns)
    if reading.pair or (all(found.values()) and not reading.columns):
        return reading
    languages = {name: code for name in header if (code := language_of(name))}
    free = [name for name in languages if name not in (*reading.columns.values(), *reading.systems)]
    open_roles = [role for role in found if not found[role] and role not in reading.columns]
    if found["source"]:  # beside a named source, `ms` may be a time
        free = [name for name in free if holds_text(row.get(name) for row in rows)]
    is_unordered = len(free) == 2 and "." in free[0]  # an object's fields may be sorted
    if len(free) + is_unordered > len(open_roles) == 2:
        pairs = (Pair(s, t) for s in languages.values() for t in languages.values() if s != t)
        choose_pair("The header", pairs, reading)
    taken = dict(zip(open_roles, free, strict=True)) if len(free) == len(open_roles) else {}
    if taken:
        words = {"source": "the source", "hypothesis": "the translation"}
        said = " and ".join(f"'{name}' as {words[role]}" for role, name in taken.items())
        notes.append(f"Columns named after languages were read: {said}.")
    columns = reading.columns | taken
    pair = stated_pair(*(languages.get(columns.get(role, "")) for role in found))
    return replace(reading, columns=columns, pair=pair)
