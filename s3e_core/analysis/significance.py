"""Intervals and tests. Segments of one source are not independent, so they count as one."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from s3e_core.records.draws import Array

LEVEL = 0.05
_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its standard error. p has no floor, so the size of a run never limits it."""

    value: float
    error: float
    freedom: float

    @classmethod
    def of(
        cls, value: float, influence: Array, groups: Array, leverage: Array | None = None
    ) -> "Estimate":
        """`influence` is the value's derivative in each segment's weight.

        Where a few groups hold most of the `leverage`, the error rests on those few, so the groups
        are counted by Kish's effective size.
        """
        members = np.unique(groups, return_inverse=True)[1]
        sums = np.bincount(members, influence)
        size = float(len(sums))
        if size < 2:
            return cls(float(value), np.nan, 0)
        if leverage is not None:
            shares = np.bincount(members, leverage) / leverage.sum()
            size = max(1 / float(shares @ shares), 2)
        return cls(float(value), float(np.sqrt(sums @ sums * size / (size - 1))), size - 1)

    @classmethod
    def unknown(cls) -> "Estimate":
        return cls(np.nan, np.nan, 0)

    @property
    def interval(self) -> tuple[float, float]:
        reach = float(stats.t.isf(LEVEL / 2, self.freedom)) * self.error
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float:
        """Two-sided, for the value being 0."""
        if abs(self.value) < _ROUNDING:
            return 1.0
        return float(2 * stats.t.sf(abs(self.value) / max(self.error, _ROUNDING), self.freedom))


def mean(values: Array, groups: Array | None = None) -> Estimate:
    """Without groups, its interval and test are Student's."""
    groups = np.arange(len(values)) if groups is None else groups
    return Estimate.of(values.mean(), (values - values.mean()) / len(values), groups)


def mean_interval(values: Array, groups: Array | None = None) -> tuple[float, float]:
    return mean(values, groups).interval


def unseen(groups: Array) -> float:
    """The interval's high end for a share that none of the groups showed (Clopper–Pearson)."""
    return float(1 - (LEVEL / 2) ** (1 / len(np.unique(groups))))


def holm(p_values: Array) -> Array:
    """Corrected for the number of tests. A blank stays blank, and is not counted."""
    order = np.argsort(p_values)[: (~np.isnan(p_values)).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def spell_p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def say_p(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{spell_p(p)}"
