"""Scoring chunks on Dask workers. Only the client writes the run, so no disk is shared."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from cachetools import LRUCache

from s3e_core.errors import InputError, ModelError, Option, first_line
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import Plan
from s3e_core.pipeline.scorer import Scored, ScoreEach, Scorer
from s3e_core.store.cache import Cache
from s3e_core.store.workspace import Workspace

_CONNECT_SECONDS = 5
# These live in each worker process, which keeps its models from one chunk to the next.
_scorers: LRUCache[str, Scorer] = LRUCache(1)
_one_at_a_time = threading.Lock()


@contextmanager
def on_cluster(plan: Plan, cache: Cache, hardware: Hardware) -> Iterator[ScoreEach]:
    """The workers keep their models from one pass to the next."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            Option("workers"),
            " and ",
            Option("cluster"),
            ' need Dask. Install it with pip install "dask[distributed]".',
        ) from None
    shared = None if hardware.cluster else cache

    def score_each(chunks: Iterator[list[Group]], samples: int) -> Iterator[Scored]:
        jobs = (_Job(chunk, samples, plan, shared, hardware.device) for chunk in chunks)
        return _results(distributed, client, jobs)

    with ExitStack() as stack:
        client = stack.enter_context(_connect(distributed, hardware, stack))
        yield score_each


def _results(distributed: Any, client: Any, jobs: Iterator["_Job"]) -> Iterator[Scored]:
    """In the order in which they finish. Dask gives a dead worker's chunk to another."""
    running = distributed.as_completed(loop=client.loop)

    def top_up() -> None:
        # Two chunks a worker keep all busy, and the client's memory flat.
        room = 2 * max(len(client.nthreads()), 1) - running.count()
        for job in islice(jobs, max(room, 0)):
            running.add(client.submit(job, pure=False))

    top_up()
    for future in running:
        try:
            part = future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise ModelError(
                f"The cluster lost a chunk ({first_line(error)}). Check the workers' logs and "
                "memory, then run the same command to resume."
            ) from error
        future.release()
        yield part
        top_up()


def _connect(distributed: Any, hardware: Hardware, stack: ExitStack) -> Any:
    if hardware.workers:
        threads = str(max(1, (os.cpu_count() or 1) // hardware.workers))
        cluster = distributed.LocalCluster(
            n_workers=hardware.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            memory_limit=None,
            silence_logs=logging.ERROR,
            env={"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads},
        )
        return distributed.Client(stack.enter_context(cluster), set_as_default=False)
    try:
        return distributed.Client(hardware.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {hardware.cluster}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


class _Job:
    """A callable, so that Dask doesn't search the segments' texts for its own keys."""

    def __init__(
        self, chunk: list[Group], samples: int, plan: Plan, cache: Cache | None, device: str
    ) -> None:
        self.chunk, self.samples = chunk, samples
        self.plan, self.cache, self.device = plan, cache, device

    def __call__(self) -> Scored:
        key = repr((self.plan, self.cache, self.device))
        with _one_at_a_time:
            if key not in _scorers:
                cache = self.cache or Workspace.at().cache
                _scorers[key] = Scorer(self.plan, cache, _own_device(self.device))
            return _scorers[key](self.chunk, self.samples)


def _own_device(device: str) -> str:
    """Local workers are numbered, and take a GPU each."""
    from distributed import get_worker

    from s3e_core.runtime.devices import worker_device

    number = get_worker().name
    return worker_device(device, number) if isinstance(number, int) else device
