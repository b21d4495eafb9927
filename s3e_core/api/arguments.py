"""What programs pass in, as the core takes it."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from s3e_core.config.functions import Function
from s3e_core.config.settings import Settings, require_choice
from s3e_core.errors import InputError
from s3e_core.records.progress import Progress
from s3e_core.store.workspace import Workspace

PathLike = str | os.PathLike[str]
OnProgress = Callable[[Progress], None]
Choice = str | Callable[..., Any] | Mapping[str, Any]  # a name, or the user's own function


def named(given: Choice | Iterable[Choice]) -> dict[str, Function | None]:
    """Each name, with its function if it is the user's. This alone imports `module:function`."""
    if isinstance(given, str) and "," in given:
        return named(given.split(","))
    if isinstance(given, str) and ":" not in given:
        return {given.strip().lower(): None} if given.strip() else {}
    if isinstance(given, Mapping):
        return {str(name): Function.of(function) for name, function in given.items()}
    if isinstance(given, str) and "=" in given:
        name, reference = given.split("=", 1)
        return named({name.strip(): reference.strip()})
    if isinstance(given, str) or callable(given):
        function = Function.of(given.strip() if isinstance(given, str) else given)
        return {function.name: function}
    return {name: function for each in given for name, function in named(each).items()}


def settings_from(given: Mapping[str, Any]) -> Settings:
    return Settings(**plain_settings(given))


def plain_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Some settings as JSON can store them, with no NumPy numbers and no paths."""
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
        names = named(plain["similarities"])
        own = plain.get("functions", {}) | {name: f for name, f in names.items() if f}
        plain |= {"similarities": tuple(names), "functions": own}
    return plain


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


def tell(notes: Iterable[str], segments: int, progress: OnProgress | None) -> None:
    """Pass on notes that come before the work starts."""
    follow((Progress(0, segments, note) for note in notes), progress)
