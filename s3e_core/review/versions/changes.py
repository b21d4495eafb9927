"""How a run differs from the one that it follows, and which segments are the same string."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product, takewhile

from s3e_core.errors import counted
from s3e_core.records.test_set import Segment
from s3e_core.store.annotations import Fields
from s3e_core.store.run import Run

Identity = Callable[[Segment], Hashable]


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """The annotation `since.json`. It is frozen, so that no mark takes a row out of the queue."""

    since: str  # the earlier run's name
    new: list[int]  # rows
    changed: dict[str, list[str]]  # by row: the earlier source and translation, unless packed
    fine: list[int]  # the rows that came with that mark
    wrong: list[int]  # those that came marked wrong, or with a correction that the file lacks
    taken_in: int  # corrections that the file has now
    unchanged: int
    removed: int
    still_wrong: int = 0  # of `wrong`, those that have no sound correction
    despite: dict[str, list[str]] = field(default_factory=dict)  # by row: see `Mark.despite`
    judged: dict[str, dict[str, list[Fields]]] = field(default_factory=dict)  # by judge and row

    @property
    def to_read(self) -> set[int]:
        return {*self.new, *map(int, self.changed), *self.wrong}

    def describe(self) -> str:
        left = f", and {counted(self.still_wrong, 'segment', 'are')} still wrong"
        return (
            f"Since '{self.since}': {len(self.new):,} new, {len(self.changed):,} changed, "
            f"{self.taken_in:,} corrected as asked, {self.unchanged:,} unchanged and "
            f"{self.removed:,} removed. {counted(len(self.fine) + len(self.wrong), 'mark')} "
            f"carried over{left if self.still_wrong else ''}."
        )

    def describe_row(self, row: int) -> str | None:
        if row in self.wrong:
            return f"It was found wrong in '{self.since}', and the file still has this translation."
        if str(row) in self.changed:
            return f"Changed since '{self.since}'."
        return f"New since '{self.since}'." if row in self.new else None


def changes_of(run: Run) -> Changes | None:
    return run.annotations.read("since", Changes) if run.annotations.read("since", dict) else None


def judges_findings(run: Run) -> dict[str, dict[int, list[Fields]]]:
    """By judge and row. Until a judge reads a segment here, what it found last time holds."""
    found = {name: dict(judged.findings) for name, judged in run.judged.items()}
    for name, by_row in changes.judged.items() if (changes := changes_of(run)) else ():
        for row, findings in by_row.items():
            if not (name in run.judged and run.judged[name].has_verdict[int(row)]):
                found.setdefault(name, {})[int(row)] = findings
    return found


def without_tops(*sides: Sequence[Segment]) -> list[list[Segment]]:
    """Versions' segments, less the folders that wrap their files, such as app-1.0/ and app-1.1/.

    As many folders go as leave the most paths in common. Ids lose their files.
    """

    def choices(side: Sequence[Segment]) -> list[dict[str, str]]:
        paths = {name: name.split("/") for name in {segment.file for segment in side}}
        levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
        depth = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
        return [{n: "/".join(parts[at:]) for n, parts in paths.items()} for at in range(depth + 1)]

    def in_common(chosen: Sequence[dict[str, str]]) -> int:
        return len(set.intersection(*(set(paths.values()) for paths in chosen)))

    return [
        [replace(s, file=paths[s.file], id=s.id.removeprefix(f"{s.file}:")) for s in side]
        for side, paths in zip(
            sides, max(product(*map(choices, sides)), key=in_common), strict=True
        )
    ]


def partners(these: Sequence[Segment], those: Sequence[Segment], *more: Identity) -> dict[int, int]:
    """For each of `these` that has one, the place in `those` of the same key and source.

    What is left is then paired by each of `more` in turn, within its file and key.
    """
    # A lone file may have been renamed, and a run may have been stored without keys.
    by_file = all(len({segment.file for segment in side}) > 1 for side in (these, those))
    by_key = all(any(segment.key for segment in side) for side in (these, those))

    def place(segment: Segment) -> Hashable:
        within = (str(segment.extras.get(name)) for name in ("doc", "context", "system"))
        return by_file and segment.file, by_key and segment.key, *within

    found: dict[int, int] = {}
    for rest in (lambda segment: segment.source, *more):
        mine: dict[Hashable, list[int]] = defaultdict(list)
        theirs: dict[Hashable, list[int]] = defaultdict(list)
        taken = set(found.values())
        for groups, side, done in ((mine, these, found), (theirs, those, taken)):
            for at, segment in enumerate(side):
                if at not in done:
                    groups[place(segment), rest(segment)].append(at)
        for name, own in mine.items():
            if len(own) == len(theirs[name]):  # such as the forms of a plural, in their order
                found |= zip(own, theirs[name], strict=True)
            else:
                by_id = {those[at].id: at for at in theirs[name]}
                found |= {at: by_id.pop(these[at].id) for at in own if these[at].id in by_id}
    return found
