"""How many planted errors of meaning get a reason, and where the queue puts them.

    python -m benchmarks.entailment report    # on the runs of `benchmarks.planted report`
    python -m benchmarks.entailment tune --fit

`--fit` writes the judge's weights. Make the runs again afterwards: the cache spares the models.

DEMETR's half for reporting has 138 to 200 segments of each kind in the manual. Of its 75 changed
numbers, 53% get a reason, and 89% are found with the checks. A `contradiction` is given to
2.5% of DEMETR's sound translations, and to 1.4% of Wagtail's untouched strings.
"""

import argparse
import json
import re

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks import planted
from s3e_core.review.findings.stored import project_of
from s3e_core.review.judges import entailment
from s3e_core.review.judges.protocol import Brief
from s3e_core.review.triage.shading import shaded
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace

ERROR_RATE = 0.1  # that every set is weighted to, so that length doesn't stand in for the set
FALSE_ALARMS = {"strings": 0.014, "demetr": 0.028}  # the most that the judge alone may raise
SECOND_READINGS = 0.1  # the share of sound sentences that are read both ways


def readings(run: Run) -> pd.DataFrame:
    """Of the segments that are one piece."""
    judge = entailment.Judge(Brief(pair=run.pair, cache=Workspace.at().cache))
    kinds, rows = planted.kinds_of(run), []
    for case in project_of(run).cases():
        if case.seen and len(pieces := entailment.pieces(case.seen)) == 1:
            (texts,) = pieces.values()
            rows.append((texts, kinds[case.row] != "sound"))
    table = pd.DataFrame(rows, columns=["texts", "wrong"])
    odds = judge.log_odds([*table["texts"], *(texts[::-1] for texts in table["texts"])])
    return table.assign(
        set=run.name.split("-")[1],
        forward=[odds.get(texts) for texts in table["texts"]],
        backward=[odds.get(texts[::-1]) for texts in table["texts"]],
        length=[entailment.length(source) for source, _ in table["texts"]],
    )


def fit(runs: list[Run]) -> None:
    table = pd.concat(map(readings, runs), ignore_index=True).dropna(subset="forward")
    gate = round(table["forward"][~table["wrong"]].quantile(1 - SECOND_READINGS), 1)
    either = table[["forward", "backward"]].max(axis=1)
    table["either"] = either.where(table["forward"] >= gate, table["forward"])
    is_short = table["set"] == "strings"
    share = np.where(table["wrong"], ERROR_RATE, 1 - ERROR_RATE)
    table["weight"] = (
        len(table) / 2 * share / table.groupby([is_short, "wrong"])["wrong"].transform("size")
    )
    names = ["forward", "either", "length"]
    model = LogisticRegression(C=100).fit(table[names], table["wrong"], table["weight"])
    fitted = np.round([*model.intercept_, *model.coef_[0]], 2)
    weights = dict(zip(["intercept", *names], fitted.tolist(), strict=True))
    chances = expit(fitted[0] + table[names] @ fitted[1:])
    sound = table.assign(chance=chances)[~table["wrong"]].groupby("set")
    # Between the lengths of a long string and of a short sentence, the level moves in a line.
    alarm = [
        [
            round(sound["length"].quantile(q)[name], 2)
            for name, q in (("strings", 0.75), ("demetr", 0.25))
        ],
        [round(sound["chance"].quantile(1 - most)[name], 3) for name, most in FALSE_ALARMS.items()],
    ]
    weights |= {"gate": gate, "alarm": alarm}
    entailment.WEIGHTS.write_text(json.dumps(weights) + "\n")
    print(entailment.WEIGHTS.read_text())


def found(run: Run) -> pd.DataFrame:
    table = Review(run).rank().table
    words = {row: [p for p in own if p.text.isalnum()] for row, own in shaded(run, table).items()}
    return pd.DataFrame(
        {
            "set": run.name.split("-", 1)[1] if "strings" in run.name else run.name.split("-")[1],
            "kind": planted.kinds_of(run),
            "contradiction": table["reasons"].map(lambda names: "contradiction" in names),
            "any reason": table["reasons"].astype(bool),
            "but inconsistent": table["reasons"].map(lambda n: bool(set(n) - {"inconsistent"})),
            "or a failure": table["reasons"].astype(bool) | table["checks"].astype(bool),
            "in 15% of words": table["words"].cumsum() <= 0.15 * table["words"].sum(),
            "in 15% of segments": table["rank"] <= 0.15 * table["rank"].max(),
            "words shaded": {
                r: np.mean([p.strength > 0 for p in w] or 0) for r, w in words.items()
            },
        },
        table.index,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=planted.HALVES)
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    runs = planted.runs(f"{args.half}-")
    if args.fit:
        fit([run for run in runs if not re.search("translator|labse|gross", run.name)])
        return
    groups = pd.concat(map(found, runs)).groupby(["set", "kind"])
    print((100 * groups.mean()).round(1).assign(segments=groups.size()).to_string())


if __name__ == "__main__":
    main()
