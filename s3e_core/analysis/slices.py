"""A measure's mean and 95% interval in each group of a column."""

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.columns import measured
from s3e_core.analysis.facets import members, sliceable, source_numbers
from s3e_core.analysis.significance import LEVEL
from s3e_core.errors import counted
from s3e_core.formats.table.columns import normalise
from s3e_core.records.draws import Array
from s3e_core.store.run import Run


def slices(run: Run, by: str, measure: str, rows: Array | None = None) -> pd.DataFrame:
    """`value`, `n`, `mean`, `low` and `high`, of the segments in `rows` whose measure is finite.

    The interval is Student's. Several systems' translations of one source count as one there, as
    they do in `significance.mean`.
    """
    each = members(run, by, rows)
    values = measured(run, measure)[each["row"]]
    has_systems = "system" in map(normalise, sliceable(run))
    units = source_numbers(run)[each["row"]] if has_systems else each["row"]
    each = each.assign(x=np.where(np.isfinite(values), values, np.nan), unit=units)
    groups = each.groupby("value", observed=True)["x"]
    table = groups.agg(n="count", mean="mean")
    residuals = each.assign(x=each["x"] - groups.transform("mean")).dropna(subset="x")
    squares = (residuals.groupby(["value", "unit"], observed=True)["x"].sum() ** 2).groupby("value")
    size = squares.size().reindex(table.index)
    error = np.sqrt(squares.sum().reindex(table.index) * size / (size - 1)) / table["n"]
    reach = error * stats.t.isf(LEVEL / 2, size - 1)
    table = table.assign(low=table["mean"] - reach, high=table["mean"] + reach)
    return table.reset_index().astype({"value": str})


def left_out(run: Run, measure: str, rows: Array | None = None) -> str | None:
    """A sentence on the segments that no mean counts."""
    values = measured(run, measure)[slice(None) if rows is None else rows]
    counts = {"no value": np.isnan(values).sum(), "an infinite value": np.isinf(values).sum()}
    said = [f"{counted(int(n), 'segment')} with {kind}" for kind, n in counts.items() if n]
    return f"The means leave out {' and '.join(said)}." if said else None
