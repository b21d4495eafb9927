"""Evaluate's tests against naive ones, and its verdict in simulated runs."""

import numpy as np
import pytest
from scipy import stats
from support import drawn_rows

import s3e_core
from benchmarks.verdict import claims, simulated
from s3e_core.analysis import correlation, significance, verdict
from s3e_core.analysis.verdict import Candidate

TESTS = {"spearman": stats.spearmanr, "pearson": stats.pearsonr}


def naive_holm(p_values):
    """The lowest level at which Holm's step-down procedure rejects each hypothesis."""

    def rejects(p, level):
        for step, smallest in enumerate(sorted(p_values)):
            if smallest > level / (len(p_values) - step) * (1 + 1e-12):
                return p < smallest
        return True

    levels = sorted(p * k for p in p_values for k in range(1, len(p_values) + 1))
    return [min([1, *(level for level in levels if rejects(p, level))]) for p in p_values]


def test_holm_by_hand():
    corrected = significance.holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.01]))
    assert corrected == pytest.approx([0.09, np.nan, 0.05, 0.09, 0.6, 0.05], nan_ok=True)


def test_the_table_corrects_the_rows_that_could_win():
    features, quality = simulated("a tie", 200, np.random.default_rng(0))
    s3e, sss = features.grids.values()
    entries = [
        Candidate("surprisal_total", features.plain["surprisal_total"]),
        Candidate("s3e_chrf", s3e[:, 0], 0),
        Candidate("s3e_chrf", s3e[:, -1], 10, "on dev"),
        Candidate("sss_chrf", sss[:, 0] * s3e[:, 0], 10, "on dev"),
        Candidate("source_distance", sss[:, -1] * sss[:, 0] * s3e[:, 0] * s3e[:, -1]),
    ]
    table, _ = verdict.tested(entries, quality, features.groups, "spearman")
    untuned, *raw = (
        correlation.gain(entry.values, entries[0].values, quality, features.groups, "spearman").p
        for entry in entries[1:]
    )
    assert table["p"][1:].tolist() == pytest.approx([untuned, *naive_holm(raw)])
    assert min(raw) < table["p"][2:].min() < 1


@pytest.mark.parametrize("statistic", correlation.STATISTICS)
def test_the_error_of_a_gain_is_what_resampling_sources_gives(statistic):
    rng = np.random.default_rng(0)
    features, quality = simulated("a small lead", 300, rng)
    ours, rival = (
        np.log(features.grids["s3e_chrf"][:, 0]),
        np.log(features.plain["surprisal_total"]),
    )
    ours = np.round(ours + rival)

    def gain(rows):
        theirs, mine = (TESTS[statistic](side[rows], quality[rows])[0] for side in (rival, ours))
        return theirs - mine

    pairs = np.arange(300).reshape(-1, 2)
    resampled = [gain(rng.choice(pairs, len(pairs)).ravel()) for _ in range(400)]
    estimate = correlation.gain(ours, rival, quality, features.groups, statistic)
    assert estimate.value == pytest.approx(gain(pairs.ravel()))
    assert estimate.error == pytest.approx(np.std(resampled), rel=0.1)


@pytest.mark.parametrize("statistic", correlation.STATISTICS)
def test_influence_is_what_one_more_copy_of_a_segment_does(statistic):
    rng = np.random.default_rng(0)
    values, quality = rng.integers(5, size=12).astype(float), rng.integers(4, size=12).astype(float)
    many = np.repeat(np.arange(12), 500)

    def r(rows):
        return -TESTS[statistic](values[rows], quality[rows])[0]

    expected = [500 * (r(np.append(many, row)) - r(many)) for row in range(12)]
    assert correlation.influence(values, quality, statistic) == pytest.approx(expected, abs=1e-3)


def test_copies_of_a_source_add_no_certainty():
    values = np.random.default_rng(0).normal(size=20)
    copied = significance.mean(np.repeat(values, 5), np.repeat(np.arange(20), 5))
    student = stats.ttest_1samp(values, 0)
    assert (copied.p, *copied.interval) == pytest.approx(
        (student.pvalue, *student.confidence_interval())
    )


