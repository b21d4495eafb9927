"""models and check."""

from argparse import Namespace
from dataclasses import asdict

import pandas as pd

from s3e_core.commands.terminal import note, print_table
from s3e_core.config.settings import Settings
from s3e_core.models.catalog import suggestions
from s3e_core.pipeline.hardware import Hardware, tune_process
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import language_name, parse_pair


def models(args: Namespace) -> None:
    print_table(pd.DataFrame(map(asdict, suggestions(parse_pair(args.pair)))))
    note(
        "With no --model, the first automatic one that downloads is taken. OPUS-MT lacks "
        "some pairs."
    )


def check(args: Namespace) -> int:
    tune_process()
    from s3e_core.models.check import check as examine
    from s3e_core.models.trial import SOURCES
    from s3e_core.runtime.devices import pick_device

    pair, device = parse_pair(args.pair), pick_device(args.device)
    note(*Hardware(device=args.device).notes())
    own = args.source or SOURCES.get(pair.source)
    # Any text serves to compare arithmetic, whatever the source language.
    sources, settings = own or SOURCES["en"], Settings(prompt=args.prompt)
    findings = examine(resolve(args.model), pair, sources, settings, device, judged=bool(own))
    for finding in findings:
        print(f"{'pass' if finding.passed else 'FAIL'}  {finding.what}: {finding.detail}")
    if not own:
        note(
            "No translation was judged. For that, give two sentences in "
            f"{language_name(pair.source)}, each with --source."
        )
    return 0 if all(finding.passed for finding in findings) else 1
