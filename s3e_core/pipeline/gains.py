"""CXMI by token: how much likelier a source's context makes each token of its translation."""

import math
from collections.abc import Sequence
from dataclasses import replace

from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.translating import CachedTranslator
from s3e_core.records.draws import Compared, Decoded, Gain, InContext


def with_gains(
    records: list[Compared], groups: Sequence[Group], translator: CachedTranslator
) -> list[Compared]:
    """The records with their gains. A hypothesis that has none stored is forced both ways."""
    gains = {o.row: o.gains for g in groups if g.stored for o in g.stored.outputs if o.gains}
    told = {
        out.row: (InContext(record.source, record.context), out.hypothesis.text)
        for record in records
        for out in record.outputs
        if record.source and record.context and out.hypothesis and out.row not in gains
    }
    bare = {row: (source.text, text) for row, (source, text) in told.items()}
    within, without = translator.force(told), translator.force(bare)
    gains |= {row: _gains(within[row], without[row]) for row in told}
    return [
        replace(r, outputs=tuple(replace(o, gains=gains.get(o.row, ())) for o in r.outputs))
        for r in records
    ]


def _gains(within: Decoded, without: Decoded) -> tuple[Gain, ...]:
    if not (within.surprisals and without.surprisals):  # too long to score
        return ()
    tokens = zip(within.spans, within.surprisals, without.surprisals, strict=True)
    return tuple(Gain(*span, (alone - told) / math.log(2)) for span, told, alone in tokens)
