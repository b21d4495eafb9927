"""Decoder-only models: their templates, and the architectures on and off the prefix tree."""

from collections import Counter

import pytest
import torch
from pretend_gpu import DEVICE, pretend_gpu
from scipy.stats import chi2_contingency
from test_devices import assert_runs_on_gpus
from test_families import CPU, EN_DE, codec
from test_sampler import tokens, translator
from tiny import PIECE_TEMPLATE, decoder_only
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.models import loading, local
from s3e_core.models.check import check
from s3e_core.models.plain import ON_THE_TREE
from s3e_core.models.proof import plain_logprob
from s3e_core.records.draws import InContext
from s3e_core.runtime.hub import resolve
from s3e_core.runtime.precision import arithmetic
from s3e_core.text.languages import Pair

SOURCES, SHORT = ["a dog", "the cat sat"], {"prompt": "{source}", "max_length": 5}
OFF_THE_TREE = {
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "qwen3_5": {
        "layer_types": ["linear_attention", "full_attention"],
        **{f"linear_{half}_head_dim": 8 for half in ("key", "value")},
        **{f"linear_num_{half}_heads": 2 for half in ("key", "value")},
    },
    "gemma2": {"attn_logit_softcapping": 1.0},
}
SPACED = (  # as Mistral's
    "{% for m in messages %}{% if m.role == 'user' %}<s>[INST] {{ m.content }} [/INST]"
    "{% else %} {{ m.content }}</s>{% endif %}{% endfor %}"
)
CODED = (  # takes its request as TranslateGemma's does
    '{% set names = {"en": "English", "de": "German", "de-AT": "German", "no": "Norwegian"} %}'
    "{% for m in messages %}{% if m.role == 'user' %}"
    "{% if m.content | length != 1 %}{{ raise_exception('exactly one item') }}{% endif %}"
    "{% set c = m.content[0] %}"
    "{{ names[c.source_lang_code] + ' to ' + names[c.target_lang_code] + ': ' + c.text }}<|end|>"
    "{% else %}<|start|>{{ m.content }}<|end|>{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<|start|>{% endif %}"
)


@pytest.mark.parametrize(("template", "first"), [(PIECE_TEMPLATE, "t"), (SPACED, "▁t")])
def test_an_answer_is_forced_as_it_stands_in_the_whole_conversation(tmp_path, template, first):
    folder = decoder_only(tmp_path, "llama", template)
    own, tokenizer = codec(folder, prompt="{source}"), AutoTokenizer.from_pretrained(folder)
    turns = [{"role": "user", "content": "a dog"}, {"role": "assistant", "content": "the cat"}]
    forced = [*own.source("a dog"), *own.target("the cat"), own.ends[0]]
    assert tokenizer.apply_chat_template(turns, return_dict=False)[: len(forced)] == forced
    assert tokenizer.tokenize("the cat")[0] == "▁t"
    assert tokenizer.convert_ids_to_tokens(own.target("the cat"))[0] == first


def test_an_answer_never_merges_with_the_end_of_its_prompt(tmp_path):
    folder = decoder_only(tmp_path, "llama", "{{ messages[0].content }}:{{ messages[1:2] | join }}")
    pieces = AutoTokenizer.from_pretrained(folder).convert_ids_to_tokens
    assert pieces(codec(folder).target("the")) == ["t", "h", "e"]


def test_a_template_that_wants_language_codes_gets_them(tmp_path):
    folder = decoder_only(tmp_path, "gemma3", CODED)
    for target, name in [("de", "German"), ("nb", "Norwegian")]:
        own = codec(folder, Pair("en", target))
        assert own.decode(own.source("a dog")) == f"English to {name}: a dog"
    assert own.ends == (4, 2)  # though its generation settings name only the second
    with pytest.raises(NotCoveredError, match="not French"):
        codec(folder, Pair("en", "fr"))
    with pytest.raises(ModelError, match="takes no prompt"):
        codec(folder, prompt="{source}")


def test_a_template_that_refuses_us_gives_its_reason(tmp_path):
    with pytest.raises(ModelError, match="a system turn comes first"):
        codec(decoder_only(tmp_path, "llama", "{{ raise_exception('a system turn comes first') }}"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*(k for k in ON_THE_TREE if k != "gpt2"), *OFF_THE_TREE])
