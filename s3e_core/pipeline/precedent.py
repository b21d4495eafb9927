"""What an earlier version of a project can spare the models, whatever the cache holds."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from s3e_core.errors import InputError, Option
from s3e_core.pipeline.plan import Plan
from s3e_core.records.draws import Compared, Output
from s3e_core.records.test_set import Segment
from s3e_core.store.run import Run


class Precedent:
    """The run that a new one follows. Its work serves only if both are scored alike."""

    def __init__(self, old: Run, plan: Plan) -> None:
        if old.pair != plan.pair:
            raise InputError(
                f"'{old.name}' is {old.pair}, and this is {plan.pair}, so nothing carries over.",
                (" Leave out ", Option("since"), ", or name a run of this pair."),
            )
        made = (old.draw_source.kind, old.draw_source.by_sentence, old.settings, old.estimator)
        planned = (plan.draws.kind, plan.draws.by_sentence, plan.settings, plan.estimator)
        self.old, self.is_alike = old, made == planned and old.manifest.models == plan.models
        scored = np.flatnonzero(old.ranked & ~old.stale) if self.is_alike else ()
        told = old.draw_source.contexts(old.segments)
        self._rows = {(_source(old.segments[row]), told[row]): int(row) for row in scored[::-1]}

    def notes(self) -> list[str]:
        said = f"'{self.old.name}' has other models or settings, so its scores are not used again."
        return [] if self.is_alike else [said]

    def record(self, segments: Mapping[int, Segment], context: str) -> Compared | None:
        """For one source's segments, by their new rows. It has matrices only if all are known."""
        row = self._rows.get((_source(next(iter(segments.values()))), context))
        if row is None or (held := self.old.compared(row)) is None:
            return None
        known = {_given(self.old.segments[output.row]): output for output in held.outputs}
        outputs = tuple(
            replace(known.get(_given(segment), Output(row=row)), row=row)
            for row, segment in segments.items()
        )
        if any(_given(segment) not in known for segment in segments.values()):
            return Compared(draws=held.draws, outputs=outputs)
        record, places = replace(held, outputs=outputs), {t: at for at, t in enumerate(held.texts)}
        kept = [places[text] for text in record.texts]
        return replace(
            record,
            distances={name: matrix[np.ix_(kept, kept)] for name, matrix in held.distances.items()},
            entities=held.entities and [held.entities[at] for at in kept],
            alignments=held.alignments and [held.alignments[at] for at in kept],
        )


def _source(segment: Segment) -> Hashable:
    return segment.source, segment.samples, segment.skip


def _given(segment: Segment) -> Hashable:
    return segment.hypothesis, segment.hypothesis_logprob, segment.reference
