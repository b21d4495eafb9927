"""Where a job runs."""

import atexit
import gc
import os
from dataclasses import dataclass

from s3e_core.errors import InputError, Option


@dataclass(frozen=True, slots=True, kw_only=True)
class Hardware:
    """Where the work runs. It may differ each time a run is resumed."""

    device: str = "auto"
    workers: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and (self.workers < 1 or self.cluster):
            raise InputError(
                "Give ", Option("workers"), " (1 or more) or ", Option("cluster"), ", but not both."
            )

    def notes(self) -> list[str]:
        if self.cluster or self.device != "auto":
            return []
        from s3e_core.runtime.devices import device_notes

        return device_notes()

    def sources_a_chunk(self, samples: int) -> int:
        """Enough to fill a batch, and little enough to lose in a crash."""
        if self.cluster or self.device == "cpu":
            on_gpu = self.device.startswith("cuda")
        else:
            from s3e_core.runtime.devices import pick_device

            on_gpu = pick_device(self.device).type == "cuda"
        return max(1, (8192 if on_gpu else 1024) // max(samples, 16))


def tune_process() -> None:
    """For a process of our own, before PyTorch loads. A program that imports us is left alone."""
    # The collector would go through the libraries many times as they load, and again at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Each step allocates large tensors afresh, and huge pages spare most of their page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
