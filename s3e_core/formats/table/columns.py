"""From rows with named columns to segments: which column is which, and what a cell means."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import ROLES, Reading, check_count
from s3e_core.formats.table.samples import read_logprob, read_samples
from s3e_core.languages import find_language
from s3e_core.records import Corpus, Segment

ALIASES = {
    "id": ("id", "segment_id", "seg_id", "index", "key"),
    "source": ("source", "src", "original", "source_text", "source_segment", "src_text"),
    "hypothesis": (
        *("hypothesis", "hyp", "mt", "translation", "machine_translation", "mt_output"),
        *("target", "tgt", "target_text", "target_segment", "output", "prediction"),
        "tgt_text",
    ),
    "reference": ("reference", "ref", "reference_text", "reference_translation"),
    "quality": ("quality", "z_mean", "score", "quality_score", "human_score", "da", "comet"),
}
_NAME_LENGTH = 40  # no longer cell is taken for the name of a role or a language
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"-?\d{1,3}([,. '])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,234.5 or 1.234,5
_NO_SCORE = ("", "nan", "na", "n/a", "#n/a", "none", "null", "-")


def normalise(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def candidates(role: str, header: Sequence[str], reading: Reading) -> list[str]:
    """The columns that could fill a role: the one that the user named, or else by their names."""
    if role in reading.columns:
        wanted = reading.columns[role]
        exact = [name for name in header if name == wanted]
        return exact or [name for name in header if normalise(name) == normalise(wanted)]
    taken = {normalise(name) for name in (*reading.columns.values(), *reading.systems)}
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
        if free.get(name) == alias and name not in spoken_for
    ]
    if role == "id":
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
        found[role] = [name for name in left if find_language(name) == language]
    return found


def assign_roles(name: str, header: Sequence[str], reading: Reading) -> dict[str, str]:
    listed = ", ".join(column[:40] for column in header[:30])
    roles = {}
    for role in (role for role in ROLES if reading.columns.get(role) != "" or role == "source"):
        found = candidates(role, header, reading)
        remedy = f"Name one with --column {role}=NAME."
        if len(found) > 1 and role == "hypothesis":
            message = f"{name} has several {role} columns ({', '.join(found)}). {remedy[:-1]}"
            raise AmbiguousInputError(f"{message}, or each with --system NAME.", "systems", found)
        if len(found) > 1:
            message = f"{name} has several {role} columns ({', '.join(found)}). {remedy}"
            raise AmbiguousInputError(message, role, found)
        if found:
            roles[role] = found[0]
        elif role in reading.columns:
            message = f"{name} has no column '{reading.columns[role]}' (found: {listed}). {remedy}"
            raise AmbiguousInputError(message, role, header)
        elif role == "source":
            remedy += " If the first row is a segment, use --no-header." * reading.header
            message = f"{name} has no source column (found: {listed}). {remedy}"
            raise AmbiguousInputError(message, role, header)
    return roles


def read_number(cell: Any) -> float | None:
    """None for a blank. Takes a decimal comma; raises ValueError for text."""
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell))
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if text.casefold() in _NO_SCORE:
        return None
    if isinstance(cell, bool):
        return float(cell)
    text = text.removesuffix("%").strip()
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError(text)
    return number


def read_numbers(place: str, cells: Sequence[Any]) -> tuple[list[float | None], list[int]]:
    """A column of scores, and the positions of the cells that hold text, which are left blank."""
    values: list[float | None] = []
    wordy = []
    for at, cell in enumerate(cells):
        try:
            values.append(read_number(cell))
        except ValueError:
            values.append(None)
            wordy.append(at)
    typed = [str(c).strip() for c, value in zip(cells, values, strict=True) if value is not None]
    grouped = [text for text in typed if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text)]
    if grouped and len(grouped) == sum("," in text for text in typed):
        raise InputError(
            f"In {place}, the comma of {grouped[0]} could mark decimals or thousands. "
            "Write the scores with a decimal point and no thousands separator."
        )
    return values, wordy


def describe_wordy(place: str, cells: Sequence[Any], wordy: list[int]) -> str:
    return (
        f"{len(wordy)} cell(s) of {place} hold text, not a number, and count as blank. "
        f"The first is '{str(cells[wordy[0]])[:40]}', in segment {wordy[0] + 1}."
    )


def corpus_from_rows(
    name: str, rows: Sequence[dict[str, Any]], reading: Reading, notes: Sequence[str] = ()
) -> Corpus:
    check_count(name, len(rows))
    if not rows:
        raise InputError(f"{name} has no segments. Add at least one row under the header.")
    header = tuple(dict.fromkeys(column for row in rows for column in row))
    roles = assign_roles(name, header, reading)
    cells = {role: [row.get(roles.get(role, "\0")) for row in rows] for role in ROLES}
    place = f"{name}'s column '{roles.get('quality')}'"
    quality, wordy = read_numbers(place, cells["quality"])
    texts = {role: [as_text(name, role, c) for c in cells[role]] for role in ROLES[:4]}
    translated = any(texts["hypothesis"])  # a column with nothing in it asks for the model's own
    own = ("samples", "hypothesis_logprob") if "samples" in header and _lists_draws(rows) else ()
    if translated and not own:
        texts["hypothesis"] = [text or "" for text in texts["hypothesis"]]
    used, kept = {*roles.values(), *own}, set(wordy)
    segments = []
    for at, row in enumerate(rows):
        extras = {column: cell for column, cell in row.items() if column not in used}
        if at in kept:
            extras["quality_text"] = cells["quality"][at]
        where = f"{name}, segment {at + 1}"
        if own and row.get("samples") is None:
            raise InputError(f"{where} has no samples, though others do. Give every row its draws.")
        segments.append(
            Segment(
                id=texts["id"][at] or str(at + 1),
                source=texts["source"][at] or "",
                hypothesis=texts["hypothesis"][at] if translated else None,
                reference=texts["reference"][at] or None,
                quality=quality[at],
                extras=extras,
                samples=read_samples(where, row["samples"]) if own else None,
                hypothesis_logprob=read_logprob(where, row.get(own[1])) if own else None,
            )
        )
    notes = [*notes, *([describe_wordy(place, cells["quality"], wordy)] if wordy else [])]
    return Corpus(segments=tuple(segments), header=header, columns=roles, notes=tuple(notes))


def _lists_draws(rows: Sequence[dict[str, Any]]) -> bool:
    """A `samples` column holds draws if it has lists; in a spreadsheet they are JSON text."""
    cells = (row.get("samples") for row in rows)
    return any(
        isinstance(cell, list | tuple) or str(cell).startswith(('[{"', '["')) for cell in cells
    )


def as_text(name: str, role: str, cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        raise InputError(
            f"A {role} in {name} is a list or an object. Make each one text, "
            f"or name another column with --column {role}=NAME."
        )
    return None if cell is None else str(cell)
