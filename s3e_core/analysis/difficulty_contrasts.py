"""One XMI set against another, and against S3E. Every test is paired by sentence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.analysis.correlation import fisher_z
from s3e_core.analysis.significance import LEVEL, Estimate, mean, say_p
from s3e_core.records.draws import Array


class Contrast(NamedTuple):
    """`p` is for a pair that was chosen beforehand, and `p_any` for one picked from the matrix."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    p: float
    p_any: float

    @classmethod
    def of(cls, first: str, second: str, gap: Estimate, directions: int) -> "Contrast":
        pairs = directions * (directions - 1) / 2
        return cls(first, second, gap.value, *gap.interval, gap.p, np.minimum(gap.p * pairs, 1))

    def verdict(self, first: str, second: str) -> str:
        """In a sentence, with these names for the directions."""
        if np.isnan(self.p):
            return f"{first} less {second} is {self.difference:+.1f} bits, which can't be tested."
        figures = (
            f"{self.difference:+.1f} bits (95% interval: {self.low:+.1f} to {self.high:+.1f}; "
            f"{say_p(self.p)})"
        )
        if self.p >= LEVEL:
            return f"{first} is not clearly easier or harder than {second}: {figures}."
        picked = (
            " If you picked the two because they stand out, that could be chance."
            if self.p_any >= LEVEL
            else ""
        )
        way = "easier" if self.difference > 0 else "harder"
        return f"{first} is {way} than {second}: {figures}.{picked}"


def could_be_lowest(values: Array) -> Array:
    """For each column of (sentences, directions), whether it is not clearly above the lowest.

    Any of the k columns could have come out lowest, so each one-sided test is at 5% / k. A column
    is then wrongly left alone in at most 5% of samples.
    """
    gaps = values - values[:, [values.mean(axis=0).argmin()]]
    estimates = map(mean, gaps.T)
    return np.array([not each.p / 2 * values.shape[1] < LEVEL for each in estimates])


def share(xmi: Array, h_lm: Array) -> Estimate:
    """ΣXMI / ΣH_LM, with the delta method's error."""
    total = h_lm.sum() or np.nan
    ratio = xmi.sum() / total
    return Estimate.of(ratio, (xmi - ratio * h_lm) / total, np.arange(len(xmi)))


def shared_sentences(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The sentences with the same two texts in both. The second's columns end in _other."""
    texts = ["source", "reference"]
    left, right = (each.assign(nth=each.groupby(texts).cumcount()) for each in (first, second))
    return left.merge(right, on=[*texts, "nth"], suffixes=("", "_other"))


def s3e_summary(table: pd.DataFrame) -> str:
    """Long sentences have more of both XMI and S3E, so the share is given too."""
    said = []
    groups = table["source"].factorize()[0]
    for name, column in (("XMI", "xmi"), ("XMI's share of the bits without the source", "share")):
        # `fisher_z` turns the sign, as for a quality score.
        z = fisher_z(table["s3e"].to_numpy(), -table[column].to_numpy(), groups, "spearman")
        if np.isnan(z.error):
            return "The sentences are too few, or too alike, for a correlation."
        rho, low, high = np.tanh([z.value, *z.interval])
        said.append(f"{rho:.2f} for {name} (95% interval: {low:.2f} to {high:.2f})")
    return (
        f"On {len(table):,} sentences, Spearman's ρ with S3E is {said[0]}, and {said[1]}. Below 0, "
        "the model is more torn where the source helps less."
    )