@pytest.mark.slow
@pytest.mark.parametrize(("segments", "trials"), [(200, 12), (2_000, 4), (20_000, 2)])
def test_the_verdict_finds_a_wide_lead_and_no_false_one_at_any_size(segments, trials):
    assert all(claims("a wide lead", segments, seed) for seed in range(trials // 2))
    false = [claims(w, segments, s) for w in ("a tie", "nothing predicts") for s in range(trials)]
    assert np.mean(false) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("segments", "trials"), [(200, 400), (2_000, 150), (20_000, 30)])
def test_p_is_uniform_where_two_measures_tie(segments, trials):
    rng, p = np.random.default_rng(segments), []
    for _ in range(trials):
        features, quality = simulated("a tie", segments, rng, alphas=1)
        ours, rival = features.grids["s3e_chrf"][:, 0], features.plain["surprisal_total"]
        p.append(correlation.gain(ours, rival, quality, features.groups, "spearman").p)
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert stats.binomtest(int(np.sum(np.less(p, 0.05))), trials, 0.05).pvalue > 0.01


def test_p_has_no_floor_that_a_correction_could_lift():
    features, quality = simulated("a wide lead", 10_000, np.random.default_rng(0), alphas=1)
    entries = [
        Candidate("surprisal_total", features.plain["surprisal_total"]),
        Candidate("sss_chrf", features.grids["sss_chrf"][:, 0], 6, "on dev"),
    ]
    table, _ = verdict.tested(entries, quality, features.groups, "spearman")
    assert table["spearman"].tolist() == pytest.approx([0.01, 0.46], abs=0.03)
    assert table["p"][1] < 1e-20
    assert "it beats plain surprisal" in verdict.verdict(table, "spearman")


def test_a_small_lead_shows_in_a_large_run():
    assert [claims("a small lead", segments, 0) for segments in (200, 20_000)] == [False, True]


@pytest.mark.slow
def test_the_alpha_of_the_verdict_is_the_one_that_is_saved(s3e, scored):
    named = []
    for seed in range(3):
        run = scored(drawn_rows(30, seed), f"run{seed}")
        said = s3e("evaluate", run.name, "--save").err
        named.append(f"at α = {run.alpha:g} (" in said and said.count("at α") == 1)
        assert s3e_core.evaluate(run).best_alphas == {"chrf": run.alpha}
    assert all(named)


@pytest.mark.slow
@pytest.mark.parametrize("faulty", [1, 3])
def test_a_few_faulty_segments_among_many_give_no_false_certainty(faulty):
    rng, groups = np.random.default_rng(0), np.arange(200)
    quality = (groups >= faulty).astype(float)
    chance, gains = [], []
    for ours, rival in rng.normal(size=(200, 2, 200)):
        chance.append(correlation.fisher_z(ours, quality, groups, "spearman").p)
        gains.append(correlation.gain(ours, rival, quality, groups, "spearman").p)
    assert max(np.mean(np.less(p, 0.05)) for p in (chance, gains)) <= 0.07


def test_scores_that_are_nearly_all_alike_are_pointed_out(scored):
    rows = [row | {"quality": int(n > 2)} for n, row in enumerate(drawn_rows(24, draws=2))]
    notes = s3e_core.evaluate(scored(rows)).notes
    assert any(note.startswith("All but 3 of the scores are the same") for note in notes)


def test_a_lead_that_could_be_chance_is_named():
    features, quality = simulated("a tie", 200, np.random.default_rng(0), alphas=1)
    plain = features.plain["surprisal_total"]
    entries = [
        Candidate("surprisal_total", plain),
        Candidate("doubt", np.log(plain * features.grids["sss_chrf"][:, 0] ** 1.5)),
    ]
    table, _ = verdict.tested(entries, quality, features.groups, "spearman")
    said = verdict.verdict(table, "spearman")
    assert f"({table['spearman'][1]:.3f}) leads, but that could be chance" in said
