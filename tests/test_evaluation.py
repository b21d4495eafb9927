import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import HAS_REVIEW, drawn_rows

import s3e_core
from s3e_core.analysis.comparison import compare
from s3e_core.analysis.correlation import auroc, rejection_curve, rejection_ratio
from s3e_core.analysis.stability import _advice, stability
from s3e_core.analysis.targets import given_target

TESTS = {"spearman": stats.spearmanr, "pearson": stats.pearsonr, "kendall": stats.kendalltau}


@pytest.mark.slow
def test_correlations_match_scipy_on_the_export(s3e, scored):
    dev, test = scored(drawn_rows(60, 1), "dev"), scored(drawn_rows(60, 2), "test")
    rows = s3e("evaluate", "test", "--tune-on", "dev", "--json", "--save").json
    assert [row["measure"] for row in rows] == [
        *["s3e_chrf"] * 2,
        *["sss_chrf"] * 2,
        "surprisal_total",
        "sequence_entropy",
        *(["doubt"] if HAS_REVIEW else []),
        "blend",
    ]
    for row in rows:
        table = pd.DataFrame(
            s3e("export", "test", "--format", "jsonl", "--alpha", row["alpha"] or 0).rows
        )
        for name, test_of in TESTS.items():
            assert row[name] == pytest.approx(
                -test_of(table[row["measure"]], table["quality"])[0], abs=1e-9
            )
        assert row["low"] < row["spearman"] < row["high"]
    on_dev = {
        a: stats.spearmanr(dev.table(a)["s3e_chrf"], dev.table(a)["quality"])[0]
        for a in np.arange(-1, 10.1, 0.25)
    }
    assert on_dev[rows[1]["alpha"]] == pytest.approx(min(on_dev.values()))
    assert test.alpha in (rows[1]["alpha"], rows[3]["alpha"])


@pytest.mark.slow
def test_shuffled_labels_leak_nothing(scored):
    run, other = scored(drawn_rows(100), "run"), scored(drawn_rows(100, 1), "other")
    found = {"folds": [], "other": [], "same": []}
    for seed in range(12):
        for each in (run, other):
            labels = np.random.default_rng(seed).permutation([s.quality for s in each.segments])
            each.annotations.save("labels", {"quality": labels.tolist()})
        for name, tune_on in (("folds", None), ("other", other), ("same", run)):
            table = s3e_core.evaluate(run, tune_on).table
            found[name].append(table[table["tuned"].notna()]["spearman"].to_numpy())
    means = {name: np.mean(values, axis=0) for name, values in found.items()}
    assert np.abs([means["folds"], means["other"]]).max() < 0.08
    assert means["same"][-1] > 0.12  # the test can see a leak: a blend that saw the labels


@pytest.mark.slow
def test_the_verdict_is_plain_either_way(scored):
    rows = drawn_rows(80)
    run = scored(rows)
    assert s3e_core.evaluate(run).verdict.startswith("Use ")
    assert "same data" in s3e_core.evaluate(run, run).verdict
    run.annotations.save("labels", {"quality": (-run.scores.column("surprisal_total")).tolist()})
    assert "is worse than plain surprisal" in s3e_core.evaluate(run).verdict


def test_the_rejection_curve_by_hand():
    curve = rejection_curve(np.array([1.0, 3, 2, np.inf]), np.array([4.0, 3, 1, 0]))
    assert curve["measure"].tolist() == pytest.approx([2, 8 / 3, 2.5, 4])
    assert curve["perfect"].tolist() == pytest.approx([2, 8 / 3, 3.5, 4])


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ([None] * 8, "no 'quality' scores"),
        ([1] * 8, "same quality"),
        (["ok"] * 8, "text"),
        ([1, 2] + [None] * 6, "only 2"),
    ],
)
def test_unusable_labels_are_explained(s3e, scored, labels, words):
    scored([row | {"quality": label} for row, label in zip(drawn_rows(8), labels, strict=True)])
    assert s3e("evaluate", "run").refused(words)


