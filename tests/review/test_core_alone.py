"""The core's main ways, on a copy of the source that lacks Review. `make core` tests them all."""

import os
import shutil
import subprocess
import sys

import pytest

from s3e_core.config.paths import APP

PROGRAM = """
import sys
import s3e_core
from support import drawn_rows, page
from s3e_core import cli
from s3e_core.dashboard.frame import PAGES
import pandas as pd

assert s3e_core.__file__.startswith(sys.argv[1]) and not hasattr(s3e_core, "lint")
run = s3e_core.score(pd.DataFrame(drawn_rows(30)), name="run", pair="en-de", similarities="chrf")
assert run.table()["s3e_chrf"].notna().all() and "doubt" not in run.table()
assert "sss_chrf" in s3e_core.evaluate(run).values
assert cli.main(["export", "example"]) == cli.main(["xmi", "--name", "example-xmi"]) == 0
assert "review" not in PAGES
for name in PAGES:
    assert not page(name, run="example").error, name
"""


@pytest.mark.slow
def test_the_core_scores_evaluates_and_shows_its_pages_without_review(tmp_path):
    without = shutil.ignore_patterns("review")
    for folder in ("s3e_core", "pages", "data"):
        shutil.copytree(APP / folder, tmp_path / folder, ignore=without)
    shutil.copy(APP / "app.py", tmp_path)
    paths = os.pathsep.join(map(str, (tmp_path, APP / "tests")))
    command = [sys.executable, "-c", PROGRAM, str(tmp_path)]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
