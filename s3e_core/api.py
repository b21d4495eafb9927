"""The ways in that take files and names. `s3e_core` exports the public ones."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from s3e_core.analysis.exporting import export_table
from s3e_core.errors import InputError
from s3e_core.formats import parallel
from s3e_core.formats.reading import read_corpus
from s3e_core.formats.source import File, Reading
from s3e_core.languages import parse_pair
from s3e_core.records import Corpus, Progress
from s3e_core.settings import Settings, XmiSettings
from s3e_core.store import run as stored
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.store.xmi_run import XmiRun

if TYPE_CHECKING:
    from s3e_core.analysis.difficulty import Difficulty

PathLike = str | os.PathLike[str]
OnProgress = Callable[[Progress], None]


class Run(stored.Run):
    """A scoring run, as programs see it."""

    def table(
        self, alpha: float | None = None, estimator: str | None = None, with_samples: bool = False
    ) -> pd.DataFrame:
        """One row a segment, in the input's order: its fields, its measures and its flags."""
        return export_table(self, alpha, estimator, with_samples)


def read_test_set(
    path: PathLike,
    *,
    hypothesis: PathLike | None = None,
    reference: PathLike | None = None,
    quality: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    pair: str | None = None,
    encoding: str | None = None,
    quotes: str | None = None,
    sheet: str | None = None,
    lower_is_better: bool = False,
    own_output: bool = False,
    limit: int | None = None,
) -> Corpus:
    """Read a file in any supported format. Look at `.notes` for what the reader decided."""
    chosen = parse_pair(pair) if pair else None
    reading = Reading(
        columns=dict(columns or {}), encoding=encoding, quotes=quotes, sheet=sheet, pair=chosen
    )
    aligned = {"hypothesis": hypothesis, "reference": reference, "quality": quality}
    return read_corpus(
        File.open(path),
        reading,
        aligned={role: File.open(other) for role, other in aligned.items() if other},
        own_output=own_output,
        lower_is_better=lower_is_better,
        limit=limit,
    )


def score(
    test_set: Corpus | PathLike,
    *,
    name: str,
    pair: str | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress | None = None,
    **settings: Any,
) -> Run:
    """Score a test set, or resume the run of this name. `settings` are the fields of `Settings`."""
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.scoring import score_steps

    corpus = test_set if isinstance(test_set, Corpus) else read_test_set(test_set, pair=pair)
    hardware = Hardware(device=device, workers=workers, cluster=cluster)
    home, chosen = Workspace.at(workspace), parse_pair(pair) if pair else None
    _follow(score_steps(corpus, chosen, name, Settings(**settings), home, hardware), progress)
    return Run(home.run_path(name))


def resume(
    name: str,
    *,
    samples: int | None = None,
    similarities: Iterable[str] = (),
    models: Mapping[str, str | None] | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress | None = None,
) -> Run | XmiRun:
    """Finish a run, or add to it. `models` names, by role, those of the added similarities."""
    from s3e_core.pipeline.xmi import xmi_steps

    home = Workspace.at(workspace)
    home.require_changeable(name)
    run = home.open(name)
    if isinstance(run, XmiRun):
        _follow(xmi_steps(run.texts, name, run.settings, home, device), progress)
        return XmiRun(run.path)
    if samples is not None and "model" not in run.manifest.models:
        raise InputError(f"The draws of '{name}' came with its file, so none can be added.")
    changes: dict[str, Any] = {
        "samples": samples,
        "similarities": (*run.settings.similarities, *similarities),
    }
    changes |= {"device": device, "workers": workers, "cluster": cluster, **(models or {})}
    options = asdict(run.settings) | {k: v for k, v in changes.items() if v is not None}
    return score(run.corpus, name=name, workspace=workspace, progress=progress, **options)


def open_run(name: PathLike, workspace: PathLike | None = None) -> Run:
    """Open a scoring run by its name or its folder. No model is loaded."""
    run = scoring_run(Workspace.at(workspace).locate(name))
    return Run(run.path, run.annotations.folder)


def xmi(
    texts: Mapping[str, PathLike] | list[tuple[str, str]] | PathLike,
    *,
    name: str,
    model: str | Mapping[str, str] | None = None,
    lm: str | Mapping[str, str] = "self",
    precision: str = "fast",
    bleu: bool = False,
    limit: int | None = None,
    encoding: str | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
) -> "Difficulty":
    """Measure XMI on {language: file}, or on a table with a column for each language.

    `model` may map pairs to models, and `lm` target languages; the key "" serves the rest.
    """
    from s3e_core.pipeline.xmi import xmi_steps

    if isinstance(texts, Mapping | list):
        named = texts.items() if isinstance(texts, Mapping) else texts
        columns = parallel.from_files([(k, File.open(path)) for k, path in named], encoding)
    else:
        columns = parallel.from_table(File.open(texts), Reading(encoding=encoding))
    settings = XmiSettings(models=_keyed(model), lms=_keyed(lm), precision=precision, bleu=bleu)
    steps = xmi_steps(
        parallel.first(columns, limit), name, settings, Workspace.at(workspace), device
    )
    _follow(steps, progress)
    return open_xmi(name, workspace)


def open_xmi(name: PathLike | None = None, workspace: PathLike | None = None) -> "Difficulty":
    """A stored XMI run or, with no name, the XMI paper's published figures."""
    from s3e_core.analysis.difficulty import difficulty, published

    if name is None:
        return published()
    run = Workspace.at(workspace).locate(name)
    if not isinstance(run, XmiRun):
        raise InputError(f"'{run.name}' is a scoring run, and this needs one made by `s3e xmi`.")
    return difficulty(run)


def _keyed(choice: str | Mapping[str, str] | None) -> dict[str, str]:
    return {"": choice} if isinstance(choice, str) else dict(choice or {})


def _follow(steps: Iterable[Progress], progress: OnProgress | None) -> None:
    for step in steps:
        if progress:
            progress(step)
