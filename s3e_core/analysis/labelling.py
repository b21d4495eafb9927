"""Attaching quality scores to a run that is already scored."""

import re

from s3e_core.errors import InputError
from s3e_core.formats.labels import read_labels
from s3e_core.formats.source import File, Reading
from s3e_core.measures.catalog import measures
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run

_TAKEN = {"id", "source", "hypothesis", "reference", "flags", "samples", "marks", "chrf", "netr"}


def attach_labels(
    run: Run, file: File, reading: Reading, name: str, lower_is_better: bool
) -> list[str]:
    """Store the scores as the column `name`, turned so that higher is better. Gives notes."""
    if not re.fullmatch(r"[\w.+-]{1,40}", name) or name in _TAKEN | {m.name for m in measures()}:
        raise InputError(f"'{name}' can't name a quality column. Use a short word, such as comet.")
    values, notes = read_labels(file, reading, run.segments, name)
    if name in run.annotations.labels:
        notes.append(f"The scores attached earlier as '{name}' were replaced.")
    elif name in quality_columns(run):
        notes.append(f"The input's own scores are now the column '{name}_input'.")
    run.annotations.save(
        "labels", {name: [v and -v for v in values] if lower_is_better else values}
    )
    count = sum(value is not None for value in values)
    return [*notes, f"Attached {count:,} scores to {len(run):,} segments as '{name}'."]
