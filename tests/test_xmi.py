import math

import pytest
import torch
from support import from_hub
from tiny import SENTENCES
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

import s3e_core
from s3e_core.config.paths import DATA
from s3e_core.measures.xmi import data_features
from s3e_core.models.loading import Network

TEXTS = {"en": SENTENCES, "de": SENTENCES[::-1], "fr": SENTENCES[2:] + SENTENCES[:2]}


@pytest.fixture
def files(write):
    return {language: write(f"a.{language}", lines) for language, lines in TEXTS.items()}


def arguments(files):
    return [f"{language}={path}" for language, path in files.items()]


def test_the_published_figures_give_the_papers_findings(s3e):
    xmi = {(row["src"], row["tgt"]): row["xmi"] for row in s3e("xmi", "--published", "--json").json}
    assert (round(xmi["en", "fi"], 1), round(xmi["fi", "en"], 1)) == (98.0, 92.1)
    published = s3e_core.open_xmi()
    assert "for 20 of 20 languages" in published.summary("en")
    both = published.correlations("en").query("directions == 'both'").set_index("feature")
    assert both.loc[["ttr_src", "d_ttr"], "spearman"].round(2).tolist() == [-0.51, -0.47]
    table = published.correlation_table().set_index("Feature")
    assert table.loc["Type-token ratio, source", ["Out of English", "Both"]].tolist() == [
        "–",
        "-0.51 *",
    ]


def test_xmi_is_exact_wherever_the_model_fits(s3e, files, tiny, monkeypatch):
    def measured(name, *options):
        given = [*arguments(files), "--model", tiny("flan"), "--device", "cpu", "--json"]
        return s3e("xmi", *given, "--name", name, *options)

    default, exact = measured("default"), measured("exact", "--precision", "exact")
    assert default.json == exact.json
    assert "prec:exact" in default.err
    fast = measured("fast", "--precision", "fast")
    assert measured("fast").json == fast.json  # a run goes on as it began
    monkeypatch.setattr(Network, "fits", lambda _, precision: precision == "fast")
    cramped = measured("cramped")
    assert cramped.json == fast.json
    assert "won't fit the free memory in exact precision" in cramped.err
    assert "prec:fast" in cramped.err


def naive_scorer(name, causal=False):
    """One sentence at a time, through transformers' own loss."""
    model = (AutoModelForCausalLM if causal else AutoModelForSeq2SeqLM).from_pretrained(name)
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def bits(prompt, reference):
        target = tokenizer(reference).input_ids
        if causal:
            ids = torch.tensor([[tokenizer.bos_token_id, *target, tokenizer.eos_token_id]])
            return model(ids, labels=ids).loss.item() * (len(target) + 1) / math.log(2)
        ids = tokenizer(prompt, return_tensors="pt").input_ids
        return model(ids, labels=torch.tensor([target])).loss.item() * len(target) / math.log(2)

    return bits


def assert_matches_naive(result, model, lm):
    translator = naive_scorer(model)
    language_model = translator if lm == "self" else naive_scorer(lm, causal=True)
    for row in result.run.sentences("en", "de").itertuples():
        h_mt = translator(f"Translate English to German: {row.source}", row.reference)
        h_lm = language_model("Translate to German: ", row.reference)
        assert (row.h_mt, row.h_lm) == pytest.approx((h_mt, h_lm), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1, 60, 10_000])
@pytest.mark.parametrize("lm", ["self", "gpt2"])
def test_both_terms_match_a_naive_loop_at_any_batch_size(tiny, files, monkeypatch, lm, budget):
    monkeypatch.setattr("s3e_core.models.forcing.token_budget", lambda _: budget)
    lm = lm if lm == "self" else tiny(lm)
    result = s3e_core.xmi(files, name="x", model=tiny("flan"), lm=lm, precision="exact")
    assert_matches_naive(result, tiny("flan"), lm)
    assert result.table["xmi"].tolist() == pytest.approx(
        (result.table["h_lm"] - result.table["h_mt"]).tolist()
    )


@pytest.mark.hub
@pytest.mark.parametrize("lm", ["self", "openai-community/gpt2"])
def test_trained_models_match_a_naive_loop_and_gpt2_is_called_unfair(lm):
    model = from_hub("google/flan-t5-base").id
    result = s3e_core.xmi(
        DATA / "example.tsv", name="x", model=model, lm=lm, precision="exact", limit=4
    )
    assert_matches_naive(result, model, lm)
    assert lm == "self" or any("times as many bits for Romanian" in w for w in result.warnings)


def test_an_even_language_model_gets_no_warning():
    assert not any("times as many" in w for w in s3e_core.open_xmi("example-xmi").warnings)


@pytest.mark.slow
def test_a_blank_or_long_sentence_leaves_every_direction(s3e, tiny, files, write):
    files["fr"] = write("a.fr", ["", "x y " * 400, "a 駅", *SENTENCES[:2]])
    outcome = s3e(
        "xmi", *arguments(files), "--name", "x", "--model", tiny("t5"), "--json", "--bleu"
    )
    assert [(row["src"], row["tgt"], row["n"]) for row in outcome.json] == [
        ("en", "de", 3),
        ("en", "fr", 3),
    ]
    assert 0 <= outcome.json[0]["chrf"] <= 100
    for words in (
        "2 more are blank or too long",
        "Not covered by the model: de-en",
        "1 French, of 3",
    ):
        assert words in outcome.err


