"""Products of 8-bit matrices, by whichever of PyTorch's kernels is quickest on this machine.

They all sum the same whole numbers, so the choice changes the time and never a result.
"""

import hashlib
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import torch
from platformdirs import user_cache_path
from torch import Tensor

ZERO = 128  # the level of an input that stands for 0
# Without VNNI, pairs of products are summed in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 63

# Levels, uint8 of shape (rows, inputs), to ((levels - ZERO) @ weights.T) * scales in float32.
Product = Callable[[Tensor], Tensor]
Kernel = Callable[[Tensor, Tensor], Product]  # of int8 weights (outputs, inputs) and their scales

_ROWS = (200, 260, 330)  # they change at each step, and some kernels plan anew for every shape
_MOST_TIMED = 4096  # outputs; a vocabulary would take seconds
_HOPELESS = 10  # times the quickest's time on a few rows


def _onednn(weights: Tensor, scales: Tensor) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weights, [_ROWS[1], weights.shape[1]])
    zeros = torch.zeros(len(scales), dtype=torch.long)
    return lambda levels: torch.ops.onednn.qlinear_pointwise(
        levels, 1.0, ZERO, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


def _int_mm(weights: Tensor, scales: Tensor) -> Product:
    return lambda levels: torch._int_mm((levels ^ ZERO).view(torch.int8), weights.T) * scales


def _float(weights: Tensor, scales: Tensor) -> Product:
    return lambda levels: (levels.float().sub_(ZERO) @ weights.float().T).mul_(scales)


KERNELS: dict[str, Kernel] = {"onednn": _onednn, "int_mm": _int_mm, "float": _float}


def product(weights: Tensor, scales: Tensor) -> Product:
    outputs, inputs = weights.shape
    return KERNELS[quickest(min(outputs, _MOST_TIMED), inputs)](weights, scales)


@cache
def quickest(outputs: int, inputs: int) -> str:
    """The kernel for weights of this shape. It is timed once, and kept in the user's cache."""
    machine = repr([torch.cpu.get_capabilities(), torch.__version__]).encode()
    folder = user_cache_path("s3e") / "kernels" / hashlib.sha256(machine).hexdigest()[:16]
    kept = folder / f"{outputs}x{inputs}"
    with suppress(OSError):
        if (name := kept.read_text("latin-1")) in KERNELS:
            return name
    seconds = timings(outputs, inputs)
    name = min(seconds, key=seconds.__getitem__)
    with suppress(OSError):  # then the next job times it again
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(name)
    return name


@torch.inference_mode()
def timings(outputs: int, inputs: int) -> dict[str, float]:
    """Seconds a row, for each kernel that works here, is right, and is not hopeless."""
    random = torch.Generator().manual_seed(0)
    size, bounds = (outputs, inputs), (-LARGEST_WEIGHT, LARGEST_WEIGHT + 1)
    weights = torch.randint(*bounds, size, dtype=torch.int8, generator=random)
    levels = torch.randint(1, 256, (max(_ROWS), inputs), dtype=torch.uint8, generator=random)
    scales = torch.rand(outputs, generator=random)
    expected, right = _float(weights, scales)(levels[:16]), {}
    for name, kernel in KERNELS.items():
        with suppress(AttributeError, RuntimeError):  # not in this PyTorch, or on this processor
            if torch.equal((multiply := kernel(weights, scales))(levels[:16]), expected):
                right[name] = multiply
    first = {name: _seconds(multiply, levels, (16, 16)) for name, multiply in right.items()}
    hopeful = [name for name in right if first[name] <= _HOPELESS * min(first.values())]
    return {name: _seconds(right[name], levels, _ROWS) for name in hopeful}


def _seconds(multiply: Product, levels: Tensor, counts: tuple[int, ...]) -> float:
    """For a row, in the best of the tries: other work only ever adds time."""
    best = math.inf
    for rows in counts:
        began = time.perf_counter()
        multiply(levels[:rows])
        best = min(best, (time.perf_counter() - began) / rows)
    return best
