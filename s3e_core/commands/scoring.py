"""inspect, score, resume and judge."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, fields
from functools import partial

from s3e_core import api
from s3e_core.api.arguments import settings_from
from s3e_core.commands.terminal import assignments, note, progress_bar
from s3e_core.pipeline.hardware import tune_process
from s3e_core.records import FLAG_HELP, Corpus, Flag
from s3e_core.settings import Settings, model_roles

_READ_OPTIONS = (
    "hypothesis reference quality systems pair quotes sheet header lower_is_better own_output limit"
)


def _read(args: Namespace) -> Corpus:
    columns = dict(assignments(args.column, "ROLE=NAME"))
    options = {name: getattr(args, name) for name in _READ_OPTIONS.split()}
    encodings = dict(assignments(args.encoding or (), "[FILE=]E", key_optional=True))
    corpus = api.read_test_set(args.file, columns=columns, encoding=encodings, **options)
    note(*corpus.notes)
    return corpus


def inspect(args: Namespace) -> None:
    for segment in _read(args).segments:
        row = {name: value for name, value in asdict(segment).items() if value is not None}
        extras = row.pop("extras")
        origin = {name: row.pop(name) for name in ("file", "key", "note", "syntax")}
        row |= {f"{name}_input" if name in row else name: value for name, value in extras.items()}
        row |= {name: value for name, value in origin.items() if value and name not in row}
        if not segment.source.strip():
            row["flags"] = Flag.BLANK
        print(json.dumps(row, ensure_ascii=False))


def score(args: Namespace) -> None:
    options = {f.name: getattr(args, f.name) for f in fields(Settings) if f.name != "similarities"}
    settings = settings_from(options | {"similarities": args.similarity})
    _work(partial(api.score, _read(args), name=args.name, **asdict(settings)), args)


def resume(args: Namespace) -> None:
    models = {role: getattr(args, role) for role in model_roles()}
    more = {"samples": args.samples, "similarities": args.similarity}
    _work(partial(api.resume, args.run, models=models, **more), args)


def judge(args: Namespace) -> None:
    tune_process()
    options = ("model", "endpoint", "words", "share", "workspace", "device")
    with progress_bar() as show:
        run = api.judge(
            args.run, args.judge, progress=show, **{n: getattr(args, n) for n in options}
        )
    judged = run.judged.get(args.judge)
    count, found = (judged.has_verdict.sum(), len(judged.findings)) if judged else (0, 0)
    note(f"The judge has read {count:,} of {len(run):,} segments, and finds fault with {found:,}.")


def _work(job: Callable[..., object], args: Namespace) -> None:
    tune_process()
    where = {key: getattr(args, key) for key in ("workspace", "device", "workers", "cluster")}
    with progress_bar() as show:
        run = job(progress=show, **where)
    if not isinstance(run, api.Run):
        return
    if (
        run.settings.endpoint
        and run.settings.samples > 1
        and not (run.scores.column("distinct") > 1).any()
    ):
        note("Warning: no segment's draws differ. Check that the server really samples.")
    for flag, count in Counter(" ".join(run.flags).split()).most_common():
        note(f"{count:,} × {flag}: {FLAG_HELP[Flag(flag)]}")
    note(f"Scored {len(run):,} segments as '{run.name}'. Look at them with `s3e`.", run.signature)
