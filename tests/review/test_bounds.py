"""The audit's statistics, against sums of binomial coefficients and against simulation."""

from itertools import count
from math import comb

import numpy as np
import pytest

from s3e_core.review.assurance import bounds


def at_most(wrong, size, share):
    return sum(comb(size, k) * share**k * (1 - share) ** (size - k) for k in range(wrong + 1))


@pytest.mark.parametrize(("wrong", "size"), [(0, 1), (0, 100), (3, 20), (17, 100), (50, 50)])
def test_each_end_of_the_interval_leaves_a_tail_of_one_in_forty(wrong, size):
    low, high = bounds.interval(wrong, size)
    assert 1 - at_most(wrong - 1, size, low) == pytest.approx(0.025) if wrong else low == 0
    assert at_most(wrong, size, high) == pytest.approx(0.025) if wrong < size else high == 1


def test_every_row_is_as_likely_to_be_sampled():
    rows = np.arange(0, 40, 2)
    drawn = np.concatenate([bounds.sample_order(rows, seed)[:5] for seed in range(2000)])
    assert np.bincount(drawn)[rows] / 2000 == pytest.approx(np.full(20, 0.25), abs=0.035)


def test_a_sampled_segment_that_nobody_marked_proves_nothing():
    sampled, nobody = np.arange(1000) % 5 == 0, np.zeros(1000, bool)
    assert bounds.safe_count(sampled, sampled, nobody, 0.1) == 1000
    assert bounds.safe_count(sampled, nobody, nobody, 0.1) == 0
    first_half = sampled & (np.arange(1000) < 500)
    as_if_wrong = bounds.safe_count(sampled, sampled, sampled & ~first_half, 0.1)
    assert 0 < bounds.safe_count(sampled, first_half, nobody, 0.1) == as_if_wrong < 600


def naive_safe_count(sampled, wrong, tolerance):
    """For a sample that is fully marked."""
    places = [at for at, is_sampled in enumerate(sampled) if is_sampled]
    ends = [*places, len(sampled)]

    def passes(found, marks):
        end = ends[marks]
        bad = found + next(n for n in count() if n > tolerance * (end - marks) + 1e-9)
        return at_most(found, marks, tolerance) <= 0.05 and (
            sum(comb(bad, k) * comb(end - bad, marks - k) for k in range(found + 1))
            <= 0.05 * comb(end, marks)
        )

    sequence, allowed = [], 0
    for marks in range(1, len(places)):
        if passes(allowed, marks):
            sequence = [marks] if 4 * marks <= len(places) else [*sequence, marks]
            allowed += 1
    safe = 0
    for marks in [*sequence, len(places)]:
        if not passes(sum(wrong[at] for at in places[:marks]), marks):
            break
        safe = ends[marks]
    return safe


def audited(truth, size, seed, tolerance):
    sampled = np.zeros(len(truth), bool)
    sampled[bounds.sample_order(np.arange(len(truth)), seed)[:size]] = True
    return sampled, bounds.safe_count(sampled, sampled, truth & sampled, tolerance)


def test_the_approved_set_is_that_of_a_naive_sequence_of_tests():
    rng, counts = np.random.default_rng(0), set()
    for seed in range(25):
        truth = rng.random(400) < np.linspace(0, rng.uniform(0, 0.7), 400)
        size, tolerance = int(rng.integers(20, 200)), rng.choice([0.1, 0.15, 0.25])
        sampled, safe = audited(truth, size, seed, tolerance)
        assert safe == naive_safe_count(sampled, truth.tolist(), tolerance)
        counts.add(safe)
    assert {0, 400} < counts


@pytest.mark.slow
@pytest.mark.parametrize(
    "chance",
    [np.linspace(0, 0.4, 500), np.full(500, 0.16), np.linspace(0.2, 0.1, 500)],
    ids=["rising", "just too high everywhere", "falling"],
)
def test_simulated_audits_keep_both_promises(chance):
    truth = np.diff(np.floor(np.cumsum(chance)), prepend=0).astype(bool)
    covered = broken = approvals = 0
    for seed in range(400):
        sampled, safe = audited(truth, 150, seed, 0.15)
        low, high = bounds.interval(truth[sampled].sum(), 150)
        covered += low <= truth.mean() <= high
        approvals += safe > 0
        broken += safe > 0 and truth[:safe][~sampled[:safe]].mean() > 0.15
    assert covered >= 0.94 * 400
    assert broken <= 0.06 * 400
    assert (approvals > 200) == (chance[0] == 0)


def test_no_set_is_tried_after_one_that_failed():
    """Each further try would spend the risk again."""
    sampled = np.arange(2000) % 10 == 0
    wrong = sampled & (np.arange(2000) < 40)
    assert bounds.passes(4, 200, 2000, 1800, 0.1)
    assert bounds.safe_count(sampled, sampled, wrong, 0.1) == 0


def test_it_takes_59_fine_marks_to_show_5_percent():
    truth = np.zeros(10_000, bool)
    assert [audited(truth, size, 0, 0.05)[1] for size in (58, 59, 300)] == [0, 10_000, 10_000]
    assert 59 <= bounds.marks_needed(np.zeros(30, bool), 1000, 0.05) <= 70
    assert bounds.marks_needed(np.arange(100) % 5 == 0, 1000, 0.05) is None
