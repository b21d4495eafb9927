import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from support import from_hub, page, said
from tiny import SENTENCES
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

import s3e_core
from s3e_core.analysis.difficulty import could_be_lowest
from s3e_core.analysis.difficulty_words import word_bits
from s3e_core.config.paths import APP, DATA
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.measures.xmi import data_features
from s3e_core.models.cross_entropy import CrossEntropy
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
    """One sentence at a time, through transformers alone: each token's bits, by its offsets."""
    model = (AutoModelForCausalLM if causal else AutoModelForSeq2SeqLM).from_pretrained(name)
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def bits(prompt, reference):
        encoded = tokenizer(reference, add_special_tokens=False, return_offsets_mapping=True)
        target = [*encoded.input_ids, tokenizer.eos_token_id]
        if causal:
            logits = model(torch.tensor([[tokenizer.bos_token_id, *target[:-1]]])).logits
        else:
            ids = tokenizer(prompt, return_tensors="pt").input_ids
            logits = model(ids, labels=torch.tensor([target])).logits
        spent = -logits[0].log_softmax(-1)[range(len(target)), target] / math.log(2)
        # The space before a word is that word's.
        places = [len(reference) - len(reference[a:].lstrip()) for a, _ in encoded.offset_mapping]
        return np.bincount([*places, len(reference)], spent.numpy())  # by character

    return bits


def assert_matches_naive(result, model, lm, prompt="Translate English to German: {}"):
    translator = naive_scorer(model)
    language_model = translator if lm == "self" else naive_scorer(lm, causal=True)
    for row in result.sentences("en-de").itertuples():
        h_mt = translator(prompt.format(row.source), row.reference)
        h_lm = language_model("Translate to German: ", row.reference)
        assert (row.h_mt, row.h_lm) == pytest.approx((h_mt.sum(), h_lm.sum()), abs=0.01)
        assert sum(word["xmi"] for word in row.words) == pytest.approx(row.xmi, abs=1e-4)
        assert "".join(word["text"] for word in row.words) == "".join(row.reference.split())
        end = 0
        for word in row.words:
            start = row.reference.index(word["text"], end)
            end = start + (len(word["text"]) or 1)
            assert word["xmi"] == pytest.approx((h_lm - h_mt)[start:end].sum(), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1, 10_000])
@pytest.mark.parametrize("lm", ["self", "gpt2"])
def test_both_terms_and_each_word_match_a_naive_loop_at_any_batch_size(
    tiny, files, monkeypatch, lm, budget
):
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
        "Warning: Not covered by the model: de-en",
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
    for row in rows:
        assert sum(word["xmi"] for word in row["words"]) == pytest.approx(row["xmi"], abs=1e-4)
    least = s3e("xmi", "--name", "example-xmi", "--direction", "de-fr", "--words", "--json").json
    assert [word["xmi"] for word in least] == sorted(word["xmi"] for word in least)
    for listed in (least[0], max(least, key=lambda word: word["count"])):
        own = [w["xmi"] for row in rows for w in row["words"] if w["text"] == listed["word"]]
        assert (listed["count"], listed["xmi"]) == pytest.approx((len(own), np.mean(own)))
    assert s3e("xmi", "--name", "example-xmi", "--words").refused("--direction")
    assert s3e("xmi", "--name", "example-xmi", "--direction", "de-fi").refused("de-fr")
    assert s3e("xmi", "--published", "--direction", "en-de").refused("no sentences")
    assert "higher into English than out of it for 5 of 5" in result.summary("en")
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
    h_lm = naive_scorer(tiny("gpt2"), causal=True)("", row.reference).sum()
    assert row.xmi == pytest.approx(h_lm - 1 / math.log(2), abs=0.01)
    assert row.words is None
    assert "its files give only each sentence's total" in result.lacks_words("en-de")


def test_words_that_a_token_of_either_model_runs_across_count_as_one():
    language_model = [(0, 2), (2, 3), (2, 3), (3, 4), (4, 5)], [8, 1, 2, 4, 3, 1]  # 下 is two bytes
    translator = [(0, 1), (1, 2), (2, 4), (4, 5)], [1, 2, 5, 4, 0.5]
    words = word_bits("今天下雨。", language_model, translator)
    assert [(w.text, w.xmi) for w in words] == [("今天", 5), ("下雨", 2), ("。", -1), ("", 0.5)]


