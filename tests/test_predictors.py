"""Scores from elsewhere, as measures."""

import numpy as np
import pytest
from support import job_rows, page

import s3e_core
from s3e_core.analysis.verdict import Candidate, on_same_rows

TEXT = "Das Haus steht am Haus…"


@pytest.fixture
def run(scored):
    return scored(
        [row | {"hypothesis": TEXT, "quality": at} for at, row in enumerate(job_rows(24))]
    )


@pytest.fixture
def kiwi(write):
    return write("kiwi.txt", [f"{at / 100}" for at in range(24)])


@pytest.mark.slow
@pytest.mark.review
def test_a_predictor_is_a_measure_and_no_target(run, kiwi, s3e):
    run.queue(share=1)  # what has been worked out must not go stale
    page("review", run="run")
    assert s3e("label", "run", kiwi, "--name", "kiwi", "--predictor").status == 0
    assert run.table()["kiwi"][5] == 0.05
    assert run.queue(share=1, measure="kiwi")["id"].iloc[0] == "s0"
    result = s3e_core.evaluate(run)
    assert result.table.set_index("measure")["spearman"]["kiwi"] == pytest.approx(1)
    assert result.tuning.blend.weights["kiwi"] < -0.5
    assert s3e("evaluate", "run", "--against", "kiwi").refused("no 'kiwi' scores")
    assert "kiwi" in " ".join(each.value for each in page("evaluate", run="run").markdown)
    assert any("kiwi" in box.options for box in page("review", run="run").selectbox)
    s3e("direction", "run", "kiwi", "lower")
    assert run.queue(share=1, measure="kiwi")["id"].iloc[0] == "s23"


def test_any_column_is_attached_replaced_and_packed(run, write, s3e, tmp_path):
    table = write("x.jsonl", [{"prediction": at, "other": -at} for at in range(24)])
    run.label(table, "mine", predictor=True, column="other")
    notes = run.label(table, "mine", predictor=True, column="prediction", lower_is_better=True)
    assert "replace" in notes[-1]
    s3e("pack", "run", "-o", tmp_path / "run.zip")
    s3e("import", tmp_path / "run.zip", "--name", "copy")
    copy = s3e_core.open_run("copy")
    assert (copy.table()["mine"][3], copy.measures["mine"].higher_is_better) == (3, False)


@pytest.mark.parametrize("name", ["quality", "doubt", "reasons", "people", "a/b"])
@pytest.mark.review
def test_a_name_that_is_taken_is_refused(run, kiwi, s3e, name):
    run.label(kiwi, "people")
    assert s3e("label", "run", kiwi, "--name", name, "--predictor").refused("--name")


def test_an_example_takes_one_without_being_written(write):
    example = s3e_core.open_run("example")
    example.label(write("a.txt", [*map(str, range(len(example)))]), "kiwi", predictor=True)
    assert s3e_core.open_run("example").table()["kiwi"][7] == 7
    assert not list(example.path.rglob("predictors*"))


@pytest.mark.review
def test_evaluate_tests_every_measure_on_the_same_segments(run):
    def length(source, translation):
        return sum(source.encode())

    s3e_core.judge("run", length, share=0.5)
    result = s3e_core.evaluate(s3e_core.open_run("run"))
    assert "length" not in set(result.table["measure"])
    assert set(result.table["n"]) == {24}
    assert "covers only 12 of 24 segments" in " ".join(result.notes)

    s3e_core.judge("run", length, share=0.95)
    result = s3e_core.evaluate(s3e_core.open_run("run"))
    assert "length" in set(result.table["measure"])
    assert set(result.table["n"]) == {22}
    assert {(~np.isnan(values)).sum() for values in result.values.values()} == {22}


@pytest.mark.review
def test_every_measure_can_be_tested_on_the_segments_that_a_judge_saw(run, s3e):
    def length(source, translation):
        return sum(source.encode())

    s3e_core.judge("run", length, share=0.5)
    run = s3e_core.open_run("run")
    seen = run.table().dropna(subset="length")
    result = s3e_core.evaluate(run, segments_of="length")
    found = result.table.set_index("measure")["spearman"]
    for name, sign in (("length", 1), ("doubt", -1)):
        assert found[name] == pytest.approx(sign * seen[name].corr(seen["quality"], "spearman"))
    assert set(result.table["n"]) == {12}
    assert "the 12 segments" in result.title
    assert "look worse" in " ".join(result.notes)

    printed = s3e("evaluate", "run", "--segments-of", "length", "--format", "csv").out
    assert "\nlength," in printed
    assert s3e("evaluate", "run", "--segments-of", "size").refused("length")
    captions = page("evaluate", run="run", segments_of="length").caption
    assert any("the 12 segments" in caption.value for caption in captions)


@pytest.mark.parametrize(("statistic", "gap"), [("spearman", np.nan), ("pearson", np.inf)])
@pytest.mark.parametrize(("lacking", "tested"), [(5, {15}), (14, {20})])
def test_gaps_in_the_baseline_and_infinities_narrow_the_test_by_half_at_most(
    statistic, gap, lacking, tested
):
    whole = np.arange(20.0)
    gapped = np.where(whole < lacking, gap, whole)
    entries = [Candidate("sss_lexical", gapped), Candidate("source_distance", whole)]
    entries += [Candidate("surprisal_mean", gapped if np.isnan(gap) else whole)]
    kept, _ = on_same_rows(entries, -whole, statistic)
    assert {np.isfinite(entry.values).sum() for entry in kept} == tested
    assert (len(kept) == 3) == (lacking == 5)
