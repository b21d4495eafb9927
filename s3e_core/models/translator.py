"""The seam between the pipeline and whatever translates."""

from collections.abc import Sequence
from typing import Protocol

from s3e_core.records.draws import Decoded, Draws, SourceText


class Translator(Protocol):
    def notes(self) -> list[str]:
        """What the user should know of this model, as far as is known yet."""

    def sample(self, requests: Sequence[tuple[SourceText, range]]) -> list[Draws]:
        """For each source, the draws with those indices, and the source's flags."""

    def search(self, sources: Sequence[SourceText]) -> list[Decoded]:
        """Each source's single best translation."""

    def force(self, pairs: Sequence[tuple[SourceText, str]]) -> list[Decoded]:
        """Each (source, translation) scored as it stands."""
