"""The commands that suggest and check models."""

from dataclasses import asdict
from typing import Annotated

from s3e_core.cli.options import Device, Names, option
from s3e_core.cli.terminal import note, print_table


def models(*, pair: str) -> None:
    """Suggest models for a pair."""
    import pandas as pd

    from s3e_core.models.catalog import suggestions
    from s3e_core.text.languages import parse_pair

    print_table(pd.DataFrame(map(asdict, suggestions(parse_pair(pair)))))
    note(
        "With no --model, the first automatic one that downloads is taken. OPUS-MT lacks "
        "some pairs."
    )


def check(
    model: str,
    /,
    *,
    pair: str,
    source: Annotated[Names, option("a sentence to try", "TEXT", allow_leading_hyphen=True)] = (),
    prompt: Annotated[str | None, option("", allow_leading_hyphen=True)] = None,
    device: Device = "auto",
) -> int:
    """Compare our decoding of a model with transformers' own."""
    from s3e_core.pipeline.hardware import Hardware, tune_process

    tune_process()
    from s3e_core.config.settings import Settings
    from s3e_core.models.check import check as examine
    from s3e_core.models.proof import SOURCES
    from s3e_core.runtime.devices import pick_device
    from s3e_core.runtime.hub import resolve
    from s3e_core.text.languages import language_name, parse_pair

    languages, picked = parse_pair(pair), pick_device(device)
    note(*Hardware(device=device).notes())
    fitting = source or SOURCES.get(languages.source)
    # Any text serves to compare arithmetic, whatever the source language.
    sources, settings = fitting or SOURCES["en"], Settings(prompt=prompt)
    findings = examine(resolve(model), languages, sources, settings, picked, judged=bool(fitting))
    for finding in findings:
        print(f"{'pass' if finding.passed else 'FAIL'}  {finding.what}: {finding.detail}")
    if not fitting:
        note(
            "No translation was judged. For that, give two sentences in "
            f"{language_name(languages.source)}, each with --source."
        )
    return 0 if all(finding.passed for finding in findings) else 1
