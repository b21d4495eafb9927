"""A job's spec: what it is asked to do, whether a program, a command or a page asks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import ConfigDict, TypeAdapter

from s3e_core import hooks
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError, S3EError
from s3e_core.pipeline.agenda import DrawsFor
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.pooling import PoolingSpec
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.records.progress import Progress
from s3e_core.store import files
from s3e_core.store.archive import require_sound
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun

_LOSSLESS = ConfigDict(
    ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants"
)


class Spec(Protocol):
    """A dataclass, which pydantic writes for a worker and validates there."""

    kind: ClassVar[str]

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        """Do the job on the run of this name."""


def _adapter(kind: Any) -> TypeAdapter[Any]:
    # pydantic takes no config for a bare dataclass.
    return TypeAdapter(kind | None, config=_LOSSLESS)


def write_spec(path: Path, spec: Spec) -> None:
    files.write_bytes(path, _adapter(type(spec)).dump_json(spec))


def read_spec(path: Path, kind: str) -> Spec:
    kinds: list[type[Spec]] = [ScoringSpec, XmiSpec, PoolingSpec, *hooks.more_jobs()]
    try:
        return _adapter({k.kind: k for k in kinds}[kind]).validate_json(path.read_bytes())
    except (OSError, KeyError, ValueError) as error:
        raise files.damaged(path, error, "dismiss this job and start or resume it again") from error


def to_resume(
    run: Run | XmiRun, workspace: Workspace, draws_for: DrawsFor = None, **changes: Any
) -> ScoringSpec | XmiSpec:
    """The job that finishes a run. `changes` are settings, and its similarities are added."""
    if isinstance(run, XmiRun):
        return XmiSpec(run.texts, run.settings)
    held, draws = run.settings, run.draw_source
    if changes.get("samples") and not draws.has_draws:
        raise InputError(
            f"'{run.name}' has no translation model to draw from. Score it anew with one."
        )
    if "samples" in changes and draws.has_draws and not draws.has_translator:
        raise InputError(f"The draws of '{run.name}' came with its file, so none can be added.")
    changes["similarities"] = (*held.similarities, *changes.get("similarities", ()))
    changes["functions"] = held.functions | changes.get("functions", {})
    settings = replace(held, **changes)
    return ScoringSpec(run.corpus, run.pair, settings, _since(run, workspace, settings), draws_for)


def _since(run: Run, workspace: Workspace, settings: Settings) -> str | None:
    """The run that this one follows, if it is still here and its scores can serve."""
    with suppress(S3EError):
        old = workspace.open(run.annotations.read("since", dict).get("since", ""))
        require_sound(old)
        is_other = isinstance(old, Run) and old.path != run.path and old.pair == run.pair
        return old.name if is_other and old.settings == settings else None
    return None
