"""Linear layers in 8 bits. A row's result, to its last bit, depends on no other row.

That matters because rounding magnifies: the least difference moves some input by a whole level,
the next layers move more, and in the end a draw takes another token.
"""

import numpy as np
import torch
from torch import Tensor, nn

from s3e_core.runtime.kernels import LARGEST_WEIGHT, ZERO, product

_SPARSE = 0.12  # with more of a row's inputs above 0, the dense product is quicker


class Int8Linear(nn.Module):
    """One scale for each output channel, and one for each row of input.

    PyTorch's own dynamic quantisation shares one scale over the batch, and a few tokens'
    huge activations then wipe out all the others'.
    """

    weight = None  # T5 looks at this to choose a dtype

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-12) / LARGEST_WEIGHT
        # In blocks, or a second copy of a large layer would be held.
        blocks = zip(weight.split(4096), scales[:, None].split(4096), strict=True)
        levels = torch.cat([(rows / scale).round_().to(torch.int8) for rows, scale in blocks])
        self.product, self.bias = product(levels, scales), bias
        # A layer that narrows follows an activation, whose values lie to one side of 0.
        narrows = weight.shape[0] < weight.shape[1]
        self.sums = levels.sum(1, dtype=torch.float32) * scales if narrows else None

    def forward(self, x: Tensor) -> Tensor:
        return self._rows(x.reshape(-1, x.shape[-1])).view(*x.shape[:-1], -1)

    def _rows(self, x: Tensor) -> Tensor:
        return self._dense(x, self.bias)

    def _dense(self, x: Tensor, bias: Tensor | None) -> Tensor:
        low, high = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
        middle = torch.zeros_like(low) if self.sums is None else (low + high) / 2
        step = torch.maximum(high - middle, middle - low).clamp_(min=1e-12) / 127
        levels = torch.mul(x, step.reciprocal()).add_(ZERO + 0.5 - middle / step)
        with np.errstate(invalid="ignore"):  # a NaN comes back through `step`
            y = self.product(torch.from_numpy(levels.numpy().astype(np.uint8)))  # NumPy is quicker
        y = y.mul_(step) if bias is None else torch.addcmul(bias, y, step, out=y)
        return y if self.sums is None else y.addcmul_(middle, self.sums)


class Int8AfterRelu(Int8Linear):
    """A trained ReLU gives mostly zeros, so this sums only the weights that the others meet."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight, bias)
        self.by_input = torch.ops.quantized.embedding_bag_byte_prepack(weight.T.contiguous())

    def _rows(self, x: Tensor) -> Tensor:
        values, width = x.reshape(-1).numpy(), x.shape[1]
        active = np.flatnonzero(values != 0)
        counts = np.diff(np.searchsorted(active, np.arange(len(x) + 1) * width))
        is_sparse = counts <= _SPARSE * width
        active, counts = active[np.repeat(is_sparse, counts)], np.where(is_sparse, counts, 0)
        y = torch.ops.quantized.embedding_bag_byte_rowwise_offsets(
            self.by_input,
            torch.from_numpy(active % width),
            torch.from_numpy(np.cumsum(counts) - counts),
            per_sample_weights=torch.from_numpy(values[active]),
        )
        if len(dense := torch.from_numpy(np.flatnonzero(~is_sparse))):
            y[dense] = self._dense(x[dense], None)
        return y if self.bias is None else y.add_(self.bias)


class Int8Head(Int8Linear):
    """The output layer, with its columns centred and brought to one scale.

    Some columns hardly vary over the vocabulary, yet meet huge activations. Rounded as they
    stand, they cause nine tenths of t5-small's error.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        mean = weight.mean(dim=0)
        centred = weight - mean
        # Not std(): it gives a constant column 0, and the mean's rounding error would explode.
        scale = (centred.norm(dim=0) / len(centred) ** 0.5).clamp(min=1e-12)
        super().__init__(centred.div_(scale), bias)
        self.mean, self.scale = mean, scale

    def _rows(self, x: Tensor) -> Tensor:
        # Softmax ignores the mean's share, but some models cap their logits first.
        y = self._dense(x * self.scale, (x * self.mean).sum(-1, keepdim=True))
        return y if self.bias is None else y.add_(self.bias)
