"""What programs pass in, as the core takes it."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.errors import InputError
from s3e_core.records import Progress
from s3e_core.settings import Settings, require_choice
from s3e_core.store.workspace import Workspace

PathLike = str | os.PathLike[str]
OnProgress = Callable[[Progress], None]


def similarity_names(given: str | Iterable[str]) -> tuple[str, ...]:
    names = given.split(",") if isinstance(given, str) else given
    return tuple(name.strip().lower() for name in names if name.strip())


def settings_from(given: Mapping[str, Any]) -> Settings:
    """Settings are stored as JSON, which has no NumPy numbers and no paths."""
    for name in given:
        require_choice(name, [field.name for field in fields(Settings)], "setting")
    plain = {
        name: v.item()
        if isinstance(v, np.generic)
        else os.fspath(v)
        if isinstance(v, os.PathLike)
        else v
        for name, v in given.items()
    }
    if "similarities" in plain:
        plain["similarities"] = similarity_names(plain["similarities"])
    return Settings(**plain)


def holding(run: PathLike, workspace: PathLike | None) -> tuple[Workspace, str]:
    """The workspace and name of a run that is to be written, given by its name or its folder."""
    if isinstance(run, str) or len(Path(run).parts) == 1:
        return Workspace.at(workspace), os.fspath(run)
    folder = Path(run).expanduser().resolve()
    if folder.parent.name != "runs":
        raise InputError(
            f"A run is written in a workspace, as WORKSPACE/runs/NAME, and {folder} is not there. "
            "Give a name, and a folder as `workspace`."
        )
    return Workspace.at(folder.parent.parent), folder.name


def follow(steps: Iterable[Progress], progress: OnProgress | None) -> None:
    for step in steps:
        if progress:
            progress(step)
