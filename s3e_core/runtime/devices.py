"""Choosing a device, and sizing batches for it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import psutil
import torch

from s3e_core.errors import InputError, ModelError, Option, first_line

Item = TypeVar("Item")
Result = TypeVar("Result")

_HOST_BUDGET = 1600 * 2**20
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The file with the limit, and the line of memory.stat with the use: in cgroup v2, and in v1.
_GROUP_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def pick_device(name: str = "auto") -> torch.device:
    """`auto` is the first GPU that works, or else the processor."""
    if name == "auto":
        return torch.device(next((gpu for gpu in _gpus() if not _fault(gpu)), "cpu"))
    kind, _, index = name.partition(":")
    if kind not in ("cuda", "mps", "cpu") or not (index or "0").isdecimal():
        raise InputError(f"'{name}' is not a known device. Choose auto, cpu, mps, cuda or cuda:N.")
    numbered = f"{kind}:{int(index or 0)}"
    if numbered != "cpu:0" and numbered not in _gpus():
        raise InputError(
            f"PyTorch finds no '{name}' device here. Check the GPU's driver and that your "
            "PyTorch build supports it",
            (", or use ", Option("device", "cpu")),
            ".",
        )
    if kind != "cpu" and (fault := _fault(numbered)):
        raise InputError(
            f"The GPU {numbered} can't be used ({fault}).", (" Use another ", Option("device"), ".")
        )
    return torch.device(name)


def device_notes() -> list[str]:
    """Why `auto` passes over each GPU that it does."""
    chosen = pick_device()
    instead = "the processor does the work, more slowly" if chosen.type == "cpu" else f"{chosen} is"
    return [
        f"The GPU {gpu} can't be used ({_fault(gpu)}), so {instead}."
        for gpu in takewhile(_fault, _gpus())
    ]


def worker_device(name: str, number: int) -> str:
    """Numbered workers take a GPU each. One whose GPU doesn't work chooses as if it were alone."""
    gpus = _gpus() if name in ("auto", "cuda") else []
    own = gpus[number % len(gpus)] if gpus else ""
    return own if own.startswith("cuda") and not _fault(own) else name


def _gpus() -> list[str]:
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return cuda + ["mps:0"] * torch.backends.mps.is_available()


@cache
def _fault(gpu: str) -> str:
    """Why one small product fails there, if it does.

    A GPU is counted even if its driver is too old, its memory is full, or this build of PyTorch
    has no kernels for it.
    """
    try:
        square = torch.ones(64, 64, device=gpu)
        (square @ square).sum().item()
    except Exception as error:  # PyTorch has no one type for these
        return first_line(error)
    return ""


def free_memory(device: torch.device) -> int:
    """Bytes that this process can still take on the device."""
    if device.type == "cuda":
        idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + idle
    memory = psutil.virtual_memory()
    if sys.platform == "darwin":  # it makes room as it is asked for, by compressing and swapping
        return memory.total
    return min([memory.available + psutil.swap_memory().free, *_room_in_control_groups()])


def _room_in_control_groups() -> Iterator[int]:
    """Bytes left under each limit that a container or a scheduler has set, on Linux.

    Pages of files don't count as used, since the kernel drops them before it ends a process.
    """
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in _GROUP_FILES:
            continue
        limit_file, used = _GROUP_FILES[controller]
        own = Path(group.lstrip("/"))
        for folder in (_GROUPS / controller / path for path in (own, *own.parents)):
            with suppress(OSError, ValueError, KeyError):  # no such group here, or no limit
                usage = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield int((folder / limit_file).read_text()) - int(usage[used])


def memory_budget(device: torch.device) -> int:
    """Bytes that one batch may take, beside the weights."""
    half = free_memory(device) // 2
    return half if device.type == "cuda" else min(half, _HOST_BUDGET)


def token_budget(device: torch.device) -> int:
    """Tokens in one pass over whole texts. A processor is fastest while they fit its cache."""
    return 16_384 if device.type == "cuda" else 768


def in_batches(
    items: Sequence[Item],
    work: Callable[[list[Item]], Sequence[Result]],
    *,
    cost: Callable[[Item], float],
    budget: float,
) -> list[Result]:
    """Run `work` on batches of items of like cost, and return results in the items' order.

    A batch costs its size times its dearest item, as padding does. When memory runs out,
    the budget is halved and the work goes on.
    """
    costs = [cost(item) for item in items]
    waiting = sorted(range(len(items)), key=lambda index: -costs[index])
    results: dict[int, Result] = {}
    while waiting:
        batch = waiting[: max(1, int(budget // max(costs[waiting[0]], 1)))]
        try:
            with _changing_shapes():
                results.update(zip(batch, work([items[index] for index in batch]), strict=True))
        except (RuntimeError, MemoryError) as error:
            if not _out_of_memory(error):
                raise
            if len(batch) == 1:
                raise ModelError(
                    "Memory ran out on a single segment. Use fewer draws or a smaller model",
                    (", or another ", Option("device")),
                    "; finished work is kept.",
                ) from error
            budget = costs[batch[0]] * len(batch) / 2
        else:
            waiting = waiting[len(batch) :]
    return [results[index] for index in range(len(items))]


@contextmanager
def _changing_shapes() -> Iterator[None]:
    """Run one batch, whose tensors have other shapes at each step.

    cuDNN's attention would plan afresh for every shape, and MPS would keep a graph for each.
    """
    before = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(before)
        if torch.backends.mps.is_available():
            torch.mps.empty_cache()


def _out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception type for it; the CPU and MPS allocators raise RuntimeError.
    signs = ("can't allocate memory", "not enough memory", "out of memory")  # Unix, Windows, MPS
    typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return typed or any(sign in str(error) for sign in signs)


def row_blocks(matrix: torch.Tensor) -> Iterator[torch.Tensor]:
    """Float32 blocks of rows, small enough on a processor for several passes to stay in cache."""
    elements = 2**18 if matrix.device.type == "cpu" else 2**27
    for block in matrix.split(max(1, elements // matrix.shape[-1])):
        yield block.float()
