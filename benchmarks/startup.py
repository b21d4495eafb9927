"""How long a light command takes from start to end, against another checkout's `runs`.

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
FILE = [str(HERE / "data" / "example.tsv"), "--pair", "en-de"]
COMMANDS = (["runs"], ["inspect", *FILE], ["lint", *FILE])
ROUNDS = 11


def seconds(checkout: Path, command: list[str], workspace: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout), "S3E_HOME": workspace}
    words = [sys.executable, "-m", "s3e_core.cli", *command]
    run = partial(subprocess.run, words, cwd=checkout, env=environment, capture_output=True)
    return timed(lambda: run().check_returncode())[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--meanings", metavar="RUN", help="time that instead, on a run's folder")
    args = parser.parse_args()
    other = args.checkout.resolve()
    if args.meanings:
        run = Path(args.meanings).resolve()
        command, home = ["meanings", run.name], str(run.parent.parent)
        ours, theirs = (seconds(side, command, home) for side in (HERE, other))
        print(f"meanings: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.2f} times")
        return
    timings = [(other, ["runs"]), *((HERE, command) for command in COMMANDS)]
    with tempfile.TemporaryDirectory() as workspace:
        # By turns, so that the machine's load falls on all alike.
        rounds = [[seconds(*timing, workspace) for timing in timings] for _ in range(ROUNDS)]
    theirs, *medians = map(statistics.median, zip(*rounds, strict=True))
    for command, ours in zip(COMMANDS, medians, strict=True):
        print(f"{command[0]}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.2f} times")


if __name__ == "__main__":
    main()