def test_blank_labels_are_counted_and_other_columns_can_serve(s3e, scored):
    rows = [
        row | {"hter": -row["quality"], "reference": row["samples"][0]["text"]}
        for row in drawn_rows(30)
    ]
    rows[0] |= {"quality": None, "hter": ""}
    scored(rows)
    plain = s3e("evaluate", "run", "--json")
    assert "1 of 30 segments have no score" in plain.err
    turned = s3e("evaluate", "run", "--json", "--against", "hter", "--lower-is-better").json
    assert turned == [row | {"target": "hter"} for row in plain.json]
    assert s3e("evaluate", "run", "--json", "--against", "chrf").json[0]["n"] == 30
    assert "nan" not in s3e("evaluate", "run").out.lower()


@pytest.mark.slow
def test_a_saved_blend_serves_a_run_with_no_labels(s3e, scored):
    rows = drawn_rows(40, 1)
    scored(drawn_rows(60), "dev")
    bare = scored([row | {"quality": None} for row in rows], "bare")
    s3e("evaluate", "dev", "--save")
    assert s3e("blend", "bare", "--from", "dev").status == 0
    assert stats.spearmanr(bare.table()["blend"], [row["quality"] for row in rows])[0] < -0.5


@pytest.mark.slow
def test_a_blend_keeps_the_estimator_that_it_was_fitted_on(s3e, scored):
    dev, run = scored(drawn_rows(30), "dev"), scored(drawn_rows(30, 1))
    assert "est:x|" in s3e("evaluate", "run", "--tune-on", "dev", "--estimator", "x", "--save").err
    expected = s3e_core.evaluate(run, dev, estimator="x").values["blend"]
    assert run.table()["blend"].tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_runs_join_into_one_latex_table(s3e, scored):
    runs = [scored(drawn_rows(25, seed), f"run_{seed}") for seed in (0, 1)]
    latex = s3e("evaluate", "run_0", "run_1", "--format", "latex").out
    assert r"Measure & en-de (run\_0) & en-de (run\_1) \\" in latex
    assert f"% {runs[0].signature}" in latex


@pytest.mark.slow
def test_more_draws_agree_better(scored):
    run = scored(drawn_rows(40, draws=64))
    quality = given_target(run).values
    study = stability(run, "s3e_chrf", 0.0, quality)
    table = study.table.query("estimator == 'xhat' and alpha == 0").set_index("draws")
    assert table.index.tolist() == [8, 16, 32, 64]
    assert table["self_rho"][8] + 0.03 < table["self_rho"][16] < table["self_rho"][32] < 1
    assert table["rho"][64] == pytest.approx(-stats.spearmanr(run.table(0)["s3e_chrf"], quality)[0])
    assert f"still rising at 64 draws ({table['rho'][64]:.3f})" in study.advice
    assert f"(self-ρ {table['self_rho'][32]:.3f}), so use more than 32" in study.advice


def test_the_advice_is_the_fewest_draws_that_lose_nothing():
    figures = {
        "rho": [0.5, 0.4, 0.495, 0.51, 0.5],  # 8 draws were lucky
        "self_rho": [0.8, 0.9, 0.94, 0.96, np.nan],
    }
    advice = _advice(pd.DataFrame(figures, index=[8, 16, 32, 64, 128]))
    assert "32 draws are enough: ρ is 0.495, against 0.500 with 128" in advice
    assert "use 64 draws or more (self-ρ 0.960)" in advice


@pytest.mark.slow
def test_subsets_of_draws_are_disjoint_and_random(scored):
    """Every segment has the same draws, so only a subset's luck tells two of them apart."""
    samples = [{"text": text, "count": 16} for text in ("ja", "nein", "doch", "wohl")]
    rows = [{"source": f"s{n}", "hypothesis": "ja", "samples": samples} for n in range(150)]
    study = stability(scored(rows), "sss_chrf", 0.0, None)
    agreement = study.table.query("estimator == 'x' and alpha == 0").set_index("draws")["self_rho"]
    # What one subset takes, another lacks: n of N draws correlate at -n / (N - n).
    assert agreement[[8, 16, 32]].tolist() == pytest.approx([-1 / 7, -1 / 3, -1], abs=0.08)


