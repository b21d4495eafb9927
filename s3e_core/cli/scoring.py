"""The commands that read and score a test set."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal, Required, TypedDict, Unpack

from cyclopts import Parameter

import s3e_core
from s3e_core.cli.options import (
    Columns,
    Count,
    Counts,
    Device,
    Encodings,
    Endpoint,
    File,
    LowerIsBetter,
    Model,
    Name,
    Names,
    Number,
    RunName,
    TableOptions,
    option,
)
from s3e_core.cli.terminal import note, note_extent, progress_bar
from s3e_core.config.settings import NAMES, PRECISIONS, SIMILARITIES
from s3e_core.errors import InputError, Option
from s3e_core.records.flags import Flag, explained_flags

if TYPE_CHECKING:
    from s3e_core.api.runs import Run
    from s3e_core.records.test_set import Corpus

TestSet = Annotated[str, option("a file, a folder or a zip")]
_SIMILARITIES = ", ".join(f"{n} (compares {s.compares})" for n, s in SIMILARITIES.items())
_MODEL = (
    "a hub id, ID@REVISION, a folder, or none to judge the file's translations by the embedder "
    "alone (default: chosen for the pair)"
)
_PROMPT = "for T5 and chat models, with {source}, {source_language}, {target_language}, {context}"
_SINCE = (
    "the run of the last version: its settings, marks, terms and switches carry over, and the "
    "queue holds what has changed"
)
_NAMES = "tag the source and carry its names over, check the tagger by the source, or keep all"
NameWay = Annotated[str, option(_NAMES), Parameter(choices=NAMES)]


class InputOptions(TableOptions, total=False):
    hypothesis: Annotated[Names, option("paired by id, line or path; one a system", "PATH")]
    quality: Annotated[Names, option("paired by id or line; one a system", "FILE")]
    reference: Annotated[File, option("paired by id or line")]
    sampled: Annotated[bool, option("an engine's n-best lists are draws, and not beams")]
    systems: Annotated[Names, option("one for each system", "COLUMN", name="--system")]
    columns: Columns
    encoding: Encodings
    lower_is_better: LowerIsBetter
    header: Annotated[bool, option("whether the first row names columns", negative="--no-header")]
    pair: Annotated[str, option("such as en-de, unless the file states it")]
    own_output: Annotated[bool, option("ignore the file's translations and labels")]
    limit: Annotated[Count, option("only the first N segments")]


class ModelOptions(TypedDict, total=False):
    embedder: Annotated[Model, option("the embedder")]
    ner: Annotated[Model, option("the entity tagger")]
    judge: Annotated[Model, option("the entailment model that looks for changed meanings, or none")]


class SettingOptions(ModelOptions, total=False):
    model: Annotated[Model, option(_MODEL)]
    prompt: Annotated[str, option(_PROMPT, allow_leading_hyphen=True)]
    context: Annotated[Count, option("give a chat or hosted model the N segments before")]
    endpoint: Endpoint
    names: NameWay
    pooling: Annotated[Literal["mean", "cls"], option("instead of the embedder's own")]
    similarities: Annotated[
        str,
        option(
            f"a list with commas, of {_SIMILARITIES}, or [NAME=]MODULE:FUNCTION",
            name="--similarity",
        ),
    ]
    samples: Annotated[Count, option("0 is a quick pass")]
    temperature: Annotated[Number, option("of the draws (default: 1)")]
    top_k: Annotated[Count, option("draw from the N likeliest tokens")]
    top_p: Annotated[Number, option("draw from the likeliest tokens that add up to X")]
    epsilon: Annotated[Number, option("then drop rarer tokens (default: 0.02)")]
    beams: Annotated[Count, option("for the model's own translation (default: 5)")]
    seed: Count
    max_length: Annotated[Count, option("tokens a draw (default: 3 × the source's + 20)")]
    precision: Annotated[str, Parameter(choices=PRECISIONS)]
    keep_markup: Annotated[bool, option("show tags and placeholders to the models")]
    keep_paragraphs: Annotated[bool, option("don't split segments into sentences")]
    preset: Annotated[Literal["paper"], option("the S3E paper's settings")]


class JobOptions(TypedDict, total=False):
    draws_for: Annotated[Number, option("draw only for the most doubtful share, such as 0.2")]
    device: Device
    workers: Annotated[Count, option("local processes, one a GPU")]
    cluster: Annotated[str, option("a Dask scheduler", "ADDRESS")]


class ScoreOptions(InputOptions, SettingOptions, JobOptions, total=False):
    name: Required[Annotated[str, option("of the run", "RUN")]]
    like: Annotated[Name, option("take its settings and models' revisions, unless given", "RUN")]
    since: Annotated[Name, option(_SINCE, "RUN")]


class ResumeOptions(ModelOptions, JobOptions, total=False):
    similarities: Annotated[str, option("similarities to add", name="--similarity")]
    names: NameWay
    samples: Annotated[Count, option("draws to have in all")]
    endpoint: Annotated[Endpoint, option("a hosted run's own, if you haven't named it before")]


def inspect(path: TestSet, /, **options: Unpack[InputOptions]) -> None:
    """Print the segments as read, as JSON Lines."""
    for segment in _read(path, options).segments:
        row = {name: value for name, value in asdict(segment).items() if value is not None}
        extras = row.pop("extras")
        origin = {
            name: row.pop(name) for name in ("file", "key", "note", "syntax", "plural_source")
        }
        row |= {f"{name}_input" if name in row else name: value for name, value in extras.items()}
        row |= {name: value for name, value in origin.items() if value and name not in row}
        if not segment.source.strip():
            row["flags"] = Flag.BLANK
        print(json.dumps(row, ensure_ascii=False))


def score(path: TestSet, /, **options: Unpack[ScoreOptions]) -> None:
    """Score a test set. The same command again resumes it."""
    from s3e_core.api.arguments import settings_from

    reading, rest = _split(options, InputOptions)
    if not ("since" in rest or "like" in rest):
        settings_from(_split(rest, SettingOptions)[0])  # refused before the file is read
    with progress_bar() as show:
        run = s3e_core.score(_read(path, reading), progress=show, **rest)
    _sum_up(run)


def resume(
    name: RunName,
    /,
    *,
    segment: Annotated[Counts, option("draw only for the Nth segment")] = (),
    **options: Unpack[ResumeOptions],
) -> None:
    """Finish a run, or add to it, without its input file."""
    from s3e_core.api.runs import Run

    models, rest = _split(options, ModelOptions)
    if segment and "draws_for" in rest:
        raise InputError("Give ", Option("segment"), " or ", Option("draws_for"), ", but not both.")
    if segment:
        rest["draws_for"] = [n - 1 for n in segment]
    with progress_bar() as show:
        run = s3e_core.resume(name, models=models, progress=show, **rest)
    if isinstance(run, Run):
        _sum_up(run)


def _split(options: Mapping[str, Any], kind: type) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options that belong to a `TypedDict`, and the others."""
    rest = dict(options)
    return {key: rest.pop(key) for key in kind.__annotations__ if key in rest}, rest


def _read(path: str, options: Mapping[str, Any]) -> "Corpus":
    corpus = s3e_core.read_test_set(path, **options)
    note(*corpus.notes)
    return corpus


def _sum_up(run: "Run") -> None:
    has_hosted_draws = run.settings.endpoint and run.settings.samples > 1
    if has_hosted_draws and not (run.scores.column("distinct") > 1).any():
        note("Warning: no segment's draws differ. Check that the server really samples.")
    flags = dict(Counter(" ".join(run.flags).split()).most_common())
    flags.pop(Flag.PENDING, None)
    for flag, sentence in explained_flags(flags, run.settings.samples).items():
        note(f"In {flags[flag]:,} of {len(run):,} segments: {sentence} (Their flag is {flag}.)")
    note_extent(run)
    note(f"Scored {len(run):,} segments as '{run.name}'. Look at them with `s3e`.", run.signature)
