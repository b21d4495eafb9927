import gc
import json
import os
import sys
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import settings

from s3e_core import cli

os.environ["S3E_JUDGE"] = "none"  # also for workers and servers. Its tests name a tiny one.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The libraries are imported by now, and each full collection would go through them again."""
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("review"):
        pytest.importorskip("s3e_core.review.wiring")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("S3E_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a spawned process would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    from tiny import build

    return cache(lambda name: build(name, tmp_path_factory.mktemp(name)))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        assert self.status == 2
        assert "Traceback" not in self.err
        assert all(word in self.err for word in words), self.err
        return True


@pytest.fixture
def s3e(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = cli.main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        if isinstance(content, list):
            lines = (row if isinstance(row, str) else json.dumps(row) for row in content)
            content = "".join(f"{line}\n" for line in lines)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def scored(write):
    """Score rows that bring their own draws, which needs no model."""
    import s3e_core

    def score(rows, name="run", **options):
        options = {"similarities": ("chrf",), "device": "cpu"} | options
        return s3e_core.score(write(f"{name}.jsonl", rows), pair="en-de", name=name, **options)

    return score
