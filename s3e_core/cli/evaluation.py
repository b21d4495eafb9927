"""The command that tests the measures against quality."""

from typing import TYPE_CHECKING, Annotated, Literal

import s3e_core
from s3e_core.cli.options import Estimator, Json, LowerIsBetter, Name, Names, TableFormat, option
from s3e_core.cli.slices import Search, Where
from s3e_core.cli.terminal import note, print_result
from s3e_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.analysis.evaluation import Evaluation

# For programs, not for print.
_DETAILS = "gain_low gain_high baseline n_infinite p_chance run target statistic".split()


def evaluate(
    names: Annotated[list[str], option("several runs join into one table", name="RUN")],
    /,
    *,
    tune_on: Annotated[Names, option("one for each RUN", "RUN")] = (),
    against: Annotated[Names, option("quality, chrf, netr or a column; once, or once a RUN")] = (),
    lower_is_better: LowerIsBetter = False,
    statistic: Literal["spearman", "pearson", "both"] = "spearman",
    estimator: Estimator = None,
    segments_of: Annotated[Name, option("test all on the segments that have this measure")] = None,
    where: Where = (),
    search: Search = "",
    save: Annotated[bool, option("keep the tuned α and the blend with the run")] = False,
    draws: Annotated[Name, option("instead, show how this measure depends on the draws")] = None,
    other_seed: Annotated[Name, option("for --draws: the job with another seed", "RUN")] = None,
    format: TableFormat = "text",
    as_json: Json = False,
) -> None:
    """Correlate each measure with quality."""
    from s3e_core.analysis import evaluation
    from s3e_core.analysis.stability import stability
    from s3e_core.meanings.corpus import signature
    from s3e_core.store.quality import given_columns

    runs, targets = list(map(s3e_core.open_run, names)), list(against or ["quality"])
    format, both = "json" if as_json else format, statistic == "both"
    if draws and (len(runs) > 1 or len(targets) > 1 or both):
        raise InputError("--draws studies one run, target and statistic at a time. Name only one.")
    if save and (both or len(set(names)) < max(len(runs), len(targets))):
        raise InputError("--save keeps one tuning with each run. Give it one target and statistic.")

    def study_draws(measure: str, result: "Evaluation | None") -> "pd.DataFrame":
        alpha = (result.tuning.alphas if result else {}).get(measure, runs[0].alpha_for(measure))
        other = s3e_core.open_run(other_seed) if other_seed else None
        quality = result.target.values if result else None
        study = stability(runs[0], measure, alpha, quality, other, estimator)
        note(study.advice)
        at_alpha = study.table["alpha"].fillna(alpha) == alpha
        return study.table[at_alpha] if format == "text" else study.table

    # How well two sets of draws agree can be told with no labels.
    if draws and targets == ["quality"] and not (where or search) and not given_columns(runs[0]):
        return print_result(study_draws(draws, None), format, [signature(runs[0], estimator)])
    found = s3e_core.evaluate(
        runs,
        tune_on,
        targets,
        statistic=statistic,
        lower_is_better=lower_is_better,
        estimator=estimator,
        segments_of=segments_of,
        where=where,
        search=search,
    )
    for run, result in found.results:
        by = f", tuned and tested by {result.statistic.capitalize()}" if both else ""
        note(signature(run, estimator), f"Against {result.target.label}{by}.")
        note(*result.notes, result.verdict)
        note(evaluation.save(run, result) if save else None)
    table, title = found.table, ""
    if draws:
        table = study_draws(draws, result)
    elif len(found.results) > 1 and format != "json":
        table, title = found.labelled, found.title
        table = table if format == "latex" else table.rename(columns={"Measure": "measure"})
    elif format == "latex":
        table, title = result.labelled, result.title
    elif format == "text":
        table = table.drop(columns=_DETAILS)
    return print_result(table, format, found.signatures, title)
