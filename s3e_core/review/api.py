"""Review's part of the Python API. `s3e_core` exports these in place of the core's own."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from inspect import Signature, signature
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from s3e_core.api import runs, scoring
from s3e_core.api.arguments import Choice, OnProgress, PathLike, follow, holding, named, tell
from s3e_core.errors import InputError, StoreError
from s3e_core.formats.file import File, Reading
from s3e_core.records.test_set import Corpus
from s3e_core.review.assurance import approval, audit
from s3e_core.review.delivery import handoff
from s3e_core.review.delivery.read_back import Returned, read_marks
from s3e_core.review.delivery.report import report
from s3e_core.review.findings.stored import renew_findings
from s3e_core.review.findings.switches import switch
from s3e_core.review.systems.ranking import Standings, rank
from s3e_core.review.terms import editing
from s3e_core.review.triage.progress import current_changes
from s3e_core.review.triage.queue import Scope
from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import Changes
from s3e_core.store import run as stored
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.text.languages import Pair

Arguments = ParamSpec("Arguments")
Other = TypeVar("Other")


class Run(runs.Run):
    """A scoring run, as programs see it, with its queue, marks, terms, audit and delivery."""

    def queue(
        self,
        words: int | None = None,
        share: float | None = None,
        measure: str | None = None,
        alpha: float | None = None,
        **scope: Any,
    ) -> pd.DataFrame:
        """What to read first, within a budget of source words. `scope` has `Scope`'s fields."""
        scope["skip_checks"] = tuple(scope.get("skip_checks", ()))
        ranking = Review(self).rank(measure, alpha, Scope(**scope))
        return handoff.queue_table(self, ranking.queue(words, share), ranking.measure)

    def mark(
        self,
        id: str | int,
        verdict: str | None,
        correction: str | None = None,
        by: str | None = None,
    ) -> None:
        """`verdict` is fine, wrong or corrected. None takes the mark away. `by` signs it."""
        Review(self).mark(self._row(id), verdict, correction, by=by)

    def read_marks(
        self, path: PathLike, overwrite: bool = False, by: str | None = None, **reading: Any
    ) -> Returned:
        """From a queue, an audit or an edited delivery. `.problems` has the rows left out.

        `reading` may name the file's `encoding` and `sheet`.
        """
        file = File.open(path, reading.pop("encoding", None))
        return read_marks(self, file, Reading(**reading), overwrite, by)

    def changes(self) -> Changes | None:
        """How it differs from the run that it was scored `since`, if there is one."""
        return current_changes(self)

    def switch_checks(self, off: Collection[str] = (), on: Collection[str] = ()) -> None:
        switch(self, *([names] if isinstance(names, str) else names for names in (off, on)))

    def terms(self) -> pd.DataFrame:
        """The run's terms, laid out as a file of terms."""
        return editing.terms_table(self)

    def set_terms(self, path: PathLike | None, **reading: Any) -> tuple[str, ...]:
        """Replace the terms with a file's, or with none. Gives the reader's notes.

        `reading` may name the file's `encoding`, `sheet` and `quotes`.
        """
        return self._give("terms", path, **reading)

    def set_term(self, source: str, translation: str | None) -> None:
        """Require one translation of a source term. None stops requiring one."""
        editing.set_term(self, source, translation)

    def set_memory(self, path: PathLike | None, **reading: Any) -> tuple[str, ...]:
        """As `set_terms`, for a file of earlier translations to trust."""
        return self._give("memory", path, **reading)

    def audit(self, size: int | None = None, seed: int | None = None) -> pd.DataFrame:
        """Draw a random sample of the unreviewed segments or, with no size, give the last one."""
        if size is not None:
            audit.draw(self, int(size), None if seed is None else int(seed))
        measure = Review(self).rank().measure
        return handoff.queue_table(self, audit.sample_of(self), measure, blind=True)

    def error_rate(self) -> dict[str, float | None]:
        """What the audit's marks say of the unreviewed segments, as `s3e audit --json` does."""
        return audit.estimate(self).figures()

    def approve(self, max_error: float, include_suspected: bool = False) -> dict[str, Any]:
        """Approve what the audit shows to be safe, as `s3e approve --json` does."""
        return approval.approve(self, float(max_error), bool(include_suspected)).figures(self)

    def report(self) -> str:
        """The delivery report, as one page of HTML."""
        return report(self)

    def deliver(self) -> dict[str, bytes]:
        """The user's own files with the marks and the approval, by their paths."""
        return handoff.own_files(self)

    def systems(self, measure: str | None = None, alpha: float | None = None) -> Standings:
        """The run's systems, best first: by people's scores, else a strong judge's, else findings.

        Read `.warnings` before you quote `.verdict`. `set_direction` answers its `.question`.
        """
        return rank(self, measure, alpha)

    def save_meanings_alpha(self, alpha: Any, similarity: str | None = None) -> None:
        super().save_meanings_alpha(alpha, similarity)
        store_findings(self)  # some reasons rest on how the draws are grouped

    def _give(self, kind: str, path: PathLike | None, **reading: Any) -> tuple[str, ...]:
        encoding = reading.pop("encoding", None)
        file = None if path is None else File.open(path, encoding)
        notes = editing.give(self, kind, file, Reading(**reading))
        store_findings(self)
        return notes


