import math
import os
import random
import subprocess
import sys
import time

import numpy as np
import pytest
from support import assert_agree, wait_for

import s3e_core

KILLS = int(os.environ.get("S3E_TEST_KILLS", 2))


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
            with subprocess.Popen([sys.executable, "-m", "s3e_core.cli", *arguments]) as process:
                wait_for(lambda kept=kept: len(parts()) > len(kept))
                began = time.monotonic()
                wait_for(lambda kept=kept: len(parts()) > len(kept) + 1)
                time.sleep(rng.random() * (time.monotonic() - began))  # anywhere in a chunk
                process.kill()
            assert process.returncode != 0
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
        f"{code}={write(f'set.{code}', sentences(128 * KILLS + 64, code))}"
        for code in ("en", "de", "fr", "ro")
    ]
    killed, whole = map(s3e_core.open_xmi, killed_and_whole("xmi", *files, "--model", tiny("flan")))
    for pair in whole.run.directions:
        found, expected = (result.run.sentences(*pair)["xmi"] for result in (killed, whole))
        np.testing.assert_allclose(found, expected, atol=1e-3)
