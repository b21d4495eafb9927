"""Which row of a second file belongs to which segment."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, Option, Part, counted
from s3e_core.formats.file import Reading
from s3e_core.formats.table.columns import candidates, normalise
from s3e_core.formats.table.grid import Table, is_empty
from s3e_core.records.test_set import Segment

MATCHES = ("id", "order", "source")
DOCUMENTS = ("doc", "doc_id", "docid", "document_id")
_MOVED = "is paired in the order of its ids, and not of its rows."
_BY_ORDER = "is paired by order, as the test set lacks its ids."
Row = dict[str, Any]
Matched = tuple[list[Row], list[str]]
Keys = tuple[list[str], list[str]]  # those of the rows, and those of the segments


class UnmatchedError(InputError):
    """The rows don't fit the segments in the way that was tried. Another of MATCHES may."""

    def __init__(self, cause: str, remedy: Part = "", matching: str = "") -> None:
        super().__init__(cause, matching or remedy)
        self.cause, self.remedy = cause, remedy  # the remedy where no way of matching is offered


def matched(
    name: str,
    table: Table,
    reading: Reading,
    segments: Sequence[Segment],
    match: str | None = None,
    has_ids: bool = True,
) -> Matched:
    """A row for each segment, empty if it has none, and notes.

    Unless `match` says how: by id where the file has ids, and else by order. Without `has_ids`,
    the segments' ids only count them.
    """
    require_choice(match or "id", MATCHES, "way to match")
    rows, header = table.rows, table.header
    ids, sources, translations = (
        next(iter(candidates(role, header, reading)), None)
        for role in ("id", "source", "hypothesis")
    )
    if ids is None and reading.columns.get("id") and not match:  # it was named for the test set
        ids = next(iter(candidates("id", header, Reading())), None)
    notes: list[str] = []
    if match == "source":
        if not sources:
            raise UnmatchedError(f"{name} has no column of sources. Match by id or by order.")
        rows, notes = _by_source(name, rows, sources, translations, segments)
    elif match == "order":
        pass
    elif reading.columns.get("id") == "":
        if table.counts_lines:  # a batch's replies come in any order
            rows, notes = _by_number(name, table, "id", len(segments))
    elif keys := _shared_keys(table, ids, segments, has_ids):
        rows, notes = _by_id(name, rows, *keys)
        if ids and not (has_ids or sources) and len(set(keys[1])) < len(segments):
            rows, notes = _within_documents(name, rows, ids, keys[1])
    elif ids:
        rows, notes = _by_number(name, table, ids, len(segments))
    elif match == "id":
        raise UnmatchedError(f"{name} has no column of ids. Match by order or by source.")
    if all(is_empty([*row.values()]) for row in rows[len(segments) :]):
        rows = rows[: len(segments)]
    if len(rows) != len(segments):
        remedy = " Give one for each, in the same order"
        given = counted(len(rows), "row" if len(header) > 1 else "line")
        first, *others = {segment.file for segment in segments}
        where = f" in {first}" if first and not others else ""
        raise UnmatchedError(
            f"{name} has {given}, for {counted(len(segments), 'segment')}{where}.",
            (f"{remedy}. If the first is a header, name it as the column." if rows else ""),
            f"{remedy}, or match by a column of ids or sources.",
        )
    if match in (None, "id"):
        rows = _by_system(name, rows, segments)
    for number, (row, segment) in enumerate(zip(rows, segments, strict=True), 1):
        theirs = sources and not table.counts_lines and row.get(sources)  # an engine tokenises
        if theirs and _words(theirs) != _words(segment.source):
            raise UnmatchedError(
                f"The source of segment {number} in {name} is not the test set's.",
                " Check that the two belong together, in the same order.",
                " If the scores belong to this run but are in another order, match by source.",
            )
    return rows, notes


def _words(text: object) -> str:
    return " ".join(str(text or "").split())


