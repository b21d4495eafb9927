"""evaluate."""

from argparse import Namespace

import pandas as pd

from s3e_core import open_run
from s3e_core.analysis import evaluation
from s3e_core.analysis.evaluation import Evaluation
from s3e_core.analysis.stability import stability
from s3e_core.analysis.tables import evaluate_all
from s3e_core.commands.terminal import note, print_table, write
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.formats.latex import latex
from s3e_core.meanings.corpus import signature
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run

# For programs, not for print.
_DETAILS = [
    "gain_low",
    "gain_high",
    "baseline",
    "n_infinite",
    "p_chance",
    "run",
    "target",
    "statistic",
]


def evaluate(args: Namespace) -> None:
    runs, tune_on = ([open_run(n, args.workspace) for n in of] for of in (args.run, args.tune_on))
    targets, both = args.against or ["quality"], args.statistic == "both"
    if args.draws and (len(runs) > 1 or len(targets) > 1 or both):
        raise InputError("--draws studies one run, target and statistic at a time. Name only one.")
    if args.save and (both or len(set(args.run)) < max(len(runs), len(targets))):
        raise InputError("--save keeps one tuning with each run. Give it one target and statistic.")
    options = {name: getattr(args, name) for name in ("statistic", "lower_is_better", "estimator")}
    # How well two sets of draws agree can be told with no labels.
    if args.draws and targets == ["quality"] and not quality_columns(bare := runs[0]):
        return show(_draws(bare, None, args), args.format, [signature(bare, args.estimator)], "")
    found = evaluate_all(runs, tune_on, targets, segments_of=args.segments_of, **options)
    for run, result in found.results:
        by = f", tuned and tested by {result.statistic.capitalize()}" * both
        note(signature(run, args.estimator), f"Against {result.target.label}{by}.")
        note(*result.notes, result.verdict)
        note(evaluation.save(run, result) if args.save else None)
    table, title = found.table, ""
    if args.draws:
        table = _draws(*found.results[0], args)
    elif len(found.results) > 1 and args.format != "json":
        table, title = found.labelled, found.title
        table = table if args.format == "latex" else table.rename(columns={"Measure": "measure"})
    elif args.format == "latex":
        table, title = result.labelled, result.title
    elif args.format == "text":
        table = table.drop(columns=_DETAILS)
    return show(table, args.format, found.signatures, title)


def show(table: pd.DataFrame, kind: str, signatures: list[str], title: str) -> None:
    if kind == "latex":
        print(latex(table, signatures, title), end="")
    elif kind == "csv":
        write(export(table.assign(signature=" ".join(signatures)), "csv"), None)
    else:
        print_table(table, kind == "json")


def _draws(run: Run, result: Evaluation | None, args: Namespace) -> pd.DataFrame:
    alpha = (result.tuning.alphas if result else {}).get(args.draws, run.alpha_for(args.draws))
    seed = open_run(args.other_seed, args.workspace) if args.other_seed else None
    quality = result.target.values if result else None
    study = stability(run, args.draws, alpha, quality, seed, args.estimator)
    note(study.advice)
    if args.format == "text":
        return study.table[study.table["alpha"].fillna(alpha) == alpha]
    return study.table
