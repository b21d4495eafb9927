"""The XMI paper's correlations of XMI with BLEU, and with features of the texts."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.difficulty_terms import FEATURE_NAMES
from s3e_core.records.draws import Array
from s3e_core.text.languages import language_name

_EXACT = 8  # directions, which have 40,320 orders


def correlations(table: pd.DataFrame, pivot: str) -> pd.DataFrame:
    """BLEU and each feature against XMI. `p_…` is Bonferroni-corrected within each group."""
    into, out = table["tgt"] == pivot, table["src"] == pivot
    rows = []
    for group, chosen in (("into", into), ("out of", out), ("both", into | out)):
        for feature in (column for column in table if column in FEATURE_NAMES):
            known = table.loc[chosen, [feature, "xmi"]].dropna()
            row = {"feature": feature, "directions": group, "n": len(known)}
            varies = len(known) > 3 and (known.nunique() > 1).all()
            for name, sides in (("spearman", known.rank()), ("pearson", known)):
                result = _correlated(*sides.to_numpy().T) if varies else (np.nan, np.nan)
                row[name], row[f"p_{name}"] = result
            rows.append(row)
    frame, p = pd.DataFrame(rows), ["p_spearman", "p_pearson"]
    frame[p] = (frame[p] * frame.groupby("directions")[p].transform("count")).clip(upper=1)
    return frame


def as_printed(table: pd.DataFrame, pivot: str, statistic: str) -> pd.DataFrame:
    """As the paper prints it: a feature to a row, a star for significance, a dash for none."""
    name = language_name(pivot)
    titles = {"into": f"Into {name}", "out of": f"Out of {name}", "both": "Both"}
    columns: dict[str, dict[str, str]] = {title: {} for title in titles.values()}
    for row in correlations(table, pivot).to_dict("records"):
        star = " *" if row[f"p_{statistic}"] < 0.05 else ""
        cell = "–" if np.isnan(row[statistic]) else f"{row[statistic]:.2f}{star}"
        columns[titles[row["directions"]]][FEATURE_NAMES[row["feature"]]] = cell
    return pd.DataFrame(columns).rename_axis("Feature").reset_index()


def _correlated(x: Array, y: Array) -> tuple[float, float]:
    """Pearson's r, and its two-sided p. Few directions are tested by every order of them."""
    r, p = stats.pearsonr(x, y)
    if len(x) <= _EXACT:
        products = np.abs(np.array(list(permutations(y - y.mean()))) @ (x - x.mean()))
        p = np.mean(products >= products[0] * (1 - 1e-9))
    return r, p
