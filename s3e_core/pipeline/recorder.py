"""A job's side of its run: storing each part, and keeping what is derived from them current."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from s3e_core.analysis.entities import corpus_entities
from s3e_core.analysis.projection import PROJECTIONS
from s3e_core.pipeline.precedent import Precedent
from s3e_core.pipeline.scorer import Scored
from s3e_core.records.test_set import Corpus
from s3e_core.review.findings.stored import renew_findings
from s3e_core.store import files, schema
from s3e_core.store.judged import merge_verdicts
from s3e_core.store.manifest import ScoreManifest
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES, SUMMARY, Writer

# Findings are stored so often, or a page that watches the job would have to find them all.
_CHECKPOINT_SECONDS = 30
_SET_ONCE = ("input", "created", "versions", "smoothing", "last_stale_part")  # in a manifest


class Recorder:
    """The caller holds the run's lock."""

    def __init__(
        self,
        path: Path,
        corpus: Corpus,
        manifest: ScoreManifest,
        earlier: Run | None,
        precedent: Precedent | None,
    ) -> None:
        self.path, self.precedent, self.manifest = path, precedent, manifest
        self.is_whole = False  # it only gains a judge or newer columns, and so stays finished
        if earlier:
            kept = earlier.manifest
            self.manifest = manifest = replace(
                manifest, **{name: getattr(kept, name) for name in _SET_ONCE}
            )
            for kind, fields in corpus.annotations.items():
                earlier.annotations.save(kind, fields)
            renew_findings(earlier)  # before any part goes: those of format 2 hold their reasons
            is_alike = replace(kept.settings, judge=manifest.settings.judge) == manifest.settings
            self.is_whole = earlier.finished and is_alike and not earlier.stale.any()
            if earlier.stale.any():
                files.remove(path / PROJECTIONS)
            manifest = kept if self.is_whole else manifest
        tables = schema.segment_tables(corpus.segments)
        self.writer = Writer(path, manifest, tables, corpus.originals, corpus.annotations)
        self.checkpoint = time.monotonic() + _CHECKPOINT_SECONDS

    def add(self, scored: Scored) -> None:
        if not self.path.exists():
            self.writer.manifest = replace(self.manifest, smoothing=scored.smoothing)
        self.writer.add(scored.part, scored.verdicts)

    def keep_up(self) -> Iterator[str]:
        """Gives a note on what has changed, once the run exists and can take over old marks."""
        if self.precedent and self.precedent.is_due and self.path.exists():
            yield self.precedent.hand_over(Run(self.path))
        if (began := time.monotonic()) > self.checkpoint:
            renew_findings(Run(self.path))
            self.checkpoint = began + max(_CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))

    def settle(self) -> Run:
        merge_verdicts(self.path)
        renew_findings(Run(self.path))
        return Run(self.path)

    def finish(self, succeeded: bool) -> None:
        is_newer = self.writer.started or Run(self.path).settings != self.manifest.settings
        if self.is_whole and succeeded and is_newer:
            self.manifest.write(self.path)
        run = self.settle()
        if self.writer.started or not (self.path / SUMMARY).exists():
            _summarise(run)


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