def test_a_chat_models_words_equal_a_plain_loop_in_any_script(tiny, write):
    texts = {"en": ["It rains.", "a dog"], "zh": ["今天下雨。", " 狗, don't 🐕 "]}
    files = {language: write(f"a.{language}", lines) for language, lines in texts.items()}
    result = s3e_core.xmi(files, name="x", model=tiny("llama"), prompt="Say: {source}")
    model = AutoModelForCausalLM.from_pretrained(tiny("llama"))
    tokenizer = AutoTokenizer.from_pretrained(tiny("llama"))

    @torch.inference_mode()
    def bits(prompt, reference):
        turns = [{"role": "user", "content": prompt}]
        asked = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        head = tokenizer(asked, add_special_tokens=False).input_ids
        encoded = tokenizer(reference, add_special_tokens=False, return_offsets_mapping=True)
        logits = model(torch.tensor([head + encoded.input_ids])).logits[0, len(head) - 1 : -1]
        spent = -logits.log_softmax(-1)[range(len(logits)), encoded.input_ids] / math.log(2)
        places = [len(reference) - len(reference[a:].lstrip()) for a, _ in encoded.offset_mapping]
        return np.bincount(places, spent.numpy(), len(reference))

    for row in result.sentences("en-zh").itertuples():
        text, end = row.reference.strip(), 0
        saved = bits("Translate to Chinese: ", text) - bits(f"Say: {row.source}", text)
        for word in row.words[:-1]:
            start = text.index(word["text"], end)
            end = start + len(word["text"])
            assert word["xmi"] == pytest.approx(saved[start:end].sum(), abs=1e-3)
        assert (end, len(row.words)) == (len(text), 6 if row.line == 1 else 5)
        assert sum(word["xmi"] for word in row.words) == pytest.approx(row.xmi, abs=1e-4)
    assert "|prompt:" in result.run.signature


def test_a_matrix_of_an_earlier_format_says_that_it_lacks_words(s3e):
    old = str(APP / "tests" / "stored" / "xmi-1")
    outcome = s3e("xmi", "--name", old, "--direction", "en-de", "--json")
    assert {row["words"] for row in outcome.json} == {None}
    assert "kept only each sentence's total" in outcome.err
    assert s3e("xmi", "--name", old, "--direction", "en-de", "--words").refused("no words")


def test_a_fifth_language_leaves_twelve_cells_alone(s3e, tiny, files, write, monkeypatch):
    def stop(_step):
        if scored:
            raise KeyboardInterrupt

    files["ro"], spanish = write("a.ro", SENTENCES[1:] + SENTENCES[:1]), write("a.es", SENTENCES)
    before = s3e_core.xmi(files, name="x", model=tiny("llama")).table
    add = ["xmi", "--name", "x"]
    assert s3e(*add, f"es={write('short', SENTENCES[:4])}").refused("5 sentences", "Spanish has 4")
    assert s3e(*add, f"es={write('gap', ['', *SENTENCES[1:]])}").refused("Line 1 is blank")
    assert s3e(*add, f"de={spanish}").refused("in German are not the ones")
    assert s3e(*add, f"es={spanish}", "--model", tiny("flan")).refused("other settings")
    assert s3e("cache", "--clear").status == 0
    scored, score = [], CrossEntropy.score
    monkeypatch.setattr(CrossEntropy, "score", lambda *a: scored.extend(a[1]) or score(*a))
    monkeypatch.setattr("s3e_core.pipeline.xmi._TERMS_A_CHUNK", 50)
    with pytest.raises(KeyboardInterrupt):
        s3e_core.xmi({"es": spanish}, name="x", progress=stop)
    pd.testing.assert_frame_equal(s3e_core.open_xmi("x").table, before, check_exact=True)
    assert s3e("resume", "x").status == 0
    assert len(s3e_core.open_xmi("x").table) == 20
    after = s3e_core.xmi(files | {"es": spanish}, name="x", model=tiny("llama")).table
    pd.testing.assert_frame_equal(after[:12], before, check_exact=True)
    assert (len(after), len(scored)) == (20, 5 * (8 + 1))
    assert all("es" in pair for pair, _, _ in scored)
    whole = s3e_core.xmi(files | {"es": spanish}, name="y", model=tiny("llama"))
    assert np.abs(whole.less(s3e_core.open_xmi("x"))["difference"]).max() < 1e-3


def test_no_language_or_column_is_dropped_without_a_warning(s3e, tiny, write):
    rows = ["id\tEnglish\tFrench (Canada)\tPolish\tMystery", "a1\ta dog\tthe cat\ta cat\tsome text"]
    prompt = "Into {target_language}: {source}"
    outcome = s3e("xmi", write("a.tsv", rows), "--name", "x", "--model", tiny("flan"), "--json")
    assert [(row["src"], row["tgt"]) for row in outcome.json] == [("en", "fr"), ("fr", "en")]
    column, language = s3e_core.open_xmi("x").warnings[:2]
    assert "'Mystery' is left out" in column
    assert "Nothing is measured for Polish" in language
    assert "Warning: Nothing is measured for Polish, which" in outcome.err
    assert "another with --model" in outcome.err
    assert s3e("xmi", f"it={write('a.it', ['a'])}", "--name", "x").refused("Italian", "nothing was")
    asked = s3e(
        "xmi",
        write("a.tsv", rows),
        "--name",
        "y",
        "--model",
        tiny("flan"),
        "--prompt",
        prompt,
        "--json",
    )
    assert len(asked.json) == 6


