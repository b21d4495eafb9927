import math
import multiprocessing
import os
import random
import signal
import threading
import time

import numpy as np
import pytest
from support import assert_agree

import s3e_core
from s3e_core import cli
from s3e_core.pipeline import xmi
from s3e_core.store.writer import Writer

KILLS = int(os.environ.get("S3E_TEST_KILLS", 2))
FRESH = multiprocessing.get_context("forkserver")
FRESH.set_forkserver_preload(["s3e_core.models.proof", "s3e_core.pipeline.scoring"])


def run_until_killed(arguments, share):
    """It dies that share of a chunk's time after its second part, and before its fourth."""
    add, times = Writer.add, []

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def counting(*args, **options):
        if len(times) == 3:
            die()
        add(*args, **options)
        times.append(time.monotonic())
        if len(times) == 2:
            threading.Timer(share * (times[1] - times[0]), die).start()

    Writer.add, xmi._TERMS_A_CHUNK = counting, 64
    cli.main(arguments)


def sentences(count, seed):
    rng = random.Random(seed)
    return [
        " ".join("".join(rng.choices("aehnrst", k=3)) for _ in range(rng.randint(2, 4)))
        for _ in range(count)
    ]


@pytest.fixture
def killed_and_whole(s3e, home, tmp_path):
    """Runs a command through SIGKILLs, and again in peace with another cache."""

    def parts():
        return {p.name: p.stat().st_mtime_ns for p in home.glob("runs/run/parts/[0-9]*")}

    def run(*arguments, quick_parts=0):
        arguments = [*map(str, arguments), "--name", "run", "--precision", "exact"]
        rng = random.Random(0)
        for _ in range(KILLS):
            kept = parts()
            killed = [*arguments, "--workspace", str(home)], rng.random()
            (process := FRESH.Process(target=run_until_killed, args=killed)).start()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            assert kept.items() <= parts().items()
        kept = dict(sorted(parts().items())[quick_parts:])  # those are replaced
        for workspace in (home, tmp_path / "whole"):
            assert s3e(*arguments, "--workspace", workspace).status == 0
        assert kept.items() < parts().items()  # no stored chunk was done twice
        return home / "runs" / "run", tmp_path / "whole" / "runs" / "run"

    return run


@pytest.mark.slow
def test_scoring_survives_being_killed(killed_and_whole, tiny, write):
    file = write("in.txt", sentences(24 * KILLS, 0))
    options = ["--model", tiny("t5"), "--similarity", "chrf", "--max-length", 10]
    quick = 2 * math.ceil(24 * KILLS / 64)  # with those of the first round
    folders = killed_and_whole("score", file, "--pair", "en-de", *options, quick_parts=quick)
    assert_agree(*map(s3e_core.open_run, folders))


@pytest.mark.slow
def test_xmi_survives_being_killed(killed_and_whole, tiny, write):
    files = [
        f"{code}={write(f'set.{code}', sentences(16 * KILLS + 8, code))}"
        for code in ("en", "de", "fr", "ro")
    ]
    killed, whole = map(s3e_core.open_xmi, killed_and_whole("xmi", *files, "--model", tiny("flan")))
    for pair in whole.run.directions:
        found, expected = (result.run.sentences(*pair)["xmi"] for result in (killed, whole))
        np.testing.assert_allclose(found, expected, atol=1e-3)
