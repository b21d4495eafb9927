"""Checkpoints that load in transformers with a warning at most, but are not what they should be."""

import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import from_hub
from test_sampler import translator
from transformers import AutoConfig

from s3e_core.errors import ModelError
from s3e_core.models.check import judge
from s3e_core.models.proof import SOURCES
from s3e_core.records.draws import Decoded
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import Pair


@pytest.fixture
def altered(tiny, tmp_path):
    def alter(family, change):
        folder = shutil.copytree(tiny(family), tmp_path / family)
        weights = {k: v.clone() for k, v in load_file(folder / "model.safetensors").items()}
        save_file(change(weights), folder / "model.safetensors", {"format": "pt"})
        return str(folder)

    return alter


def stale(weights):
    return weights | {"lm_head.weight": torch.randn_like(weights["model.shared.weight"])}


@pytest.mark.slow
def test_a_stale_output_layer_gives_way_to_the_embeddings_and_is_reported(tiny, altered, s3e):
    folder, pairs = altered("marian", stale), [("a dog", "the cat")]
    assert translator(resolve(folder)).force(pairs) == translator(resolve(tiny("marian"))).force(
        pairs
    )
    outcome = s3e("check", folder, "--pair", "en-de", "--source", "a")
    assert outcome.status == 1
    assert "FAIL  Weights" in outcome.out
    assert "output layer" in outcome.out


@pytest.mark.parametrize("side", ["encoder", "decoder"])
def test_no_table_of_embeddings_stays_tied_to_a_stale_output_layer(tiny, altered, side):
    def under_one_name(weights):
        weights = stale(weights)
        weights[f"model.{side}.embed_tokens.weight"] = weights.pop("model.shared.weight")
        return weights

    pairs = [("a dog", "the cat")]
    expected = translator(resolve(tiny("marian"))).force(pairs)
    assert translator(resolve(altered("marian", under_one_name))).force(pairs) == expected


def test_an_output_layer_that_the_config_sets_apart_stays(tiny, altered):
    def apart(weights):
        copies = (f"model.{side}.embed_tokens.weight" for side in ("encoder", "decoder"))
        return stale(weights) | {name: weights["model.shared.weight"].clone() for name in copies}

    folder = altered("marian", apart)
    AutoConfig.from_pretrained(folder, tie_word_embeddings=False).save_pretrained(folder)
    own, pairs = translator(resolve(folder)), [("a dog", "the cat")]
    assert own.force(pairs) != translator(resolve(tiny("marian"))).force(pairs)
    assert own.notes() == []


def test_a_missing_weight_is_refused(altered):
    lost = "model.decoder.layers.1.fc1.weight"
    folder = altered("nllb", lambda weights: {k: v for k, v in weights.items() if k != lost})
    with pytest.raises(ModelError, match=f"lacks 1 weight.*{lost}"):
        translator(resolve(folder)).search(["a dog"])


def test_scoring_and_xmi_report_an_unused_weight(altered, s3e, write):
    folder = altered("nllb", lambda weights: weights | {"adapter.weight": torch.ones(2)})
    options = ["--model", folder, "--device", "cpu"]
    small = ["--pair", "en-de", "--samples", 2, "--similarity", "chrf", "--max-length", 3]
    for outcome in (
        s3e("score", write("a.txt", ["a dog"]), "--name", "a", *small, *options),
        s3e("xmi", write("a.tsv", ["en\tde", "a dog\tthe cat"]), "--name", "b", *options),
    ):
        assert (outcome.status, outcome.err.count("adapter.weight")) == (0, 1)


@pytest.mark.slow
def test_check_fails_a_model_that_computes_rightly_but_translates_nothing(tiny, s3e):
    outcome = s3e("check", tiny("marian"), "--pair", "en-de", "--source", "a", "--source", "b")
    verdicts = [line.split()[0] for line in outcome.out.splitlines()]
    assert (outcome.status, verdicts[:5], verdicts[6]) == (1, ["pass"] * 5, "FAIL")


class Attentive:
    def force(self, pairs):
        logprob = -1 if pairs[0][0] == SOURCES["en"][0] else -9
        return [Decoded(text=text, tokens=(1,), logprob=logprob) for _, text in pairs]


@pytest.mark.parametrize("language", ["de", "fr", "en"])
def test_the_judge_knows_the_target_language(language):
    outputs = [Decoded(text=text) for text in SOURCES[language]]
    findings = judge(Attentive(), Pair("en", "de"), SOURCES["en"], outputs)
    assert [finding.passed for finding in findings] == [True, language == "de", True]


@pytest.mark.hub
@pytest.mark.slow
def test_check_passes_a_trained_model_and_fails_it_in_the_wrong_language(s3e):
    model = from_hub("google-t5/t5-small").id
    assert s3e("check", model, "--pair", "en-de").status == 0
    french = ["--prompt", "translate English to French: {source}"]
    outcome = s3e("check", model, "--pair", "en-de", *french)
    assert "FAIL  They are in German: they look like French" in outcome.out
