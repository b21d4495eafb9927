"""Which row of a file of scores belongs to which segment of a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, counted
from s3e_core.formats.file import Reading
from s3e_core.formats.table.columns import candidates
from s3e_core.formats.table.grid import Table
from s3e_core.records.test_set import Segment

MATCHES = ("id", "order", "source")
Row = dict[str, Any]
Matched = tuple[list[Row], list[str]]


class UnmatchedError(InputError):
    """The rows don't fit the segments in the way that was tried. Another of MATCHES may."""


def matched(
    name: str, table: Table, reading: Reading, segments: Sequence[Segment], match: str | None
) -> Matched:
    """A row for each segment, empty if it has none, and notes.

    Unless `match` says how: by id where the file has ids, and else by order.
    """
    require_choice(match or "id", MATCHES, "way to match")
    rows, header = table.rows, table.header
    ids, sources, translations = (
        next(iter(candidates(role, header, reading)), None)
        for role in ("id", "source", "hypothesis")
    )
    notes: list[str] = []
    if match == "source":
        if not sources:
            raise UnmatchedError(f"{name} has no column of sources. Match by id or by order.")
        rows, notes = _by_source(name, rows, sources, translations, segments)
    elif match == "id" and not ids:
        raise UnmatchedError(f"{name} has no column of ids. Match by order or by source.")
    elif ids and match != "order":
        rows, notes = _by_id(name, rows, ids, segments)
    if len(rows) != len(segments):
        raise UnmatchedError(
            f"{name} has {len(rows):,} scores, but the run has {len(segments):,} segments. "
            "Give one for each, in the same order, or match by a column of ids or sources."
        )
    for number, (row, segment) in enumerate(zip(rows, segments, strict=True), 1):
        if sources and row.get(sources) and _words(row[sources]) != _words(segment.source):
            raise UnmatchedError(
                f"The source of segment {number} in {name} is not the run's. "
                "If the scores belong to this run but are in another order, match by source."
            )
    return rows, notes


def _words(text: object) -> str:
    return " ".join(str(text or "").split())


def _by_id(name: str, rows: list[Row], column: str, segments: Sequence[Segment]) -> Matched:
    theirs, ours = [str(row.get(column)) for row in rows], [segment.id for segment in segments]
    if theirs == ours:
        return rows, []
    if len(set(theirs)) < len(theirs) or len(set(ours)) < len(ours):
        raise UnmatchedError(
            f"The ids of {name} are not the run's in the run's order, and some are repeated. "
            "Match by source or by order."
        )
    strangers = set(theirs) - set(ours)
    # A file that counts from 0 would match a run that counts from 1, one row off.
    if strangers and (set(ours) - set(theirs) or "0" in strangers):
        stranger = next(key for key in theirs if key in strangers)
        raise UnmatchedError(
            f"{name} has the id '{stranger}', which the run lacks. Match by order or by source."
        )
    by_id = dict(zip(theirs, rows, strict=True))
    return [by_id.get(key, {}) for key in ours], _unused(name, len(strangers))


def _by_source(
    name: str, rows: list[Row], sources: str, translations: str | None, segments: Sequence[Segment]
) -> Matched:
    """The translation tells a source's systems apart. Rows that are still alike pair in order."""
    ours = [(_words(s.source), _words(s.hypothesis)) for s in segments]
    if not translations or any(segment.hypothesis is None for segment in segments):
        ours, translations = [(source, "") for source, _ in ours], None
    theirs = defaultdict(list)
    for row in rows:
        theirs[_words(row.get(sources)), _words(translations and row.get(translations))].append(row)
    variants = Counter(
        key for key, _ in set(zip(ours, (s.hypothesis for s in segments), strict=True))
    )
    for key, count in Counter(ours).items():
        is_unclear = not translations and variants[key] > 1
        if theirs[key] and (is_unclear or len(theirs[key]) not in (1, count)):
            raise UnmatchedError(
                f"The source '{key[0][:60]}' is repeated, and it is not clear which of its scores "
                f"in {name} is for which segment. Add a column of translations, or match by order."
            )
    unused = len(rows) - sum(len(theirs[key]) for key in set(ours))
    if unused == len(rows):
        texts = "source and translation" if translations else "source"
        raise UnmatchedError(f"No {texts} of {name} is in the run. Check that it is this run's.")
    found = [theirs[k].pop(0) if len(theirs[k]) > 1 else next(iter(theirs[k]), {}) for k in ours]
    return found, _unused(name, unused)


def _unused(name: str, count: int) -> list[str]:
    note = f"In {name}, {counted(count, 'row', 'match')} no segment. Such rows are not used."
    return [note] if count else []
