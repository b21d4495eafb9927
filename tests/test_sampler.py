from collections import Counter

import pytest
import torch
from scipy.stats import chisquare
from support import from_hub
from tiny import SENTENCES
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, EpsilonLogitsWarper

from s3e_core.errors import ModelError
from s3e_core.hub import resolve
from s3e_core.languages import Pair
from s3e_core.models import local
from s3e_core.models.loading import Network
from s3e_core.records import Flag
from s3e_core.settings import Settings

EPSILON, LENGTH, DRAWS = 0.035, 3, 6000


def translator(checkpoint, device="cpu", **options):
    settings = Settings(**{"precision": "exact", "max_length": 10} | options)
    network = Network(checkpoint, settings.precision, torch.device(device))
    return local.LocalTranslator(network, Pair("en", "de"), settings)


@torch.inference_mode()
def enumerated(folder, source):
    """Every sequence's probability under transformers' own epsilon cut."""
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    ids = AutoTokenizer.from_pretrained(folder)(f"de: {source}", return_tensors="pt").input_ids
    waiting, finished = [((), 1.0)], {}
    while waiting:
        prefix, mass = waiting.pop()
        if len(prefix) == LENGTH or 1 in prefix:
            finished[prefix] = mass
            continue
        logits = model(ids, decoder_input_ids=torch.tensor([[0, *prefix]])).logits[:, -1]
        kept = EpsilonLogitsWarper(EPSILON)(None, logits)[0].double().softmax(-1)
        waiting += [((*prefix, t), mass * p) for t, p in enumerate(kept.tolist()) if p > 0]
    return finished


def goodness_of_fit(folder, epsilon):
    expected = enumerated(folder, "a dog")
    assert len(expected) > 20
    sampler = translator(resolve(folder), epsilon=epsilon, max_length=LENGTH)
    seen = Counter(d.tokens for d in sampler.sample([("a dog", range(DRAWS))])[0].listed())
    # The rarest sequences, and any impossible ones, share a bin that is large enough to test.
    common = [
        tokens for tokens in sorted(expected, key=expected.get)[3:] if expected[tokens] * DRAWS >= 5
    ]
    observed, wanted = [seen[t] for t in common], [expected[t] * DRAWS for t in common]
    test = chisquare([*observed, DRAWS - sum(observed)], [*wanted, DRAWS - sum(wanted)])
    return test.pvalue, set(seen) <= set(expected)


def test_counts_follow_the_epsilon_distribution(tiny):
    p, all_possible = goodness_of_fit(tiny("t5"), EPSILON)
    assert p > 0.01
    assert all_possible


def test_that_test_fails_if_epsilon_is_ignored(tiny):
    assert goodness_of_fit(tiny("t5"), 0.0)[0] < 1e-9


def tokens(draws):
    return [d.tokens for d in draws.listed()]


def test_draws_depend_on_neither_batch_nor_order_nor_their_number(tiny):
    sampler = translator(resolve(tiny("t5")))
    together = sampler.sample([(source, range(32)) for source in SENTENCES])
    first, rest = (sampler.sample([(SENTENCES[1], part)])[0] for part in (range(8), range(8, 32)))
    assert tokens(first) + tokens(rest) == tokens(together[1])
    reseeded = translator(resolve(tiny("t5")), seed=1).sample([(SENTENCES[1], range(32))])[0]
    assert tokens(reseeded) != tokens(together[1])


def test_a_draw_is_flagged_exactly_when_it_is_cut_off(tiny):
    (draws,) = translator(resolve(tiny("t5")), epsilon=0.0).sample([("a dog", range(200))])
    assert {(d.tokens[-1] == 1, d.flags) for d in draws.sequences} == {
        (True, ()),
        (False, (Flag.DRAW_CUT_OFF,)),
    }


def test_running_out_of_memory_halves_the_batch(tiny, monkeypatch):
    sampler, sizes, sample = translator(resolve(tiny("t5"))), [], local.sample
    requests = [(source, range(8)) for source in SENTENCES]
    expected = sampler.sample(requests)

    def cramped(model, codec, batch, *rest):
        sizes.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return sample(model, codec, batch, *rest)

    monkeypatch.setattr(local, "sample", cramped)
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


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "fsmt", "llama"])
def test_a_gpu_agrees_with_the_processor(tiny, family):
    checkpoint, requests = resolve(tiny(family)), [(source, range(16)) for source in SENTENCES]
    on_cpu, on_gpu = (translator(checkpoint, device).sample(requests) for device in ("cpu", "cuda"))
    assert list(map(tokens, on_gpu)) == list(map(tokens, on_cpu))
    fast = translator(checkpoint, "cuda", precision="fast").sample(requests)
    assert all(len(draws.picks) == 16 for draws in fast)
