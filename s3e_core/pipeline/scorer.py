"""One chunk's way from segments to a part: sample, compare, measure."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from s3e_core.measures.catalog import error_alphas, error_column, measures, scaled
from s3e_core.measures.entropy import ALPHAS, ESTIMATORS
from s3e_core.measures.segment import Evidence
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models.draw_sources import Local, Translating
from s3e_core.nontranslations.draws import Detector, is_mostly_void
from s3e_core.nontranslations.seen import Seen, is_adrift
from s3e_core.pipeline.drawing import Group, draw, with_gains
from s3e_core.pipeline.plan import Plan
from s3e_core.pipeline.translating import CachedTranslator
from s3e_core.records.draws import FIRST_ROUND, Compared, NonTranslation, Output
from s3e_core.records.flags import Flag
from s3e_core.similarity.embedders import calibration_for
from s3e_core.similarity.protocol import Context, compare
from s3e_core.store import schema
from s3e_core.store.cache import Cache


class Scored(NamedTuple):
    part: pa.Table
    notes: list[str]
    smoothing: Smoothing  # of the translator


ScoreEach = Callable[[Iterator[list[Group]], int], Iterator[Scored]]  # as `Scorer.each`


class Scorer:
    """Holds the models, and writes nothing but the cache, so it can run on another machine."""

    def __init__(self, plan: Plan, cache: Cache, device: str) -> None:
        self.plan = plan
        self.context = Context(plan.pair, plan.settings, plan.models, device, cache.through)
        self.translator = None
        if isinstance(plan.draws, Translating):
            self.translator = CachedTranslator(plan.draws, cache, device)
            self.context = replace(self.context, rounds=(0, FIRST_ROUND))

    def each(self, chunks: Iterator[list[Group]], samples: int) -> Iterator[Scored]:
        return (self(chunk, samples) for chunk in chunks)

    def __call__(self, groups: Sequence[Group], samples: int | None = None) -> Scored:
        """With so many draws, or else all. At 0 it keeps the stored ones, and makes none."""
        # After each small product NumPy's threads would spin, on the cores that the models need.
        # Only the BLAS of NumPy's wheels is held: any other may be PyTorch's too.
        with ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1):
            return self._part(groups, self.plan.settings.samples if samples is None else samples)

    def compare(
        self, records: list[Compared], sources: list[str], own_rows: Collection[int] = ()
    ) -> list[Compared]:
        """The records with their matrices. `own_rows` are those that the model translated."""
        compared = compare(records, sources, self.context)
        return [_with_non_translations(record, self.plan, own_rows) for record in compared]

    def _part(self, groups: Sequence[Group], samples: int) -> Scored:
        plan, translator = self.plan, self.translator
        drawn = draw(groups, translator, samples)
        smoothing = plan.smoothing or NO_SMOOTHING
        if translator and isinstance(plan.draws, Local):
            drawn = with_gains(drawn, groups, translator)
            smoothing = plan.smoothing or translator.smoothing
        records = [_continued(g.stored, record) for g, record in zip(groups, drawn, strict=True)]
        own = {row for g in groups for row, s in g.segments.items() if s.hypothesis is None}
        rows = []
        for record in self.compare(records, [group.source for group in groups], own):
            asked = plan.settings.samples
            if samples < asked and record.draws.is_scorable:
                asked = samples or len(record.draws.picks)
            scores = [self._measure(record, output, asked) for output in record.outputs]
            rows += schema.part_rows(record, scores)
        part = pa.Table.from_pylist(rows, schema.part_schema(plan.settings.similarities))
        return Scored(part, translator.notes() if translator else [], smoothing)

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
            for alpha in error_alphas(name) if estimator == self.plan.estimator else ():
                error = evidence.distribution.error(record.distances[name], estimator, alpha)
                row[error_column(name, estimator, alpha)] = error
        return row

    def _flags(self, record: Compared, output: Output, asked: int) -> list[str]:
        if not record.draws.is_scorable:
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
        if not self.plan.draws.has_draws:  # nor were probabilities asked for
            conditions = {Flag.NO_HYPOTHESIS: output.hypothesis is None}
        flags = [*record.draws.flags, *output.flags, *(f for d in sequences for f in d.flags)]
        flags += [flag for flag, holds in conditions.items() if holds]
        return list(dict.fromkeys(map(str, flags)))


def _with_non_translations(record: Compared, plan: Plan, own_rows: Collection[int]) -> Compared:
    """Marks the draws, and the model's own translations, that are not translations."""
    source, embedder = record.source or "", plan.models.get("embedder")

    def adrift(text: str) -> bool:
        calibration = embedder and calibration_for(embedder.id, plan.pair)
        if not (calibration and (alignment := record.alignment(text))):
            return False
        return is_adrift(Seen.of(source, text, plan.pair).aligned(alignment, np.nan, calibration))

    given = [o.hypothesis.text for o in record.outputs if o.hypothesis and o.row not in own_rows]
    given += [o.reference for o in record.outputs if o.reference]
    detector = Detector(source, plan.pair, adrift, not plan.draws.has_translator, given)
    kinds = detector(record.draws)
    is_void = is_mostly_void([kinds.get(drawn.text) for drawn in record.draws.listed()])

    def flagged(output: Output) -> Output:
        own = output.hypothesis if output.row in own_rows else None
        conditions = {
            Flag.DRAW_RAN_ON: NonTranslation.RAN_ON in kinds.values(),
            Flag.TOO_FEW_TRANSLATIONS: is_void,
            Flag.DECLINED: own is not None and detector.declines(own.text),
        }
        kept = (flag for flag in output.flags if flag not in conditions)
        return replace(output, flags=(*kept, *(f for f, holds in conditions.items() if holds)))

    outputs = tuple(map(flagged, record.outputs))
    return replace(record, outputs=outputs, non_translations=kinds)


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
