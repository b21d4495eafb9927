"""What a random sample of marks proves about the segments that nobody read. Pure functions."""

import math
from itertools import takewhile

import numpy as np
from scipy import special

from s3e_core.records.draws import Array

RISK = 0.05  # one less the confidence
# Testing starts with the largest set that holds at most this share of the marks. A smaller one
# would let a single wrong segment end the sequence; a larger one may reach past the good segments.
_FIRST_SET = 1 / 4


def sample_order(rows: Array, seed: int) -> Array:
    """The rows in a uniformly random order, of which a sample is the start.

    Each row has its own random key, so leaving some rows out doesn't reorder the others.
    """
    keys = np.random.default_rng(seed).random(int(rows.max(initial=0)) + 1)
    return rows[np.argsort(keys[rows], kind="stable")]


def interval(wrong: float, size: int) -> tuple[float, float]:
    """The exact two-sided interval of a share (Clopper and Pearson, 1934)."""
    low = special.betaincinv(wrong, size - wrong + 1, RISK / 2) if wrong else 0
    high = special.betaincinv(wrong + 1, size - wrong, 1 - RISK / 2) if wrong < size else 1
    return float(low), float(high)


def passes(wrong: int, marks: int, size: int, unread: int, tolerance: float) -> bool:
    """Whether a set of `size` segments is good enough, when `wrong` of its sample of `marks` are.

    The binomial test speaks of the whole set. Only its `unread` segments get approved, though,
    and a lucky sample leaves more than their share of the errors among them. So the sample must
    also rule out, by the hypergeometric test, that too many are left beside those that it found.
    """
    if wrong >= marks or special.bdtr(wrong, marks, tolerance) > RISK:
        return False
    too_many = math.floor(tolerance * unread + 1e-9) + 1
    return too_many > unread or _at_most(wrong, marks, wrong + too_many, size) <= RISK


def _at_most(wrong: int, marks: int, in_all: int, size: int) -> float:
    """The hypergeometric distribution. SciPy's own is too slow to run after every click."""

    def log_ways(total: int, chosen: Array | int) -> Array:
        return -np.log(total + 1) - special.betaln(total - chosen + 1, chosen + 1)

    counts = np.arange(max(0, marks + in_all - size), wrong + 1)
    ways = log_ways(in_all, counts) + log_ways(size - in_all, marks - counts)
    return float(np.exp(ways - log_ways(size, marks)).sum())


def safe_count(sampled: Array, read: Array, wrong: Array, tolerance: float) -> int:
    """How many segments, from the least doubtful on, form the largest set that passes.

    The arrays are boolean, and in order of rising doubt. A sampled segment that is unread counts
    as wrong. Sets are tested from small to large until one fails, which spends the risk only once
    (Angelopoulos et al. 2021, Learn then Test). No verdict has a say in the sequence: each set is
    as small as it can be to pass with 0, 1, 2, … wrong marks, and the last holds all segments.

    That proof takes the sets as fixed, while these end where the sample fell, so
    `tests/test_bounds.py` simulates the risk too.
    """
    # By a set's number of marks. It ends just short of the next sampled segment, so that its
    # marks are a uniform sample of it.
    sizes = np.append(np.flatnonzero(sampled), len(sampled))
    unread = np.append(0, np.cumsum(~read & ~sampled))[sizes]
    found = np.append(0, np.cumsum((wrong | ~read)[sampled]))
    total = len(sizes) - 1

    def would_pass(count: int, marks: int) -> bool:
        return passes(count, marks, sizes[marks], unread[marks], tolerance)

    steps: list[int] = []
    for marks in range(1, total):
        if would_pass(len(steps), marks):
            steps.append(marks)
    first = max((marks for marks in steps if marks <= _FIRST_SET * total), default=0)
    sequence = [marks for marks in [*steps, total] if marks >= first]
    passed = takewhile(lambda marks: would_pass(found[marks], marks), sequence)
    return int(max((sizes[marks] for marks in passed), default=0))


def marks_needed(verdicts: Array, size: int, tolerance: float) -> int | None:
    """Roughly how many marks would let the first set pass, if wrong ones stay as frequent.

    `verdicts` are the marks so far, true for wrong, in order of rising doubt; `size` counts the
    segments that they were drawn from. None if no sample short of all the segments would do.
    """
    fewest = math.log(RISK) / math.log1p(-tolerance)
    total = len(verdicts)
    while (total := math.ceil(total * 1.1) + 1) < size:
        # With a margin for the hypergeometric test.
        marks = min(total, math.ceil(max(_FIRST_SET * total, fewest / (1 - total / size))))
        seen = verdicts[: math.ceil(len(verdicts) * marks / total)]
        wrong = math.ceil(seen.mean() * marks) if len(seen) else 0
        end = round(size * marks / total)
        if passes(wrong, marks, end, end - marks, tolerance):
            return total
    return None
