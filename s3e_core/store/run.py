"""A stored scoring run, read without any model."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from s3e_core.config.settings import SIMILARITIES, Settings, similarity_kind
from s3e_core.errors import Command, StoreError, counted
from s3e_core.measures import catalog
from s3e_core.measures.catalog import Measure
from s3e_core.models.draw_sources import HOSTED, DrawSource
from s3e_core.records.draws import Array, Compared
from s3e_core.records.flags import Flag
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.runtime.hub import parted
from s3e_core.store import files, migrations, originals, schema
from s3e_core.store.folder import FINDINGS, RunFolder
from s3e_core.store.judged import Judged, read_judged, read_predictors
from s3e_core.store.manifest import ScoreManifest
from s3e_core.store.memory import remembered_property
from s3e_core.store.migrations import draws as old_draws
from s3e_core.store.migrations.tables import with_quoting
from s3e_core.store.scores import Scores
from s3e_core.text.languages import Pair

if TYPE_CHECKING:
    import pandas as pd


class Run(RunFolder):
    """The segments of a test set, and what scoring stored for them. Blanks are NaN or None."""

    manifest: ScoreManifest

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @property
    def pair(self) -> Pair:
        return self.manifest.pair

    @property
    def draw_source(self) -> DrawSource:
        return self.manifest.draw_source

    @property
    def estimator(self) -> str:
        return self.manifest.estimator

    @property
    def signature(self) -> str:
        return self.signed(self.estimator)

    @property
    def pinned(self) -> dict[str, Any]:
        """The run's settings, with each model at its revision."""
        settings = asdict(self.settings)
        for role, model in self.manifest.models.items():
            if role in settings and model.revision != HOSTED:
                settings[role] = f"{model.id}@{model.revision}"
        if judged := self.verdicts.get("entailment"):
            name, revision = parted(judged.declaration.model)  # of a folder, only its last part
            asked = parted(self.settings.entailment_model or "")[0]
            settings["judge"] = f"{asked if Path(asked).name == name else name}@{revision}"
        return settings

    def signed(self, estimator: str | None = None, alpha: float | None = None) -> str:
        """The signature of its figures by this estimator and at this α, or else at its own.

        α is one value if all similarities share it, and otherwise one for each, in their order.
        """
        judge = self.judged.get("entailment")  # doubt draws on it
        named = f"|judge:{judge.declaration.model}" if judge else ""
        alphas = [f"{own:g}" for own in self.alphas(alpha).values()]
        spelt = "+".join(alphas if len({*alphas}) > 1 else alphas[:1])
        made = replace(self.settings, samples=self.early or self.settings.samples)
        return f"{replace(self.manifest, settings=made).signature(estimator)}{named}|alpha:{spelt}"

    @property
    def alpha(self) -> float:
        """The α of the run's first similarity."""
        return self.alpha_of(None)

    def alpha_of(self, similarity: str | None) -> float:
        """The α of a similarity's S3E and SSS: the saved one, or else the default."""
        name = similarity or self.settings.similarities[0]
        saved = self.annotations.saved_alpha(name)
        return similarity_kind(name).alpha if saved is None else saved

    def alpha_for(self, measure: str) -> float:
        return self.alpha_of(catalog.measure(measure).similarity)

    def alphas(self, given: float | None = None) -> dict[str, float]:
        """The α of each similarity. One that is `given` takes the place of them all."""
        return {s: self.alpha_of(s) if given is None else given for s in self.settings.similarities}

    @remembered_property
    def input_table(self) -> pa.Table:
        return migrations.segments(self.read_input(), self.manifest.input.columns)

    @remembered_property
    def segments(self) -> tuple[Segment, ...]:
        return schema.segments_from(self.input_table)

    @remembered_property
    def bare_segments(self) -> tuple[Segment, ...]:
        """The segments without the user's draws, which may be nearly all of the input."""
        return schema.segments_from(self.input_table.drop_columns("samples"))

    @remembered_property
    def extras(self) -> list[dict[str, Any]]:
        """Each segment's other columns. Unlike `segments`, it leaves the user's draws unread."""
        return schema.extras_from(self.input_table)

    @property
    def skipped(self) -> Array:
        """For each segment, whether its file says to leave it alone."""
        return self.input_table["skip"].is_valid().to_numpy(zero_copy_only=False)

    @remembered_property
    def originals(self) -> tuple[Original, ...]:
        kept = originals.read(self.path, self.manifest.input.originals)
        return tuple(map(with_quoting, kept))

    def original_of(self, row: int) -> Original | None:
        at = bisect_right(self.originals, row, key=lambda original: original.first_row)
        return self.originals[at - 1] if at else None

    @property
    def corpus(self) -> Corpus:
        """The input again, to resume or extend the run without its file."""
        given = self.manifest.input
        return Corpus(
            segments=self.segments,
            name=given.name,
            pair=self.pair,
            columns=given.columns,
            lower_is_better=schema.lower_is_better(self.input_table),
            originals=self.originals,
        )

    @remembered_property
    def scores(self) -> Scores:
        errors = catalog.error_columns(self.settings.similarities)
        scores = old_draws.LateScores.read(self, [*self.manifest.columns, *errors])
        measures = catalog.stored_columns(self.settings.similarities)
        scores = replace(scores, measures=measures, detection=self._late_detection)
        return scores.levelled(self.settings.samples) if self.draw_source.has_translator else scores

    @property
    def early(self) -> int:
        """How many draws its figures rest on if they are early, and otherwise 0.

        Measures change with the number of draws, so none counts more until all segments have them.
        """
        return self.scores.level

    @remembered_property
    def latest(self) -> Self:
        """The run with each segment's newest draws, be their numbers unequal."""
        if not self.early:
            return self
        view = copy(self)
        view.derived = {}
        view.scores = replace(self.scores, level=0, detection=view._late_detection)  # type: ignore[call-arg]
        return view

    def fullest(self, row: int) -> Self:
        """The run to look at one segment in. That may have all its draws while the run is early."""
        return self.latest if self.complete[row] else self

    @remembered_property
    def _late_detection(self) -> old_draws.LateDetection:
        return old_draws.LateDetection(self)

    def read_findings(self) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Which parts the finders read, at which versions, and a row for each thing they found."""
        try:
            table = files.read_table(self.path / FINDINGS)
            return json.loads(table.schema.metadata[b"found"]), table.to_pylist()
        except files.DAMAGE:
            return migrations.findings(self.scores.listed("part"), self.scores.listed("reasons"))

    @remembered_property
    def verdicts(self) -> dict[str, Judged]:
        """The verdicts of the judges that ran here, by their names."""
        return read_judged(self)

    @remembered_property
    def predictors(self) -> dict[str, Judged]:
        return read_predictors(self.annotations)

    @property
    def judged(self) -> dict[str, Judged]:
        """What each judge has said, here or elsewhere, by the judge's name."""
        return self.predictors | self.verdicts

    @property
    def judged_scores(self) -> dict[str, Array]:
        return {n: v for judged in self.judged.values() for n, v in judged.scores.items()}

    @property
    def measures(self) -> dict[str, Measure]:
        """The catalog's, whether or not the run has them, a wing's, and its judges' columns."""
        columns = (c for judged in self.judged.values() for c in judged.declaration.columns)
        known = catalog.measures([*SIMILARITIES, *self.settings.functions])
        return {
            m.name: m for m in (*known, *catalog.extra_measures(), *map(catalog.judged, columns))
        }

    @remembered_property
    def complete(self) -> Array:
        return self.latest.comparable

    @remembered_property
    def comparable(self) -> Array:
        """For each segment, whether it has all measures, from as many draws as the others."""
        return self.scores.have(self.manifest.columns, self.early or self.settings.samples)

    @remembered_property
    def ranked(self) -> Array:
        """For each segment, whether it has had its quick pass, and so has a place in the queue."""
        return self.scores.have(self.manifest.columns, 0)

    stale = remembered_property(old_draws.stale)
    stale_warning = property(old_draws.stale_warning)

    @property
    def awaits_draws(self) -> bool:
        """Whether some segments have had their quick pass, and lack only draws."""
        return bool((self.ranked & ~self.complete).any())

    @property
    def unsettled(self) -> int:
        """How many segments await draws that their doubt rests on, as they have no probability."""
        return int((~self.complete & np.isnan(self.scores.column("surprisal_mean"))).sum())

    @property
    def drawn(self) -> int:
        """How many segments have all of their draws."""
        return int((self.complete & (self.scores.column("draws") > 0)).sum())

    @property
    def extent(self) -> str | None:
        """Which part of an unfinished run its figures cover."""
        if self.finished:
            return None
        if not self.ranked.all():
            lacking = ", and draws are still to come" * self.awaits_draws
            return f"Only {self.ranked.sum():,} of {len(self):,} segments are scored{lacking}."
        if self.awaits_checks:
            return "The segments have not all been checked yet, so the queue may change."
        queue = "The queue is whole."
        if self.unsettled:
            waiting = counted(self.unsettled, "segment")
            queue = f"The queue will change: doubt awaits draws in {waiting}."
        if self.early:
            lacking = (
                f" Only {self.comparable.sum():,} of {len(self):,} segments have those so far."
            )
            return (
                f"These figures are early: they rest on each segment's first {self.early:,} of "
                f"{self.settings.samples:,} draws, until all have the rest."
                f"{'' if self.comparable.all() else lacking}"
                f"{f' {queue}' if self.unsettled else ''}"
            )
        fewer = int((self.scores.has_draws & (self.scores.asked < self.settings.samples)).sum())
        unequal = f" The figures of {counted(fewer, 'segment')} rest on fewer, and don't compare."
        return (
            f"{queue} {self.drawn:,} of {len(self):,} segments have their "
            f"{self.settings.samples:,} draws, which go to the most doubtful first, so meanings, "
            f"S3E and SSS don't speak for the whole run.{unequal * bool(fewer)}"
        )

    @remembered_property
    def texts(self) -> "pd.DataFrame":
        """id, source, hypothesis (the user's, or else the model's) and reference."""
        frame = self.input_table.select(["id", "source", "hypothesis", "reference"]).to_pandas()
        own = self.scores.table["translation"].to_pandas()
        return frame.assign(hypothesis=frame["hypothesis"].fillna(own))

    @remembered_property
    def flags(self) -> list[str]:
        flags = [list(own) for own in self.scores.flags]
        is_pending = ~self.scores.have(self.manifest.columns, self.settings.samples)
        for flag, holds in ((Flag.STALE_DRAWS, self.stale), (Flag.PENDING, is_pending)):
            for row in np.flatnonzero(holds):
                flags[row].append(flag)
        return list(map(" ".join, flags))

    def compared(self, row: int) -> Compared | None:
        """A segment's draws and matrices, or None if scoring has not reached it."""
        part = self.scores.table["part"][row].as_py()
        head = self.scores.table["head"][row].as_py()
        return part and self._late_detection.marked(self._part(part)[head])

    def each_compared(self, rows: Iterable[int] | None = None) -> Iterator[tuple[int, Compared]]:
        """The row and record of every scored segment, or of `rows`, a part at a time."""
        parts, heads = map(self.scores.listed, ("part", "head"))
        wanted = range(len(self)) if rows is None else rows
        placed = sorted((parts[row], row) for row in wanted if parts[row])
        for name, own in groupby(placed, itemgetter(0)):
            part = self._part(name)
            yield from ((row, self._late_detection.marked(part[heads[row]])) for _, row in own)

    def _part(self, name: str) -> dict[int, Compared]:
        path = self.path / "parts" / Path(name).name
        try:
            return _read_part(path, path.stat().st_mtime_ns)
        except files.DAMAGE as error:
            raise StoreError(
                f"Part {name} of the run '{self.name}' is damaged or gone. ",
                Command("resume", self.name),
                " computes it again.",
            ) from error


@lru_cache(maxsize=8)
def _read_part(path: Path, _modified: int) -> dict[int, Compared]:
    return schema.compared_from(migrations.read_part(path))
