import threading
import warnings

import pytest
import torch
from support import from_hub, wait_for
from test_sampler import translator
from tiny import FAMILIES, SENTENCES, decoder_only
from torch import nn

from s3e_core.models import attention
from s3e_core.runtime import kernels, precision
from s3e_core.runtime.hub import resolve
from s3e_core.runtime.int8 import Int8AfterRelu, Int8Linear
from s3e_core.runtime.lanes import in_lanes
from s3e_core.runtime.precision import arithmetic, prepare

CPU = torch.device("cpu")
has_int8 = pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")


@has_int8
@pytest.mark.parametrize("has_bias", [False, True])
@torch.inference_mode()
def test_fast_logits_survive_a_huge_activation_on_a_constant_column(has_bias):
    torch.manual_seed(0)
    model = nn.ModuleDict({"lm_head": nn.Linear(64, 500, bias=has_bias)})
    model.lm_head.weight[:, 0] = 0.05
    hidden = torch.randn(5, 3, 64)
    hidden[..., 0] = 200
    expected = model.lm_head(hidden)
    prepare(model, "fast", CPU)
    torch.testing.assert_close(model.lm_head(hidden), expected, rtol=0, atol=0.05)


@has_int8
@pytest.mark.parametrize(("shift", "tolerance"), [(-1.5, 0.004), (0, 0.03)])
@torch.inference_mode()
def test_the_layer_after_a_relu_is_right_whether_few_or_many_inputs_pass(shift, tolerance):
    torch.manual_seed(0)
    block = nn.ModuleDict({"act": nn.ReLU(), "wo": nn.Linear(256, 32)})
    hidden = (torch.randn(4, 3, 256) + shift).relu()
    hidden[0, 0] = hidden[-1, -1] = 0
    expected = block.wo(hidden)
    prepare(block, "fast", CPU)
    assert isinstance(block.wo, Int8AfterRelu)
    torch.testing.assert_close(block.wo(hidden), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("kind", [Int8Linear, Int8AfterRelu])
@pytest.mark.parametrize("outputs", [32, 512])
@torch.inference_mode()
def test_a_rows_result_is_the_same_in_any_batch_and_by_any_kernel(kind, outputs, monkeypatch):
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, 256), torch.randn(outputs)
    rows = (torch.randn(9, 256) + torch.linspace(-2.5, 1, 9)[:, None]).relu()
    together = kind(weight, bias)(rows)
    torch.testing.assert_close(together, rows @ weight.T + bias, rtol=0, atol=1.5)
    for name in kernels.KERNELS:
        monkeypatch.setattr(kernels, "quickest", lambda *_, name=name: name)
        assert torch.equal(torch.cat([kind(weight, bias)(row[None]) for row in rows]), together)


@pytest.fixture
def quickest(tmp_path, monkeypatch):
    """As a new process would call it, on a machine that has timed nothing."""
    monkeypatch.setattr(kernels, "user_cache_path", lambda _: tmp_path / "cache")
    return kernels.quickest.__wrapped__


def test_the_quickest_kernel_is_timed_once_and_kept(quickest, tmp_path, monkeypatch):
    timed = []
    seconds = {"onednn": 2, "int_mm": 1, "float": 3}
    monkeypatch.setattr(kernels, "timings", lambda *shape: timed.append(shape) or seconds)
    assert [quickest(8, 16), quickest(8, 16), quickest(16, 8)] == ["int_mm"] * 3
    assert timed == [(8, 16), (16, 8)]
    next(tmp_path.rglob("8x16")).write_bytes(b"\xff")
    assert quickest(8, 16) == "int_mm"
    monkeypatch.setattr(kernels, "user_cache_path", lambda _: next(tmp_path.rglob("8x16")))
    assert quickest(8, 16) == "int_mm"  # with nowhere to keep it


def test_a_kernel_that_is_missing_or_wrong_is_never_chosen(quickest, monkeypatch):
    def saturating(weights, scales):
        return kernels.KERNELS["float"](weights.clamp(max=60), scales)

    monkeypatch.delattr(torch, "_int_mm")
    monkeypatch.setitem(kernels.KERNELS, "onednn", saturating)
    assert list(kernels.timings(64, 64)) == ["float"]


