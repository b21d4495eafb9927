from collections import Counter

import numpy as np
import pytest
import torch
from made_up import EVEN, PLAIN
from scipy.stats import chisquare
from support import from_hub
from tiny import SENTENCES
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError
from s3e_core.models import local
from s3e_core.models.attention import Tree
from s3e_core.models.loading import Network
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import Pair

EPSILON, LENGTH, DRAWS = 0.035, 3, 6000


def translator(checkpoint, device="cpu", **options):
    settings = Settings(**{"precision": "exact", "max_length": 10} | options)
    network = Network(checkpoint, settings.precision, torch.device(device))
    return local.LocalTranslator(network, Pair("en", "de"), settings)


def without_its_config(folder):
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    model.generation_config = GenerationConfig(
        decoder_start_token_id=0, eos_token_id=1, pad_token_id=0
    )
    return model


@torch.inference_mode()
def enumerated(folder, source, epsilon, **options):
    """Every sequence's chance of being drawn by transformers' own `generate()`."""
    model = without_its_config(folder)
    options = {"top_k": 0, "epsilon_cutoff": epsilon, "max_new_tokens": 1} | options
    step = GenerationConfig(
        do_sample=True, output_scores=True, return_dict_in_generate=True, **options
    )
    ids = AutoTokenizer.from_pretrained(folder)(f"de: {source}", return_tensors="pt").input_ids
    waiting, finished = [((), 1.0)], {}
    while waiting:
        prefix, mass = waiting.pop()
        if len(prefix) == LENGTH or 1 in prefix:
            finished[prefix] = mass
            continue
        start = torch.tensor([[0, *prefix]])
        (scores,) = model.generate(ids, step, decoder_input_ids=start).scores
        kept = scores[0].double().softmax(-1)
        waiting += [((*prefix, t), mass * p) for t, p in enumerate(kept.tolist()) if p > 0]
    return finished


def goodness_of_fit(folder, expected, **options):
    assert len(expected) > 20
    sampler = translator(resolve(folder), max_length=LENGTH, **options)
    seen = Counter(d.tokens for d in sampler.sample([("a dog", range(DRAWS))])[0].listed())
    # The rarest sequences, and any impossible ones, share a bin that is large enough to test.
    common = [
        tokens for tokens in sorted(expected, key=expected.get)[3:] if expected[tokens] * DRAWS >= 5
    ]
    observed, wanted = [seen[t] for t in common], [expected[t] * DRAWS for t in common]
    test = chisquare([*observed, DRAWS - sum(observed)], [*wanted, DRAWS - sum(wanted)])
    return test.pvalue, set(seen) <= set(expected)


@pytest.mark.parametrize(
    ("tried", "rest"),
    [
        ({"epsilon": EPSILON}, {"epsilon": 0.0}),
        ({"temperature": 0.7}, {"epsilon": 0.05}),
        ({"top_k": 4}, {"epsilon": 0.0}),
        ({"top_p": 0.3}, {"epsilon": 0.0}),
        ({"temperature": 1.3, "top_k": 8, "top_p": 0.7}, {"epsilon": 0.13}),
    ],
)
def test_counts_follow_transformers_distribution_only_with_the_option(tiny, tried, rest):
    expected = enumerated(tiny("t5"), "a dog", **rest | tried)
    p, all_possible = goodness_of_fit(tiny("t5"), expected, **rest | tried)
    assert p > 0.01
    assert all_possible
    assert goodness_of_fit(tiny("t5"), expected, **rest)[0] < 1e-9


def test_probabilities_stay_the_models_own(tiny):
    sampler = translator(resolve(tiny("t5")), temperature=0.5, top_p=0.8, max_length=3)
    model = without_its_config(tiny("t5"))
    ids = torch.tensor([sampler.codec.source("a dog")])
    for draw in sampler.sample([("a dog", range(8))])[0].sequences:
        loss = model(ids, labels=torch.tensor([draw.tokens])).loss.item()
        assert draw.logprob == pytest.approx(-loss * len(draw.tokens), abs=1e-4)


def test_the_number_of_beams_is_that_of_generate(tiny):
    model, found = without_its_config(tiny("t5")), set()
    for beams in (1, 8):
        own = translator(resolve(tiny("t5")), beams=beams)
        found.add(best := tuple(decoded.tokens for decoded in own.search(SENTENCES)))
        for source, ours in zip(SENTENCES, best, strict=True):
            ids = torch.tensor([own.codec.source(source)])
            theirs = model.generate(ids, GenerationConfig(num_beams=beams, max_new_tokens=10))
            assert theirs[0, 1:].tolist() == list(ours)
    assert len(found) == 2


def tokens(draws):
    return [d.tokens for d in draws.listed()]


