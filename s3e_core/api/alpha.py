"""Choosing a run's two α."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from s3e_core.analysis.selection import matching
from s3e_core.api.arguments import PathLike
from s3e_core.errors import InputError
from s3e_core.formats.file import File
from s3e_core.meanings.corpus import chosen_similarity
from s3e_core.store import run as stored

if TYPE_CHECKING:
    from s3e_core.analysis.alpha_curves import Study
    from s3e_core.analysis.answers import Fit, Pair


class Tunable(stored.Run):
    """With no `similarity`, each method takes the run's first."""

    def alpha_curves(
        self,
        similarity: str | None = None,
        against: str | None = None,
        lower_is_better: bool = False,
        *,
        where: str | Sequence[str] = (),
        search: str = "",
    ) -> "Study":
        """`.table` has a row for each α, and `.notes` say what it shows.

        With quality scores, or those named by `against`, it has their correlations too.
        `where` and `search` are as in `slices`.
        """
        from s3e_core.analysis.alpha_curves import study

        rows = self._selected(where, search)
        return study(self, chosen_similarity(self, similarity), rows, against, lower_is_better)

    def _selected(self, where: str | Sequence[str], search: str) -> tuple[int, ...] | None:
        return tuple(matching(self, where, search).tolist()) if where or search else None

    def next_pair(
        self, similarity: str | None = None, *, where: str | Sequence[str] = (), search: str = ""
    ) -> "Pair | None":
        """The two draws on which an answer tells most about the α of meanings."""
        from s3e_core.analysis import answers

        given, rows = answers.stored(self), self._selected(where, search)
        return answers.next_pair(self, chosen_similarity(self, similarity), given, rows)

    def answer(self, pair: "Pair", same: bool | None) -> None:
        """Store whether a pair means the same, or with None that you can't tell."""
        from s3e_core.analysis import answers

        if same not in (True, False, None):
            raise InputError(f"An answer is True, False or None, not {same!r}.")
        if answers.store(self, pair, None if same is None else bool(same)).same != same:
            raise InputError("That pair already has another answer, which stays.")

    def undo_answer(self) -> None:
        """Take the latest answer back."""
        from s3e_core.analysis import answers

        for latest in answers.stored(self)[-1:]:
            answers.undo(self, latest.pair)

    def answers(self) -> pd.DataFrame:
        """The stored answers, as `id`, `first`, `second` and `same`."""
        from s3e_core.analysis import answers

        return answers.table(self)

    def fit_alpha(
        self, answers: PathLike | pd.DataFrame | None = None, similarity: str | None = None
    ) -> "Fit":
        """The α of meanings by a table like that of `answers()`, or else by the stored answers.

        It has `.alpha`, `.low` and `.high`, which are None if no α will do, and `.summary`.
        """
        from s3e_core.analysis.answers import fit, matched, stored
        from s3e_core.formats.answers import answers_in, read_answers

        if answers is None:
            given = stored(self)
        elif isinstance(answers, pd.DataFrame):
            cells = answers.astype(object).where(answers.notna(), None)
            given = matched(self, answers_in(cells.to_dict("records"), "The table"))
        else:
            given = matched(self, read_answers(File.open(answers)))
        return fit(self, chosen_similarity(self, similarity), given)

    def save_alpha(self, alpha: float | None, similarity: str | None = None) -> None:
        """Keep an α for S3E and SSS, or clear it with None.

        It is refused if no measure predicts the run's scores.
        """
        from s3e_core.analysis.saved_alpha import save

        save(self, "alpha", chosen_similarity(self, similarity), alpha)

    def save_meanings_alpha(
        self, alpha: "float | Fit | None", similarity: str | None = None
    ) -> None:
        """Keep an α of meanings or that of a fit, or clear it with None."""
        from s3e_core.analysis.answers import Fit
        from s3e_core.analysis.saved_alpha import save

        if not isinstance(alpha, Fit):
            save(self, "meanings_alpha", chosen_similarity(self, similarity), alpha)
        elif similarity not in (None, alpha.similarity):
            raise InputError(f"That fit is for {alpha.similarity}, not for {similarity}.")
        elif not alpha.is_usable:
            raise InputError(f"Nothing was saved. {alpha.summary}")
        else:
            how = alpha.method
            save(
                self, "meanings_alpha", chosen_similarity(self, alpha.similarity), alpha.alpha, how
            )

    def alpha_methods(self, similarity: str | None = None) -> dict[str, str]:
        """For `alpha` and `meanings_alpha`, a sentence for a paper on how it was chosen."""
        from s3e_core.analysis.saved_alpha import SETTINGS, methods

        return {name: methods(self, name, chosen_similarity(self, similarity)) for name in SETTINGS}
