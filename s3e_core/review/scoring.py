"""What Review adds to a scoring job and to a try: findings and entailment."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from s3e_core.config.settings import Settings
from s3e_core.errors import DamagedError, Message, ModelError
from s3e_core.pipeline.plan import Plan
from s3e_core.pipeline.trying import Tried
from s3e_core.records.draws import Array
from s3e_core.records.progress import Stage
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import explained, find
from s3e_core.review.findings.stored import project_of, renew_findings
from s3e_core.review.judges import entailment
from s3e_core.review.judges.job import judging, lacking
from s3e_core.review.judges.protocol import Brief
from s3e_core.review.triage import doubt
from s3e_core.review.triage.workbench import Review
from s3e_core.store.cache import Cache
from s3e_core.store.run import Run
from s3e_core.text.languages import Pair

# Findings are stored so often, or a page that watches the job would have to find them all.
_CHECKPOINT_SECONDS = 30


def order_of_draws(run: Run) -> Array:
    return doubt.values(run, "queue")


class _Entailment:
    """The settings' judge. Work goes on without the default, but not without one that was named."""

    def __init__(self, pair: Pair, settings: Settings, cache: Cache, device: str) -> None:
        self.is_named = bool(settings.judge)
        self.judge: entailment.Judge | None = None
        self.notes: list[str] = []
        if not (model := settings.entailment_model):
            return
        brief = Brief(
            pair=pair, cache=cache, model=model, precision=settings.precision, device=device
        )
        with self.or_without():
            judge = entailment.Judge(brief)
            if not self.is_named and (lack := entailment.uncovered(judge.checkpoint.id, pair)):
                self.notes.append(f"{lack}, so changes of meaning are not looked for.")
            else:
                self.judge = judge

    @contextmanager
    def or_without(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            if self.is_named:
                raise
            self.judge = None
            self.notes.append(Message("Changes of meaning are not looked for. ", error.message))


class AfterPass:
    """Brings Review's part of a run up to date with its scores: see `hooks.after_pass`."""

    def __init__(self, path: Path, plan: Plan, cache: Cache, device: str) -> None:
        self.path, self.plan, self.checkpoint = path, plan, 0.0
        self.entailment = _Entailment(plan.pair, plan.settings, cache, device)
        if path.exists():  # the job may bring new terms
            with suppress(DamagedError):  # scoring needs no marks
                Review(Run(path)).pin()

    def __call__(self, is_over: bool) -> Iterator[str | Stage]:
        if self.path.exists() and (is_over or time.monotonic() > self.checkpoint):
            began = time.monotonic()
            renew_findings(run := Run(self.path))
            pause = max(_CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))
            with self.entailment.or_without():
                yield from self._judge(run, shows_stage=is_over)
            self.checkpoint = time.monotonic() + pause
        yield from self.entailment.notes

    def _judge(self, run: Run, shows_stage: bool) -> Iterator[str | Stage]:
        if judge := self.entailment.judge:
            project, is_scored = project_of(run), self.plan.scored_in(run)
            scored = project.cases(row for row in project.segments if is_scored[row])
            cases, notes = lacking(run, "entailment", judge, list(scored))
            yield from notes
            for read, _ in judging(run, "entailment", judge, cases):
                if shows_stage:
                    yield Stage("judging", read, len(cases))


_entailment_of_tries = lru_cache(maxsize=1)(_Entailment)  # its model stays loaded


def check_try(tried: Tried, cache: Cache, device: str) -> Tried:
    plan, own = tried.plan, tried.compared.output(0).hypothesis
    project = Project(
        pair=plan.pair,
        segments=dict(enumerate(tried.corpus.segments)),
        own={0: own.text} if own else {},
        compared=lambda _row: tried.compared,
        embedder=plan.models.get("embedder"),
        keeps_markup=plan.settings.keep_markup,
    )
    cases = list(project.cases())  # none, if it could not be translated
    found = [finding for case in cases for finding in find(case)]
    judged = _entailment_of_tries(plan.pair, plan.settings, cache, device)
    with judged.or_without():
        found += (f for v in (judged.judge(cases) if judged.judge else ()) for f in v.findings)
    # A try shows its rival meanings anyway.
    found = [finding for finding in explained(found) if finding.name != "rival_meanings"]
    caveat = None if found else "No error was found, though the checks miss some."
    if any(case.seen and case.seen.source.is_label for case in cases):
        caveat = "This is too short to tell reliably whether the translation is right."
    plan = replace(plan, notes=[*plan.notes, *judged.notes])
    return replace(tried, plan=plan, findings=found, caveat=caveat)
