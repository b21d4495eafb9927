"""review."""

from argparse import Namespace
from pathlib import Path

from s3e_core.api import open_run
from s3e_core.commands.terminal import note, write
from s3e_core.review.handoff import review_file
from s3e_core.review.queue import independent_labels, rank, stand_in_note


def review(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    ranking = rank(run, args.measure, args.alpha)
    queue = ranking.queue(args.words, args.share)
    suffix = Path(args.output).suffix or ".csv"
    write(review_file(run, queue, ranking.measure, suffix), args.output)
    note(stand_in_note(run), ranking.describe(queue))
    if not run.finished:
        note(f"Only {run.done:,} of {len(run):,} segments are fully scored so far.")
    if labels := independent_labels(run):
        note(ranking.describe_catch(queue, labels[1]))