def as_id(cell: object) -> str:
    """pandas and spreadsheets write 12 as 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", str(cell).strip())


def _shared_keys(
    table: Table, column: str | None, segments: Sequence[Segment], has_ids: bool
) -> Keys | None:
    """What names a row on both sides, if anything: its id, its document, or both."""
    rows = table.rows
    kept = {normalise(name): name for name in segments[0].extras if normalise(name) in DOCUMENTS}
    document = next((name for name in table.header if normalise(name) in kept), None)
    theirs, ours = [""] * len(rows), [""] * len(segments)
    if column:
        given, own = [as_id(row.get(column)) for row in rows], [as_id(s.id) for s in segments]
        of_systems = [f"{key}/{row.get('system')}" for key, row in zip(given, rows, strict=True)]
        if table.counts_lines:  # but a batch's requests may be named after the segments
            has_ids &= isinstance(rows[0][column], str) and set(given) <= set(own)
        if not set(of_systems).isdisjoint(own):
            return of_systems, own
        if has_ids and not (document and len(set(own)) < len(own)):
            return given, own
        theirs, ours = (given, own) if has_ids else (theirs, ours)
    if not document:
        return None
    extra = kept[normalise(document)]
    return (
        [f"{r.get(document)} {key}".strip() for r, key in zip(rows, theirs, strict=True)],
        [f"{s.extras.get(extra)} {key}".strip() for s, key in zip(segments, ours, strict=True)],
    )


def _by_system(name: str, rows: list[Row], segments: Sequence[Segment]) -> list[Row]:
    """A file may list one system after another, where the test set has them take turns."""
    theirs = [str(row["system"]) for row in rows if "system" in row]
    ours = [str(s.extras["system"]) for s in segments if "system" in s.extras]
    if len(set(theirs)) < 2 or not len(theirs) == len(ours) == len(rows):
        return rows
    if Counter(theirs) == Counter(ours):
        waiting = defaultdict(list)
        for system, row in zip(theirs[::-1], rows[::-1], strict=True):
            waiting[system].append(row)
        return [waiting[system].pop() for system in ours]
    if len(set(zip(theirs, ours, strict=True))) == len(set(theirs)) == len(set(ours)):
        return rows  # in step, under other names
    given, own = (", ".join(sorted(set(systems))[:30]) for systems in (theirs, ours))
    raise UnmatchedError(
        f"The systems of {name} ({given}) don't fit the test set's ({own}).",
        " Give them the same names, and each a row for every source.",
    )


def _by_id(name: str, rows: list[Row], theirs: list[str], ours: list[str]) -> Matched:
    if theirs == ours:
        return rows, []
    remedy = (" To pair them by order, give ", Option("columns", {"id": ""}), ".")
    if len(set(theirs)) < len(theirs) or len(set(ours)) < len(ours):
        cause = f"The ids of {name} are not the test set's in its order, and some are repeated."
        raise UnmatchedError(cause, remedy, " Match by source or by order.")
    strangers, lacking = set(theirs) - set(ours), set(ours) - set(theirs)
    # A file that counts from 0 would match a run that counts from 1, one row off.
    if strangers and (lacking or ("0" in strangers and ours[0] == "1" and len(strangers) == 1)):
        stranger = next(key for key in theirs if key in strangers)
        cause = f"{name} has the id '{stranger}', which the test set lacks."
        raise UnmatchedError(cause, remedy, " Match by order or by source.")
    by_id, notes = dict(zip(theirs, rows, strict=True)), _unused(name, len(strangers))
    if first := next((key for key in ours if key in lacking), None):
        said = f"{name} has no row for {counted(len(lacking), 'segment')}, first '{first}'."
        notes.append(f"{said} They are left blank.")
    return [by_id.get(key, {}) for key in ours], notes


def _numbered(rows: list[Row], column: str) -> dict[int, Row]:
    found = (re.search(r"(\d{1,9})\D*$", as_id(row.get(column))[-40:]) for row in rows)
    return {int(n[1]): row for n, row in zip(found, rows, strict=True) if n}


def _within_documents(name: str, rows: list[Row], column: str, documents: list[str]) -> Matched:
    """For rows that are in their documents' places. Ids that count up give the order in each."""
    groups, waiting = defaultdict(list), {}
    for document, row in zip(documents, rows, strict=True):
        groups[document].append(row)
    for document, own in groups.items():
        by_number = _numbered(own, column)
        if len(by_number) < len(own) or max(by_number) - min(by_number) >= len(own):
            return rows, [f"{name} {_BY_ORDER}"]
        waiting[document] = [by_number[number] for number in sorted(by_number, reverse=True)]
    ordered = [waiting[document].pop() for document in documents]
    return ordered, [f"{name} {_MOVED}"] * (ordered != rows)


def _by_number(name: str, table: Table, column: str, count: int) -> Matched:
    """For segments that share no ids with the rows. Ids that count from 0 or 1 give the order."""
    by_number = _numbered(table.rows, column)
    wanted = range(0 not in by_number, count + (0 not in by_number))
    if len(table.rows) == count and by_number.keys() == set(wanted):
        is_moved = not table.counts_lines and list(by_number) != list(wanted)
        return [by_number[number] for number in wanted], [f"{name} {_MOVED}"] * is_moved
    if not table.counts_lines:
        return table.rows, [f"{name} {_BY_ORDER}"]
    lacking = [f", and none numbered {n}" for n in wanted if n not in by_number][:1]
    raise UnmatchedError(
        f"{name} has entries for {counted(len(table.rows), 'source')}{''.join(lacking)}, but the "
        f"test set has {count:,}. Each needs its line's number, counted from 0 or from 1."
    )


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
