"""Where the model is torn between meanings. Finding that reads every draw, so it is stored."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from s3e_core.analysis.columns import effective_meanings
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.meanings.segment import rivals_of
from s3e_core.records.draws import Array
from s3e_core.store import files
from s3e_core.store.run import Run

TORN = "torn.parquet"


def stored_torn(run: Run) -> Array:
    """For each segment 1 or 0, or NaN unless it is stored for these draws and this α."""
    with suppress(*files.DAMAGE):
        table = files.read_table(run.path / TORN).to_pandas()
        holds = table["part"] == run.scores.table["part"].to_pandas()
        holds &= table["alpha"] == run_meanings_alpha(run)
        return table["torn"].where(holds).to_numpy()
    return np.full(len(run), np.nan)


def uncounted(run: Run, torn: Array) -> Array:
    """The rows that have meanings, and of which `torn` says nothing."""
    return np.flatnonzero(np.isnan(torn) & ~np.isnan(effective_meanings(run)))


def count_torn(path: Path, annotations: Path | None = None, store: bool = True) -> Array:
    """`stored_torn` of the run in this folder, with the rest counted. NaN is left for no draws."""
    run = Run(path, annotations)
    torn, alpha, sources = stored_torn(run).copy(), run_meanings_alpha(run), run.texts["source"]
    if not len(rows := uncounted(run, torn)):
        return torn
    by_head: dict[int, bool] = {}  # the segments of one source share its draws
    for row, compared in run.each_compared(rows.tolist()):
        if (head := compared.outputs[0].row) not in by_head:
            by_head[head] = rivals_of(compared, sources[row], run.pair.target, alpha).torn
        torn[row] = by_head[head]
    if store and path.is_dir():
        alphas = np.full(len(run), float(alpha))
        table = pa.table({"torn": torn, "part": run.scores.table["part"], "alpha": alphas})
        files.write_table(path / TORN, table)
    return torn
