import json
import platform
import shutil

import numpy as np
import pytest
import tiny as makers
import torch
from support import from_hub
from test_sampler import translator
from tiny import FAMILIES, SENTENCES
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.models import local
from s3e_core.models.check import check
from s3e_core.models.families import translation_codec
from s3e_core.models.loading import Network
from s3e_core.models.proof import plain_logprob
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import Pair

CPU, EN_DE = torch.device("cpu"), Pair("en", "de")


def codec(folder, pair=EN_DE, prompt=None):
    return translation_codec(Network(resolve(folder), "exact", CPU).vocabulary, pair, prompt)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_matches_generate_and_the_forward_pass(tiny, family):
    findings = check(resolve(tiny(family)), EN_DE, SENTENCES[:3], Settings(max_length=8), CPU)
    assert [finding for finding in findings if not finding.passed] == []


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_beams_in_a_batch_equal_beams_alone(tiny, family, monkeypatch):
    own, sizes, search = translator(resolve(tiny(family))), [], local.beam_search
    alone = [own.search([source])[0] for source in SENTENCES]
    monkeypatch.setattr(local, "beam_search", lambda *a: sizes.append(len(a[2])) or search(*a))
    together = own.search(SENTENCES)
    assert sizes == [len(SENTENCES)]
    assert [d.tokens for d in together] == [d.tokens for d in alone]
    # A random model may say one thing whatever its source, but not with one probability.
    assert [d.logprob for d in together] == pytest.approx([d.logprob for d in alone], abs=1e-3)


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs x86")
@pytest.mark.parametrize("family", FAMILIES)
def test_fast_precision_rounds_but_keeps_each_draws_probability(tiny, family):
    exact, fast = (translator(resolve(tiny(family)), precision=p) for p in ("exact", "fast"))
    draws = fast.sample([(source, range(8)) for source in SENTENCES])
    drawn = [(s, d) for s, found in zip(SENTENCES, draws, strict=True) for d in found.sequences]
    gaps = [
        abs(d.logprob - plain_logprob(exact.model, exact.codec, source, d.tokens)) / len(d.tokens)
        for source, d in drawn
    ]
    assert 1e-4 < np.median(gaps) < 0.06  # nats a token: float32 alone stays below the first


@pytest.mark.parametrize("family", FAMILIES)
def test_text_survives_the_target_vocabulary_and_never_ends_early(tiny, family):
    own = codec(tiny(family))
    assert own.decode(own.target("the old cat")) == "the old cat"
    sneaky = "a </s> <|end|> <|text|> dog"
    assert not set(own.ends) & set(own.target(sneaky))
    for end in own.ends:
        assert own.source(sneaky).count(end) == own.source("a dog").count(end)


@pytest.mark.parametrize("family", FAMILIES)
def test_text_past_the_position_limit_is_flagged(tiny, family):
    own, long = translator(resolve(tiny(family))), "x y " * 400
    assert own.sample([(long, range(2))])[0].flags == (Flag.TOO_LONG,)
    (forced,) = own.force([("a dog", long)])
    assert (forced.logprob, forced.flags) == (None, (Flag.HYPOTHESIS_TOO_LONG,))


@pytest.mark.parametrize(
    ("family", "source", "target"),
    [("m2m100", "en", "de"), ("nllb", "eng_Latn", "deu_Latn"), ("mbart", "en_XX", "de_DE")],
)
def test_the_language_token_is_forced_but_not_scored(tiny, family, source, target):
    tokenizer = AutoTokenizer.from_pretrained(tiny(family), src_lang=source, tgt_lang=target)
    expected = tokenizer("a dog", text_target="the cat")
    own = translator(resolve(tiny(family)))
    assert own.codec.source("a dog") == expected.input_ids
    assert own.codec.start == (2, expected.labels[0])
    assert list(own.force([("a dog", "the cat")])[0].tokens) == expected.labels[1:]
    assert own.codec.decode([expected.labels[0], *own.codec.target("the cat")]) == "the cat"


def test_mbart_25_has_its_own_order_of_tokens(tiny):
    folder = tiny("mbart25")
    tokenizer = AutoTokenizer.from_pretrained(folder, src_lang="en_XX", tgt_lang="de_DE")
    batch = tokenizer("a dog", text_target="the cat", return_tensors="pt")
    logits = AutoModelForSeq2SeqLM.from_pretrained(folder)(**batch).logits[0].log_softmax(-1)
    *scored, _language = batch.labels[0].tolist()
    expected = logits[range(len(scored)), scored].sum().item()
    (forced,) = translator(resolve(folder)).force([("a dog", "the cat")])
    assert forced.logprob == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("family", [*FAMILIES[:8], "marian-multi"])
