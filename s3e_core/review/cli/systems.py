"""The command that ranks a run's systems."""

import shlex
from typing import Annotated, Literal

import s3e_core
from s3e_core.cli.options import Alpha, Json, Name, RunName, TableFormat, option
from s3e_core.cli.terminal import note, print_result


def systems(
    name: RunName,
    /,
    *,
    measure: Annotated[Name, option("default: your scores, else a judge's, else findings")] = None,
    alpha: Alpha = None,
    against: Annotated[Name, option("people's scores (default: the run's quality column)")] = None,
    show: Literal["ranking", "pairs", "agreement"] = "ranking",
    between: Annotated[tuple[str, str] | None, option("instead, where two differ most")] = None,
    format: TableFormat = "text",
    as_json: Json = False,
) -> None:
    """Rank the systems of a run, best first."""
    from s3e_core.analysis.targets import describe
    from s3e_core.meanings import corpus
    from s3e_core.review.systems import agreement
    from s3e_core.review.systems.ranking import differing, faults
    from s3e_core.review.systems.tables import labelled
    from s3e_core.review.systems.yardsticks import people_of

    run, format = s3e_core.open_run(name), "json" if as_json else format
    people = against or people_of(run) or "quality"
    signature = corpus.signature(run, alpha=alpha)
    ranking = run.systems(measure, alpha)
    notes, title = [signature, f"{ranking.title}.", *ranking.notes, ranking.verdict], ranking.title
    if between:
        table = differing(run, ranking, *between)
    elif show == "agreement":
        table = agreement.agreement(run, people, alpha)
        title = f"Pairs of systems ordered as by {describe(run, people)}"
    elif show == "pairs":
        table = ranking.pairs
    else:
        table = ranking.table.join(faults(run), on="system")
        table = table.drop(columns=["checks", "reasons"] if format == "text" else [])
    if ranking.question:
        command = shlex.join(["s3e", "direction", name, ranking.yardstick.name])
        notes.append(f"Answer with `{command} lower` or `{command} higher`.")
    if warning := ranking.yardstick.warning:
        notes.append(f"Warning: {warning}")
        if against or people_of(run):
            notes.append(agreement.say_agreement(run, ranking.yardstick.name, people, alpha))
    note(*notes)
    is_labelled = format == "latex" and not between
    comments = [signature, *(ranking.warnings if format == "latex" else [])]
    print_result(labelled(table) if is_labelled else table, format, comments, title)
