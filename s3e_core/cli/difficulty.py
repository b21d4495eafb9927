"""The command that measures and shows XMI."""

from typing import Annotated, Literal, TypedDict, Unpack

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
from s3e_core.errors import InputError, Message

_SHOWN = ("src", "tgt", "h_lm", "h_mt", "xmi", "xmi_low", "xmi_high", "bleu", "chrf")


class XmiOptions(TypedDict, total=False):
    model: Annotated[Keyed, keyed("[PAIR=]ID", "the translator")]
    lm: Annotated[Keyed, keyed("self|[LANG=]ID", "the language model")]
    prompt: Annotated[str, option("for a chat model or T5, with {source} in it", "TEXT")]
    logprobs: Annotated[Keyed, keyed("PAIR|LANG=FILE", "a natural log-probability a sentence")]
    bleu: Annotated[bool, option("also BLEU and chrF++ of the beam output")]
    limit: Count
    precision: Annotated[str, option("default: exact, wherever the models fit", choices=PRECISIONS)]
    device: Device
    encoding: Encoding
    columns: Annotated[Keyed, keyed("LANG=NAME", "in that language's file", name="--column")]


def xmi(
    *files: Annotated[str, option("or one table with a column a language", name="LANG=FILE")],
    name: Annotated[Name, option("a stored run gains the files' new languages", "RUN")] = None,
    published: Annotated[bool, option("show the XMI paper's figures")] = False,
    view: Annotated[
        Literal["asymmetry", "share"] | None, option("instead, A→B less B→A, or XMI over H_LM")
    ] = None,
    less: Annotated[Name, option("instead, its XMI less this run's", "RUN")] = None,
    direction: Annotated[Name, option("instead, its sentences and their bits", "PAIR")] = None,
    words: Annotated[bool, option("the direction's words, the least helped first")] = False,
    against: Annotated[Name, option("test the direction against this one", "PAIR")] = None,
    samples: Annotated[Count, option("draw for the direction, and set XMI against S3E")] = None,
    as_json: Json = False,
    **options: Unpack[XmiOptions],
) -> None:
    """Measure how hard each direction is to translate. With no files, show a stored run."""
    import pandas as pd

    from s3e_core.analysis.difficulty import s3e_summary

    if published == bool(name) or (published and files):
        raise InputError(
            "Give files and --name, as in `s3e xmi en=FILE de=FILE --name RUN`, or --published."
        )
    of_direction = sum(map(bool, (words, against, samples is not None)))
    if sum(map(bool, (view, less, direction))) > 1 or of_direction > bool(direction):
        raise InputError(
            "Give one of --view, --less and --direction. One of --words, --against and --samples "
            "may go with --direction."
        )
    if name and files:
        is_table = len(files) == 1 and "=" not in files[0]
        texts = files[0] if is_table else assignments(files, "LANG=FILE")
        with progress_bar() as show:
            s3e_core.xmi(texts, name=name, progress=show, **options)
    result, answer = s3e_core.open_xmi(name), None
    if direction and against:
        contrast = result.test(direction, against)
        table, answer = pd.DataFrame([contrast]), contrast.verdict(direction, against)
    elif direction and name and samples is not None:
        with progress_bar() as show:
            device = options.get("device", "auto")
            table = s3e_core.sample_xmi(
                name, direction, samples=samples, device=device, progress=show
            )
        answer = s3e_summary(table)
    elif direction and words:
        table = result.words(direction)
    elif direction:
        table, answer = result.sentences(direction), result.lacks_words(direction)
        table = table if as_json else table.drop(columns="words")
    elif less:
        table = result.less(s3e_core.open_xmi(less))
    elif view:
        table = result.shares() if view == "share" else result.asymmetry()
    else:
        table = result.table[[column for column in result.table if as_json or column in _SHOWN]]
        answer = " ".join(filter(None, (result.extremes(), result.summary(result.hub or "en"))))
    print_table(table, as_json, 3 if {"p", "share"} & {*table} else 1)
    note(result.run.signature if result.run else None, *result.notes, answer)
    note(*(Message("Warning: ", warning) for warning in result.warnings))
