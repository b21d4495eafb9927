"""What a wing adds to the core's pages. On its own, the core adds nothing."""

import math
from pkgutil import resolve_name
from typing import Any

from s3e_core import hooks
from s3e_core.records.test_set import Corpus
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair


class Additions:
    """A wing overrides what it adds, and names its subclass in `hooks.more_pages`."""

    job_page = "explorer"  # opens a job of the wing's own kind
    against_bits = math.inf  # the wing names a word that context makes this much less likely

    def wording(self, topic: str, usual: str) -> str:
        """A label or a tip, which the wing may reword to mention what it does."""
        return usual

    def headline(self, run: Run) -> str:
        """What the run found, for Home."""
        return ""

    def is_outdated(self, run: Run) -> bool:
        """Whether resuming a finished run would bring the wing's results up to date."""
        return False

    def next_step(self, run: Run) -> tuple[str, str] | None:
        """The page that a finished run is best opened on, and the label of the link to it."""
        return "overview", "Next: see where the model is unsure"

    def suspicions(self, run: Run, row: int, under_meanings: bool) -> list[str]:
        """A sentence for each thing that may be wrong with a segment."""
        return []

    def offer_early_start(self, name: str) -> None:
        """Shown under a job that has finished its quick pass."""

    def offer_renderings(self, run: Run, renderings: dict[str, list[str]]) -> None:
        """Shown under the ambiguous words."""

    def pick_precedent(self, pair: Pair) -> Run | None:
        """The run whose settings a new run takes over."""
        return None

    def pick_settings(self) -> dict[str, Any]:
        """More of a new run's settings."""
        return {}

    def annotate(self, corpus: Corpus, pair: Pair) -> Corpus | None:
        """A new run's corpus with the wing's uploads. None while one of them can't be read."""
        return corpus


def additions() -> Additions:
    """The wing's additions. This imports much of the wing, so call it only where they show."""
    return resolve_name(hooks.more_pages().additions)()
