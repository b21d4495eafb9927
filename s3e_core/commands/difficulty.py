"""xmi."""

from argparse import Namespace

from s3e_core.api import open_xmi
from s3e_core.commands.terminal import assignments, note, print_table, progress_bar
from s3e_core.errors import InputError
from s3e_core.formats import parallel
from s3e_core.formats.source import File, Reading
from s3e_core.languages import language_name
from s3e_core.pipeline.hardware import tune_process
from s3e_core.settings import XmiSettings
from s3e_core.store.workspace import Workspace

_SHOWN = ("src", "tgt", "h_lm", "h_mt", "xmi", "xmi_low", "xmi_high", "bleu", "chrf")


def xmi(args: Namespace) -> None:
    if args.published == bool(args.name) or (args.published and args.files):
        raise InputError(
            "Give files and --name, as in `s3e xmi en=FILE de=FILE --name RUN`, or --published."
        )
    if args.files:
        settings = XmiSettings(
            models=dict(assignments(args.model, "[PAIR=]ID", key_optional=True)),
            lms={"": "self"} | dict(assignments(args.lm, "[LANG=]ID", key_optional=True)),
            precision=args.precision,
            bleu=args.bleu,
        )
        texts = parallel.first(_read(args), args.limit)
        note(f"Read {', '.join(map(language_name, texts))}.")
        measure(texts, args.name, settings, args)
    result = open_xmi(args.name, args.workspace)
    table = result.table
    print_table(
        table if args.json else table[[c for c in _SHOWN if c in table]], args.json, digits=1
    )
    note(result.run.signature if result.run else None, *result.notes, result.summary())
    note(*(f"Warning: {warning}" for warning in result.warnings))


def _read(args: Namespace) -> parallel.Parallel:
    if len(args.files) == 1 and "=" not in args.files[0]:
        return parallel.from_table(File.open(args.files[0]), Reading(encoding=args.encoding))
    named = assignments(args.files, "LANG=FILE")
    return parallel.from_files(
        [(language, File.open(path)) for language, path in named], args.encoding
    )


def measure(texts: parallel.Parallel, name: str, settings: XmiSettings, args: Namespace) -> None:
    from s3e_core.pipeline.xmi import xmi_steps

    tune_process()
    with progress_bar() as show:
        for step in xmi_steps(texts, name, settings, Workspace.at(args.workspace), args.device):
            show(step)
