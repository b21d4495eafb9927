"""How far a job has come."""

from dataclasses import dataclass
from typing import NamedTuple

STAGES = {
    "quick": "Quick pass",
    "draws": "Draws",
    "ranking": "Draws, which change the queue",
    "judging": "Looking for changed meanings",
}


class Stage(NamedTuple):
    """How far one pass of a job is, in segments. Its name is one of `STAGES`."""

    name: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Progress:
    """How many segments have all their work stored. `note` is a remark for the user, if any.

    So `done` hardly moves during a quick pass, and `stage` counts that.
    """

    done: int
    total: int
    note: str = ""
    stage: Stage | None = None

    @property
    def counted(self) -> Stage:
        """What a bar should show."""
        return self.stage or Stage("", self.done, self.total)
