"""A segment's draws with its context and without, compared together. They are made on request."""

from pathlib import Path

import pyarrow as pa

from s3e_core.records.draws import Compared
from s3e_core.store import files, migrations, schema
from s3e_core.store.run import Run


def _path(run: Run, within: Compared) -> Path:
    return run.path / "contrasts" / f"{within.outputs[0].row:06}.parquet"


def write_contrast(run: Run, within: Compared, both: Compared) -> None:
    part = pa.Table.from_pylist(schema.part_rows(both, [{}]), schema.part_schema(both.distances))
    files.write_table(_path(run, within), migrations.stamped(part))


def read_contrast(run: Run, within: Compared) -> Compared | None:
    """`within`'s draws, and then those without context. None unless they are stored as they are."""
    try:
        (both,) = schema.compared_from(migrations.read_part(_path(run, within))).values()
    except files.DAMAGE:
        return None
    own, stored = ([draw.text for draw in side.draws.listed()] for side in (within, both))
    is_current = stored[: len(own)] == own and len(stored) > len(own)
    return both if is_current and both.distances.keys() >= within.distances.keys() else None
