"""Whether context picks the right translation, and how often the reason for it is right.

Scores DiscEvalMT's `disambig` rows (Bawden et al., 2018) with `s3e score --samples 0`. The reason's
threshold lies above every right translation of half of the twins, and is reported on the rest.

The manual's figures are with `--judge none`. The right translation has the lower mean surprisal in
70% of the rows. Of the 11 wrong ones that get the reason, 9 get it at the faulty word.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import s3e_core
from s3e_core import cli
from s3e_core.meanings.contrast import shifts
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.review.findings.reasons import AGAINST_BITS
from s3e_core.text.words import words


def segments(file: str) -> pd.DataFrame:
    rows = pd.read_json(file, lines=True, dtype=str).query("type == 'disambig'")
    rows = rows.assign(half=pd.factorize(rows["id"].str[:-1])[0] % 2)
    kept = ["id", "half", "source", "context"]
    sides = (("right", "wrong"), ("wrong", "right"))
    return pd.concat(
        [
            rows[kept].assign(kind=own, translation=rows[own], rival=rows[other])
            for own, other in sides
        ],
        ignore_index=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", help="DiscEvalMT as JSON Lines: id, type, context, source, right, wrong"
    )
    parser.add_argument("--model", default=CHAT_MODEL.id)
    parser.add_argument("--name", default="discevalmt", help="of the run, which resumes")
    args, more = parser.parse_known_args()
    rows = segments(args.file)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "discevalmt.jsonl")
        rows[["source", "context", "translation"]].to_json(path, orient="records", lines=True)
        options = ["--pair", "en-fr", "--samples", "0", "--model", args.model, "--name", args.name]
        assert cli.main(["score", str(path), *options, *more]) == 0
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{peak:.1f} GB at the peak, on Linux")
    run = s3e_core.open_run(args.name)
    table = run.table()
    rows["alone"] = table["surprisal_total"] + table["cxmi"] * np.log(2)
    rows[["total", "mean", "cxmi"]] = table[["surprisal_total", "surprisal_mean", "cxmi"]]
    right, wrong = (rows[rows["kind"] == kind].set_index("id") for kind in ("right", "wrong"))
    for name, sign in (("total", 1), ("mean", 1), ("alone", 1), ("cxmi", -1)):
        wins = sign * right[name] < sign * wrong[name]
        print(f"{name}: the right one wins in {wins.sum()} of {len(wins)} rows, {wins.mean():.1%}")

    worst = {row: shifts(compared.output(row))[0] for row, compared in run.each_compared()}
    rows["against"] = [-worst[row].bits for row in rows.index]
    rows["on_error"] = [worst[row].word not in words(rows["rival"][row]) for row in rows.index]
    fitting = rows.query("half == 0 and kind == 'right'")["against"]
    print(f"Fitted: {np.ceil(10 * fitting.max()) / 10} bits. In use: {AGAINST_BITS}.")
    held = rows.query("half == 1")
    flagged = held[held["against"] >= AGAINST_BITS]
    caught = flagged.query("kind == 'wrong'")
    print(
        f"Of {len(held) // 2} held-out rows, it flags {len(caught)} wrong translations "
        f"({caught['on_error'].sum()} at a word that the right one lacks) "
        f"and {len(flagged) - len(caught)} right ones."
    )


if __name__ == "__main__":
    main()
