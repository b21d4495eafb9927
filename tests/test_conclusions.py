"""Steps that could lead a reader to a wrong conclusion."""

import numpy as np
import pandas as pd
import pytest
from support import drawn_rows, page

import s3e_core
from s3e_core.analysis import verdict
from s3e_core.analysis.difficulty import Difficulty
from s3e_core.analysis.labelling import suggested_name
from s3e_core.formats.file import File


@pytest.fixture
def with_hter(scored, write):
    rows = drawn_rows(40)
    run = scored([row | {"quality": None} for row in rows])
    run.label(write("hter.txt", [str(-row["quality"]) for row in rows]), "hter")
    return run


@pytest.fixture
def two_systems(scored):
    rows = [
        row | {"id": f"{at}/{system}", "system": system, "hypothesis_logprob": logprob}
        for at, row in enumerate(drawn_rows(6))
        for system, logprob in (("deepl", -20), ("ours", -30))
    ]
    return scored([row | {"hypothesis": row["system"]} for row in rows], "both")


def test_nothing_is_saved_from_scores_that_point_backwards(s3e, with_hter):
    assert s3e("evaluate", "run", "--save").refused("can't be saved", "lower is better")
    assert with_hter.annotations.tuning.blend is None
    assert with_hter.annotations.tuning.alphas == {}


@pytest.mark.slow
def test_nor_on_the_page(with_hter):
    saving = [b for b in page("evaluate", run="run").button if b.label.startswith("Save")]
    assert [button.disabled for button in saving] == [True, True]


def test_nor_a_blend_that_was_tuned_on_such_scores(s3e, scored, with_hter):
    scored(drawn_rows(40, 1), "test")
    outcome = s3e("evaluate", "test", "--tune-on", "run", "--estimator", "x", "--save")
    assert outcome.refused("best segments first")


def test_a_blend_goes_when_its_target_changes(s3e, with_hter, write):
    result = s3e_core.evaluate(with_hter, lower_is_better=True)
    with_hter.save_tuning(result)
    s3e("direction", "run", "hter", "lower")  # as it was fitted
    other = write("other.txt", list(map(str, range(40))))
    with_hter.label(other, "other")
    assert "blend" in with_hter.table()
    assert "so it is gone" in s3e("direction", "run", "hter", "higher").err
    assert "blend" not in with_hter.table()
    with_hter.save_tuning(result)
    assert "so it is gone" in " ".join(with_hter.label(other, "hter"))
    assert "blend" not in with_hter.table()


def test_a_run_of_several_systems_is_compared_by_one_that_is_named(s3e, scored, two_systems):
    one = scored([r | {"hypothesis": "neu", "hypothesis_logprob": -25} for r in drawn_rows(6)])
    assert s3e("compare", "run", "both").refused("--system", "deepl, ours")
    said = s3e("compare", "run", "both", "--system", "ours", "--measure", "surprisal_total").err
    assert "5.000 lower in 'run' than in 'both' (ours)" in said
    assert two_systems.compare(one, "surprisal_total", systems="deepl").mean == -5
    assert two_systems.compare(two_systems, "surprisal_total", None, ["ours", "deepl"]).mean == 10
    assert len(two_systems.compare(two_systems).segments) == 12


def test_four_directions_earn_no_star():
    sides = {"src": ["en", "en", "de", "fr"], "tgt": ["de", "fr", "en", "en"]}
    result = Difficulty(
        pd.DataFrame(sides | {"xmi": [1, 2, 3, 4], "ttr_src": [9, 7, 6, 1]}), [], []
    )
    assert result.correlations()["p_spearman"].iloc[-1] == pytest.approx(2 / 24)
    assert result.correlation_table()["Both"].tolist() == ["-1.00"]


@pytest.mark.slow
def test_xmi_of_one_sentence_has_no_interval(s3e, write, tiny):
    files = [f"{language}={write(language, 'a dog')}" for language in ("en", "de")]
    outcome = s3e("xmi", *files, "--name", "one", "--model", tiny("m2m100"), "--device", "cpu")
    shown = page("difficulty", xmi="one")
    said = " ".join([outcome.out, outcome.err, *(e.value for e in (*shown.info, *shown.caption))])
    assert "The mean difference is" in outcome.err
    assert "nan " not in said
    assert "95% interval" not in said


@pytest.mark.review
def test_the_verdict_names_a_leader_that_could_be_chance():
    rng = np.random.default_rng(0)
    quality, shared = rng.normal(size=(2, 60))
    plain = shared - quality
    entries = [
        verdict.Candidate("surprisal_total", plain),
        verdict.Candidate("sss_chrf", plain + rng.normal(size=60) / 2, 3, "on dev"),
        verdict.Candidate("doubt", rng.normal(size=60) * 0.6 - quality),
    ]
    table, _ = verdict.tested(entries, quality, np.arange(60), "spearman", ["sss_chrf"])
    assert table["spearman"].idxmax() == 2
    first, *_, last = verdict.verdict(table, "spearman")
    assert "SSS (chrF++) at α = 3" in first
    assert last.startswith("Among all the measures Doubt (")
    assert "leads, but that could be chance" in last


def test_a_file_attaches_twice_under_the_names_that_the_page_suggests(scored, write):
    run = scored(drawn_rows(6))
    path = write("hter.csv", ["id,hter", *(f"{n},0.{n}" for n in range(1, 7))])
    for _ in range(2):
        notes = run.label(path, suggested_name(run, File.open(path)))
    assert "These scores were attached already, as 'hter'." in notes


@pytest.mark.parametrize("header", ["ours_score,deepl_score", "Ours,DeepL", "mqm ours,mqm deepl"])
def test_a_table_with_a_column_for_each_system_attaches(two_systems, write, header):
    path = write("wide.csv", [f"id,{header}", *(f"{n},{n},{n + 10}" for n in range(6)[::-1])])
    two_systems.label(path, "mqm")
    assert two_systems.table()["mqm"].tolist() == [v for n in range(6) for v in (n + 10, n)]


def test_a_system_with_no_column_is_named(two_systems, write):
    notes = two_systems.label(write("wide.csv", ["ours_score", *"123456"]))
    assert "No column has the scores of deepl." in notes


def test_each_similarity_keeps_its_own_alpha(s3e):
    run = s3e_core.open_run("example")
    assert "S3E (chrF++) equals plain entropy for" in s3e("export", "example", "--alpha", 6).err
    run.annotations.save("tuning", {"alpha": 2.1, "alphas": {"chrf": 1}})
    table, exported = run.table(), s3e("export", "example")
    assert table["s3e_chrf"].equals(run.table(1)["s3e_chrf"])
    assert table["s3e_embedding"].equals(run.table(2.1)["s3e_embedding"])
    assert "|alpha:2.1+1+2.1" in exported.err
    assert "S3E (chrF++) equals" not in exported.err
