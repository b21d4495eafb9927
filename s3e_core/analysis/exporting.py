"""A run as one table, with a row for each segment."""

import math
from typing import Any

import numpy as np
import pandas as pd

from s3e_core import hooks
from s3e_core.analysis.columns import measure_table
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.measures.segment import Distribution
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run

_ORIGIN = ["file", "key", "note"]


def export_table(
    run: Run, alpha: float | None = None, estimator: str | None = None, with_samples: bool = False
) -> pd.DataFrame:
    """In the input's order: each segment's fields, its measures, flags and faults, and each α."""
    fields = run.texts.assign(**{"quality": np.nan} | given_columns(run))
    computed = measure_table(run, alpha, estimator).assign(flags=run.flags)
    optional = [m.name for m in run.measures.values() if not (m.has_alpha or m.is_baseline)]
    fields = fields.drop(columns=[n for n in ("reference", "quality") if fields[n].isna().all()])
    computed = computed.drop(columns=[n for n in optional if computed[n].isna().all()])
    alphas = {f"alpha_{name}": float(own) for name, own in run.alphas(alpha).items()}
    added = {c.name: c.values(run) for c in hooks.extra_columns() if not c.measure}
    added = {name: cells for name, cells in added.items() if cells is not None}
    computed = computed.assign(**added, **alphas, meanings_alpha=run_meanings_alpha(run))
    extras = pd.DataFrame(run.extras, dtype=object)
    if "sss_chrf" in extras:  # our own export, read back in
        extras = extras.drop(columns=computed.columns, errors="ignore")
    taken = {*fields, *computed}
    extras = extras.rename(columns=lambda name: f"{name}_input" if name in taken else name)
    table = pd.concat([fields, extras, computed], axis=1)
    if with_samples:
        samples = _samples(run)
        table = table.drop(columns=samples.columns, errors="ignore").join(samples)
    # Only where they say something: a lone file needs no naming.
    origin = pd.DataFrame([(s.file, s.key, s.note) for s in run.bare_segments], columns=_ORIGIN)
    says = ~origin.isin({"file": [run.manifest.input.name, ""], "key": [""], "note": [""]}).all()
    return table.join(origin[[name for name in _ORIGIN if says[name] and name not in table]])


def _samples(run: Run) -> pd.DataFrame:
    """`hypothesis_logprob` and `samples`, in the form that reads back in as input."""
    rows: list[dict[str, Any]] = [{"hypothesis_logprob": None, "samples": []}] * len(run)
    for row, compared in run.each_compared():
        output = compared.output(row)
        found = Distribution.of(compared, output)
        drawn = zip(found.texts, found.counts, found.logprobs.tolist(), strict=True)
        rows[row] = {
            "hypothesis_logprob": output.hypothesis and output.hypothesis.logprob,
            "samples": [
                {"text": text, "count": int(n), "logprob": None if math.isnan(p) else p}
                for text, n, p in drawn
                if n
            ],
        }
    return pd.DataFrame(rows)
