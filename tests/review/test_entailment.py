"""The entailment judge. A tiny model has random opinions, so most tests give it one."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import s3e_core
from s3e_core.config.settings import DEFAULT_JUDGE, Settings
from s3e_core.dashboard.policy import Policy
from s3e_core.errors import ModelError
from s3e_core.nontranslations.seen import Seen
from s3e_core.records.draws import Alignment
from s3e_core.review import scoring
from s3e_core.review.findings import stored
from s3e_core.review.judges import entailment
from s3e_core.review.judges.entailer import Entailer
from s3e_core.review.triage.workbench import Review
from s3e_core.runtime.hub import resolve
from s3e_core.runtime.precision import arithmetic
from s3e_core.similarity.embedders import Calibration
from s3e_core.text.languages import Pair

PAIR = Pair("en", "de")
ROWS = [
    {"source": "Save the <b>file</b>.", "hypothesis": "Die <b>Datei</b> speichern."},
    {
        "source": "It rains. Close the lid.",
        "hypothesis": "Es <i></i>regnet. Den Deckel nie zumachen.",
    },
    {"source": "{name}", "hypothesis": "{name}"},
]


@pytest.fixture
def read(monkeypatch):
    """The pairs that the model was given. It finds a contradiction wherever it meets "nie"."""
    pairs = []

    def chances(_self, given):
        pairs.extend(given)
        return [[0.001, 0.99] if "nie" in " ".join(pair) else [0.9999, 1e-6] for pair in given]

    monkeypatch.setattr(Entailer, "chances", chances)
    return pairs


@pytest.fixture
def score(scored, tiny, monkeypatch):
    monkeypatch.setenv("S3E_JUDGE", tiny("entailer"))
    return lambda **options: scored(ROWS, model="none", embedder=tiny("embedder"), **options)


def test_the_chances_are_those_of_transformers(tiny):
    pairs = [
        ("a dog", "ein hund"),
        ("the " * 12, "der " * 12),
        ("a [SEP] b", "c"),
        ("x " * 200, "y"),
    ]
    found = Entailer(resolve(tiny("entailer")), "exact", "cpu").chances(pairs)
    model = AutoModelForSequenceClassification.from_pretrained(tiny("entailer"))
    tokenizer = AutoTokenizer.from_pretrained(tiny("entailer"))
    for pair, own in zip([*pairs[:2], ("a [ SEP] b", "c")], found, strict=False):
        with torch.no_grad():
            plain = model(**tokenizer(*pair, return_tensors="pt")).logits[0].softmax(-1)
        assert own == pytest.approx(plain[[2, 0]].tolist(), abs=1e-5)
    assert found[3] == []  # it is never cut
    (alone,) = Entailer(resolve(tiny("entailer")), "exact", "cpu").chances(pairs[:1])
    assert alone == pytest.approx(found[0], abs=1e-5)


@pytest.mark.skipif(arithmetic("fast", torch.device("cpu")) != "int8", reason="needs x86")
def test_a_table_of_tokens_in_half_precision_is_never_widened(tiny, tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(tiny("entailer"))
    for name, dtype in (("half", torch.float16), ("whole", torch.float32)):
        model.to(dtype).save_pretrained(tmp_path / name)
        AutoTokenizer.from_pretrained(tiny("entailer")).save_pretrained(tmp_path / name)
    half, whole = (Entailer(resolve(str(tmp_path / n)), "fast", "cpu") for n in ("half", "whole"))
    assert half.chances([("a dog", "ein hund")]) == whole.chances([("a dog", "ein hund")])
    assert half.model.get_input_embeddings().weight.dtype == torch.float16


def test_a_model_without_the_labels_is_refused(tiny):
    with pytest.raises(ModelError, match="no entailment model"):
        Entailer(resolve(tiny("embedder")), "exact", "cpu")


def test_it_reads_by_sentence_and_both_ways_only_when_in_doubt(score, read):
    run = score()
    wrong = ("Close the lid.", "Den Deckel nie zumachen.")
    sound = [("Save the file.", "Die Datei speichern."), ("It rains.", "Es regnet.")]
    assert sorted(read) == sorted([*sound, wrong, wrong[::-1]])
    table = run.table()
    assert table["reasons"].tolist() == [[], ["contradiction"], []]
    assert table["contradiction"][0] < 0.01 < 0.5 < table["contradiction"][1]
    assert np.isnan(table["contradiction"][2])
    (found,) = (f for f in Review(run).findings(1) if f.name == "contradiction")
    assert ROWS[1]["hypothesis"][slice(*found.translation_spans[0])] == wrong[1]
    assert "|judge:entailer" in run.signature


def test_it_raises_doubt_unless_it_is_switched_off(score, read):
    run, plain = score(), score(name="plain", judge="none").table()["doubt"][1]
    assert run.table()["doubt"][1] > plain + 0.02
    run.switch_checks(off="contradiction")
    assert run.table()["doubt"][1] == pytest.approx(plain)


def test_it_is_the_default_only_where_the_embedder_runs(monkeypatch):
    monkeypatch.delenv("S3E_JUDGE")
    assert Settings().entailment_model == DEFAULT_JUDGE
    assert Settings(similarities=("chrf",)).entailment_model is None
    assert Settings(judge="None").entailment_model is None
    assert Policy(models=("other",)).with_judge(Settings()).entailment_model is None
    assert Policy(models=(DEFAULT_JUDGE,)).with_judge(Settings()).entailment_model == DEFAULT_JUDGE


def test_resuming_adds_it_once(score, read, tiny):
    before = score(judge="none").table()
    assert "contradiction" not in before
    assert "contradiction" not in s3e_core.resume("run").table()
    after = s3e_core.resume("run", models={"judge": tiny("entailer")})
    assert after.table()["reasons"][1] == ["contradiction"]
    assert after.table()["source_distance"].equals(before["source_distance"])
    assert s3e_core.resume("run").version == after.version


@pytest.mark.parametrize("has_config", [False, True])
def test_a_job_goes_on_without_a_default_that_cannot_be_had(
    score, monkeypatch, tmp_path, has_config
):
    (folder := tmp_path / "model").mkdir()
    missing, steps = str(folder if has_config else tmp_path / "no" / "model"), []
    monkeypatch.setenv("S3E_JUDGE", missing)
    assert score(progress=steps.append).finished
    assert sum("meaning are not looked for" in step.note for step in steps) == 1
    with pytest.raises(ModelError):
        score(name="asked", judge=missing)


def test_the_default_keeps_to_its_languages():
    assert "Hawaiian" in entailment.uncovered(DEFAULT_JUDGE, Pair("en", "haw"))
    assert entailment.uncovered(DEFAULT_JUDGE, Pair("pt-BR", "ne")) is None
    assert entailment.uncovered("another", Pair("en", "haw")) is None


def test_joined_sentences_are_read_together():
    first = "The shop is closed. It opens at nine. Dogs must stay outside the whole time."
    joined = "Der Laden ist zu und öffnet um neun. Hunde müssen die ganze Zeit draußen bleiben."
    seen = Seen.of(f"{first} We thank you.", f"{joined} Wir danken dir.", PAIR)
    read = list(entailment.pieces(seen).values())
    assert read == [(first, joined), ("We thank you.", "Wir danken dir.")]


def test_no_word_is_blamed_even_if_one_stands_out():
    alignment = Alignment.stored([0, 0, 0], [1, 0.1, 0.9], [1, 1, 1, 1])
    seen = Seen.of("Sign in with Google", "Mit Apple anmelden", PAIR)
    side = seen.aligned(alignment, 1, Calibration(0, 1, 1, 0)).translation
    assert entailment._finding(side, side.whole).translation_spans == ()


def test_a_long_job_stores_findings_and_verdicts_as_it_goes(scored, tiny, read, monkeypatch):
    def watch(step):
        if step.done and not step.note:
            run = s3e_core.open_run("run")
            checked = sum(map(bool, stored._read(run).parts))
            seen.add((step.done, checked, run.judged["entailment"].has_verdict.sum()))

    seen = set()
    monkeypatch.setattr("s3e_core.pipeline.hardware.Hardware.sources_a_chunk", lambda *_: 1)
    monkeypatch.setattr(scoring, "time", SimpleNamespace(monotonic=lambda: (1 + len(seen)) * 1e6))
    scored(ROWS, model="none", embedder=tiny("embedder"), judge=tiny("entailer"), progress=watch)
    assert seen == {(1, 1, 1), (2, 2, 2), (3, 3, 3)}


def test_a_job_that_is_killed_while_it_judges_is_not_finished(scored, tiny, read, s3e):
    def stop(step):
        if step.stage and step.stage.name == "judging":
            raise KeyboardInterrupt

    options = {"model": "none", "embedder": tiny("embedder"), "judge": tiny("entailer")}
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("s3e_core.pipeline.hardware.Hardware.sources_a_chunk", lambda *_: 1)
        scored(ROWS, progress=stop, **options)
    run = s3e_core.open_run("run")
    assert (run.done, run.finished) == (len(ROWS), False)
    assert "not all been checked" in s3e("export", "run").err
    assert s3e("audit", "run", "--size", 1).refused("not all been checked")
    assert s3e_core.resume("run").finished
