"""Scores in which lower is better keep their sign, in new runs and in those of format 3."""

import json
import shutil
from pathlib import Path

import pytest

import s3e_core

STORED = Path(__file__).parent / "stored"
INPUT = STORED / "negated-3.jsonl"  # the more its draws differ, the higher a row's score
GIVEN = [json.loads(line)["quality"] for line in INPUT.read_text().splitlines()]
SCORE = ("score", INPUT, "--pair", "en-de", "--name", "run", "--similarity", "chrf")


@pytest.fixture(params=["new", "format 3"])
def folder(request, home, s3e):
    if request.param == "new":
        assert s3e(*SCORE, "--lower-is-better").status == 0
    else:
        shutil.unpack_archive(STORED / "negated-3.zip", home / "runs" / "run")
    return home / "runs" / "run"


def assert_as_given():
    run = s3e_core.open_run("run")
    assert [segment.quality for segment in run.segments] == run.table()["quality"].tolist() == GIVEN
    assert s3e_core.evaluate(run).table["spearman"].min() > 0.5


def test_reading_keeps_the_sign():
    corpus = s3e_core.read_test_set(INPUT, lower_is_better=True)
    assert [segment.quality for segment in corpus.segments] == GIVEN
    assert corpus.lower_is_better


def test_it_resumes_by_the_same_command_and_not_with_another_direction(folder, s3e):
    assert_as_given()
    assert s3e(*SCORE).refused("not the ones given now")
    assert [s3e(*SCORE, "--lower-is-better").status, s3e("resume", "run").status] == [0, 0]
    assert_as_given()


def test_a_lost_input_comes_back_with_its_direction(folder, s3e):
    (folder / "segments.parquet").unlink()
    assert s3e(*SCORE, "--lower-is-better").status == 0
    assert_as_given()


def test_a_pack_keeps_the_direction(folder, s3e, tmp_path):
    assert s3e("pack", "run", "-o", packed := tmp_path / "run.zip").status == 0
    assert [s3e("delete", "run").status, s3e("import", packed).status] == [0, 0]
    assert s3e("resume", "run").status == 0
    assert_as_given()
