import pytest
import torch
from torch import nn

from s3e_core.precision import arithmetic, prepare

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