def test_draws_are_studied_without_labels_and_one_run_at_a_time(s3e, scored):
    rows = [row | {"quality": None} for row in drawn_rows(20)]
    scored(rows)
    scored(rows, "other")
    study = ["--draws", "s3e_chrf"]
    advice = [s3e("evaluate", "run", *study, "--estimator", e).err for e in ("x", "xhat")]
    assert all("self-ρ" in text for text in advice)
    assert advice[0] != advice[1]
    assert s3e("evaluate", "run", "other", *study).refused("one run")


def test_two_runs_are_paired_by_source(scored):
    rows = drawn_rows(12)
    shifted = [row | {"hypothesis": "neu", "hypothesis_logprob": -20} for row in rows[::-1]]
    first, second = scored(rows, "a"), scored(shifted, "b")
    result = compare(first, second, "surprisal_total", 0)
    assert result.mean == pytest.approx(first.scores.column("surprisal_total").mean() - 20)
    assert result.low < result.mean < result.high < 0


def test_prr_and_auroc_match_naive_ones():
    rng = np.random.default_rng(0)
    quality = rng.normal(size=21)
    values = rng.normal(size=21) - quality

    def area(doubt):
        order = sorted(range(21), key=lambda row: doubt[row])
        return np.mean([quality[order[: 21 - rejected]].mean() for rejected in range(10)])

    naive = (area(values) - quality.mean()) / (area(-quality) - quality.mean())
    assert rejection_ratio(values, quality) == pytest.approx(naive)
    assert rejection_ratio(np.ones(21), quality) == pytest.approx(0)
    tied, marks = values.round(), (quality > -1).astype(float)
    assert auroc(tied, marks) == pytest.approx(roc_auc_score(1 - marks, tied))
    halves = quality[:20] < np.median(quality[:20])
    assert auroc(values[:20], quality[:20]) == pytest.approx(roc_auc_score(halves, values[:20]))


def test_one_call_tunes_for_each_target_and_statistic(s3e, scored):
    run = scored([row | {"reference": row["samples"][0]["text"]} for row in drawn_rows(12)])
    asked = ["evaluate", "run", "--against", "quality", "--against", "chrf", "--statistic", "both"]
    rows = pd.DataFrame(s3e(*asked, "--json").json).groupby(["target", "statistic"])
    assert len(rows) == 4
    for (target, statistic), own in rows:
        alone = s3e_core.evaluate(run, against=target, statistic=statistic).table
        for column in ("alpha", statistic, "prr", "auroc"):
            assert own[column].tolist() == pytest.approx(alone[column].tolist(), nan_ok=True)
    latex = s3e_core.evaluate(run, against=["quality", "chrf"], statistic="both").latex()
    assert latex == s3e(*asked, "--format", "latex").out
    assert "en-de (run), quality, Spearman & en-de (run), quality, Pearson &" in latex
    assert s3e(*asked, "--save").refused("one target")
    assert s3e("evaluate", "run", "run").refused("named twice")


def test_the_baselines_on_the_draws_are_studied_too(s3e, scored):
    run = scored(drawn_rows(10))
    few, every = s3e("evaluate", "run", "--draws", "sequence_entropy", "--json").json
    table = run.table()
    rho = -stats.spearmanr(table["sequence_entropy"], table["quality"])[0]
    assert (few["draws"], every["draws"], every["rho"]) == (8, 16, pytest.approx(rho))
    assert few["rho"] != every["rho"]
    assert s3e("evaluate", "run", "--draws", "sample_surprisal_mean").refused("lack the prob")
    assert s3e("evaluate", "run", "--draws", "doubt").refused("Choose from", "sequence_entropy")
