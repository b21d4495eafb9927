"""How a run differs from the one that it follows, as stored in the annotation `since.json`."""

from dataclasses import dataclass

from s3e_core.errors import counted
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """Frozen when the run begins, so that marking a segment never takes it out of the queue."""

    since: str  # the earlier run's name
    new: list[int]  # rows
    changed: dict[str, list[str]]  # by row: the earlier source and translation, unless packed
    fine: list[int]  # the rows that came with that mark
    wrong: list[int]  # those that came marked wrong, or with a correction that the file lacks
    taken_in: int  # corrections that the file has now
    unchanged: int
    removed: int

    @property
    def to_read(self) -> set[int]:
        return {*self.new, *map(int, self.changed), *self.wrong}

    def describe(self) -> str:
        return (
            f"Since '{self.since}': {len(self.new):,} new, {len(self.changed):,} changed, "
            f"{self.taken_in:,} corrected as asked, {self.unchanged:,} unchanged and "
            f"{self.removed:,} removed. {counted(len(self.fine) + len(self.wrong), 'mark')} "
            f"carried over, and {counted(len(self.wrong), 'segment', 'are')} still wrong."
        )

    def describe_row(self, row: int) -> str | None:
        if row in self.wrong:
            return f"It was found wrong in '{self.since}', and the file still has this translation."
        if str(row) in self.changed:
            return f"Changed since '{self.since}'."
        return f"New since '{self.since}'." if row in self.new else None


def changes_of(run: Run) -> Changes | None:
    return run.annotations.read("since", Changes) if run.annotations.read("since", dict) else None
