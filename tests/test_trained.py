"""Default settings on trained, label-smoothed models, against answers that are known."""

import math
from collections import Counter

import numpy as np
import pytest
import torch
from made_up import (
    EVEN,
    LENGTHS,
    LEXICON,
    PLAIN,
    SKEWED,
    SMOOTHING,
    THREEFOLD,
    sentence_pair,
    translations,
)
from scipy.stats import chisquare, entropy
from support import from_hub
from test_sampler import translator
from tiny import SENTENCES, decoder_only
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

import s3e_core
from s3e_core.errors import ModelError
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models import families, loading, proof, sampler
from s3e_core.runtime.hub import resolve
from s3e_core.runtime.precision import WidenedLinear, arithmetic, weight_bytes

has_int8 = pytest.mark.skipif(
    arithmetic("fast", torch.device("cpu")) != "int8", reason="needs an x86 processor"
)
SOURCES = [
    " ".join([*PLAIN[at : at + 2], *torn, PLAIN[-at]])
    for at, torn in enumerate([[], [EVEN], [SKEWED], [THREEFOLD], [SKEWED, PLAIN[9], EVEN]] * 4, 1)
]
A_TOKEN = -math.log(1 - SMOOTHING)  # what smoothing costs, in nats


@pytest.fixture
def score(s3e, tiny, write, monkeypatch):
    """With no option that bears on the draws. The embedder is a tiny one."""

    def run(name, *options):
        given = ["--pair", "en-de", "--model", tiny("trained"), "--embedder", tiny("embedder")]
        outcome = s3e("score", write("in.txt", SOURCES), "--name", name, *given, *options)
        assert outcome.status == 0, outcome.err
        return s3e_core.open_run(name), outcome.err

    return run


def counts(run, row):
    return Counter(draw.text for draw in run.compared(row).draws.listed())


@pytest.mark.slow
def test_default_draws_are_the_pairs_translations_at_their_chances(score):
    run, said = score("default")
    assert "exact precision" not in said
    seen, expected = [], []
    for row, source in enumerate(SOURCES):
        drawn, right = counts(run, row), translations(source)
        assert set(drawn) == set(right)
        seen += [drawn[text] for text in right]
        expected += [128 * chance for chance in right.values()]
    assert chisquare(seen, expected, ddof=len(SOURCES) - 1).pvalue > 0.01
    exact, _ = score("exact", "--precision", "exact")
    moved = sum((counts(run, row) - counts(exact, row)).total() for row in range(len(SOURCES)))
    assert moved < 0.01 * 128 * len(SOURCES)
    for column in ("sequence_entropy", "sample_token_entropy_mean"):
        assert run.scores.column(column) == pytest.approx(exact.scores.column(column), abs=0.05)


@pytest.mark.slow
def test_s3e_and_entropy_are_those_of_the_pair(score):
    run, _ = score("default")
    known = np.array([entropy(list(translations(source).values())) for source in SOURCES])
    tokens = np.array([len(source.split()) + 1 for source in SOURCES])
    assert run.table(10, "x")["s3e_chrf"].to_numpy() == pytest.approx(known, abs=0.15)
    # The model's own probabilities also hold the smoothing, except where there is nothing else.
    for column in ("s3e_chrf", "sequence_entropy"):
        found = run.table(10)[column].to_numpy()
        assert found == pytest.approx(known + A_TOKEN * tokens, abs=0.2)


@pytest.mark.slow
def test_xmi_is_the_pairs_mutual_information_less_the_smoothing(tiny, write):
    rng = np.random.default_rng(7)
    sources, targets = zip(*(sentence_pair(rng) for _ in range(200)), strict=True)
    words = np.array([len(source.split()) for source in sources])
    given_source = np.log([translations(s)[t] for s, t in zip(sources, targets, strict=True)])
    # Each target word has one source word, so a source's chance is all that the target adds.
    of_source = -math.log(len(LENGTHS)) - words * math.log(len(LEXICON))
    result = s3e_core.xmi(
        {"en": write("a.en", list(sources)), "de": write("a.de", list(targets))},
        name="xmi",
        model={"en-de": tiny("trained")},
        logprobs={"de": write("lm.txt", list(map(str, of_source + given_source)))},
    )
    expected = (-of_source - A_TOKEN * (words + 1)) / math.log(2)
    assert result.table["xmi"].item() == pytest.approx(expected.mean(), abs=0.1)
    assert result.run.sentences("en", "de")["xmi"].to_numpy() == pytest.approx(expected, abs=0.5)


