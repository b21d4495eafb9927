"""The dashboard's processes for slow work."""

import os
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from s3e_core.dashboard import workers


@pytest.mark.slow
def test_a_process_is_kept_until_it_dies_and_then_replaced(monkeypatch):
    monkeypatch.setattr(workers, "_executors", {})

    def pid(die):
        return os._exit(1) if die else os.getpid()

    first = workers.submit(pid, False).result()
    assert workers.submit(pid, False).result() == first != os.getpid()
    with pytest.raises(BrokenExecutor):
        workers.submit(pid, True).result()
    second = workers.submit(pid, False).result()
    workers.stop()
    assert second != first
    assert not psutil.pid_exists(second)
