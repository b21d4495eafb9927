"""Scoring a test set into a run, a chunk at a time, going on from whatever is stored."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from s3e_core.config.settings import Settings
from s3e_core.errors import InputError, Message, ModelError, Option
from s3e_core.pipeline.agenda import Agenda, DrawsFor, Pass
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import Plan, make_plan, require_same_input
from s3e_core.pipeline.precedent import Precedent
from s3e_core.pipeline.recorder import Recorder
from s3e_core.pipeline.scorer import ScoreEach, Scorer, judge_of
from s3e_core.records.progress import Progress, Stage
from s3e_core.records.test_set import Corpus
from s3e_core.store import endpoints, schema
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.store.writer import restore_input, set_damaged_parts_aside
from s3e_core.text.languages import Pair


def score_steps(
    corpus: Corpus,
    pair: Pair | None,
    name: str,
    settings: Settings,
    workspace: Workspace,
    hardware: Hardware,
    since: str | None = None,
    draws_for: DrawsFor = None,
) -> Iterator[Progress]:
    """`since` names the run of the project's last version, by its name or its folder."""
    endpoints.require_named(workspace, settings.endpoint)
    old = None if since is None else scoring_run(workspace.locate(since))
    pair = _pair(pair, corpus, old)
    with workspace.lock(name):
        digest = schema.digest(schema.segment_tables(corpus.segments))
        earlier, notes = _mended(workspace, name, corpus, digest)
        hardware.sources_a_chunk(settings)  # a device that isn't there is refused first
        plan = make_plan(corpus, pair, settings, earlier)
        precedent = Precedent(old, plan, earlier) if old else None
        if precedent and precedent.is_alike:  # or the model might be loaded for this alone
            plan = replace(plan, smoothing=precedent.old.manifest.smoothing)
        agenda = Agenda(corpus.segments, plan, earlier, judge_of(plan, workspace.cache), draws_for)
        notes += hardware.notes(plan.settings.precision if plan.runs_models else None)
        notes += [*plan.notes, *(precedent.notes() if precedent else ())]
        yield from (Progress(agenda.done, len(corpus.segments), note) for note in notes)

        manifest = plan.manifest(corpus, digest)
        recorder = Recorder(workspace.run_path(name), corpus, manifest, earlier, precedent)
        try:
            with _scorers(plan, workspace, hardware) as score_each:
                yield from _Passes(agenda, recorder, hardware, score_each, notes).steps(earlier)
        except ModelError as error:
            if not recorder.is_whole:
                raise
            kept = Message(f"'{name}' stays whole, but gains no newer measures. ", error.message)
            yield Progress(len(corpus.segments), len(corpus.segments), kept)
            recorder.finish(succeeded=False)
        else:
            recorder.finish(succeeded=True)


def _pair(given: Pair | None, corpus: Corpus, old: Run | None) -> Pair:
    if pair := given or corpus.pair or (old.pair if old else None):
        return pair
    raise InputError(
        f"{corpus.name} doesn't state its languages. Give them",
        (", as in ", Option("pair", "en-de")),
        ".",
    )


def _mended(
    workspace: Workspace, name: str, corpus: Corpus, digest: str
) -> tuple[Run | None, list[str]]:
    """The run that has this name already, and notes on any damage to it."""
    if not (path := workspace.run_path(name)).exists():
        return None, []
    require_same_input(scoring_run(workspace.open(name)), digest)
    notes = restore_input(path, schema.segment_tables(corpus.segments))
    notes += set_damaged_parts_aside(path)
    return Run(path), notes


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
    hardware: Hardware
    score_each: ScoreEach
    said: list[str]

    def steps(self, run: Run | None) -> Iterator[Progress]:
        yield from (self._progress(None, note) for note in self.recorder.keep_up())
        if (quick := self.agenda.quick_pass(run)).groups:
            yield from self._through(quick)
            run = self.recorder.settle()
        yield from self._through(self.agenda.last_pass(run))

    def _through(self, work: Pass) -> Iterator[Progress]:
        settings, is_quick = self.agenda.plan.settings, work.name == "quick"
        size = self.hardware.sources_a_chunk(replace(settings, samples=0) if is_quick else settings)
        stage = Stage(work.name, 0, sum(map(len, work.groups))) if work.name else None
        yield self._progress(stage)
        chunks = self.agenda.chunks(work, size, self.recorder.precedent)
        for scored in self.score_each(chunks, is_quick):
            self.recorder.add(scored)
            self.agenda.tick_off(scored.part)
            stage = stage and stage._replace(done=stage.done + len(scored.part))
            new = [note for note in dict.fromkeys(scored.notes) if note not in self.said]
            self.said.extend(new)
            yield from (self._progress(stage, n) for n in [*self.recorder.keep_up(), *new, ""])

    def _progress(self, stage: Stage | None, note: str = "") -> Progress:
        return Progress(self.agenda.done, len(self.agenda.segments), note, stage)
