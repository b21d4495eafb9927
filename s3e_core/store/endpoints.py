"""The endpoints that a workspace's user has named.

A run states its endpoint, but its files may come from anyone. So the list is kept outside the runs.
"""

from pathlib import Path

from s3e_core.errors import InputError, Option
from s3e_core.store import files
from s3e_core.store.workspace import Workspace


def _path(workspace: Workspace) -> Path:
    return workspace.path / "endpoints.txt"


def _named(workspace: Workspace) -> list[str]:
    path = _path(workspace)
    return path.read_text("utf-8-sig", "replace").split() if path.is_file() else []


def remember(workspace: Workspace, endpoint: str) -> None:
    if endpoint not in (named := _named(workspace)):
        lines = "".join(f"{url}\n" for url in (*named, endpoint))
        files.write_bytes(_path(workspace), lines.encode(errors="replace"))


def require_named(workspace: Workspace, endpoint: str | None) -> None:
    if endpoint and endpoint not in _named(workspace):
        raise InputError(
            f"The run's translator is at {endpoint}, an address that you haven't named in this "
            "workspace, so nothing was sent. If you trust it with your texts and the key in "
            "S3E_API_KEY, name it once",
            (" with ", Option("endpoint", endpoint)),
            ".",
        )
