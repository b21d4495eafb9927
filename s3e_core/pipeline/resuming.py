"""Going on with the run that already has a job's name, if nothing would mix unlike numbers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from s3e_core.config.settings import NO_MODEL, Settings, model_roles
from s3e_core.errors import InputError
from s3e_core.runtime.hub import is_named, resolve
from s3e_core.store import schema
from s3e_core.store.folder import RunFolder
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.store.writer import restore_input, set_damaged_parts_aside
from s3e_core.text.languages import Pair, find_pair

Kind = TypeVar("Kind", bound=RunFolder)


@contextmanager
def resuming(
    workspace: Workspace, name: str, kind: type[Kind], tables: Callable[[], Iterable[pa.Table]]
) -> Iterator[tuple[Kind | None, list[str]]]:
    """Hold the name's lock. Gives its run, if any, and notes on the damage that was mended.

    `tables` gives the job's input, which must be the run's.
    """
    with workspace.lock(name):
        if not (path := workspace.run_path(name)).exists():
            yield None, []
            return
        earlier = workspace.open(name)
        if not isinstance(earlier, kind) or earlier.manifest.input.digest != schema.digest(
            tables()
        ):
            raise refusal(earlier, f"its {len(earlier):,} segments are not the ones given now")
        # A hub model is pinned by its revision, but a folder can change under its name.
        for model in set(earlier.manifest.models.values()):
            if Path(model.id).is_dir() and resolve(model.id).revision != model.revision:
                raise refusal(earlier, f"the files in {model.id} have changed since")
        notes = restore_input(path, tables()) + set_damaged_parts_aside(path)
        yield kind(path), notes


def continued(earlier: Run, pair: Pair, asked: Settings) -> Settings:
    """The settings to go on with. A run may gain draws, similarities and a judge, and no more."""
    held, models = earlier.settings, earlier.manifest.models
    if pair not in (earlier.pair, find_pair(*earlier.pair)):
        raise refusal(earlier, f"its pair is {earlier.pair}, not {pair}")
    if asked.samples < held.samples and earlier.draw_source.has_translator:
        raise refusal(earlier, f"it has {held.samples} draws, more than {asked.samples}")
    if not earlier.draw_source.has_draws and asked.model not in (None, NO_MODEL):
        raise refusal(earlier, f"its model is {held.model}, not {asked.model}")
    for name, function in asked.functions.items():
        if held.functions.get(name, function) != function:
            raise refusal(earlier, f"the function of its similarity '{name}' has changed since")
    changes: dict[str, Any] = {
        "functions": held.functions | asked.functions,
        "samples": max(asked.samples, held.samples),
        "similarities": held.similarities + asked.similarities,
        "judge": asked.judge or held.judge,
    }
    for name in (f.name for f in fields(Settings) if f.name not in changes):
        new, old = getattr(asked, name), getattr(held, name)
        is_model = name in ("model", *model_roles())
        is_open = name == "names" and not (new and "ner" in models)  # settled with the tagger
        if is_open or (is_model and name not in models):
            changes[name] = new or old
        elif is_model and (not new or is_named(models[name], new)):
            continue
        elif new != old:
            raise refusal(earlier, f"its {name.replace('_', ' ')} is {old}, not {new}")
    return replace(held, **changes)


def refusal(earlier: RunFolder, cause: str) -> InputError:
    return InputError(
        f"The run '{earlier.name}' already exists, and {cause}. Use another name, or delete it."
    )
