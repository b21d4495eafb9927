"""The S3E paper's Tables 2 and 3, on MLQE-PE's Romanian-English sets (Fomicheva et al., 2022).

Both tables use the first segments whose post-edit names a person, a place or an organisation, so
they share their draws. α is tuned on dev, and the figures are from test20.

    python -m benchmarks.paper 3 MLQE_FOLDER/ro-en --rounding 0.03    # half an hour, one AVX2 core
    python -m benchmarks.paper 2 MLQE_FOLDER/ro-en --rounding 0.03 --test 200 --embedders ID ID ID

The post-edit is the reference, and flan-t5-base translates greedily. `--rounding` keeps fast
precision, which is off by 2.4% a token here: a user's job would take exact precision.

In Table 3, α is tuned to 2.75 for embeddings and 3.5 for entities, and the tagger's raw output
moves no figure by 0.01. In Table 2, α is 6 to 6.25, and tuned SSS leads total surprisal by 0.017
[−0.007, 0.041] with MiniLM, 0.006 [−0.016, 0.028] with all-mpnet-base-v2, and 0.025 [−0.003, 0.053]
with the paper's multilingual mpnet.
"""

import argparse
import csv
import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import s3e_core
from benchmarks import harness
from s3e_core.analysis.correlation import gain
from s3e_core.analysis.evaluation import Evaluation, evaluate
from s3e_core.config.settings import DEFAULT_EMBEDDER
from s3e_core.similarity.entities import ENGLISH, load_tagger, resolve_tagger
from s3e_core.store.run import Run

MOST = {"dev": 100, "test20": 400}


def with_names(data: Path, split: str, kept: Path) -> pd.DataFrame:
    """Tagging takes a minute, so the choice is kept in a file."""
    if not (path := kept / f"{split}-named.parquet").exists():
        rated = pd.read_csv(next(data.glob(f"{split}.*.tsv")), sep="\t", quoting=csv.QUOTE_NONE)
        roles = {"index": "id", "original": "source", "translation": "hypothesis"}
        table = rated[[*roles]].astype(str).rename(columns=roles)
        table["quality"] = rated["z_mean"]
        table["reference"] = (data / "post-editing" / f"{split}.pe").read_text().splitlines()
        tagger = load_tagger(resolve_tagger(ENGLISH), "en", "fast", "cpu")
        found = tagger.tag(list(table["reference"]))
        is_named = [any(entity.label != "MISC" for entity in entities) for entities in found]
        table[is_named].head(MOST[split]).to_parquet(path)
    return pd.read_parquet(path)


def evaluated(
    args: argparse.Namespace, tag: str, columns: list[str], against: str, **settings: Any
) -> Evaluation:
    runs: list[Run] = [
        s3e_core.score(
            with_names(args.data, split, args.keep)[["id", "source", *columns]].head(size),
            name=f"{Path(args.model).name[:12]}-{tag}-{split}-{size}",
            pair="ro-en",
            model=args.model,
            samples=args.samples,
            judge="none",
            keep_paragraphs=True,
            progress=lambda step: print(step, file=sys.stderr),
            **settings,
        )
        for split, size in (("dev", args.dev), ("test20", args.test))
    ]
    result = evaluate(runs[1], runs[0], against)
    shown = ["measure", "alpha", "spearman", "low", "high", "gain", "gain_low", "gain_high", "n"]
    print(f"\n{tag}: {runs[1].signature}", result.verdict, sep="\n")
    print(result.table[shown].round(3).to_string(index=False), flush=True)
    return result


def table_2(args: argparse.Namespace) -> None:
    """SSS of the rated translation against people's scores, with each embedder."""
    results = {
        name: evaluated(
            args,
            Path(name).name[-16:],
            ["hypothesis", "quality"],
            "quality",
            embedder=name,
            similarities=["embedding"],
        )
        for name in args.embedders
    }
    for (first, one), (second, other) in combinations(results.items(), 2):
        quality = one.target.values
        theirs, ours = one.values["sss_embedding"], other.values["sss_embedding"]
        lead = gain(ours, theirs, quality, np.arange(len(quality)), "spearman")
        print(f"{second} less {first}: {lead.value:.3f}", np.round(lead.interval, 3))


def table_3(args: argparse.Namespace) -> None:
    """S3E against the entity recall of the model's own greedy translation."""
    for names in ("checked", "raw"):
        settings = {"similarities": ["embedding", "entities"], "names": names, "beams": 1}
        evaluated(args, names, ["reference"], "netr", **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("2", "3"))
    parser.add_argument("data", type=Path, help="MLQE-PE's ro-en folder")
    parser.add_argument("--keep", type=Path, default=Path(), help="a folder for the chosen rows")
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("--embedders", nargs="+", default=[DEFAULT_EMBEDDER])
    parser.add_argument("--rounding", type=float, help="allow fast precision this error a token")
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--dev", type=int, default=MOST["dev"])
    parser.add_argument("--test", type=int, default=MOST["test20"])
    args = parser.parse_args()
    harness.start()
    from s3e_core.models import proof

    proof.MOST_ROUNDING = args.rounding or proof.MOST_ROUNDING
    (table_2 if args.table == "2" else table_3)(args)


if __name__ == "__main__":
    main()
