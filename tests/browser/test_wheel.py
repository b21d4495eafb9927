import subprocess
import sys
from pathlib import Path

import pytest
from support import INPUTS

from s3e_core.dashboard.frame import PAGES

pytestmark = pytest.mark.browser


def test_the_wheel_scores_and_serves_every_page_outside_the_checkout(serve, tmp_path, monkeypatch):
    def python(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], check=True, capture_output=True, text=True
        ).stdout

    monkeypatch.chdir(Path(__file__).parents[2])
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    site = tmp_path / "site"
    python(
        "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")
    )
    assert {path.name for path in site.iterdir() if "." not in path.name} <= {
        "s3e_core",
        "bin",
        "Scripts",
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(site))
    assert str(site) in python("-c", "from s3e_core.config.paths import APP; print(APP)")
    options = ["--pair", "en-de", "--name", "own", "--similarity", "chrf", "--device", "cpu"]
    python("-m", "s3e_core.cli", "score", INPUTS / "own-samples.jsonl", *options)

    monkeypatch.setenv("S3E_TOKEN", "fixed")
    app = serve(is_new=True)()
    assert app.page.goto(app.url).status == 403
    app.open("", token="fixed")
    for name in PAGES:
        app.open(name, run="example")
        assert app.page.get_by_test_id("stAlertContentError").count() == 0
    app.open("explorer", run="own").sees("Danke.")
