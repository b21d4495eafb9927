"""Marking the draws, and the model's own translations, that are not translations."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from s3e_core.nontranslations.draws import Detector, is_mostly_void
from s3e_core.nontranslations.seen import Seen, is_adrift
from s3e_core.pipeline.plan import Plan
from s3e_core.records.draws import Compared, NonTranslation, Output
from s3e_core.records.flags import Flag
from s3e_core.similarity.calibration import calibration_for


def with_non_translations(record: Compared, plan: Plan, own_rows: Collection[int] = ()) -> Compared:
    """`own_rows` are those whose translation the model wrote."""
    source, embedder = record.source or "", plan.models.get("embedder")

    def adrift(text: str) -> bool:
        calibration = embedder and calibration_for(embedder.id, plan.pair)
        if not (calibration and (alignment := record.alignment(text))):
            return False
        return is_adrift(Seen.of(source, text, plan.pair).aligned(alignment, np.nan, calibration))

    detector = Detector(source, plan.pair, adrift, not plan.draws.has_translator)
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
    return replace(record, outputs=outputs, non_translations=kinds, knows_non_translations=True)
