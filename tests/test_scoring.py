import csv
import io
import json
import subprocess
import sys

import naive
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sacrebleu.metrics import CHRF
from support import HAS_REVIEW, INPUTS, drawn_rows
from threadpoolctl import ThreadpoolController
from tiny import SENTENCES

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER
from s3e_core.errors import ModelError
from s3e_core.runtime import hub
from s3e_core.similarity import embedder

COLUMNS = """id source hypothesis s3e_embedding sss_embedding s3e_chrf sss_chrf s3e_entities
sss_entities surprisal_total surprisal_mean token_entropy_total token_entropy_mean sequence_entropy
sample_surprisal_mean sample_token_entropy_mean effective_meanings source_distance source_coverage
translation_support weakest_match copied_share doubt flags reasons checks cautions
alpha_embedding alpha_chrf meanings_alpha s3e_embedding_se s3e_chrf_se""".split()
if not HAS_REVIEW:
    COLUMNS = [name for name in COLUMNS if name not in ("doubt", "reasons", "checks", "cautions")]


@pytest.fixture
def score(s3e, tiny, write):
    def run(*more, name="run", file=None):
        models = ["--model", tiny("t5"), "--embedder", tiny("embedder"), "--precision", "exact"]
        options = ["--pair", "en-de", "--name", name, "--samples", 8, "--max-length", 10]
        return s3e("score", file or write("in.txt", SENTENCES), *models, *options, *more)

    return run


def forbid_loading(monkeypatch):
    monkeypatch.setattr("s3e_core.models.loading.Network", None)
    monkeypatch.setattr("s3e_core.similarity.embedder.Embedder", None)


def exported(s3e, name="run", *more):
    return s3e("export", name, "--format", "jsonl", *more).rows


def test_export_has_a_row_for_each_segment_in_order(s3e, score):
    assert score().out == ""
    rows = exported(s3e)
    assert [row["source"] for row in rows] == SENTENCES
    assert list(rows[0]) == COLUMNS
    assert all(row[name] is not None for row in rows for name in COLUMNS if "entities" not in name)
    assert "n:8|eps:0.02|seed:0" in s3e("runs").out


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0, 2.25, 1.3])
def test_stored_measures_match_naive_loops_on_the_exported_draws(s3e, score, alpha):
    score()
    by_x = exported(s3e, "run", "--alpha", alpha, "--estimator", "x")
    for row, other in zip(
        exported(s3e, "run", "--alpha", alpha, "--with-samples"), by_x, strict=True
    ):
        logprobs = {row["hypothesis"]: row["hypothesis_logprob"]} | {
            s["text"]: s["logprob"] for s in row["samples"]
        }
        draws = [s["text"] for s in row["samples"] for _ in range(s["count"])]
        metric = CHRF(word_order=2)
        matrix = {
            a: {b: 1 if a == b else metric.sentence_score(a, [b]).score / 100 for b in logprobs}
            for a in logprobs
        }
        sss = naive.sss_with_probability(row["hypothesis"], draws, matrix, logprobs, alpha)
        # The matrices are stored in float32.
        assert row["s3e_chrf"] == pytest.approx(
            float(naive.s3e_xhat(draws, matrix, logprobs, alpha)), rel=1e-5
        )
        assert row["sss_chrf"] == pytest.approx(float(sss), rel=1e-5)
        assert float(other["s3e_chrf"]) == pytest.approx(
            float(naive.s3e_x(draws, matrix, alpha)), rel=1e-5
        )


@pytest.mark.slow
def test_the_same_file_under_a_new_name_loads_no_model(s3e, score, monkeypatch):
    score()
    forbid_loading(monkeypatch)
    assert score(name="again").status == 0
    assert exported(s3e, "again") == exported(s3e)


def test_more_draws_extend_a_run_and_a_quick_pass(s3e, score):
    score("--samples", 0)
    quick = exported(s3e)[0]
    assert quick["surprisal_total"] > 0
    assert quick["source_distance"] is not None
    assert quick["s3e_chrf"] is None
    score("--samples", 4)
    s3e("cache", "--clear")
    assert s3e("resume", "run", "--samples", 8).status == 0
    s3e("cache", "--clear")
    score(name="whole")
    grown, whole = (s3e_core.open_run(name).table(0) for name in ("run", "whole"))
    pd.testing.assert_frame_equal(grown, whole, atol=1e-3)


