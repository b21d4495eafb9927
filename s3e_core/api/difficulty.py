"""Measuring and opening XMI."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from s3e_core.api.arguments import OnProgress, PathLike, follow
from s3e_core.config.settings import XmiSettings
from s3e_core.errors import Command, InputError
from s3e_core.formats import parallel
from s3e_core.formats.file import File, Reading
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun

if TYPE_CHECKING:
    from s3e_core.analysis.difficulty import Difficulty


def xmi(
    texts: Mapping[str, PathLike] | list[tuple[str, str]] | PathLike,
    *,
    name: str,
    model: str | Mapping[str, str] | None = None,
    lm: str | Mapping[str, str] = "self",
    logprobs: Mapping[str, PathLike] | None = None,
    precision: str | None = None,
    bleu: bool = False,
    limit: int | None = None,
    encoding: str | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
) -> "Difficulty":
    """Measure XMI on {language: file}, or on a table with a column for each language.

    `model` may map pairs to models, and `lm` target languages; the key "" serves the rest.
    `logprobs` maps either to a file of the sentences' log-probabilities, in place of a model.
    With no `precision`, it is exact wherever the models fit the free memory.
    """
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.xmi import XmiSpec, term_named

    if isinstance(texts, Mapping | list):
        named = texts.items() if isinstance(texts, Mapping) else texts
        columns = parallel.from_files([(k, File.open(path, encoding)) for k, path in named])
    else:
        columns = parallel.from_table(File.open(texts, encoding), Reading())
    lines, kept = len(next(iter(columns.values()))), parallel.first(columns, limit)
    supplied, bits = {}, {}
    for key, path in (logprobs or {}).items():
        file, term = File.open(path, encoding), term_named(key, list(columns))
        supplied[term] = f"{Path(file.name).name}@{sha256(file.data).hexdigest()}"
        bits[term] = parallel.read_bits(file, lines)[:limit]
    settings = XmiSettings(
        models=_keyed(model), lms=_keyed(lm), precision=precision, bleu=bleu, supplied=supplied
    )
    spec = XmiSpec(kept, settings, bits)
    follow(spec.steps(Workspace.at(workspace), name, Hardware(device=device)), progress)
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


def _keyed(choice: str | Mapping[str, str] | None) -> dict[str, str]:
    return {"": choice} if isinstance(choice, str) else dict(choice or {})
