"""The runs of a workspace at a glance."""

from s3e_core.errors import S3EError, counted
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace

COLUMNS = ("name", "kind", "languages", "segments", "state", "created", "signature")


def list_runs(workspace: Workspace) -> list[tuple[object, ...]]:
    """A row of `COLUMNS` for each run. One that won't open is listed too, with the reason."""
    rows: list[tuple[object, ...]] = []
    for name in workspace.names():
        try:
            run = workspace.open(name)
            run.read_input()
            state = "finished" if run.finished else f"{run.done:,} done"
            if isinstance(run, Run) and run.awaits_draws:
                state += f", {sum(run.ranked & ~run.complete):,} await draws"
            if isinstance(run, Run) and run.stale.any():
                state += f", {run.stale.sum():,} to draw again"
        except S3EError as error:
            rows.append((name, None, None, None, error.message, None, None))
            continue
        state += f", {counted(len(run.damaged), 'part')} damaged" if run.damaged else ""
        state += ", annotations damaged" if run.annotations.faults else ""
        state += ", running" if workspace.is_busy(name) else ""
        state = "example" if workspace.is_example(name) else state
        languages = str(run.pair) if isinstance(run, Run) else " ".join(run.texts)
        kind, created = run.manifest.kind, run.manifest.created[:10]
        rows.append((name, kind, languages, len(run), state, created, run.signature))
    return rows
