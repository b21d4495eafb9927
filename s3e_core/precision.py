"""The arithmetic behind `--precision`: which kernels multiply a model's matrices."""

import warnings

import torch
from torch import Tensor, nn


def arithmetic(precision: str, device: torch.device) -> str:
    """`float32`, `bfloat16` or `int8`."""
    if precision == "fast":
        if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            return "bfloat16"
        if _is_x86(device) and "fbgemm" in torch.backends.quantized.supported_engines:
            return "int8"
    return "float32"


def _is_x86(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def prepare(model: nn.Module, precision: str, device: torch.device) -> None:
    """Move a float32 model to `device`, and give it the quickest kernels that are allowed."""
    kind = arithmetic(precision, device)
    model.eval().requires_grad_(False)
    model.to(device, torch.bfloat16 if kind == "bfloat16" else torch.float32)
    if kind == "int8":
        _replace_linears(model, Int8Linear)
    elif _is_x86(device) and torch.backends.mkldnn.is_available():
        _replace_linears(model, PackedLinear)


def _replace_linears(model: nn.Module, kind: type[nn.Module]) -> None:
    for name, child in model.named_children():
        if type(child) is nn.Linear:
            setattr(model, name, kind(child))
        else:
            _replace_linears(child, kind)


class PackedLinear(nn.Module):
    """Float32 products through oneDNN, with the weights laid out once instead of at each call."""

    weight = None  # T5 looks at this to choose a dtype

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


class Int8Linear(nn.Module):
    """8-bit products, with one scale for each output channel and one for each row of input.

    PyTorch's own dynamic quantisation shares one scale over the batch, and a few tokens'
    huge activations then wipe out all the others'.
    """

    weight = None

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        # Without VNNI, pairs of products are summed in 16 bits: 7-bit weights can't overflow.
        scales = weight.abs().amax(dim=1).clamp(min=1e-12).double() / 63
        with warnings.catch_warnings(action="ignore"):  # quantised tensors are deprecated
            zeros = torch.zeros(len(scales), dtype=torch.long)
            quantised = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
            self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        scale = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True))
        scale.clamp_(min=1e-12)
        y = torch.ops.quantized.linear_dynamic(x / scale, self.packed, False)
        return y.mul_(scale) if self.bias is None else torch.addcmul(self.bias, y, scale, out=y)
