"""The ways in that take files and names. `s3e_core` exports the public ones."""

from s3e_core.api.difficulty import open_xmi, xmi
from s3e_core.api.exploring import explore
from s3e_core.api.runs import Run, evaluate, open_run
from s3e_core.api.scoring import judge, read_test_set, resume, score

__all__ = [
    "Run",
    "evaluate",
    "explore",
    "judge",
    "open_run",
    "open_xmi",
    "read_test_set",
    "resume",
    "score",
    "xmi",
]
