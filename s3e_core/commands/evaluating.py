"""evaluate."""

from argparse import Namespace

import pandas as pd

from s3e_core.analysis import evaluation, tuning
from s3e_core.analysis.evaluation import Evaluation
from s3e_core.analysis.stability import stability
from s3e_core.api import open_run
from s3e_core.commands.terminal import note, print_table, write
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.formats.latex import latex
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run

_DETAILS = ["gain_low", "gain_high", "baseline", "n_infinite", "run"]  # for programs, not for print


def evaluate(args: Namespace) -> None:
    runs = [open_run(name, args.workspace) for name in args.run]
    if len({run.name for run in runs}) < len(runs):
        raise InputError("A run is named twice. Give each once.")
    if len(args.tune_on) not in (0, len(runs)):
        raise InputError("Give --tune-on once for each run, in the same order.")
    if args.draws and len(runs) > 1:
        raise InputError("--draws studies one run at a time. Name only one.")
    others = zip(runs, args.tune_on or [None] * len(runs), strict=True)
    # How well two sets of draws agree can be told with no labels.
    is_bare = args.draws and args.against == "quality" and not quality_columns(runs[0])
    results = {} if is_bare else {run: _evaluate(run, other, args) for run, other in others}
    if args.draws:
        table = _draws(runs[0], results.get(runs[0]), args)
    elif len(runs) > 1 and args.format != "json":
        table = evaluation.joined({f"{run.pair} ({run.name})": r for run, r in results.items()})
    else:
        table = pd.concat([result.table.assign(run=run.name) for run, result in results.items()])
        table = table.drop(columns=_DETAILS if args.format in ("text", "latex") else [])
    signatures = [run.manifest.signature(args.estimator) for run in runs]
    if args.format == "latex":
        print(latex(table, signatures), end="")
    elif args.format == "csv":
        write(export(table.assign(signature=" ".join(signatures)), "csv"), None)
    else:
        print_table(table, args.format == "json")


def _evaluate(run: Run, tune_on: str | None, args: Namespace) -> Evaluation:
    options = {name: getattr(args, name) for name in ("statistic", "lower_is_better", "estimator")}
    other = open_run(tune_on, args.workspace) if tune_on else None
    result = evaluation.evaluate(run, other, args.against, **options)
    note(run.manifest.signature(args.estimator), f"Against {result.target.name}.")
    note(*result.notes, result.verdict)
    if args.save:
        tuning.save_blend(run, result.tuning.blend)
        if result.best_alpha is not None:
            tuning.save_alpha(run, result.best_alpha)
        note(f"Saved the blend and α = {run.alpha:g} with '{run.name}'.")
    return result


def _draws(run: Run, result: Evaluation | None, args: Namespace) -> pd.DataFrame:
    alpha = result.tuning.alphas.get(args.draws, run.alpha) if result else run.alpha
    seed = open_run(args.other_seed, args.workspace) if args.other_seed else None
    quality = result.target.values if result else None
    study = stability(run, args.draws, alpha, quality, seed, args.estimator)
    note(study.advice)
    return study.table[study.table["alpha"] == alpha] if args.format == "text" else study.table