@pytest.fixture
def made_up(write):
    """Stores a matrix with these XMIs for each sentence, where H_LM is always 50 bits."""

    def store(name, **xmi):
        count = len(next(iter(xmi.values())))
        languages = {code for key in xmi for code in key.split("_")}
        texts = {code: write(code, [f"{code} {n}" for n in range(count)]) for code in languages}
        bits = {key.replace("_", "-"): 50 - np.array(own) for key, own in xmi.items()}
        bits |= {key[-2:]: np.full(count, 50) for key in xmi}
        given = {
            k: write(f"{k}.txt", [str(-b * math.log(2)) for b in own]) for k, own in bits.items()
        }
        return s3e_core.xmi(texts, name=name, logprobs=given)

    return store


def test_the_views_and_the_test_of_two_cells_by_hand(s3e, made_up):
    out, back = [10, 22, 31, 37], [8, 19, 27, 34]
    made_up("x", en_de=out, de_en=back)
    made_up("y", en_de=[9, 20, 28])

    def first(*options):
        return s3e("xmi", "--name", "x", "--json", *options).json[0]

    paired = stats.ttest_rel(out, back)
    expected = (3, *paired.confidence_interval(), paired.pvalue)
    for row in (first("--view", "asymmetry"), first("--direction", "en-de", "--against", "de-en")):
        sign = -1 if row.get("src") == "de" else 1
        found = sign * row["difference"], *sorted([sign * row["low"], sign * row["high"]]), row["p"]
        assert found == pytest.approx(expected)
    assert sorted(s3e_core.open_xmi("x").shares()["share"]) == pytest.approx([0.44, 0.5])
    less = first("--less", "y")
    assert (less["tgt"], less["n"], less["difference"]) == ("de", 3, pytest.approx(2))
    assert s3e("xmi", "--name", "x", "--less", "example-xmi").refused("no sentence")


def test_an_added_language_that_costs_the_old_cells_a_sentence_says_so(made_up, write):
    assert not any("cost" in w for w in made_up("x", en_de=[10, 20, 30]).warnings)
    french, logprobs = write("fr", ["a", "b", "c"]), {"fr-de": write("p.txt", ["-1", "", "-1"])}
    result = s3e_core.xmi({"fr": french}, name="x", logprobs=logprobs)
    assert result.directions["n"]["en-de"] == 2
    assert any("Adding a language cost the earlier directions 1 sent" in w for w in result.warnings)


def test_xmi_is_not_set_against_another_models_draws():
    result = s3e_core.open_xmi("example-xmi")
    with pytest.raises(InputError, match=r"'example' was not drawn from .*SmolLM3-3B"):
        result.against_s3e("en-de", s3e_core.open_run("example"))


def test_the_hardest_direction_is_named_only_if_its_lead_is_clear(made_up):
    clear = made_up("clear", en_de=[10, 22, 31, 37], de_en=[8, 19, 27, 34])
    assert clear.extremes() == "German to English (22.0 bits) is clearly the hardest direction."
    close = made_up("close", en_de=[10, 22, 31, 37], de_en=[12, 19, 32, 36])
    assert "no direction is clearly the hardest: 2 of the 2 could be" in close.extremes()
    assert "English" not in close.extremes()
    assert close.extremes() in said(page("home"))


def test_a_lead_must_be_clearer_the_more_directions_could_have_had_it():
    noise = np.tile([1.0, -1.0], 10)
    lead = 0.55 + noise  # t = 2.4 on 19 degrees of freedom, so p = 0.027
    two = np.column_stack([np.zeros(20), lead])
    assert could_be_lowest(two).tolist() == [True, False]
    assert could_be_lowest(np.column_stack([two, *[9 + noise] * 4])).tolist()[:3] == [
        True,
        True,
        False,
    ]


@pytest.mark.slow
def test_a_sampled_direction_sets_each_sentences_xmi_against_its_s3e(s3e, tiny, files, monkeypatch):
    monkeypatch.setattr(
        "s3e_core.pipeline.xmi_sampling.Settings",
        partial(Settings, similarities=("chrf",), max_length=6),
    )
    result = s3e_core.xmi(files, name="x", model=tiny("flan"), prompt="Say: {source}")
    outcome = s3e("xmi", "--name", "x", "--direction", "de-fr", "--samples", "4", "--json")
    rows, run = pd.DataFrame(outcome.json), s3e_core.open_run("x-de-fr")
    assert (str(run.pair), run.settings.prompt, run.settings.samples) == (
        "de-fr",
        "Say: {source}",
        4,
    )
    assert rows["xmi"].tolist() == result.sentences("de-fr")["xmi"].tolist()
    assert rows["s3e"].tolist() == run.table()["s3e_chrf"].tolist()
    rho = stats.spearmanr(rows["xmi"], rows["s3e"]).statistic
    assert f"with S3E is {rho:.2f} for XMI" in outcome.err
    assert "with S3E is" in said(
        page("difficulty", xmi="x", direction="de-fr", section="Against S3E")
    )
