"""Looking at stored scoring runs. No model is loaded."""

from typing import TYPE_CHECKING

import pandas as pd

from s3e_core.analysis.draws import draws_table
from s3e_core.analysis.exporting import export_table
from s3e_core.api.arguments import PathLike
from s3e_core.errors import InputError
from s3e_core.meanings.corpus import glossary, meanings_table
from s3e_core.review.queue import rank
from s3e_core.store import run as stored
from s3e_core.store.workspace import Workspace, scoring_run

if TYPE_CHECKING:
    from s3e_core.analysis.evaluation import Evaluation


class Run(stored.Run):
    """A scoring run, as programs see it."""

    def table(
        self, alpha: float | None = None, estimator: str | None = None, with_samples: bool = False
    ) -> pd.DataFrame:
        """One row a segment, in the input's order: its fields, its measures and its flags."""
        return export_table(self, alpha, estimator, with_samples)

    def meanings(self, alpha: float | None = None) -> pd.DataFrame:
        """One row for each meaning of each segment, with its share, its words and its forks."""
        return meanings_table(self, alpha)

    def glossary(self, alpha: float | None = None) -> pd.DataFrame:
        """The source words that most often split the draws, with their renderings."""
        return glossary(self, alpha)

    def draws(self, id: str | int, alpha: float | None = None) -> pd.DataFrame:
        """One row for each distinct text that was drawn for a segment, the most frequent first."""
        rows = self.texts.index[self.texts["id"] == str(id)]
        if len(rows) != 1:
            raise InputError(
                f"{len(rows)} segments of '{self.name}' have the id '{id}'. See `.table()`."
            )
        return draws_table(self, rows[0], alpha)

    def queue(
        self, words: int | None = None, share: float | None = None, measure: str | None = None
    ) -> pd.DataFrame:
        """What a person should read first, within a budget of source words or a share of them."""
        return rank(self, measure).queue(words, share)


def open_run(name: PathLike, workspace: PathLike | None = None) -> Run:
    """Open a scoring run by its name or its folder."""
    run = scoring_run(Workspace.at(workspace).locate(name))
    return Run(run.path, run.annotations.folder)


def evaluate(
    run: stored.Run | PathLike,
    tune_on: stored.Run | PathLike | None = None,
    against: str = "quality",
    *,
    statistic: str = "spearman",
    lower_is_better: bool = False,
    estimator: str | None = None,
    workspace: PathLike | None = None,
) -> "Evaluation":
    """α and the blend are tuned on `tune_on`, or else by cross-validation within the run."""
    from s3e_core.analysis import evaluation

    def opened(given: stored.Run | PathLike) -> stored.Run:
        return given if isinstance(given, stored.Run) else open_run(given, workspace)

    return evaluation.evaluate(
        opened(run),
        None if tune_on is None else opened(tune_on),
        against,
        statistic=statistic,
        lower_is_better=lower_is_better,
        estimator=estimator,
    )