@has_int8
@pytest.mark.slow
def test_a_job_leaves_a_fast_sampler_that_strays(score, s3e, tiny, monkeypatch):
    """As one that scores only a part of the vocabulary would."""
    candidates = sampler.candidates

    def straying(logits, settings, banned):
        if settings.precision == "fast" and not exact_ones:
            logits[:, 256:] -= 20
        return candidates(logits, settings, banned)

    exact_ones, prepare = [], loading.prepare

    def noting(model, precision, device):
        exact_ones[:] = [model] * (precision == "exact")
        prepare(model, precision, device)

    monkeypatch.setattr(loading, "prepare", noting)
    monkeypatch.setattr(sampler, "candidates", straying)
    (run, said), (exact, _) = score("default"), score("exact", "--precision", "exact")
    assert said.count("so it runs in exact precision") == 1
    assert all(counts(run, row) == counts(exact, row) for row in range(len(SOURCES)))
    checked = s3e("check", tiny("trained"), "--pair", "en-de", "--source", SOURCES[1])
    assert "takes exact precision" in checked.out


@has_int8
@pytest.mark.slow
def test_check_says_that_fast_precision_holds(s3e, tiny):
    checked = s3e("check", tiny("trained"), "--pair", "en-de", "--source", SOURCES[1])
    assert "takes fast precision" in checked.out


@has_int8
def test_exact_precision_needs_no_more_memory_than_a_half_precision_file(tmp_path, monkeypatch):
    folder = decoder_only(tmp_path, "llama")
    AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16").save_pretrained(folder)
    requests = [(source, range(4)) for source in SENTENCES[:2]]
    expected = translator(resolve(folder)).sample(requests)
    own = translator(resolve(folder), precision="fast")
    monkeypatch.setattr(proof, "MOST_ROUNDING", 0)
    room = weight_bytes(own.network._empty, "widened")
    monkeypatch.setattr(loading, "free_memory", lambda _: room)
    proof.make_sound(own, SENTENCES)
    assert isinstance(own.model.lm_head, WidenedLinear)
    for found, wanted in zip(own.sample(requests), expected, strict=True):
        assert [d.tokens for d in found.listed()] == [d.tokens for d in wanted.listed()]
        logprobs = [d.logprob for d in wanted.listed()]
        assert [d.logprob for d in found.listed()] == pytest.approx(logprobs, abs=1e-3)
    room -= 1
    with pytest.raises(ModelError, match="in exact precision it won't fit"):
        proof.make_sound(translator(resolve(folder), precision="fast"), SENTENCES)


@pytest.mark.hub
def test_t5_keeps_fast_precision_and_has_no_smoothing():
    own = translator(from_hub("google-t5/t5-small"), precision="fast")
    assert proof.rounding_error(own, ["OK"]) == proof.rounding_error(own, SENTENCES)
    proof.make_sound(own, [])
    assert (own.notes(), proof.measure_smoothing(own, [])) == ([], NO_SMOOTHING)


@pytest.mark.hub
@pytest.mark.slow
@torch.inference_mode()
def test_default_draws_of_bart_have_transformers_probabilities(monkeypatch):
    """A summariser, but large, smoothed and with Marian's kind of output layer."""

    def bart(vocabulary, _pair, _prompt):
        return vocabulary.codec(source=lambda text: tokenizer(text).input_ids, start=(2, 0))

    checkpoint = from_hub("facebook/bart-large-cnn")
    tokenizer = AutoTokenizer.from_pretrained(checkpoint.id)
    monkeypatch.setitem(families._FAMILIES, "bart", bart)
    monkeypatch.setattr(proof, "_TRIED", 2)
    monkeypatch.setattr(proof, "_TOKENS", 10)
    source = "After the storm, the old ferry stayed in the harbour for a week, and nobody crossed."
    own = translator(checkpoint, precision="fast", max_length=12)
    proof.make_sound(own, [source])
    (draws,) = own.sample([(source, range(8))])
    assert proof.measure_smoothing(own, [source]) == Smoothing(0.1, own.model.config.vocab_size)
    del own
    model, gaps = AutoModelForSeq2SeqLM.from_pretrained(checkpoint.id), []
    for draw in draws.sequences:
        fed = torch.tensor([[2, 0, *draw.tokens[:-1]]])
        logits = model(**tokenizer(source, return_tensors="pt"), decoder_input_ids=fed).logits
        own = logits[0, 1:].log_softmax(-1)[range(len(draw.tokens)), list(draw.tokens)]
        assert own.exp().min() > 0.015
        gaps.append(abs(own.sum().item() - draw.logprob) / len(draw.tokens))
    assert np.mean(gaps) < proof.MOST_ROUNDING
