"""Where is a translation model unsure of the meaning? The names below are public; the rest is
not.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from s3e_core.api import (
        evaluate,
        explore,
        import_run,
        judge,
        lint,
        open_run,
        open_xmi,
        pack,
        read_test_set,
        resume,
        score,
        xmi,
    )
    from s3e_core.errors import S3EError
    from s3e_core.measures.entropy import s3e, sss

__all__ = [
    "S3EError",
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
    "s3e",
    "score",
    "sss",
    "xmi",
]
_HOMES = {
    "S3EError": "errors",
    "s3e": "measures.entropy",
    "sss": "measures.entropy",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `s3e --help` doesn't wait for pandas.
    if name not in __all__:
        raise AttributeError(f"module 's3e_core' has no attribute '{name}'")
    return getattr(import_module(f"s3e_core.{_HOMES.get(name, 'api')}"), name)


if (Path(__file__).parent / "review" / "wiring.py").exists():
    import_module("s3e_core.review.wiring").attach()
