"""Scoring a test set into a run, a chunk at a time, going on from whatever is stored."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from s3e_core import hooks
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError, Message, ModelError
from s3e_core.pipeline.agenda import Agenda, DrawsFor, Pass
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.precedent import Precedent
from s3e_core.pipeline.recorder import Recorder
from s3e_core.pipeline.resuming import resuming
from s3e_core.pipeline.scorer import ScoreEach, Scorer
from s3e_core.records.progress import Progress, Stage
from s3e_core.records.test_set import Corpus
from s3e_core.store import endpoints, schema
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.text.languages import Pair


@dataclass(frozen=True)
class ScoringSpec:
    """What a scoring job is asked to do."""

    kind: ClassVar[str] = "score"
    corpus: Corpus
    pair: Pair
    settings: Settings
    since: str | None = None  # the run of the project's last version, by its name or its folder
    draws_for: DrawsFor = None

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        corpus, path = self.corpus, workspace.run_path(name)
        endpoints.require_named(workspace, self.settings.endpoint)
        old = None if self.since is None else scoring_run(workspace.locate(self.since))
        if old and old.path == path:
            raise InputError(f"'{old.name}' can't follow itself. Give the new run another name.")
        tables = partial(schema.segment_tables, corpus)
        with resuming(workspace, name, Run, tables) as (earlier, notes):
            hardware.sources_a_chunk(0)  # a device that isn't there is refused first
            plan = make_plan(corpus, self.pair, self.settings, earlier)
            precedent = Precedent(old, plan) if old else None
            if precedent and precedent.is_alike and precedent.old.manifest.is_smoothing_measured:
                # Or the model might be loaded for this alone.
                plan = replace(plan, smoothing=precedent.old.manifest.smoothing)
            agenda = Agenda(corpus.segments, plan, earlier, self.draws_for)
            device = "auto" if hardware.cluster else hardware.device  # that of this machine
            after_pass = hooks.after_pass(path, plan, precedent, workspace.cache, device)
            notes += hardware.notes(plan.settings.precision if plan.runs_models else None)
            notes += [*plan.notes, *(precedent.notes() if precedent else ())]
            yield from (Progress(agenda.done, len(corpus.segments), note) for note in notes)

            recorder = Recorder(path, corpus, plan.manifest(corpus, earlier), earlier)
            passes = _Passes(agenda, recorder, precedent, hardware, after_pass, notes)
            try:
                with _scorers(plan, workspace, hardware) as score_each:
                    yield from passes.steps(earlier, score_each)
            except ModelError as error:
                if not recorder.is_whole:
                    raise
                kept = Message(
                    f"'{name}' stays whole, but gains no newer measures. ", error.message
                )
                yield Progress(len(corpus.segments), len(corpus.segments), kept)
                recorder.finish(succeeded=False)
            else:
                recorder.finish(succeeded=True)


def _scorers(
    plan: Plan, workspace: Workspace, hardware: Hardware
) -> AbstractContextManager[ScoreEach]:
    if hardware.workers or hardware.cluster:
        from s3e_core.pipeline.cluster import on_cluster

        return on_cluster(plan, workspace.cache, hardware)
    return nullcontext(Scorer(plan, workspace.cache, hardware.device).each)


@dataclass(frozen=True)
class _Passes:
    agenda: Agenda
    recorder: Recorder
    precedent: Precedent | None
    hardware: Hardware
    after_pass: "hooks.AfterPass"
    said: list[str]

    def steps(self, run: Run | None, score_each: ScoreEach) -> Iterator[Progress]:
        yield from self._reported(self.after_pass(True))  # an earlier job may have died before it
        if (quick := self.agenda.quick_pass(run)).groups:
            yield from self._through(quick, score_each)
        if self.recorder.path.exists():
            run = Run(self.recorder.path)
        yield from self._through(self.agenda.last_pass(run), score_each)

    def _through(self, work: Pass, score_each: ScoreEach) -> Iterator[Progress]:
        plan, is_quick = self.agenda.plan, work.name == "quick"
        samples = 0 if is_quick else plan.settings.samples
        size = plan.draws.sources_a_chunk or self.hardware.sources_a_chunk(samples)
        stage = Stage(work.name, 0, sum(map(len, work.groups))) if work.name else None
        yield self._progress(stage)
        for scored in score_each(self.agenda.chunks(work, size, self.precedent), is_quick):
            notes = [*scored.notes, *self.recorder.add(scored)]
            self.agenda.tick_off(scored.part)
            stage = stage and stage._replace(done=stage.done + len(scored.part))
            yield from self._reported([*notes, *self.after_pass(False)], stage)
            yield self._progress(stage)
        if work.groups:
            yield from self._reported(self.after_pass(True), stage)

    def _reported(
        self, news: Iterable[str | Stage], stage: Stage | None = None
    ) -> Iterator[Progress]:
        """Progress for each stage, and for each note that has not been said yet."""
        for item in news:
            if isinstance(item, Stage):
                yield self._progress(stage := item)
            elif item not in self.said:
                self.said.append(item)
                yield self._progress(stage, item)

    def _progress(self, stage: Stage | None, note: str = "") -> Progress:
        return Progress(self.agenda.done, len(self.agenda.segments), note, stage)