def test_a_similarity_is_added_with_no_new_sampling(s3e, score, tiny, monkeypatch):
    score("--similarity", "embedding")
    before = exported(s3e)
    s3e("cache", "--clear")
    forbid_loading(monkeypatch)
    assert score("--similarity", "chrf,entities", "--ner", tiny("ruler")).status == 0
    for old, new in zip(before, exported(s3e), strict=True):
        assert new["s3e_embedding"] == old["s3e_embedding"]
        assert None not in (new["s3e_chrf"], new["s3e_entities"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        ("--seed", 1),
        ("--epsilon", 0.1),
        ("--samples", 4),
        ("--limit", 2),
        ("--pair", "en-fr"),
        ("--model", "x"),
    ],
)
def test_any_other_change_under_one_name_is_refused(score, change):
    score()
    assert score(*change).refused("already exists")


def test_unscorable_segments_keep_their_rows(s3e, score, write):
    score(file=write("in.txt", ["a dog", " ", "x y " * 400, "a 駅", "<b>a dog</b>"]))
    rows = exported(s3e)
    wanted = [
        None,
        "blank_source",
        "source_too_long",
        "unknown_characters_in_source",
        "markup_hidden",
    ]
    found = [[flag for flag in row["flags"].split() if flag in wanted] for row in rows]
    assert found == [[flag] if flag else [] for flag in wanted]
    assert [row["s3e_chrf"] is None for row in rows] == [False, True, True, False, False]
    assert rows[4]["s3e_chrf"] == rows[0]["s3e_chrf"]


def test_several_systems_share_one_sources_draws(s3e, score, write):
    rows = [
        {"source": "a dog", "hypothesis": text, "system": text[:3]}
        for text in ("the cat", "we walk", "")
    ]
    score(file=write("all.jsonl", rows))
    score(file=write("one.jsonl", rows[1:2]), name="one")
    run = s3e_core.open_run("run")
    assert run.compared(0) is run.compared(1)
    assert [row["system"] for row in exported(s3e)] == ["the", "we ", ""]
    assert exported(s3e)[1]["sss_chrf"] == pytest.approx(exported(s3e, "one")[0]["sss_chrf"])


def test_own_output_ignores_translations_and_labels(s3e, score, write):
    score(
        "--own-output", file=write("in.jsonl", [{"source": "a dog", "mt": "the cat", "score": 3}])
    )
    (row,) = exported(s3e)
    assert row["hypothesis"] != "the cat"
    assert "quality" not in row


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (("--pair", "en-xx"), ["'xx'", "language"]),
        (("--pair", "de-en"), ["German to English", "en-de"]),
        (("--column", "source=nope"), ["nope"]),
        (
            ("--reference", INPUTS / "short-reference.de"),
            ["in.txt", "5", "short-reference.de", "2"],
        ),
        (("--reference", "absent.txt"), ["absent.txt"]),
        (("--embedder", "not a model"), ["not a model", "folder"]),
        (("--samples", 10**6), ["limit"]),
        (("--similarity", "bleu"), ["embedding, chrf, entities"]),
        (("--name", "../up"), ["can't name a run"]),
        (("--device", "cuda:7"), ["cuda:7", "--device cpu"]),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(score, home, more, words):
    assert score(*more).refused(*words)
    assert not list(home.glob("runs/*"))


def test_the_first_translator_that_can_be_had_is_taken_and_kept(s3e, tiny, write, monkeypatch):
    reachable = {"google-t5/t5-small": tiny("t5"), DEFAULT_EMBEDDER: tiny("embedder")}

    def resolve(name):
        if name not in reachable:
            raise ModelError(f"no {name}")
        return real(reachable[name])

    command = ["score", write("a.txt", ["a dog"]), "--pair", "en-de", "--name", "a"]
    real = hub.resolve
    monkeypatch.setattr(hub, "resolve", resolve)
    monkeypatch.setattr("s3e_core.similarity.embedding.resolve", resolve)
    assert "Using google-t5/t5-small" in s3e(*command, "--samples", 2).err
    monkeypatch.setattr(hub, "resolve", real)
    assert s3e(*command, "--samples", 4).status == 0
    assert [model.id for model in s3e_core.open_run("a").manifest.models.values()] == [
        *reachable.values()
    ]


def test_the_paper_preset_lists_what_differs(score):
    outcome = score("--preset", "paper", "--precision", "fast")
    assert "--samples is 8, where the paper has 128" in outcome.err
    assert "prec:exact" in outcome.err


@pytest.mark.parametrize("alpha", [-1, 3.3, 10])
def test_identical_own_draws_give_their_surprisal(s3e, alpha):
    s3e(
        "score",
        INPUTS / "own-samples.jsonl",
        "--pair",
        "en-de",
        "--name",
        "run",
        "--similarity",
        "chrf",
    )
    (row,) = exported(s3e, "run", "--alpha", alpha)
    assert (row["s3e_chrf"], row["sss_chrf"]) == pytest.approx((0.25, 0.25))


