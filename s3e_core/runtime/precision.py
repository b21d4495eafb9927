"""The arithmetic behind `--precision`: which kernels multiply a model's matrices."""

import ctypes
import mmap
import sys
import warnings
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_HEADS = ("lm_head", "output_projection")  # transformers' names for the layer that gives logits
_AFTER_ACTIVATION = ("wo", "fc2")  # and for the second layer of a feed-forward block
_SPARSE = 0.12  # with more of its inputs above 0, the dense product is quicker
_MADV_PAGEOUT = 21
_LINEAR_BYTES = {"int8": 1, "widened": 2}  # a weight; other layers are then in float32


def arithmetic(precision: str, device: torch.device) -> str:
    """`float32`, `bfloat16` or `int8`."""
    if precision == "fast":
        if device.type == "cuda" and _has_bfloat16(device):
            return "bfloat16"
        if _is_x86(device) and _has_int8():
            return "int8"
    return "float32"


def precision_notes(precision: str, device: torch.device) -> list[str]:
    if precision != "fast" or not _is_x86(device) or _has_int8():
        return []
    return [
        f"PyTorch {torch.__version__} lacks the 8-bit products of fast precision, so the models "
        "run in float32, which takes more time and memory."
    ]


def _has_bfloat16(device: torch.device) -> bool:
    with torch.cuda.device(device):  # PyTorch asks the current GPU
        return torch.cuda.is_bf16_supported(including_emulation=False)


@cache
def _has_int8() -> bool:
    """Quantised tensors are deprecated, so each operator that we need is tried once."""
    try:
        with torch.random.fork_rng([]), torch.inference_mode():
            layer = Int8AfterRelu(nn.Linear(16, 16, device="cpu", dtype=torch.float32))
            for inputs in (torch.ones(1, 16), torch.eye(1, 16)):  # dense, then sparse
                layer(inputs)
        return "fbgemm" in torch.backends.quantized.supported_engines
    except (AttributeError, RuntimeError):
        return False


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
        _replace_linears(model.eval().requires_grad_(False), Int8Linear)
        _widen_the_rest(model)
        return
    place(model, precision, device)
    if _is_x86(device) and torch.backends.mkldnn.is_available():
        _replace_linears(model, PackedLinear)


def widen_as_used(model: nn.Module, device: torch.device) -> None:
    """Give a model in half precision the arithmetic of float32, in half the memory of a copy."""
    _replace_linears(model.eval().requires_grad_(False).to(device), WidenedLinear)
    _widen_the_rest(model)


def weight_bytes(model: nn.Module, kind: str) -> int:
    """What the weights take in this `arithmetic`, or "widened". The model may be an empty one."""
    if kind not in _LINEAR_BYTES:
        return sum(own.numel() for own in model.parameters()) * getattr(torch, kind).itemsize
    linear = sum(m.weight.numel() for m in model.modules() if type(m) is nn.Linear)
    others = {p for m in model.modules() if type(m) is not nn.Linear for p in m.parameters(False)}
    return _LINEAR_BYTES[kind] * linear + 4 * sum(own.numel() for own in others)


def _replace_linears(model: nn.Module, kind: type[nn.Module]) -> None:
    # Backwards: the output layer is the largest, and its copies should come while memory is empty.
    for name in reversed([name for name, _ in model.named_children()]):
        child = model.get_submodule(name)
        if type(child) is nn.Linear:
            chosen = _int8_kind(model, name) if kind is Int8Linear else kind
            setattr(model, name, chosen(child))
        else:
            _replace_linears(child, kind)


def _in_float32(linear: nn.Linear) -> Tensor:
    weight = linear.weight.detach().float()
    if linear.weight.dtype != torch.float32:
        _page_out(linear.weight)
    return weight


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


def _int8_kind(owner: nn.Module, name: str) -> type[nn.Module]:
    if name in _AFTER_ACTIVATION and any(type(child) is nn.ReLU for child in owner.children()):
        return Int8AfterRelu
    return Int8Head if name in _HEADS else Int8Linear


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


class Int8Linear(nn.Module):
    """8-bit products, with one scale for each output channel and one for each row of input.

    PyTorch's own dynamic quantisation shares one scale over the batch, and a few tokens'
    huge activations then wipe out all the others'.
    """

    weight = None

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = _pack_int8(_in_float32(linear)), linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return _int8_product(x, self.packed, self.bias)


class Int8AfterRelu(Int8Linear):
    """A trained ReLU gives mostly zeros, so this sums only the weights that the others meet."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        by_input = _in_float32(linear).T.contiguous()
        self.by_input = torch.ops.quantized.embedding_bag_byte_prepack(by_input)

    def forward(self, x: Tensor) -> Tensor:
        values, width = x.reshape(-1).numpy(), x.shape[-1]
        is_active = values != 0
        if np.count_nonzero(is_active) > _SPARSE * len(values):
            return super().forward(x)
        active = np.flatnonzero(is_active)
        starts = np.searchsorted(active, np.arange(0, len(values), width))
        y = torch.ops.quantized.embedding_bag_byte_rowwise_offsets(
            self.by_input,
            torch.from_numpy(active % width),
            torch.from_numpy(starts),
            per_sample_weights=torch.from_numpy(values[active]),
        ).view(*x.shape[:-1], -1)
        return y if self.bias is None else y.add_(self.bias)


class Int8Head(nn.Module):
    """The output layer in 8 bits, with its columns centred and brought to one scale.

    Some columns hardly vary over the vocabulary, yet meet huge activations. Rounded as they
    stand, they cause nine tenths of t5-small's error.
    """

    weight = None

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = _in_float32(linear)
        self.mean = weight.mean(dim=0)
        centred = weight - self.mean
        # Not std(): it gives a constant column 0, and the mean's rounding error would explode.
        self.scale = (centred.norm(dim=0) / len(centred) ** 0.5).clamp(min=1e-12)
        self.packed, self.bias = _pack_int8(centred.div_(self.scale)), linear.bias

    def forward(self, x: Tensor) -> Tensor:
        # Softmax ignores the mean's share, but some models cap their logits first.
        y = _int8_product(x * self.scale, self.packed, x @ self.mean[:, None])
        return y if self.bias is None else y.add_(self.bias)


def _pack_int8(weight: Tensor) -> torch.ScriptObject:
    # Without VNNI, pairs of products are summed in 16 bits: 7-bit weights can't overflow.
    scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-12).double() / 63
    with warnings.catch_warnings(action="ignore"):  # quantised tensors are deprecated
        zeros = torch.zeros(len(scales), dtype=torch.long)
        quantised = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        return torch.ops.quantized.linear_prepack(quantised, None)


def _int8_product(x: Tensor, packed: torch.ScriptObject, bias: Tensor | None) -> Tensor:
    scale = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True))
    scale.clamp_(min=1e-12)
    y = torch.ops.quantized.linear_dynamic(x / scale, packed, False)
    return y.mul_(scale) if bias is None else torch.addcmul(bias, y, scale, out=y)
