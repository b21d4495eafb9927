"""How far a job has come."""

from dataclasses import dataclass
from typing import NamedTuple

STAGES = {
    "quick": "Quick pass",
    "early": "First draws",
    "draws": "Draws",
    "early_ranking": "First draws, which change the queue",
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

    So `done` hardly moves until the last pass, and `stage` counts each.
    """

    done: int
    total: int
    note: str = ""
    stage: Stage | None = None

    @property
    def counted(self) -> Stage:
        """What a bar should show."""
        return self.stage or Stage("", self.done, self.total)
