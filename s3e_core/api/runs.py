"""Looking at stored scoring runs. Only `compare_meanings` and `contrast` load a model."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from s3e_core.analysis.columns import chosen_measure, export_table
from s3e_core.analysis.draws import Matrix, draws_table, matrix_of
from s3e_core.analysis.selection import Selection, matching
from s3e_core.api.alpha import Tunable
from s3e_core.api.arguments import OnProgress, PathLike, follow
from s3e_core.config.paths import EXAMPLES
from s3e_core.errors import DamageWarning, InputError
from s3e_core.formats.file import File, Reading
from s3e_core.meanings.corpus import (
    glossary,
    meanings_table,
    questions,
    run_meanings_alpha,
    segment_contrast,
    signature,
)
from s3e_core.store import run as stored
from s3e_core.store.memory import remember
from s3e_core.store.workspace import Workspace, scoring_run

if TYPE_CHECKING:
    from s3e_core.analysis.comparison import Comparison
    from s3e_core.analysis.evaluation import Evaluation
    from s3e_core.analysis.picking import Picks
    from s3e_core.analysis.pooled import Pooled
    from s3e_core.api.exploring import Contrasted


class Run(Tunable):
    """A scoring run, as programs see it."""

    @property
    def signature(self) -> str:
        """One line with the models and settings behind its figures, each α among them."""
        return signature(self)

    def meanings_alpha(self, similarity: str | None = None) -> float:
        """Where draws are grouped: the `alpha` of `meanings`, `glossary` and `questions`."""
        return run_meanings_alpha(self, similarity)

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

    def questions(self, alpha: float | None = None) -> pd.DataFrame:
        """For the author: the sources where the model leans to no meaning, and their readings."""
        return questions(self, alpha).reset_index(drop=True)

    def contrast(
        self,
        id: str | int,
        alpha: float | None = None,
        similarity: str | None = None,
        workspace: PathLike | None = None,
    ) -> "Contrasted":
        """A segment's meanings without and with its context, as `explore` gives them.

        The first call for a segment loads the run's models, and stores its draws without context.
        It uses the cache of the `workspace`, and only an endpoint that has been named there.
        """
        from s3e_core.api.exploring import Contrasted

        row = self._row(id)
        if not segment_contrast(self, row, alpha, similarity):
            from s3e_core.pipeline.trying import draw_without_context

            draw_without_context(Workspace.at(workspace), self.path, row)
        contrast = segment_contrast(self, row, alpha, similarity)
        assert contrast
        (found := Contrasted(contrast))["id"] = str(id)
        return found

    def entities(self, where: str | Sequence[str] = (), search: str = "") -> pd.DataFrame:
        """One row for each name of each segment: recalled, missed or added, and its rivals."""
        from s3e_core.analysis.entities import names_table

        return names_table(self, matching(self, where, search).tolist())

    def slices(
        self,
        by: str | None = None,
        measure: str | None = None,
        *,
        where: str | Sequence[str] = (),
        search: str = "",
    ) -> pd.DataFrame:
        """A measure's mean and 95% interval in each group of a column, or else what stands out.

        `where` keeps only some slices, each given as COLUMN=VALUE, and `search` those with a text.
        """
        from s3e_core.analysis.slices import slices
        from s3e_core.analysis.standouts import standouts

        measure, rows = chosen_measure(self, measure), matching(self, where, search)
        return standouts(self, measure, rows) if by is None else slices(self, by, measure, rows)

    def select(
        self,
        count: int,
        measure: str | None = None,
        *,
        where: str | Sequence[str] = (),
        search: str = "",
    ) -> pd.DataFrame:
        """Rows of `table` that are uncertain and unlike each other, in the order of choice.

        Its `attrs["note"]` says how they were chosen. `where` and `search` are as in `slices`.
        """
        from s3e_core.analysis.choosing import choose

        measure, rows = chosen_measure(self, measure), matching(self, where, search)
        chosen, said = choose(self, count, measure, rows)
        table = self.table().iloc[chosen]
        table.attrs["note"] = said
        return table

    def draws(
        self, id: str | int, alpha: float | None = None, meanings_alpha: float | None = None
    ) -> pd.DataFrame:
        """One row for each distinct text that was drawn for a segment, the most frequent first.

        `alpha` is that of its `sss`, and `meanings_alpha` that of its `meaning`.
        """
        return draws_table(self, self._row(id), alpha, meanings_alpha)

    def matrix(self, id: str | int, similarity: str | None = None) -> Matrix:
        """A segment's texts, counts, log-probabilities and similarities."""
        return matrix_of(self, self._row(id), similarity)

    def pick(self, similarity: str | None = None, alpha: float | None = None) -> "Picks":
        """Minimum-Bayes-risk decoding, and how it does against the references."""
        from s3e_core.analysis.picking import pick

        return pick(self, similarity, alpha)

    def label(
        self,
        path: PathLike,
        name: str = "quality",
        *,
        predictor: bool = False,
        lower_is_better: bool = False,
        match: str | None = None,
        column: str | None = None,
        **reading: Any,
    ) -> list[str]:
        """Attach a file's scores, and say what was done. `reading`: encoding, quotes and sheet.

        A `predictor`'s scores become a measure. Others are what measures are checked against.
        """
        from s3e_core.analysis.labelling import attach_labels

        options: dict[str, Any] = {"columns": {"quality": column} if column else {}, **reading}
        file, how = File.open(path, options.pop("encoding", None)), Reading(**options)
        return attach_labels(self, file, how, name, lower_is_better, match, predictor)

    def set_direction(self, column: str, lower_is_better: bool) -> list[str]:
        """Say which way a column of scores points, as `s3e direction` does. Gives notes."""
        from s3e_core.analysis.labelling import set_direction

        return set_direction(self, column, lower_is_better)

    def compare(
        self,
        other: stored.Run,
        measure: str | None = None,
        alpha: float | None = None,
        systems: str | Sequence[str] = (),
    ) -> "Comparison":
        """Paired by source. `systems` names one for each of the two runs that has several."""
        from s3e_core.analysis.comparison import compare

        named = [systems] if isinstance(systems, str) else systems
        return compare(self, other, measure, alpha, named)

    def compare_meanings(
        self,
        other: stored.Run,
        *,
        workspace: PathLike | None = None,
        device: str = "auto",
        progress: OnProgress | None = None,
    ) -> "Pooled":
        """Pool two runs' draws of each source, and give their `disagreement` and its verdict.

        The first call runs the embedder, and keeps the result in the workspace's cache.
        """
        from s3e_core.analysis.pooled import Pooled, pairing
        from s3e_core.pipeline.pooling import pool

        is_held = (
            workspace is None and self.path.parent != EXAMPLES and self.path.parent.name == "runs"
        )
        cache = Workspace.at(self.path.parents[1] if is_held else workspace).cache
        follow(pool(pairing(self, other), cache, device), progress)
        return Pooled.read(self, other, cache)

    def save_tuning(self, result: "Evaluation") -> None:
        """Keep an evaluation's blend, and its α for each similarity, with this run."""
        from s3e_core.analysis.evaluation import save

        save(self, result)

    def _row(self, id: str | int) -> int:
        rows = remember(_rows_by_id, self).get(str(id), ())
        if len(rows) != 1:
            raise InputError(
                f"{len(rows)} segments of '{self.name}' have the id '{id}'. See `.table()`."
            )
        return int(rows[0])


