"""score, resume and judge."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from functools import partial

import s3e_core
from s3e_core.api.arguments import named, settings_from
from s3e_core.api.runs import Run
from s3e_core.commands.reading import read
from s3e_core.commands.terminal import note, note_extent, progress_bar
from s3e_core.config.settings import JUDGES, Settings, model_roles
from s3e_core.errors import InputError, Option
from s3e_core.pipeline.hardware import tune_process
from s3e_core.records.flags import Flag, explained_flags


def score(args: Namespace) -> None:
    options = {f.name: vars(args).get(f.name) for f in fields(Settings)}
    options["similarities"] = args.similarity
    given = {name: v for name, v in options.items() if v is not None and v is not False}
    if not (args.since or args.like):
        settings_from(given)  # refused before the file is read
    given |= {name: getattr(args, name) for name in ("name", "since", "like", "terms", "memory")}
    _work(partial(s3e_core.score, read(args), draws_for=args.draws_for, **given), args)


def resume(args: Namespace) -> None:
    models = {role: getattr(args, role) for role in (*model_roles(), "judge")}
    more = {"samples": args.samples, "similarities": args.similarity, "endpoint": args.endpoint}
    if args.segment and args.draws_for is not None:
        raise InputError("Give ", Option("segment"), " or ", Option("draws_for"), ", but not both.")
    more["draws_for"] = [n - 1 for n in args.segment] if args.segment else args.draws_for
    _work(partial(s3e_core.resume, args.run, models=models, **more), args)


def judge(args: Namespace) -> None:
    tune_process()
    options = "model endpoint words share dry_run lower_is_better workspace device".split()
    with progress_bar() as show:
        run = s3e_core.judge(
            args.run, args.judge, progress=show, **{n: getattr(args, n) for n in options}
        )
    if args.dry_run:
        return
    judged = run.judged.get(next(iter(named(args.judge))))
    count, found = (judged.has_verdict.sum(), len(judged.findings)) if judged else (0, 0)
    faults = f", and finds fault with {found:,}" * (args.judge in JUDGES)
    note(f"The judge has read {count:,} of {len(run):,} segments{faults}.")


def _work(job: Callable[..., object], args: Namespace) -> None:
    tune_process()
    where = {key: getattr(args, key) for key in ("workspace", "device", "workers", "cluster")}
    with progress_bar() as show:
        run = job(progress=show, **where)
    if not isinstance(run, Run):
        return
    if (
        run.settings.endpoint
        and run.settings.samples > 1
        and not (run.scores.column("distinct") > 1).any()
    ):
        note("Warning: no segment's draws differ. Check that the server really samples.")
    flags = dict(Counter(" ".join(run.flags).split()).most_common())
    flags.pop(Flag.PENDING, None)
    for flag, sentence in explained_flags(flags, run.settings.samples).items():
        note(f"In {flags[flag]:,} of {len(run):,} segments: {sentence} (Their flag is {flag}.)")
    note_extent(run)
    note(f"Scored {len(run):,} segments as '{run.name}'. Look at them with `s3e`.", run.signature)
