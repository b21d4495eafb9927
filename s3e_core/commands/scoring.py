"""inspect, score and resume."""

import json
from argparse import Namespace
from collections import Counter
from dataclasses import asdict, fields, replace

from s3e_core import api
from s3e_core.commands.terminal import assignments, note, progress_bar
from s3e_core.errors import InputError
from s3e_core.pipeline.hardware import tune_process
from s3e_core.records import FLAG_HELP, Corpus, Flag
from s3e_core.settings import Settings
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun

_READ_OPTIONS = (
    "hypothesis reference quality pair encoding quotes sheet lower_is_better own_output limit"
)


def _read(args: Namespace) -> Corpus:
    columns = dict(assignments(args.column, "ROLE=NAME"))
    options = {name: getattr(args, name) for name in _READ_OPTIONS.split()}
    corpus = api.read_test_set(args.file, columns=columns, **options)
    note(*corpus.notes)
    return corpus


def inspect(args: Namespace) -> None:
    for segment in _read(args).segments:
        row = {name: value for name, value in asdict(segment).items() if value is not None}
        extras = row.pop("extras")
        row |= {f"{name}_input" if name in row else name: value for name, value in extras.items()}
        if not segment.source.strip():
            row["flags"] = Flag.BLANK
        print(json.dumps(row, ensure_ascii=False))


def _similarities(listed: str) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in listed.split(",") if name.strip())


def score(args: Namespace) -> None:
    options = {f.name: getattr(args, f.name) for f in fields(Settings) if f.name != "similarities"}
    settings = Settings(similarities=_similarities(args.similarity), **options)
    _score(_read(args), args.name, settings, args)


def resume(args: Namespace) -> None:
    home = Workspace.at(args.workspace)
    home.require_changeable(args.run)
    run = home.open(args.run)
    if isinstance(run, XmiRun):
        from s3e_core.commands.difficulty import measure

        measure(run.texts, run.name, run.settings, args)
        return
    if args.samples is not None and "model" not in run.checkpoints:
        raise InputError(f"The draws of '{run.name}' came with its file, so none can be added.")
    settings = replace(
        run.settings,
        similarities=run.settings.similarities + _similarities(args.similarity),
        samples=run.settings.samples if args.samples is None else args.samples,
        embedder=args.embedder or run.settings.embedder,
        ner=args.ner or run.settings.ner,
    )
    _score(run.corpus, run.name, settings, args)


def _score(corpus: Corpus, name: str, settings: Settings, args: Namespace) -> None:
    tune_process()
    where = {key: getattr(args, key) for key in ("workspace", "device", "workers", "cluster")}
    with progress_bar() as show:
        run = api.score(corpus, name=name, progress=show, **where, **asdict(settings))
    if settings.endpoint and settings.samples > 1 and not (run.column("distinct") > 1).any():
        note("Warning: no segment's draws differ. Check that the server really samples.")
    for flag, count in Counter(" ".join(run.flags).split()).most_common():
        note(f"{count:,} × {flag}: {FLAG_HELP[Flag(flag)]}")
    note(f"Scored {len(run):,} segments as '{name}'. Look at them with `s3e`.", run.signature)