def open_run(name: PathLike, workspace: PathLike | None = None) -> Run:
    """Open a scoring run by its name or its folder."""
    run = scoring_run(Workspace.at(workspace).locate(name))
    run = Run(run.path, run.annotations.folder)
    if warning := run.stale_warning:
        warnings.warn(DamageWarning(warning), stacklevel=2)
    return run


Given = stored.Run | PathLike


def evaluate(
    run: Given | Sequence[Given],
    tune_on: Given | Sequence[Given] | None = None,
    against: str | Sequence[str] = "quality",
    *,
    statistic: str = "spearman",
    lower_is_better: bool = False,
    estimator: str | None = None,
    segments_of: str | None = None,
    where: str | Sequence[str] = (),
    search: str = "",
    workspace: PathLike | None = None,
) -> Any:
    """α and the blend are tuned on `tune_on`, or else by cross-validation within the run.

    `segments_of` names a measure, such as a judge's, and tests all on the segments that have it.
    `where` and `search` keep only some segments, as in `Run.slices`.
    Gives an `Evaluation`. Lists, or the statistic "both", give `Evaluations`: one table of all.
    """
    from s3e_core.analysis.tables import evaluate_all

    def opened(given: Any) -> list[stored.Run]:
        listed = given if isinstance(given, list | tuple) else [given]
        return [r if isinstance(r, stored.Run) else open_run(r, workspace) for r in listed]

    found = evaluate_all(
        opened(run),
        [] if tune_on is None else opened(tune_on),
        [against] if isinstance(against, str) else against,
        statistic,
        lower_is_better=lower_is_better,
        estimator=estimator,
        segments_of=segments_of,
        selection=Selection(
            slices=(where,) if isinstance(where, str) else tuple(where), search=search
        ),
    )
    is_one = len(found.results) == 1 and not isinstance(run, list | tuple)
    return found.results[0][1] if is_one else found


def _rows_by_id(run: Run) -> dict[str, Any]:
    return run.texts.groupby("id").indices
