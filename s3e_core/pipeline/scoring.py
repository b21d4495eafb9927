"""Scoring a test set into a run, a chunk at a time, going on from whatever is stored."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import pyarrow as pa

from s3e_core import hooks
from s3e_core.analysis.entities import corpus_entities
from s3e_core.analysis.projection import PROJECTIONS
from s3e_core.analysis.torn import count_torn
from s3e_core.analysis.tuning import BORROWED, forget_blend
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError, Message, ModelError
from s3e_core.pipeline.agenda import Agenda, DrawsFor, Pass, Precedent
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.resuming import resuming
from s3e_core.pipeline.scorer import Scored, ScoreEach, Scorer
from s3e_core.records.progress import Progress, Stage
from s3e_core.records.test_set import Corpus
from s3e_core.store import files, schema
from s3e_core.store.folder import UNCHECKED
from s3e_core.store.manifest import ScoreManifest
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.store.writer import ENTITIES, SUMMARY, Writer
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
    needs_tagger: bool = True  # or else it goes without entities, if no tagger can be had

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        corpus, path = self.corpus, workspace.run_path(name)
        workspace.require_named(self.settings.endpoint)
        since = self.since if self.since and workspace.folder(self.since) else None
        old = scoring_run(workspace.locate(since)) if since else None
        if old and old.path == path:
            raise InputError(f"'{old.name}' can't follow itself. Give the new run another name.")
        tables = partial(schema.segment_tables, corpus)
        with resuming(workspace, name, Run, tables) as (earlier, notes):
            hardware.sources_a_chunk(0)  # a device that isn't there is refused first
            plan = make_plan(corpus, self.pair, self.settings, earlier, self.needs_tagger)
            precedent = Precedent(old, plan) if old else None
            if precedent and precedent.is_alike and precedent.old.manifest.is_smoothing_measured:
                # Or the model might be loaded for this alone.
                plan = replace(plan, smoothing=precedent.old.manifest.smoothing)
            agenda = Agenda(corpus.segments, plan, earlier, self.draws_for)
            device = "auto" if hardware.cluster else hardware.device  # that of this machine
            if precedent:
                given, said = hooks.hand_on(precedent.old, corpus, earlier, precedent.is_alike)
                corpus, notes = replace(corpus, annotations=given), notes + said
            elif self.since and not earlier:
                notes.append(f"'{self.since}' has been deleted, so nothing carries over from it.")
            after_pass = hooks.after_pass(path, plan, workspace.cache, device)
            notes += hardware.notes()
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


class Recorder:
    """Stores each part, and keeps what is derived from them current. The caller holds the lock."""

    def __init__(
        self, path: Path, corpus: Corpus, manifest: ScoreManifest, earlier: Run | None
    ) -> None:
        self.path, self.manifest, self.earlier = path, manifest, earlier
        self.is_whole = False  # it only gains a judge or newer columns, and so stays finished
        if earlier:
            kept = earlier.manifest
            for kind, fields in corpus.annotations.items():
                earlier.annotations.save(kind, fields)
            is_alike = replace(kept.settings, judge=manifest.settings.judge) == manifest.settings
            self.is_whole = earlier.finished and is_alike and not earlier.stale.any()
            manifest = kept if self.is_whole else manifest
        tables = schema.segment_tables(corpus)
        self.writer = Writer(path, manifest, tables, corpus.originals, corpus.annotations)

    def add(self, scored: Scored) -> list[str]:
        """Store a part, and give notes on what that has made void."""
        notes = [] if self.writer.started or not self.earlier else _forget_stale(self.earlier)
        if not self.path.exists():
            self.writer.manifest = replace(self.manifest, smoothing=scored.smoothing)
        self.writer.add(scored.part)
        return notes

    def finish(self, succeeded: bool) -> None:
        run = Run(self.path)
        is_newer = run.settings != self.manifest.settings or (self.is_whole and self.writer.started)
        if succeeded and is_newer:
            self.manifest.write(self.path)
            run = Run(self.path)
        if self.writer.started or not (self.path / SUMMARY).exists():
            _summarise(run)


def _forget_stale(run: Run) -> list[str]:
    """Drop what was fitted to stale draws, which are about to be replaced."""
    if not run.stale.any():
        return []
    files.remove(run.path / PROJECTIONS)
    saved = run.annotations.tuning
    if not saved.blend or saved.fitted_to == BORROWED:
        return []
    return forget_blend(run, "the old draws")


def _summarise(run: Run) -> None:
    """Drop the parts that later ones replaced, and gather what pages need of the rest."""
    current = {*run.scores.listed("part"), *run.latest.scores.listed("part")}
    for replaced in set(run.scores.held) - current:
        files.remove(run.path / "parts" / replaced)
    if run.damaged:
        return
    if "entity_recall" in run.scores:
        files.write_table(run.path / ENTITIES, pa.Table.from_pandas(corpus_entities(run)))
    count_torn(run.path)
    if not run.early:  # it has one row a segment, and an early run reads two
        files.write_table(run.path / SUMMARY, run.scores.table)


@dataclass(frozen=True)
class _Passes:
    agenda: Agenda
    recorder: Recorder
    precedent: Precedent | None
    hardware: Hardware
    after_pass: "hooks.AfterPass"
    said: list[str]

    def steps(self, run: Run | None, score_each: ScoreEach) -> Iterator[Progress]:
        yield from self._end_pass()  # an earlier job may have died before it
        if (quick := self.agenda.quick_pass(run)).groups:
            yield from self._through(quick, run, score_each)
        *first_round, last = self.agenda.rounds(run := self._opened())
        for work in (work for work in first_round if work.groups):
            yield from self._through(work, run, score_each)
            count_torn(self.recorder.path)
            run = self._opened()
        yield from self._through(last, run, score_each)

    def _opened(self) -> Run | None:
        return Run(self.recorder.path) if self.recorder.path.exists() else None

    def _through(self, work: Pass, run: Run | None, score_each: ScoreEach) -> Iterator[Progress]:
        size = self.agenda.plan.draws.sources_a_chunk or self.hardware.sources_a_chunk(work.samples)
        stage = Stage(work.name, 0, sum(map(len, work.groups))) if work.name else None
        yield self._progress(stage)
        for scored in score_each(self.agenda.chunks(work, size, run, self.precedent), work.samples):
            notes = [*scored.notes, *self.recorder.add(scored)]
            if work.name in ("quick", "") and not self.recorder.is_whole:
                files.write_bytes(self.recorder.path / UNCHECKED, b"")
            self.agenda.tick_off(scored.part)
            stage = stage and stage._replace(done=stage.done + len(scored.part))
            yield from self._reported([*notes, *self.after_pass(False)], stage)
            yield self._progress(stage)
        if work.groups:
            yield from self._end_pass(stage)

    def _end_pass(self, stage: Stage | None = None) -> Iterator[Progress]:
        yield from self._reported(self.after_pass(True), stage)
        files.remove(self.recorder.path / UNCHECKED)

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