def test_an_architecture_matches_transformers_in_both_precisions(tmp_path, kind):
    checkpoint = resolve(decoder_only(tmp_path, kind, **OFF_THE_TREE.get(kind, {})))
    findings = check(checkpoint, EN_DE, SOURCES, Settings(**SHORT), CPU)
    assert [finding for finding in findings if not finding.passed] == []
    fast = translator(checkpoint, precision="fast", **SHORT)
    assert len(fast.sample([("a dog", range(2))])[0].picks) == 2
    assert ["more slowly" in note for note in fast.notes()] == [True] * (kind in OFF_THE_TREE)


def test_a_source_past_the_sliding_window_leaves_the_tree(tmp_path, monkeypatch):
    folder = decoder_only(tmp_path, "gemma3", sliding_window=40)
    own, seen, on_tree = translator(resolve(folder), **SHORT), [], local.sample
    monkeypatch.setattr(local, "sample", lambda *a: seen.extend(a[2]) or on_tree(*a))
    plain, sources = AutoModelForCausalLM.from_pretrained(folder), ["a long way " * 6, "a dog"]
    for source, draws in zip(sources, own.sample([(s, range(4)) for s in sources]), strict=True):
        for draw in draws.sequences:
            with torch.inference_mode():
                expected = plain_logprob(plain, own.codec, source, draw.tokens)
            assert draw.logprob == pytest.approx(expected, abs=1e-3)
    assert [request.text for request in seen] == ["a dog"]


def test_off_the_tree_the_draws_are_the_same_in_any_batch(tmp_path, monkeypatch):
    own = translator(resolve(decoder_only(tmp_path, "llama")), epsilon=0.0, prompt="{source}")
    (expected,) = own.sample([("a dog", range(3, 67))])
    assert len({len(draw.tokens) for draw in expected.sequences}) > 1  # some end early
    monkeypatch.setattr("s3e_core.models.plain.ON_THE_TREE", ())
    monkeypatch.setattr(local, "memory_budget", lambda _: 1e6)
    monkeypatch.setattr(local, "sample", None)
    (drawn,) = own.sample([("a dog", range(3, 67))])
    assert tokens(drawn) == tokens(expected)
    for figure in ("logprob", "entropy"):
        ours, theirs = ([getattr(d, figure) for d in x.listed()] for x in (drawn, expected))
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.slow
def test_off_the_tree_draws_are_distributed_as_transformers_own(tmp_path):
    folder, count = decoder_only(tmp_path, "lfm2", **OFF_THE_TREE["lfm2"]), 2000

    def ours(epsilon):
        own = translator(resolve(folder), prompt="{source}", max_length=2, epsilon=epsilon)
        return Counter(tokens(own.sample([("a", range(count))])[0]))

    own, model = codec(folder, prompt="{source}"), AutoModelForCausalLM.from_pretrained(folder)
    model.generation_config = GenerationConfig()
    torch.manual_seed(0)
    options = {"do_sample": True, "top_k": 0, "epsilon_cutoff": 0.04, "max_new_tokens": 2}
    rows = model.generate(torch.tensor([own.source("a")] * count), **options)[:, -2:].tolist()
    theirs = Counter(tuple(row[:1] if row[0] in own.ends else row) for row in rows)
    assert len(theirs) > 10

    def alike(drawn):
        return chi2_contingency([[drawn[key], theirs[key]] for key in drawn | theirs]).pvalue

    assert alike(ours(0.04)) > 0.01 > 1e-6 > alike(ours(0.02))


@pytest.mark.slow
def test_off_the_tree_needs_only_what_mps_and_cuda_have(tmp_path):
    checkpoint = resolve(decoder_only(tmp_path, "qwen3_5", **OFF_THE_TREE["qwen3_5"]))
    own = translator(checkpoint, DEVICE, prompt="{source}", max_length=2)
    with pretend_gpu() as used:
        own.sample([("a", range(2))])
    assert_runs_on_gpus(used)


@pytest.mark.slow
def test_a_job_says_once_that_it_is_slower(tmp_path, s3e, write):
    folder = decoder_only(tmp_path / "model", "lfm2", **OFF_THE_TREE["lfm2"])
    options = ["--model", folder, "--samples", 1024, "--max-length", 1, "--prompt", "{source}"]
    where = ["--pair", "en-de", "--name", "a", "--similarity", "chrf", "--device", "cpu"]
    outcome = s3e("score", write("a.txt", SOURCES), *where, *options)  # a chunk for each source
    assert (outcome.status, outcome.err.count("more slowly")) == (0, 1)


