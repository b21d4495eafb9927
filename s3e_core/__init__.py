"""Where is a translation model unsure of the meaning? Only the names below are public."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from s3e_core.api.difficulty import open_xmi as open_xmi
    from s3e_core.api.difficulty import sample_xmi as sample_xmi
    from s3e_core.api.difficulty import xmi as xmi
    from s3e_core.api.exploring import explore as explore
    from s3e_core.api.packs import import_run as import_run
    from s3e_core.api.packs import pack as pack
    from s3e_core.api.reading import read_test_set as read_test_set
    from s3e_core.api.runs import evaluate as evaluate
    from s3e_core.errors import S3EError as S3EError
    from s3e_core.measures.entropy import s3e as s3e
    from s3e_core.measures.entropy import sss as sss
    from s3e_core.review.api import judge as judge
    from s3e_core.review.api import open_run as open_run
    from s3e_core.review.api import resume as resume
    from s3e_core.review.api import score as score
    from s3e_core.review.lint import lint as lint

_EXPORTS = {
    "api.difficulty": ("open_xmi", "sample_xmi", "xmi"),
    "api.exploring": ("explore",),
    "api.packs": ("import_run", "pack"),
    "api.reading": ("read_test_set",),
    "api.runs": ("evaluate", "open_run"),
    "api.scoring": ("resume", "score"),
    "errors": ("S3EError",),
    "measures.entropy": ("s3e", "sss"),
}
if (Path(__file__).parent / "review" / "wiring.py").exists():
    import_module("s3e_core.review.wiring").attach()
    # Review's version of a name takes the place of the core's.
    _EXPORTS |= {"review.api": ("judge", "open_run", "resume", "score"), "review.lint": ("lint",)}

_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `s3e --help` doesn't wait for pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 's3e_core' has no attribute '{name}'")
    return getattr(import_module(f"s3e_core.{_HOMES[name]}"), name)
