"""Timing, and saying on what."""

import argparse
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from s3e_core.pipeline.hardware import tune_process

Result = TypeVar("Result")
MODEL = "google-t5/t5-small"
_HAS_ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"


def arguments(description: str | None, segments: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("file", help="an English-German test set, such as MLQE-PE en-de dev")
    parser.add_argument("--segments", type=int, default=segments)
    return parser


def start() -> None:
    """Set the process up as `s3e` does, for both sides of a comparison, and name the hardware."""
    tune_process()
    import torch

    processor = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    kernels = torch.backends.cpu.get_cpu_capability()
    print(f"{processor} ({kernels}), {torch.get_num_threads()} threads, torch {torch.__version__}")


def _processor_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """With one thread it is processor time, which other work on the machine disturbs less."""
    clock = _processor_time if _HAS_ONE_THREAD else time.perf_counter
    began = clock()
    result = work()
    return clock() - began, result


def thrice(work: Callable[[], Result]) -> tuple[float, Result]:
    """The middle one of three timings, for work so short that the machine's noise would show."""
    return sorted((timed(work) for _ in range(3)), key=lambda timing: timing[0])[1]


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, and {self.peak_megabytes:,.0f} MB at the peak"


def run_module(*arguments: str, checkout: str | None = None) -> Cost:
    """What `python -m` costs in a process of its own, on Linux."""
    process = subprocess.Popen([sys.executable, "-m", *arguments], cwd=checkout)
    seconds, (_, status, usage) = timed(lambda: os.wait4(process.pid, 0))
    assert status == 0
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def report(seconds: dict[str, float], units: int, ratios: list[tuple[str, str]]) -> None:
    for name, total in seconds.items():
        print(f"{name:32} {total / units:9.4f} s each")
    for ours, theirs in ratios:
        if theirs in seconds:
            print(f"{ours} is {seconds[theirs] / seconds[ours]:.2f} times as fast as {theirs}")