def test_draws_without_probabilities_use_estimator_x_and_may_be_infinite(s3e, scored):
    run = scored(
        [
            {"source": "a", "hypothesis": "x", "samples": ["b", "c"]},
            {"source": "b", "samples": ["b"]},
        ]
    )
    first, second = exported(s3e)
    assert run.estimator == "x"
    assert (first["s3e_chrf"], first["sss_chrf"], first["sequence_entropy"]) == ("inf", "inf", None)
    assert {"too_few_draws", "no_hypothesis"} <= set(second["flags"].split())
    first, second = csv.DictReader(io.StringIO(s3e("export", "run").out))
    assert (first["s3e_chrf"], first["sequence_entropy"], second["s3e_chrf"]) == ("inf", "", "")


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet", "xlsx"])
def test_an_export_with_samples_reads_back_in(s3e, scored, tmp_path, kind):
    rows = drawn_rows(4)
    rows[0]["source"], rows[1]["source"] = '=SUM(A1) "x", y\nz', "'-1\x0c_x000C_"
    before = scored(rows).table()
    s3e("export", "run", "--with-samples", "-o", tmp_path / f"out.{kind}")
    again = s3e_core.score(
        tmp_path / f"out.{kind}", pair="en-de", name="again", similarities=("chrf",)
    )
    pd.testing.assert_frame_equal(again.table(), before)


def test_no_exported_cell_is_a_formula(s3e, scored, tmp_path):
    scored(
        [
            {
                "source": "=1+1",
                "hypothesis": "@x",
                "=note": "+x",
                "flags": "legal",
                "quality": -1,
                "samples": ["a", "b"],
            }
        ]
    )
    (row,) = csv.DictReader(io.StringIO(s3e("export", "run").out))
    assert [row[name] for name in ("source", "hypothesis", "'=note", "quality")] == [
        "'=1+1",
        "'@x",
        "'+x",
        "-1.0",
    ]
    assert row["flags_input"] == "legal"
    assert s3e("export", "run", "-o", tmp_path / "out.tsv").refused("csv, jsonl")
    s3e("export", "run", "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert sheet["B2"].value == "=1+1"
    assert all(cell.data_type != "f" for cells in sheet for cell in cells)


def imported_after(code):
    program = f"import sys, json, s3e_core\n{code}\nprint(json.dumps(list(sys.modules)))"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return set(json.loads(output.stdout.splitlines()[-1]))


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        (["runs"], {"pandas", "scipy", "lxml", "langcodes", "regex"}),
        (["inspect", str(INPUTS / "trailing-tab.tsv")], {"pandas", "scipy", "pyarrow", "openpyxl"}),
        pytest.param(
            ["inspect", str(INPUTS / "job.xlf")],
            {"pandas", "scipy", "pyarrow", "openpyxl"},
            marks=pytest.mark.review,
        ),
    ],
)
def test_a_light_command_imports_no_heavy_library(scored, command, spared):
    (scored(drawn_rows(2)).path / "scores.parquet").unlink()  # so its parts are read
    code = f"import s3e_core.cli; assert s3e_core.cli.main({command}) == 0"
    assert not spared & imported_after(code)


@pytest.mark.slow
def test_each_job_imports_only_what_it_needs(tiny, write):
    assert not {"pandas", "numpy"} & imported_after("import s3e_core.cli")
    assert not {"torch", "transformers"} & imported_after("s3e_core.open_run('example').table(1.1)")
    models = {"model": tiny("t5"), "embedder": tiny("embedder"), "samples": 2}
    scoring = (
        f"s3e_core.score({str(write('a.txt', ['a dog']))!r}, pair='en-de', name='a', **{models})"
    )
    assert not {"streamlit", "umap", "spacy"} & imported_after(scoring)


def test_the_example_is_not_scored_again(s3e, home):
    assert s3e("resume", "example", "--samples", 256).refused("can't change")
    assert not (home / "runs").exists()


def test_the_example_is_whole_and_small():
    from s3e_core.analysis.projection import stored_points

    run = s3e_core.open_run("example")
    assert run.finished
    assert np.isfinite(run.table()[["s3e_embedding", "s3e_chrf", "s3e_entities", "chrF++"]]).all(
        axis=None
    )
    assert stored_points(run, 5, "embedding", len(run.compared(5).texts)) is not None
    assert sum(path.stat().st_size for path in run.path.parent.rglob("*")) < 15e6


def test_numpy_has_one_thread_beside_the_models_and_gets_its_own_back(score, monkeypatch):
    blas = ThreadpoolController().select(prefix="libscipy_openblas")
    if not blas.info():
        pytest.skip("this NumPy has another BLAS")
    seen, align = set(), embedder.align

    def threads():
        return {library["num_threads"] for library in blas.info()}

    monkeypatch.setattr(embedder, "align", lambda *states: seen.update(threads()) or align(*states))
    with blas.limit(limits=2):
        assert score().status == 0
        assert (seen, threads()) == ({1}, {2})