def test_the_date_in_a_template_is_always_the_same(tmp_path):
    dated = "{{ strftime_now('%d/%m/%Y') }}" + PIECE_TEMPLATE
    own = codec(decoder_only(tmp_path, "llama", dated))
    assert own.decode(own.source("a dog")).startswith("08/07/2025")


def test_what_prompts_share_is_computed_once(tiny):
    own, fed = translator(resolve(tiny("llama")), max_length=1), []
    own.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, a: fed.append(a[0].numel())
    )
    own.force([("dog", "ab")])
    fed.clear()
    pairs = [("cat", "abc"), ("cat", "abd"), ("cow", "x")]
    scored = own.force(pairs)
    own.sample([("dog", range(2))])
    # "c", two letters and the template's two marks for each source, then "ab", "c", "d" and "x".
    assert fed == [1 + 4 + 4 + 5, 3 + 2]
    plain = AutoModelForCausalLM.from_pretrained(tiny("llama")).requires_grad_(False)
    for (source, _), d in zip(pairs, scored, strict=True):
        assert d.logprob == pytest.approx(
            plain_logprob(plain, own.codec, source, d.tokens), abs=1e-3
        )


def test_a_documents_context_is_computed_once_and_changes_no_result(tiny):
    def results(own, sources):
        drawn = [d.sequences for d in own.sample([(source, range(2)) for source in sources])]
        forced = own.force([(source, "ab") for source in sources])
        return [[*d, *rest] for d, *rest in zip(drawn, own.search(sources), forced, strict=True)]

    def fresh():
        return translator(resolve(tiny("llama")), prompt="{context} {source}", max_length=2)

    sources = [InContext(s, c * 100) for s, c in zip("abcde", "xyxyz", strict=True)]
    own, fed = fresh(), []
    own.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, given: fed.append(given[0].numel())
    )
    together = results(own, [*sources[:4], "bare"])[:4] + results(own, sources[:1])
    assert len([size for size in fed if size >= 100]) == 2
    assert max(fed) < 200
    together += results(own, sources[4:])
    for source, found in zip([*sources[:4], sources[0], sources[4]], together, strict=True):
        (alone,) = results(fresh(), [source])
        assert [d.tokens for d in found] == [d.tokens for d in alone]
        assert [d.logprob for d in found] == pytest.approx([d.logprob for d in alone], abs=1e-3)


@pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")
def test_half_precision_weights_are_quantised_with_no_float32_model(tmp_path, monkeypatch):
    tied = {"tie_word_embeddings": True, "attention_bias": True}
    half, whole = (decoder_only(tmp_path / name, "llama", **tied) for name in ("half", "whole"))
    model = AutoModelForCausalLM.from_pretrained(half, dtype="bfloat16")
    model.save_pretrained(half)
    model.float().save_pretrained(whole)
    given, prepare = [], loading.prepare
    monkeypatch.setattr(loading, "prepare", lambda m, *a: given.append(m.dtype) or prepare(m, *a))
    ours, theirs = (
        translator(resolve(folder), precision="fast", **SHORT) for folder in (half, whole)
    )
    assert ours.search(SOURCES) == theirs.search(SOURCES)
    assert given == [torch.bfloat16, torch.float32]


@pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")
def test_a_model_that_will_not_fit_is_refused_by_its_config_alone(tmp_path, monkeypatch):
    folder = decoder_only(tmp_path, "llama")
    (tmp_path / "model.safetensors").unlink()
    sizes = {"hidden_size": 1000, "intermediate_size": 1_000_000, "num_hidden_layers": 1}
    AutoConfig.from_pretrained(folder, **sizes).save_pretrained(folder)
    for free, precision, said in [
        (8e9, "exact", r"take 12\.0 GB, and 8\.0 GB .*fast.* it takes 3\.0 GB"),
        (2e9, "fast", r"take 3\.0 GB, .* under 2\.0 billion parameters"),
    ]:
        monkeypatch.setattr(loading, "free_memory", lambda _, free=free: free)
        with pytest.raises(ModelError, match=said):
            translator(resolve(folder), precision=precision).search(["a dog"])