def store_findings(run: stored.Run) -> None:
    """Store a run's findings, so that later readers needn't find them again.

    An example or a busy run is left alone, and finds them when it is read.
    """
    if run.annotations.folder == run.path / "annotations" and run.path.parent.name == "runs":
        home = Workspace.at(run.path.parent.parent)
        if not home.is_example(run.name):
            with suppress(StoreError), home.lock(run.name):
                renew_findings(Run(run.path))


def _reviewable(run: stored.Run) -> Run:
    return Run(run.path, run.annotations.folder)


def _giving_our_run(
    function: Callable[Arguments, runs.Run | Other],
) -> Callable[Arguments, Run | Other]:
    """One of the core's functions, whose scoring run gets Review's methods."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        run = function(*args, **kwargs)
        return _reviewable(run) if isinstance(run, runs.Run) else run

    return call


open_run = _giving_our_run(runs.open_run)
resume = _giving_our_run(scoring.resume)


def score(
    test_set: Corpus | PathLike | Sequence[str] | pd.DataFrame,
    *,
    terms: PathLike | None = None,
    memory: PathLike | None = None,
    **options: Any,
) -> Run:
    """`terms` is a file of terms, and `memory` one of earlier translations to trust."""

    def annotate(corpus: Corpus, pair: Pair | None) -> Corpus:
        annotations = dict(corpus.annotations)
        for kind, path in {"terms": terms, "memory": memory}.items():
            if path is not None and pair:  # with no pair, scoring says that it needs one
                annotations[kind], notes = editing.read_given(
                    kind,
                    File.open(path),
                    pair,
                    Reading(spelt=str(options.get("pair") or "")),
                    corpus.originals,
                )
                tell(notes, len(corpus.segments), options.get("progress"))
        return replace(corpus, annotations=annotations)

    return _reviewable(scoring.score(test_set, _annotate=annotate, **options))


# `help(score)` lists the core's keywords with Review's.
*_shared, _, _settings = signature(scoring.score).parameters.values()
_, *_own, _ = signature(score).parameters.values()
score.__signature__ = Signature([*_shared, *_own, _settings])  # type: ignore[attr-defined]
score.__doc__ = f"{scoring.score.__doc__}{score.__doc__}"


def judge(
    name: PathLike,
    judge: Choice,
    *,
    lower_is_better: bool = False,
    model: str | None = None,
    endpoint: str | None = None,
    words: int | None = None,
    share: float | None = None,
    dry_run: bool = False,
    workspace: PathLike | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
) -> Run:
    """Add a judge's scores and findings to a run. A budget limits it to the top of the queue.

    Your own judge is a function of a source and its translation, which gives a number.
    With `dry_run`, `progress` is told what that would cost, and nothing is judged.
    """
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.review.judges.job import JudgingSpec, forecast

    home, name = holding(name, workspace)
    if len(judges := named(judge)) != 1:
        raise InputError("Give one judge at a time.")
    ((judge, function),) = judges.items()
    asked = JudgingSpec(
        judge=judge,
        model=function or (model and os.fspath(model)),
        endpoint=endpoint,
        words=words,
        share=share,
        lower_is_better=lower_is_better,
    )
    run = scoring_run(home.open(name))
    if dry_run:
        _, notes = forecast(home, run, asked)
        tell(notes, len(run), progress)
    else:
        follow(asked.steps(home, name, Hardware(device=device)), progress)
    return _reviewable(run)