def test_draws_depend_on_neither_batch_nor_order_nor_their_number(tiny):
    sampler = translator(resolve(tiny("t5")))
    together = sampler.sample([(source, range(32)) for source in SENTENCES])
    first, rest = (sampler.sample([(SENTENCES[1], part)])[0] for part in (range(8), range(8, 32)))
    assert tokens(first) + tokens(rest) == tokens(together[1])
    reseeded = translator(resolve(tiny("t5")), seed=1).sample([(SENTENCES[1], range(32))])[0]
    assert tokens(reseeded) != tokens(together[1])


def test_two_sources_with_one_ambiguous_word_draw_independently(tiny):
    sources = [f"{EVEN} {PLAIN[0]} {last}" for last in PLAIN[1:3]]
    draws = translator(resolve(tiny("trained"))).sample([(s, range(400)) for s in sources])
    first, second = ([draw.tokens[0] for draw in own.listed()] for own in draws)
    assert len({*first, *second}) == 2
    assert np.equal(first, second).mean() == pytest.approx(0.5, abs=0.1)


def test_a_draw_is_flagged_exactly_when_it_is_cut_off(tiny):
    (draws,) = translator(resolve(tiny("t5")), epsilon=0.0).sample([("a dog", range(200))])
    assert {(d.tokens[-1] == 1, d.flags) for d in draws.sequences} == {
        (True, ()),
        (False, (Flag.DRAW_CUT_OFF,)),
    }


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes."),
    ],
)
def test_running_out_of_memory_halves_the_batch(tiny, monkeypatch, error):
    sampler, sizes, sample = translator(resolve(tiny("t5"))), [], local.sample
    requests = [(source, range(8)) for source in SENTENCES]
    expected = sampler.sample(requests)

    def cramped(model, codec, batch, *rest):
        sizes.append(len(batch))
        if len(batch) > room:
            raise error
        return sample(model, codec, batch, *rest)

    monkeypatch.setattr(local, "sample", cramped)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)  # two lanes would halve it too
    room = 2
    assert list(map(tokens, sampler.sample(requests))) == list(map(tokens, expected))
    assert sizes[:2] == [5, 2]
    room = 0
    with pytest.raises(ModelError, match="Memory ran out"):
        sampler.sample(requests)


@pytest.mark.hub
@torch.inference_mode()
def test_t5_small_matches_transformers_teacher_forcing():
    checkpoint = from_hub("google-t5/t5-small")
    model, tokenizer = (
        kind.from_pretrained(checkpoint.id) for kind in (AutoModelForSeq2SeqLM, AutoTokenizer)
    )
    sources = [
        "The spring is too weak.",
        "After the storm, the old ferry stayed in the harbour for a week.",
    ]
    sampler = translator(checkpoint, max_length=None)
    for source, draws in zip(
        sources, sampler.sample([(s, range(16)) for s in sources]), strict=True
    ):
        ids = tokenizer(f"translate English to German: {source}", return_tensors="pt").input_ids
        for draw in draws.sequences:
            output = model(ids, labels=torch.tensor([draw.tokens]))
            entropy = torch.distributions.Categorical(logits=output.logits).entropy().sum()
            assert draw.logprob == pytest.approx(-output.loss.item() * len(draw.tokens), abs=1e-3)
            assert draw.entropy == pytest.approx(entropy.item(), abs=1e-3)
    assert sampler.codec.source("Strike </s> out").count(1) == 1
    pairs = [(sources[0], "Die Feder ist zu schwach.")]
    fast = translator(checkpoint, precision="fast").force(pairs)[0].logprob
    assert fast == pytest.approx(sampler.force(pairs)[0].logprob, abs=1.0)


@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "llama"])
def test_the_attention_meant_for_a_gpu_gives_the_same_draws(tiny, family, monkeypatch):
    sampler, requests = translator(resolve(tiny(family))), [(s, range(16)) for s in SENTENCES]
    in_place = sampler.sample(requests)
    monkeypatch.setattr(Tree, "in_place", property(lambda _: False, lambda *_: None), raising=False)
    for ours, gathered in zip(in_place, sampler.sample(requests), strict=True):
        assert tokens(gathered) == tokens(ours)
        expected = pytest.approx([draw.logprob for draw in ours.sequences], abs=1e-4)
        assert [draw.logprob for draw in gathered.sequences] == expected


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "fsmt", "llama"])
def test_a_gpu_agrees_with_the_processor(tiny, family):
    checkpoint, requests = resolve(tiny(family)), [(source, range(16)) for source in SENTENCES]
    on_cpu, on_gpu = (translator(checkpoint, device).sample(requests) for device in ("cpu", "cuda"))
    assert list(map(tokens, on_gpu)) == list(map(tokens, on_cpu))
    fast = translator(checkpoint, "cuda", precision="fast").sample(requests)
    assert all(len(draws.picks) == 16 for draws in fast)
