"""Evaluate's tests against naive ones, and its verdict in simulated runs."""

import re

import numpy as np
import pytest
from scipy import stats
from support import drawn_rows, page, said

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


def test_the_table_corrects_the_rows_that_could_win_but_not_the_planned_one():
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
    plan = ["s3e_entities", "sss_chrf", "s3e_chrf"]
    table, _ = verdict.tested(entries, quality, features.groups, "spearman", plan)
    assert table["planned"].tolist() == [False, False, False, True, False]
    doubled = [min(2 * p, 1) for p in naive_holm(raw[::2])]
    assert table["p"][[3, 2, 4]].tolist() == pytest.approx([raw[1], *doubled])
    alone = correlation.fisher_z(entries[3].values, quality, features.groups, "spearman")
    assert table["p_chance"][3] == alone.p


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
    # So few trials catch only a gross fault. `benchmarks.verdict` measures the rate.
    assert stats.binomtest(sum(false), len(false), 0.05, alternative="greater").pvalue > 0.1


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
    assert "it beats plain surprisal" in verdict.verdict(table, "spearman")[0]


def test_a_small_lead_shows_in_a_large_run():
    assert [claims("a small lead", segments, 0) for segments in (200, 20_000)] == [False, True]


@pytest.mark.slow
def test_the_alpha_of_the_verdict_is_the_one_that_is_saved(s3e, scored):
    named = []
    for seed in range(3):
        run = scored(drawn_rows(30, seed), f"run{seed}")
        notes = s3e("evaluate", run.name, "--save").err
        named.append(f"at α = {run.alpha:g} (" in notes)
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


def planned_verdict(world, segments, seed):
    features, quality = simulated(world, segments, np.random.default_rng(seed), alphas=1)
    entries = [
        Candidate("surprisal_total", features.plain["surprisal_total"]),
        Candidate("s3e_chrf", features.grids["s3e_chrf"][:, 0], 4, "on dev"),
    ]
    table, _ = verdict.tested(entries, quality, features.groups, "spearman", ["s3e_chrf"])
    return " ".join(verdict.verdict(table, "spearman"))


def test_only_a_large_run_says_no_better_or_that_nothing_predicts():
    assert planned_verdict("a tie", 300, 0).startswith("Too few segments to tell whether S3E")
    assert "is no better than plain surprisal" in planned_verdict("a tie", 30_000, 0)
    few, many = (planned_verdict("nothing predicts", size, 1) for size in (16, 2_000))
    assert few.startswith("Too few segments to tell whether any measure predicts")
    assert many.startswith("No measure predicts")


@pytest.mark.parametrize("sources", [1, 2, 30])
def test_nothing_is_said_to_predict_only_if_every_measure_is_ruled_out(sources):
    quality, noise = np.arange(30.0), np.random.default_rng(0).normal(size=30)
    entries = [
        Candidate("surprisal_total", 30 * noise - quality),
        Candidate("s3e_chrf", quality + noise, 4, "on dev"),  # tuning has learnt it backwards
    ]
    table, _ = verdict.tested(entries, quality, np.arange(30) % sources, "spearman", ["s3e_chrf"])
    assert verdict.verdict(table, "spearman")[0].startswith("Too few segments to tell whether any")


def test_the_segments_that_the_verdict_asks_for_mostly_settle_it():
    asked = re.findall(
        r"about ([\d,]+) segments",
        " ".join(planned_verdict("a wide lead", 40, s) for s in range(20)),
    )
    size = int(np.median([int(number.replace(",", "")) for number in asked]))
    assert 80 < size < 400
    assert (
        np.mean([planned_verdict("a wide lead", size, s).startswith("Use") for s in range(20)])
        >= 0.8
    )


def test_the_plan_fits_the_scores_and_whose_translations_they_are(scored):
    example = s3e_core.open_run("example")  # the model's own translations
    chosen = [s3e_core.evaluate(example, against=a).planned["measure"] for a in ("chrf", "netr")]
    assert chosen == ["s3e_chrf", "s3e_entities"]
    example.annotations.save("labels", {"people": example.table()["chrF++"].tolist()})
    assert s3e_core.evaluate(example, against="people").planned["measure"] == "s3e_embedding"
    assert s3e_core.evaluate(scored(drawn_rows(24, draws=2))).planned["measure"] == "sss_chrf"


def test_evaluate_follows_the_selection_and_saves_nothing_from_it(s3e):
    table = s3e_core.open_run("example").table().query("kind == 'idiom'")
    rho = -stats.spearmanr(table["surprisal_total"], table["chrF++"]).statistic
    rows = s3e("evaluate", "example", "--where", "kind=idiom", "--json").json
    (row,) = (row for row in rows if row["measure"] == "surprisal_total")
    assert (row["n"], row["spearman"]) == (20, pytest.approx(rho))
    assert s3e("evaluate", "example", "--where", "kind=idiom", "--save").refused("selection alone")
    assert s3e("evaluate", "example", "--search", "Danube").refused("has 1 scored segment")
    app = page("evaluate", run="example", slice="kind=idiom")
    assert "follows your selection" in said(app)
    assert set(app.dataframe[0].value["Segments"]) == {20}


def test_a_handful_of_segments_never_rules_a_lead_out():
    values, groups = np.arange(16.0), np.arange(16)
    entries = [Candidate("surprisal_total", values), Candidate("s3e_chrf", values, 4, "on dev")]
    quality = -values - 3 * np.sin(2 * values)
    table, _ = verdict.tested(entries, quality, groups, "spearman", ["s3e_chrf"])
    assert verdict.verdict(table, "spearman")[0].startswith("Too few segments to tell whether S3E")
