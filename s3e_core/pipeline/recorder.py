"""A job's side of its run: storing each part, and keeping what is derived from them current."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from s3e_core.analysis.entities import corpus_entities
from s3e_core.analysis.projection import PROJECTIONS
from s3e_core.pipeline.scorer import Scored
from s3e_core.records.test_set import Corpus
from s3e_core.store import files, schema
from s3e_core.store.manifest import ScoreManifest
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES, SUMMARY, Writer


class Recorder:
    """The caller holds the run's lock."""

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
    if not run.annotations.tuning.blend:
        return []
    run.annotations.save("tuning", {"blend": None, "fitted_to": None})
    return ["The saved blend was fitted to the old draws, so it is gone. Evaluate again."]


def _summarise(run: Run) -> None:
    """Drop the parts that later ones replaced, and gather the scores and the entities."""
    current = set(run.scores.listed("part"))
    for replaced in set(run.scores.held) - current:
        files.remove(run.path / "parts" / replaced)
    if run.damaged:
        return
    if "entity_recall" in run.scores:
        files.write_table(run.path / ENTITIES, pa.Table.from_pandas(corpus_entities(run)))
    files.write_table(run.path / SUMMARY, run.scores.table)
