"""The arithmetic behind `--precision`: which kernels multiply a model's matrices."""

import ctypes
import mmap
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from s3e_core.runtime.int8 import Int8AfterRelu, Int8Head, Int8Linear
from s3e_core.runtime.kernels import quickest

_HEADS = ("lm_head", "output_projection")  # transformers' names for the layer that gives logits
_AFTER_ACTIVATION = ("wo", "fc2")  # and for the second layer of a feed-forward block
_MADV_PAGEOUT = 21
_LINEAR_BYTES = {"int8": 1, "widened": 2}  # a weight; other layers are then in float32


def arithmetic(precision: str, device: torch.device) -> str:
    """`float32`, `bfloat16` or `int8`."""
    if precision == "fast":
        if device.type == "cuda" and _has_bfloat16(device):
            return "bfloat16"
        # Elsewhere, as on ARM, rounding is worth its error only if whole numbers are quicker.
        if _is_x86(device) or (device.type == "cpu" and quickest(1024, 512) != "float"):
            return "int8"
    return "float32"


def _has_bfloat16(device: torch.device) -> bool:
    with torch.cuda.device(device):  # PyTorch asks the current GPU
        return torch.cuda.is_bf16_supported(including_emulation=False)


def _is_x86(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def place(model: nn.Module, precision: str, device: torch.device) -> None:
    """Move a model to `device`, and leave its layers as they are."""
    # In bfloat16, rotary frequencies would put a late token at the wrong position.
    rotary = {name: kept for name, kept in model.named_buffers() if name.endswith("inv_freq")}
    dtype = torch.bfloat16 if arithmetic(precision, device) == "bfloat16" else torch.float32
    model.eval().requires_grad_(False).to(device, dtype)
    for name, kept in rotary.items():
        owner, _, leaf = name.rpartition(".")
        setattr(model.get_submodule(owner), leaf, kept.to(device))


def prepare(model: nn.Module, precision: str, device: torch.device) -> None:
    """Move a model to `device`, and give it the quickest kernels that are allowed.

    For 8 bits it may be in half precision: only one layer at a time is then held in float32.
    """
    if arithmetic(precision, device) == "int8":
        _replace_linears(model.eval().requires_grad_(False), _in_8_bits)
        _widen_the_rest(model)
        return
    place(model, precision, device)
    if _is_x86(device) and torch.backends.mkldnn.is_available():
        _replace_linears(model, lambda _owner, _name, linear: PackedLinear(linear))


def widen_as_used(model: nn.Module, device: torch.device) -> None:
    """Give a model in half precision the arithmetic of float32, in half the memory of a copy."""
    model.eval().requires_grad_(False).to(device)
    _replace_linears(model, lambda _owner, _name, linear: WidenedLinear(linear))
    _widen_the_rest(model)


def weight_bytes(model: nn.Module, kind: str) -> int:
    """What the weights take in this `arithmetic`, or "widened". The model may be an empty one."""
    if kind not in _LINEAR_BYTES:
        return sum(own.numel() for own in model.parameters()) * getattr(torch, kind).itemsize
    linear = sum(m.weight.numel() for m in model.modules() if type(m) is nn.Linear)
    others = {p for m in model.modules() if type(m) is not nn.Linear for p in m.parameters(False)}
    return _LINEAR_BYTES[kind] * linear + 4 * sum(own.numel() for own in others)


def _replace_linears(
    model: nn.Module, make: Callable[[nn.Module, str, nn.Linear], nn.Module]
) -> None:
    # Backwards: the output layer is the largest, and its copies should come while memory is empty.
    for name in reversed([name for name, _ in model.named_children()]):
        child = model.get_submodule(name)
        if type(child) is nn.Linear:
            setattr(model, name, make(model, name, child))
        else:
            _replace_linears(child, make)


def _in_8_bits(owner: nn.Module, name: str, linear: nn.Linear) -> nn.Module:
    weight = linear.weight.detach().float()
    if linear.weight.dtype != torch.float32:
        _page_out(linear.weight)
    if name in _AFTER_ACTIVATION and any(type(child) is nn.ReLU for child in owner.children()):
        return Int8AfterRelu(weight, linear.bias)
    return (Int8Head if name in _HEADS else Int8Linear)(weight, linear.bias)


def _page_out(weight: Tensor) -> None:
    """Weights are mapped from their file, and Linux would keep each page that was read.

    This is only a hint: the values stay, and are read again if they are needed.
    """
    if sys.platform == "linux":
        into_page = weight.data_ptr() % mmap.PAGESIZE
        start, size = weight.data_ptr() - into_page, weight.nbytes + into_page
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), _MADV_PAGEOUT)


def _widen_the_rest(model: Any) -> None:
    """But for the table of tokens, of which only the rows that are looked up are read."""
    table = model.get_input_embeddings() if hasattr(model, "get_input_embeddings") else None
    if table is None or table.weight.dtype == torch.float32:
        model.float()
        return
    stored = table.weight.data
    del table.weight
    model.float()
    table.register_buffer("weight", stored)  # or transformers would take its dtype for the model's
    table.register_forward_hook(lambda _table, _ids, rows: rows.float())


class PackedLinear(nn.Module):
    """Float32 products through oneDNN, with the weights laid out once instead of at each call."""

    weight = None  # T5 looks at this to choose a dtype

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


class WidenedLinear(nn.Module):
    """Float32 products with weights that stay in half precision between calls."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.stored, self.bias = linear.weight.detach(), linear.bias

    @property
    def weight(self) -> Tensor:
        return self.stored.float()

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.weight, self.bias)
