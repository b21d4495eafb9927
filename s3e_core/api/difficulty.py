"""Measuring and opening XMI."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from s3e_core.api.arguments import OnProgress, PathLike, follow
from s3e_core.config.settings import Settings, XmiSettings
from s3e_core.errors import Command, InputError
from s3e_core.formats import parallel
from s3e_core.formats.file import File, Reading
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import parse_language

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.analysis.difficulty import Difficulty


def xmi(
    texts: Mapping[str, PathLike] | list[tuple[str, str]] | PathLike,
    *,
    name: str,
    model: str | Mapping[str, str] | None = None,
    lm: str | Mapping[str, str] | None = None,
    prompt: str | None = None,
    logprobs: Mapping[str, PathLike] | None = None,
    precision: str | None = None,
    bleu: bool = False,
    limit: int | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
) -> "Difficulty":
    """Measure XMI on {language: file}, or on a table with a column for each language.

    `model` may map pairs to models, and `lm` target languages; the key "" serves the rest.
    `logprobs` maps either to a file of the sentences' log-probabilities, in place of a model.
    `columns` maps a language to the column of its own file that holds its sentences.
    With no `precision`, it is exact wherever the models fit the free memory.
    A run that exists gains the languages that it lacks, and gives the settings that are left out.
    """
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.xmi import XmiSpec, term_named
    from s3e_core.pipeline.xmi_extension import stored_texts

    home = Workspace.at(workspace)
    stored = list(stored_texts(home.find(name) or home.run_path(name)))
    unread: list[str] = []
    readings = {
        parse_language(k): Reading(columns={"source": c}) for k, c in (columns or {}).items()
    }
    if isinstance(texts, Mapping | list):
        named = texts.items() if isinstance(texts, Mapping) else texts
        files = [(language, File.open(path, encoding)) for language, path in named]
        given = parallel.from_files(files, stored, readings)
    else:
        given, unread = parallel.from_table(File.open(texts, encoding), Reading(), stored)
    if len(given) == 1:
        home.require_changeable(name)
    lines, kept = len(next(iter(given.values()))), parallel.first(given, limit)
    supplied, bits = {}, {}
    for key, path in (logprobs or {}).items():
        file, term = File.open(path, encoding), term_named(key, [*stored, *given])
        supplied[term] = f"{Path(file.name).name}@{sha256(file.data).hexdigest()}"
        bits[term] = parallel.read_bits(file, lines)[:limit]
    settings = XmiSettings(
        models=_keyed(model),
        lms=_keyed(lm),
        prompt=prompt,
        precision=precision,
        bleu=bleu,
        supplied=supplied,
    )
    spec = XmiSpec(kept, settings, bits, tuple(unread))
    follow(spec.steps(home, name, Hardware(device=device)), progress)
    return open_xmi(name, workspace)


def open_xmi(name: PathLike | None = None, workspace: PathLike | None = None) -> "Difficulty":
    """A stored XMI run or, with no name, the XMI paper's published figures."""
    from s3e_core.analysis.difficulty import difficulty, published

    if name is None:
        return published()
    run = Workspace.at(workspace).locate(name)
    if not isinstance(run, XmiRun):
        raise InputError(
            f"'{run.name}' is a scoring run, and this needs one made by ", Command("xmi"), "."
        )
    return difficulty(run)


def sample_xmi(
    name: PathLike,
    direction: str,
    *,
    samples: int = Settings().samples,
    workspace: PathLike | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
) -> "pd.DataFrame":
    """Draw for a direction's sentences into the run NAME-DIRECTION, and give their XMI and S3E."""
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.xmi_sampling import sampled_name, sampling

    result, home = open_xmi(name, workspace), Workspace.at(workspace)
    run, pair = result.measured(), result.pair(direction)
    sampled = sampled_name(run, pair)
    follow(sampling(run, pair, samples).steps(home, sampled, Hardware(device=device)), progress)
    return result.against_s3e(direction, scoring_run(home.open(sampled)))


def _keyed(choice: str | Mapping[str, str] | None) -> dict[str, str]:
    return {"": choice} if isinstance(choice, str) else dict(choice or {})
