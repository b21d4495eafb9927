"""How long a light command takes from start to end, against another checkout of this code.

python -m benchmarks.startup CHECKOUT
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import timed

HERE = Path(__file__).resolve().parent.parent
COMMANDS = (["runs"], ["inspect", str(HERE / "data" / "example.tsv"), "--pair", "en-de"])
ROUNDS = 11


def seconds(checkout: Path, command: list[str], workspace: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout), "S3E_HOME": workspace}
    words = [sys.executable, "-m", "s3e_core.cli", *command]
    run = partial(subprocess.run, words, cwd=checkout, env=environment, capture_output=True)
    return timed(lambda: run().check_returncode())[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    sides = (HERE, parser.parse_args().checkout.resolve())
    with tempfile.TemporaryDirectory() as workspace:
        for command in COMMANDS:
            # By turns, so that the machine's load falls on both alike.
            rounds = [[seconds(side, command, workspace) for side in sides] for _ in range(ROUNDS)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            print(f"{command[0]}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.2f} times")


if __name__ == "__main__":
    main()