@pytest.mark.parametrize(("kernel", "expected"), [("float", "float32"), ("int_mm", "int8")])
def test_another_processor_rounds_only_if_that_is_quicker(kernel, expected, monkeypatch):
    monkeypatch.setattr(precision, "_is_x86", lambda _: False)
    monkeypatch.setattr(precision, "quickest", lambda *_: kernel)
    assert (arithmetic("fast", CPU), arithmetic("exact", CPU)) == (expected, "float32")


@has_int8
@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "fsmt"])
def test_every_padded_sum_of_a_fast_draw_is_in_float64(tiny, family, monkeypatch):
    seen = set()
    for name, at in (("sdpa_attention_forward", 1), ("scaled_dot_product_attention", 0)):

        def spy(*args, real=getattr(attention, name), at=at, **options):  # noqa: B008
            seen.add(args[at].dtype)
            return real(*args, **options)

        monkeypatch.setattr(attention, name, spy)
    own = translator(resolve(tiny(family)), precision="fast", max_length=3)
    own.sample([(source, range(2)) for source in SENTENCES[:2]])
    assert seen == {torch.float64}


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def assert_same(found, expected):
    assert [d.tokens for d in found] == [d.tokens for d in expected]
    assert [d.logprob for d in found] == pytest.approx([d.logprob for d in expected], abs=1e-4)


@has_int8
def test_a_chat_models_fast_draws_are_the_same_in_any_batch(tmp_path, two_threads):
    sizes = {
        "hidden_size": 512,
        "intermediate_size": 1024,
        "head_dim": 64,
        "initializer_range": 0.05,
    }
    own = translator(
        resolve(decoder_only(tmp_path, "llama", num_hidden_layers=4, **sizes)), precision="fast"
    )
    together = own.sample([(source, range(8)) for source in SENTENCES])
    for source, draws in zip(SENTENCES, together, strict=True):
        assert_same(own.sample([(source, range(4, 8))])[0].listed(), draws.listed()[4:])


@pytest.mark.hub
@pytest.mark.slow
def test_a_trained_models_fast_draws_are_the_same_however_they_are_batched(two_threads):
    own = translator(from_hub("google-t5/t5-small"), precision="fast", max_length=16)
    together = own.sample([(source, range(20)) for source in SENTENCES])
    for source, draws in zip(SENTENCES[:3], together, strict=False):
        assert_same(own.sample([(source, range(16, 20))])[0].listed(), draws.listed()[16:])


def test_lanes_run_side_by_side_and_keep_the_order(two_threads):
    both = threading.Barrier(2, timeout=60)

    def work(items, _pace):
        threads = torch.get_num_threads()
        both.wait()
        return [(item, threads) for item in items]

    assert in_lanes("abcde", work, CPU) == [(item, 1) for item in "abcde"]
    assert torch.get_num_threads() == 2


def test_lanes_that_overlap_leave_the_programs_warnings_on(two_threads, monkeypatch):
    a_began, b_began, a_ended = (threading.Event() for _ in range(3))

    def overlapping(_starts, _columns, _zeros, size):
        began, awaited = (a_began, b_began) if size[1] == 1 else (b_began, a_ended)
        began.set()
        assert awaited.wait(60)

    def work(items, _pace):
        assert items == [1] or a_began.wait(60)
        attention._pattern_of(torch.zeros(1, 1), width=items[0])
        a_ended.set()
        return items

    monkeypatch.setattr(torch, "sparse_csr_tensor", overlapping)
    before = list(warnings.filters)
    in_lanes([1, 2], work, CPU)
    assert warnings.filters == before


@pytest.mark.parametrize(("failing", "error"), [("a", KeyboardInterrupt), ("b", MemoryError)])
def test_a_lane_that_fails_ends_the_other(two_threads, failing, error):
    def work(items, pace):
        if failing in items:
            raise error
        return wait_for(pace)  # for ever, unless it is stopped

    with pytest.raises(error):
        in_lanes("ab", work, CPU)
    assert torch.get_num_threads() == 2
