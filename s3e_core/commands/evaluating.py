"""evaluate."""

from argparse import Namespace
from itertools import cycle

import pandas as pd

from s3e_core.analysis import evaluation
from s3e_core.analysis.evaluation import Evaluation
from s3e_core.analysis.stability import stability
from s3e_core.api import open_run
from s3e_core.commands.terminal import note, print_table, write
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.formats.latex import latex
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run

# For programs, not for print.
_DETAILS = ["gain_low", "gain_high", "baseline", "n_infinite", "p_chance", "run"]


def evaluate(args: Namespace) -> None:
    runs = [open_run(name, args.workspace) for name in args.run]
    if len({run.name for run in runs}) < len(runs):
        raise InputError("A run is named twice. Give each once.")
    if len(args.tune_on) not in (0, len(runs)):
        raise InputError("Give --tune-on once for each run, in the same order.")
    targets = args.against or ["quality"]
    if len(targets) not in (1, len(runs)):
        raise InputError("Give --against once, or once for each run, in the same order.")
    if args.draws and len(runs) > 1:
        raise InputError("--draws studies one run at a time. Name only one.")
    choices = zip(runs, args.tune_on or cycle([None]), cycle(targets), strict=False)
    # How well two sets of draws agree can be told with no labels.
    is_bare = args.draws and targets == ["quality"] and not quality_columns(runs[0])
    results = {} if is_bare else {r: _evaluate(r, other, to, args) for r, other, to in choices}
    title = ""
    if args.draws:
        table = _draws(runs[0], results.get(runs[0]), args)
    elif len(runs) > 1 and args.format != "json":
        named = {f"{run.pair} ({run.name})": result for run, result in results.items()}
        table, title = evaluation.joined(named), evaluation.joined_title(named)
        table = table if args.format == "latex" else table.rename(columns={"Measure": "measure"})
    elif args.format == "latex":
        table, title = results[runs[0]].labelled, results[runs[0]].title
    else:
        table = pd.concat([result.table.assign(run=run.name) for run, result in results.items()])
        table = table.drop(columns=_DETAILS if args.format == "text" else [])
    show(table, args.format, [run.signed(args.estimator) for run in runs], title)


def show(table: pd.DataFrame, kind: str, signatures: list[str], title: str) -> None:
    if kind == "latex":
        print(latex(table, signatures, title), end="")
    elif kind == "csv":
        write(export(table.assign(signature=" ".join(signatures)), "csv"), None)
    else:
        print_table(table, kind == "json")


def _evaluate(run: Run, tune_on: str | None, against: str, args: Namespace) -> Evaluation:
    options = {name: getattr(args, name) for name in ("statistic", "lower_is_better", "estimator")}
    other = open_run(tune_on, args.workspace) if tune_on else None
    result = evaluation.evaluate(run, other, against, **options)
    note(run.signed(args.estimator), f"Against {result.target.label}.")
    note(*result.notes, result.verdict)
    if args.save:
        note(evaluation.save(run, result))
    return result


def _draws(run: Run, result: Evaluation | None, args: Namespace) -> pd.DataFrame:
    alpha = (result.tuning.alphas if result else {}).get(args.draws, run.alpha_for(args.draws))
    seed = open_run(args.other_seed, args.workspace) if args.other_seed else None
    quality = result.target.values if result else None
    study = stability(run, args.draws, alpha, quality, seed, args.estimator)
    note(study.advice)
    return study.table[study.table["alpha"] == alpha] if args.format == "text" else study.table