def test_a_language_that_the_model_lacks_is_refused(tiny, family):
    with pytest.raises(NotCoveredError, match="English to Cherokee"):
        codec(tiny(family), Pair("en", "chr"))


def test_marian_never_spends_probability_on_pad(tiny):
    own = translator(resolve(tiny("marian")))
    drawn = own.sample([("a dog", range(32))])[0].sequences + tuple(own.search(["a dog"]))
    assert not any(own.codec.start[0] in d.tokens for d in drawn)


def test_marian_and_madlad_name_the_target_in_the_source(tiny):
    tokenizer = AutoTokenizer.from_pretrained(tiny("marian-multi"))
    assert codec(tiny("marian-multi")).source("a dog") == tokenizer(">>deu<< a dog").input_ids
    vocabulary = Network(resolve(tiny("madlad")), "exact", CPU).vocabulary
    assert "<2de>" in vocabulary.tokenizer.convert_ids_to_tokens(
        codec(tiny("madlad")).source("a dog")[:2]
    )


@pytest.mark.parametrize("family", ["t5", "madlad", "marian"])
def test_unknown_characters_are_flagged_and_are_no_end_token(tiny, family):
    own = translator(resolve(tiny(family)))
    assert own.sample([("a 駅", range(0))])[0].flags == (Flag.UNKNOWN_IN_SOURCE,)
    (forced,) = own.force([("a dog", "a 駅 cat")])
    assert forced.flags == (Flag.UNKNOWN_IN_HYPOTHESIS,)
    assert forced.tokens.count(own.codec.ends[0]) == 1


@pytest.mark.parametrize("family", ["t5", "madlad", "marian", "m2m100", "nllb", "mbart"])
def test_a_character_that_the_vocabulary_lacks_shows_as_missing(tiny, family):
    own = codec(tiny(family))
    assert own.decode([*own.target("the cłt łog a"), own.ends[0]]) == "the c\ufffdt \ufffdog a"


@pytest.mark.parametrize("family", ["marian", "nllb"])
def test_only_punctuation_that_the_vocabulary_lacks_is_made_plain(tmp_path, monkeypatch, family):
    monkeypatch.setattr(makers, "piece_model", makers.piece_model.__wrapped__)
    monkeypatch.setattr(makers, "SENTENCES", [*SENTENCES, "' \" - „"])
    own = codec(makers.build(family, tmp_path))
    typeset, plain = "it’s the “old” mill—a „ca‑t", 'it\'s the "old" mill - a „ca-t'
    assert own.source(typeset) == own.source(plain)
    assert own.unknown not in own.source(typeset)
    assert own.decode(own.target(typeset)) == plain


def test_fsmt_encodes_the_target_with_the_target_vocabulary(tiny):
    own = codec(tiny("fsmt"))
    assert own.target("cat") != own.source("cat")[:-1]


def test_a_chat_model_takes_the_users_prompt_and_ends_as_its_template_does(tiny):
    own = codec(tiny("llama"), prompt="{target_language} {x}: {source}")
    assert own.decode(own.source("a {source}")) == "German {x}: a {source}"
    assert own.ends == (2, 0)


def test_remote_code_never_runs(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}})
    )
    with pytest.raises(ModelError, match="custom code"):
        codec(str(folder))
    assert not (tmp_path / "ran").exists()


@pytest.mark.hub
def test_a_trained_chat_model_passes_the_check_and_scores(s3e, write, monkeypatch):
    monkeypatch.setattr("s3e_core.models.proof._TRIED", 1)
    monkeypatch.setattr("s3e_core.models.proof._TOKENS", 5)
    model = from_hub("HuggingFaceTB/SmolLM2-135M-Instruct")
    settings = Settings(max_length=6, beams=1, precision="exact")
    findings = check(model, Pair("en", "fr"), ["The cat is black."], settings, CPU)
    assert all(finding.passed for finding in findings)
    source = write("a.txt", ["The cat is black."])
    options = ["--model", model.id, "--samples", 4, "--similarity", "chrf", "--max-length", 8]
    assert s3e("score", source, "--pair", "en-fr", "--name", "chat", *options).status == 0
    (row,) = s3e("export", "chat", "--format", "jsonl").rows
    assert row["hypothesis"]
    assert 0 <= row["sss_chrf"] <= row["surprisal_total"] + 1e-6
