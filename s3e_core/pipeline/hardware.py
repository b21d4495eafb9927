"""Where a job runs."""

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

    def notes(self, precision: str | None = None) -> list[str]:
        """`precision` is that of the job's models, if any runs here."""
        if self.cluster or (self.device != "auto" and precision != "fast"):
            return []
        from s3e_core.runtime.devices import device_notes, pick_device
        from s3e_core.runtime.precision import precision_notes

        passed_over = device_notes() if self.device == "auto" else []
        return passed_over + precision_notes(precision or "exact", pick_device(self.device))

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
    # Each step allocates large tensors afresh, and huge pages spare most of their page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