def test_a_model_for_each_direction_needs_a_language_model(s3e, tiny, files):
    command = [
        "xmi",
        *arguments(files),
        "--name",
        "x",
        "--model",
        f"en-de={tiny('marian')}",
        "--json",
    ]
    assert s3e(*command).refused("--lm")
    assert len(s3e(*command, "--lm", f"de={tiny('gpt2')}").json) == 1
    assert s3e(*command, "--lm", tiny("llama")).refused("already exists")


@pytest.mark.slow
@pytest.mark.parametrize("family", ["m2m100", "nllb", "mbart", "madlad", "llama"])
def test_a_stopped_run_resumes_for_each_multilingual_family(tiny, files, monkeypatch, family):
    def stop(step):
        if step.done:
            raise KeyboardInterrupt

    options = {"model": tiny(family), "precision": "exact"}
    monkeypatch.setattr("s3e_core.pipeline.xmi._TERMS_A_CHUNK", 18)
    with pytest.raises(KeyboardInterrupt):
        s3e_core.xmi(files, name="x", progress=stop, **options)
    assert s3e_core.open_xmi("x").run.done == 2
    resumed = s3e_core.xmi(files, name="x", **options)
    whole = s3e_core.xmi(files, name="x", workspace=files["en"].parent / "other", **options)
    assert resumed.table["xmi"].tolist() == pytest.approx(whole.table["xmi"].tolist(), abs=1e-3)
    assert any("negative" in w for w in whole.warnings) == (whole.table["xmi"] < 0).any()


def test_bad_parallel_input(s3e, files, write, home):
    short = write("short.de", ["a"])
    assert s3e("xmi", f"en={files['en']}", f"de={short}", "--name", "x").refused(
        "a.en has 5", "short.de has 1"
    )
    assert s3e("xmi", f"en={files['en']}", "--name", "x").refused("only English")
    assert s3e("xmi", f"en={files['en']}", f"eng={files['de']}", "--name", "x").refused("twice")
    assert not list(home.glob("runs/*"))


def test_data_features_by_hand():
    features = data_features("a a b c".split(), "a d".split())
    assert features == {
        "word_number_ratio": 2,
        "ttr_src": 0.75,
        "ttr_tgt": 1,
        "d_ttr": 0.0625,
        "word_overlap": 0.2,
    }


def test_a_direction_gives_both_texts_and_their_bits(s3e):
    result = s3e_core.open_xmi("example-xmi")
    rows = s3e("xmi", "--name", "example-xmi", "--direction", "de-fr", "--json").json
    texts = [(row["source"], row["reference"]) for row in rows]
    assert texts == list(zip(result.run.texts["de"], result.run.texts["fr"], strict=True))
    saved = sum(row["h_lm"] - row["h_mt"] for row in rows) / len(rows)
    assert saved == pytest.approx(result.directions["xmi"]["de-fr"])
    assert s3e("xmi", "--name", "example-xmi", "--direction", "de-es").refused("de-fr")
    assert s3e("xmi", "--published", "--direction", "en-de").refused("no sentences")
    assert (result.hub, s3e_core.open_xmi().hub) == (None, "en")


def test_log_probabilities_from_files_need_no_model(s3e, files, write):
    def given(**bits):
        lines = {key: [b and str(-b * math.log(2)) for b in own] for key, own in bits.items()}
        paths = {key.replace("_", "-"): write(f"{key}.txt", own) for key, own in lines.items()}
        return [word for key, path in paths.items() for word in ("--logprobs", f"{key}={path}")]

    command, de = ["xmi", *arguments(files), "--json", "--name"], [10, 20, 30, 40, 50]
    outcome = s3e(*command, "own", *given(en_de=[1, 2, "", 4, 5, "", ""], de=de))
    (row,) = outcome.json
    assert (row["n"], row["h_lm"], row["xmi"]) == pytest.approx((4, 30, 27))
    assert "|model:en_de.txt@" in outcome.err
    assert s3e("resume", "own").status == 0
    assert s3e(*command, "own", *given(en_de=[1] * 5, de=de)).refused("other settings")
    assert s3e(*command, "new", *given(en_de=[1] * 5)).refused("--logprobs de=FILE")
    assert s3e(*command, "new", *given(en_de=[1] * 4, de=de)).refused("has 4 lines")
    assert s3e(*command, "new", *given(en_de=[-1] * 5, de=de)).refused("line 1", "no log-prob")
    assert s3e(*command, "new", *given(en_fi=[1] * 5)).refused("en-fi", "en-de")


@pytest.mark.slow
def test_a_file_can_stand_for_the_translator_alone(tiny, files, write):
    logprobs = {"en-de": write("mine.txt", ["-1"] * 5)}
    result = s3e_core.xmi(files, name="x", logprobs=logprobs, lm=tiny("gpt2"), precision="exact")
    row = result.sentences("en-de").iloc[0]
    h_lm = naive_scorer(tiny("gpt2"), causal=True)("", row.reference)
    assert row.xmi == pytest.approx(h_lm - 1 / math.log(2), abs=0.01)
