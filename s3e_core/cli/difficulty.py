"""The command that measures and shows XMI."""

from typing import Annotated, TypedDict, Unpack

import s3e_core
from s3e_core.cli.options import (
    Count,
    Device,
    Encoding,
    Json,
    Keyed,
    Name,
    assignments,
    keyed,
    option,
)
from s3e_core.cli.terminal import note, print_table, progress_bar
from s3e_core.config.settings import PRECISIONS
from s3e_core.errors import InputError

_SHOWN = ("src", "tgt", "h_lm", "h_mt", "xmi", "xmi_low", "xmi_high", "bleu", "chrf")


class XmiOptions(TypedDict, total=False):
    model: Annotated[Keyed, keyed("[PAIR=]ID", "the translator")]
    logprobs: Annotated[Keyed, keyed("PAIR|LANG=FILE", "a natural log-probability a sentence")]
    bleu: Annotated[bool, option("also BLEU and chrF++ of the beam output")]
    limit: Count
    precision: Annotated[str, option("default: exact, wherever the models fit", choices=PRECISIONS)]
    device: Device
    encoding: Encoding


def xmi(
    *files: Annotated[str, option("or one table with a column a language", name="LANG=FILE")],
    name: Annotated[Name, option("with no files, show this stored run", "RUN")] = None,
    published: Annotated[bool, option("show the XMI paper's figures")] = False,
    lm: Annotated[Keyed, keyed("self|[LANG=]ID", "the language model")] = None,
    direction: Annotated[Name, option("instead, its sentences and their bits", "PAIR")] = None,
    as_json: Json = False,
    **options: Unpack[XmiOptions],
) -> None:
    """Measure how hard each direction is to translate."""
    if published == bool(name) or (published and files):
        raise InputError(
            "Give files and --name, as in `s3e xmi en=FILE de=FILE --name RUN`, or --published."
        )
    if name and files:
        is_table = len(files) == 1 and "=" not in files[0]
        texts = files[0] if is_table else assignments(files, "LANG=FILE")
        with progress_bar() as show:
            s3e_core.xmi(texts, name=name, lm={"": "self"} | (lm or {}), progress=show, **options)
    result = s3e_core.open_xmi(name)
    shown = [column for column in result.table if as_json or column in _SHOWN]
    print_table(result.sentences(direction) if direction else result.table[shown], as_json, 1)
    signature = result.run.signature if result.run else None
    note(signature, *result.notes, result.summary(result.hub or "en"))
    note(*(f"Warning: {warning}" for warning in result.warnings))
