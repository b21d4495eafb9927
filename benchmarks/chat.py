"""A chat translator's peak memory, in a whole job in fast precision."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import harness

ROW = "source\ttranslation\nThey need a new plant.\tIls ont besoin d'une nouvelle usine.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    args = parser.parse_args()
    harness.start()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "one.tsv")).write_text(ROW)
        where = ["--pair", "en-fr", "--name", "one", "--workspace", folder, "--device", "cpu"]
        print(harness.run_module("s3e_core.cli", "score", str(path), "--model", args.model, *where))


if __name__ == "__main__":
    main()
