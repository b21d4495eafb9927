"""systems."""

import shlex
from argparse import Namespace

from s3e_core import open_run
from s3e_core.analysis.targets import describe
from s3e_core.commands.evaluating import show
from s3e_core.commands.terminal import note
from s3e_core.meanings import corpus
from s3e_core.review.systems import agreement
from s3e_core.review.systems.ranking import differing, faults, rank
from s3e_core.review.systems.tables import labelled
from s3e_core.review.systems.yardsticks import people_of


def systems(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    people = args.against or people_of(run) or "quality"
    signature = corpus.signature(run, alpha=args.alpha)
    ranking = rank(run, args.measure, args.alpha)
    notes, title = [signature, f"{ranking.title}.", *ranking.notes, ranking.verdict], ranking.title
    if args.between:
        table = differing(run, ranking, *args.between)
    elif args.show == "agreement":
        table = agreement.agreement(run, people, args.alpha)
        title = f"Pairs of systems ordered as by {describe(run, people)}"
    elif args.show == "pairs":
        table = ranking.pairs
    else:
        table = ranking.table.join(faults(run), on="system")
        table = table.drop(columns=["checks", "reasons"] if args.format == "text" else [])
    if ranking.question:
        command = shlex.join(["s3e", "direction", args.run, ranking.yardstick.name])
        notes.append(f"Answer with `{command} lower` or `{command} higher`.")
    if warning := ranking.yardstick.warning:
        notes.append(f"Warning: {warning}")
        if args.against or people_of(run):
            notes.append(agreement.say_agreement(run, ranking.yardstick.name, people, args.alpha))
    note(*notes)
    is_labelled = args.format == "latex" and not args.between
    comments = [signature, *(ranking.warnings if args.format == "latex" else [])]
    show(labelled(table) if is_labelled else table, args.format, comments, title)
