"""xmi."""

from argparse import Namespace

import s3e_core
from s3e_core.commands.terminal import assignments, note, print_table, progress_bar
from s3e_core.errors import InputError
from s3e_core.pipeline.hardware import tune_process

_SHOWN = ("src", "tgt", "h_lm", "h_mt", "xmi", "xmi_low", "xmi_high", "bleu", "chrf")


def xmi(args: Namespace) -> None:
    if args.published == bool(args.name) or (args.published and args.files):
        raise InputError(
            "Give files and --name, as in `s3e xmi en=FILE de=FILE --name RUN`, or --published."
        )
    if args.files:
        is_table = len(args.files) == 1 and "=" not in args.files[0]
        options = "name precision bleu limit encoding workspace device".split()
        tune_process()
        with progress_bar() as show:
            s3e_core.xmi(
                args.files[0] if is_table else assignments(args.files, "LANG=FILE"),
                model=dict(assignments(args.model, "[PAIR=]ID", key_optional=True)),
                lm={"": "self"} | dict(assignments(args.lm, "[LANG=]ID", key_optional=True)),
                logprobs=dict(assignments(args.logprobs, "PAIR=FILE or LANG=FILE")),
                progress=show,
                **{name: getattr(args, name) for name in options},
            )
    result = s3e_core.open_xmi(args.name, args.workspace)
    shown = [column for column in result.table if args.json or column in _SHOWN]
    table = result.sentences(args.direction) if args.direction else result.table[shown]
    print_table(table, args.json, digits=1)
    note(
        result.run.signature if result.run else None,
        *result.notes,
        result.summary(result.hub or "en"),
    )
    note(*(f"Warning: {warning}" for warning in result.warnings))
