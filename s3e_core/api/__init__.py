"""The ways in that take files and names. `s3e_core` exports the public ones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from s3e_core.api.difficulty import open_xmi, xmi
    from s3e_core.api.exploring import explore
    from s3e_core.api.packs import import_run, pack
    from s3e_core.api.reading import read_test_set
    from s3e_core.api.runs import Run, evaluate, open_run
    from s3e_core.api.scoring import judge, resume, score
    from s3e_core.review.lint import lint

__all__ = [
    "Run",
    "evaluate",
    "explore",
    "import_run",
    "judge",
    "lint",
    "open_run",
    "open_xmi",
    "pack",
    "read_test_set",
    "resume",
    "score",
    "xmi",
]
# Lightest first.
_MODULES = "api.reading review.lint api.difficulty api.packs api.runs api.exploring api.scoring"


def __getattr__(name: str) -> Any:
    """A module is imported when one of its names is first used."""
    for module in _MODULES.split() if name in __all__ else ():
        if found := getattr(import_module(f"s3e_core.{module}"), name, None):
            return found
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
