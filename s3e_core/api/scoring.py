"""Scoring a test set, and adding to a run."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from s3e_core.api.arguments import (
    Choice,
    OnProgress,
    PathLike,
    follow,
    holding,
    plain_settings,
    settings_from,
    tell,
)
from s3e_core.api.reading import read_test_set
from s3e_core.api.runs import Run
from s3e_core.errors import InputError, Option
from s3e_core.formats.table.read import NO_TRANSLATION
from s3e_core.records.test_set import Corpus
from s3e_core.store.workspace import scoring_run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, parse_pair


def score(
    test_set: Corpus | PathLike | Sequence[str] | pd.DataFrame,
    *,
    name: PathLike,
    pair: str | None = None,
    systems: Sequence[str] | None = None,
    since: PathLike | None = None,
    like: PathLike | None = None,
    draws_for: float | list[int] | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress | None = None,
    _annotate: Callable[[Corpus, Pair | None], Corpus] | None = None,
    **settings: Any,
) -> Run:
    """Score a test set, or resume the run of this name. `settings` are the fields of `Settings`.

    `like` is a run whose settings and model revisions serve where none are given.
    `since` is the run of the project's last version. Its marks, terms and switches carry over, and
    so do the settings that are not given, unless another model is.
    With `draws_for`, only the most doubtful share of the segments get draws, or the rows in a list.
    """
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.scoring import ScoringSpec

    if not isinstance(test_set, Corpus):
        test_set = read_test_set(test_set, pair=pair, systems=systems)
        tell(test_set.notes, len(test_set.segments), progress)
        for note in () if progress else test_set.notes:
            if note.startswith(NO_TRANSLATION):  # or hours could go into judging the wrong text
                warnings.warn(note, stacklevel=2)
    elif systems:
        raise InputError("This test set is already read. Give `systems` to `read_test_set`.")
    hardware = Hardware(device=device, workers=workers, cluster=cluster)
    home, name = holding(name, workspace)
    chosen = parse_pair(pair) if pair else test_set.pair
    endpoint = settings.get("endpoint")  # the caller's own, and not another run's
    if settings.get("ner"):  # another run's way with names suits that run's tagger
        settings.setdefault("names", None)
    if like is not None:
        pattern = scoring_run(home.locate(like))
        settings, chosen = pattern.pinned | settings, chosen or pattern.pair
    if since is not None:
        since, old = os.fspath(since), scoring_run(home.locate(since))
        held, chosen = old.settings, chosen or old.pair
        if os.fspath(settings.get("model") or "") in ("", held.model):
            settings = asdict(held) | settings
    if _annotate:  # a wing reads files of its own here, once the pair is known
        test_set = _annotate(test_set, chosen)
    if not chosen:
        raise InputError(
            f"{test_set.name} doesn't state its languages. Give them",
            (", as in ", Option("pair", "en-de")),
            ".",
        )
    spec = ScoringSpec(test_set, chosen, settings_from(settings), since, draws_for)
    if endpoint:
        home.add_endpoint(endpoint)
    follow(spec.steps(home, name, hardware), progress)
    return Run(home.run_path(name))


def resume(
    name: PathLike,
    *,
    samples: int | None = None,
    similarities: Choice | Iterable[Choice] = (),
    models: Mapping[str, str | None] | None = None,
    names: str | None = None,
    endpoint: str | None = None,
    draws_for: float | list[int] | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress | None = None,
) -> Run | XmiRun:
    """Finish a run, or add to it. `models` names, by role, the judge and those of similarities.

    A hosted run needs its `endpoint` again, unless that has been named in this workspace.
    """
    from s3e_core.pipeline.hardware import Hardware
    from s3e_core.pipeline.specs import to_resume

    hardware = Hardware(device=device, workers=workers, cluster=cluster)
    home, name = holding(name, workspace)
    home.require_changeable(name)
    run = home.open(name)
    given = {"endpoint": endpoint or None, "samples": samples, "similarities": similarities}
    given |= {"names": names, **(models or {})}
    changes = {name: value for name, value in given.items() if value is not None}
    spec = to_resume(run, home, draws_for, **plain_settings(changes))
    if endpoint and not isinstance(run, XmiRun):
        home.add_endpoint(endpoint)
    follow(spec.steps(home, name, hardware), progress)
    return XmiRun(run.path) if isinstance(run, XmiRun) else Run(run.path)
