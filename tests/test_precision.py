import pytest
import torch
from torch import nn

from s3e_core.runtime import precision
from s3e_core.runtime.precision import Int8AfterRelu, arithmetic, prepare

CPU = torch.device("cpu")


@pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")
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


@pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")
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


@pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")
def test_a_pytorch_without_quantised_tensors_gets_float32_and_a_note(s3e, tiny, write, monkeypatch):
    def surprisal(name):
        options = ["--model", tiny("t5"), "--similarity", "chrf", "--samples", 0, "--device", "cpu"]
        options += ["--pair", "en-de", "--name", name, "--precision", name, "--max-length", 6]
        said = s3e("score", write("in.txt", ["The house is red."]), *options).err
        return s3e("export", name, "--format", "jsonl").rows[0]["surprisal_total"], said

    monkeypatch.delattr(torch, "quantize_per_channel")
    monkeypatch.setattr(precision, "_has_int8", precision._has_int8.__wrapped__)
    (fast, note), (exact, silence) = surprisal("fast"), surprisal("exact")
    assert fast == exact
    assert "run in float32" in note
    assert "float32" not in silence
