"""One chunk's way from segments to a part: sample, compare, measure, judge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from s3e_core.config.settings import DrawSource
from s3e_core.errors import Message, ModelError
from s3e_core.measures.catalog import measures, scaled
from s3e_core.measures.entropy import ALPHAS, ESTIMATORS
from s3e_core.measures.segment import Evidence
from s3e_core.measures.smoothing import Smoothing
from s3e_core.pipeline.drawing import Drawer, Group, is_scorable
from s3e_core.pipeline.non_translations import with_non_translations
from s3e_core.pipeline.plan import Plan
from s3e_core.records.draws import Compared, Output
from s3e_core.records.flags import Flag
from s3e_core.review.findings.case import Case, Project
from s3e_core.review.judges.protocol import Brief, Judge, make_judge, verdicts
from s3e_core.similarity.protocol import Context, compare
from s3e_core.store import schema
from s3e_core.store.cache import Cache


class Scored(NamedTuple):
    part: pa.Table
    verdicts: pa.Table | None  # of the entailment judge
    notes: list[str]
    smoothing: Smoothing  # of the translator


ScoreEach = Callable[[Iterator[list[Group]], bool], Iterator[Scored]]  # as `Scorer.each`


def judge_of(plan: Plan, cache: Cache, device: str = "auto") -> Judge | None:
    if plan.judge is None:
        return None
    brief = Brief(
        pair=plan.pair,
        cache=cache,
        model=plan.judge,
        precision=plan.settings.precision,
        device=device,
    )
    return make_judge("entailment", brief)


class Scorer:
    """Holds the models, and writes nothing but the cache, so it can run on another machine."""

    def __init__(self, plan: Plan, cache: Cache, device: str) -> None:
        self.plan = plan
        self.drawer = Drawer(plan, cache, device)
        self.context = Context(plan.pair, plan.settings, plan.models, device, cache.through)
        self.judge = judge_of(plan, cache, device)
        self.notes = self.judge.notes([]) if self.judge else []

    def each(self, chunks: Iterator[list[Group]], is_quick: bool) -> Iterator[Scored]:
        return (self(chunk, is_quick) for chunk in chunks)

    def __call__(self, groups: Sequence[Group], is_quick: bool = False) -> Scored:
        # After each small product NumPy's threads would spin, on the cores that the models need.
        # Only the BLAS of NumPy's wheels is held: any other may be PyTorch's too.
        with ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1):
            return self._part(groups, is_quick)

    def _part(self, groups: Sequence[Group], is_quick: bool) -> Scored:
        records = [
            _continued(group.stored, drawn)
            for group, drawn in zip(groups, self.drawer.draw(groups, is_quick), strict=True)
        ]
        rows = []
        compared = compare(records, [self.drawer.source(g) for g in groups], self.context)
        own = {row for g in groups for row, s in g.segments.items() if s.hypothesis is None}
        compared = [with_non_translations(record, self.plan, own) for record in compared]
        for record in compared:
            asked = self.plan.settings.samples
            if is_quick and is_scorable(record.draws):
                asked = len(record.draws.picks)
            scores = [self._measure(record, output, asked) for output in record.outputs]
            rows += schema.part_rows(record, scores)
        part = pa.Table.from_pylist(rows, schema.part_schema(self.plan.settings.similarities))
        due = [(g, r) for g, r in zip(groups, compared, strict=True) if _is_due(g, r)]
        judged = self._judged(self.cases([g for g, _ in due], [r for _, r in due]))
        smoothing = self.drawer.smoothing  # before the notes, as it may load the model
        return Scored(part, judged, [*self.drawer.notes(), *self.notes], smoothing)

    def _judged(self, cases: list[Case]) -> pa.Table | None:
        """If the default judge's weights can't be had, the job says so once, and goes on."""
        try:
            return verdicts("entailment", self.judge, cases) if self.judge and cases else None
        except ModelError as error:
            if self.plan.settings.judge:
                raise
            self.judge = None
            self.notes.append(Message("Changes of meaning are not looked for. ", error.message))
            return None

    def cases(self, groups: Sequence[Group], records: Sequence[Compared]) -> list[Case]:
        """Of the segments that have a translation."""
        segments = {row: segment for group in groups for row, segment in group.segments.items()}
        compared = {output.row: record for record in records for output in record.outputs}
        own = {row: record.output(row).hypothesis for row, record in compared.items()}
        project = Project(
            pair=self.plan.pair,
            segments=segments,
            own={row: decoded.text for row, decoded in own.items() if decoded},
            compared=compared.get,
            embedder=self.plan.models.get("embedder"),
            keeps_markup=self.plan.settings.keep_markup,
        )
        return list(project.cases())

    def _measure(self, record: Compared, output: Output, asked: int) -> dict[str, Any]:
        evidence = Evidence.of(record, output)
        row: dict[str, Any] = {
            "asked": asked,
            "draws": len(record.draws.picks),
            "distinct": np.count_nonzero(evidence.distribution.counts),
            "not_translated": sum(d.text in record.non_translations for d in record.draws.listed()),
            "translation": output.hypothesis and output.hypothesis.text,
            "flags": self._flags(record, output, asked),
        }
        row |= {m.name: m.compute(evidence) for m in measures(record.distances) if m.compute}
        for name, estimator in product(record.distances if row["draws"] else (), ESTIMATORS):
            curves = evidence.distribution.curves(record.distances[name], estimator, ALPHAS)
            row |= {m.column(estimator): curves[m.curve] for m in scaled(name)}
        return row

    def _flags(self, record: Compared, output: Output, asked: int) -> list[str]:
        if not is_scorable(record.draws):
            return list(record.draws.flags)
        sequences = [*record.draws.sequences, *filter(None, [output.hypothesis])]
        conditions = {
            Flag.NO_HYPOTHESIS: (
                output.hypothesis is None and Flag.MISSING_HYPOTHESIS not in output.flags
            ),
            Flag.NO_PROBABILITIES: any(d.logprob is None for d in sequences),
            Flag.NO_TOKEN_STATISTICS: any(d.entropy is None for d in sequences),
            Flag.TOO_FEW_DRAWS: len(record.draws.picks) < (2 if self.plan.estimator == "x" else 1),
        }
        if asked < self.plan.settings.samples:  # they are still to come
            del conditions[Flag.TOO_FEW_DRAWS]
        if self.plan.draws is DrawSource.NONE:  # nor were probabilities asked for
            conditions = {Flag.NO_HYPOTHESIS: output.hypothesis is None}
        flags = [*record.draws.flags, *output.flags, *(f for d in sequences for f in d.flags)]
        flags += [flag for flag, holds in conditions.items() if holds]
        return list(dict.fromkeys(map(str, flags)))


def _is_due(group: Group, record: Compared) -> bool:
    """A verdict holds, unless its translation has since taken the spelling of a draw."""

    def texts(of: Compared) -> list[str | None]:
        return [output.hypothesis.text if output.hypothesis else None for output in of.outputs]

    return not (group.is_judged and group.stored and texts(group.stored) == texts(record))


def _continued(stored: Compared | None, drawn: Compared) -> Compared:
    """With no new draws or translations, the stored matrices still hold."""
    if stored is None or not stored.distances or stored.draws != drawn.draws:
        return drawn
    if any(Flag.MISSING_HYPOTHESIS in output.flags for output in stored.outputs):
        return drawn
    outputs = tuple(
        replace(output, hypothesis=drawn.output(output.row).hypothesis) for output in stored.outputs
    )
    return replace(stored, outputs=outputs, source=stored.source or drawn.source)
