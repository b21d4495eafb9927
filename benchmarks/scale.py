"""Time, disk and peak memory of scoring made-up rows, at two sizes. The runs stay, for `pages`."""

import argparse
import json
import random
import tempfile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from benchmarks.harness import run_module
from s3e_core.config import limits
from s3e_core.store.workspace import Workspace

_WORDS = "rot blau Haus Baum geht steht schnell leise Hund Katze Weg Berg".split()
_NAMES = [f"{first}{last}" for first in "BDFHKLMNRSTW" for last in ("ergen", "olm", "auen", "itz")]
_SYSTEMS = 4


def _row(number: int, draws: int) -> dict[str, Any]:
    rng = random.Random(number)
    noise, base = rng.uniform(0.02, 0.3), rng.choices(_WORDS, k=8)
    texts = (
        " ".join(rng.choice(_WORDS) if rng.random() < noise else w for w in base)
        for _ in range(draws)
    )
    row: dict[str, Any] = {
        "source": f"Sentence {number} " + " ".join(base),
        "hypothesis": f"Satz {number} " + " ".join(base),
        "quality": rng.gauss(-noise, 0.1),
    }
    if not draws:
        return row
    return row | {
        "hypothesis_logprob": -rng.uniform(5, 15),
        "samples": [{"text": text, "logprob": -rng.uniform(5, 15)} for text in texts],
    }


def _rich_row(number: int, draws: int) -> dict[str, Any]:
    """One of several systems' translations of a source, with a reference and a name."""
    row, rng = _row(number // _SYSTEMS, draws), random.Random(number // _SYSTEMS)
    name = rng.choice(_NAMES)

    def named(text: str) -> str:
        return f"{text} in {name if rng.random() < 0.8 else rng.choice(_NAMES)}"

    for sample in row["samples"]:
        sample["text"] = named(sample["text"])
    rng.seed(number)
    return row | {
        "system": f"engine {number % _SYSTEMS}",
        "source": f"{row['source']} in {name}",
        "reference": f"{row['hypothesis']} in {name}",
        "hypothesis": named(f"{row['hypothesis']} {rng.choice(_WORDS)}"),
        "quality": rng.gauss(row["quality"], 0.1),
    }


def _tagger(folder: Path) -> str:
    """A spaCy pipeline that knows the made-up names."""
    import spacy

    tagger = spacy.blank("de")
    ruler: Any = tagger.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "LOC", "pattern": name} for name in _NAMES])
    tagger.to_disk(folder)
    return str(folder)


def _measure(size: int, model: str | None, draws: int, rich: bool) -> dict[str, float]:
    name = f"{'tiny' if model else 'rich' if rich else 'scale'}-{size}"
    row = _rich_row if rich else _row
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "draws.jsonl")
        with file.open("w") as lines:
            lines.writelines(json.dumps(row(number, draws)) + "\n" for number in range(size))
        options = ["--name", name, "--pair", "en-de", "--similarity", "chrf" + ",entities" * rich]
        options += ["--model", model, "--max-length", "12"] if model else []
        if rich:
            options += ["--ner", _tagger(Path(folder, "tagger"))]
        cost = run_module("s3e_core.cli", "score", str(file), *options)
    disk = sum(path.stat().st_size for path in Workspace.at().run_path(name).rglob("*"))
    return {"seconds": cost.seconds, "disk MB": disk / 1e6, "peak MB": cost.peak_megabytes}


def _largest() -> None:
    """One source with the most draws allowed, of 400 words each, under the default similarities."""
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices(ascii_lowercase, k=rng.randint(3, 9))) for _ in range(5000)]
    source, hypothesis, *drawn = (
        " ".join(rng.choices(vocabulary, k=400)) for _ in range(limits.DRAWS + 2)
    )
    samples = [{"text": text, "logprob": -900} for text in drawn]
    row = {"source": source, "hypothesis": hypothesis, "samples": samples}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "draws.jsonl")).write_text(json.dumps(row))
        options = ["--name", "largest", "--pair", "en-de", "--workspace", folder]
        print(run_module("s3e_core.cli", "score", str(file), *options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--model", help="draw from this tiny model; else the file brings draws")
    parser.add_argument("--draws", type=int, default=128, help="that each row of the file brings")
    parser.add_argument("--largest", action="store_true", help="one huge segment instead")
    parser.add_argument("--rich", action="store_true", help="with systems, references and names")
    args = parser.parse_args()
    if args.largest:
        _largest()
        return
    draws = 0 if args.model else args.draws
    results = [_measure(size, args.model, draws, args.rich) for size in args.sizes]
    for name in results[0]:
        values = [result[name] for result in results]
        print(
            f"{name:8}", *(f"{value:9.1f}" for value in values), f"  × {values[-1] / values[0]:.2f}"
        )


if __name__ == "__main__":
    main()
