"""What the tests of documented names and stored runs share, in the core and in Review."""

import inspect
import io
import json
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import pytest
from support import dial, page

import s3e_core
from s3e_core.runtime.hub import resolve

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "expected-2.json").read_text("utf-8"))
OF_REVIEW = ("doubt", "reasons", "checks", "approved")


@pytest.fixture
def reviewed(s3e):
    assert s3e("import", STORED / "reviewed-2.zip", "--name", "reviewed").status == 0
    return s3e_core.open_run("reviewed")


@pytest.fixture
def restore(home, tiny):
    """A run's folder as it was left. Its tiny models are built anew, in another place."""

    def unpack(name):
        shutil.unpack_archive(STORED / f"{name}-2.zip", folder := home / "runs" / name)
        text = (folder / "manifest.json").read_text()
        for old in json.loads(text)["models"].values():
            new = resolve(tiny(Path(old["id"]).name))
            text = text.replace(json.dumps(old["id"]), json.dumps(new.id))
            text = text.replace(old["revision"], new.revision)
        (folder / "manifest.json").write_text(text)

    return unpack


def assert_has_flags(s3e, command, flags):
    shown = s3e(command, "--help")
    assert f"s3e {command}" in shown.out
    assert {"--workspace", *flags.split()} <= set(re.findall(r"(?<!\w)--?[\w-]+", shown.out))


def assert_takes(function, arguments):
    """A star marks one that could be given only by its name."""
    now = inspect.signature(function).parameters
    positional = [name for name in arguments.split() if not name.startswith("*")]
    assert list(now)[: len(positional)] == positional
    assert all(now[name].kind == now[name].POSITIONAL_OR_KEYWORD for name in positional)
    assert set(arguments.replace("*", "").split()) <= set(now)
    added = [p for name, p in now.items() if name not in arguments.replace("*", "").split()]
    assert [p for p in added if p.default is p.empty and p.kind != p.VAR_KEYWORD] == []


def assert_keeps_arguments(names):
    for name, arguments in names["functions"].items():
        assert_takes(getattr(s3e_core, name), arguments)
    for name, arguments in names["methods"].items():
        assert_takes(getattr(type(s3e_core.open_run("example")), name), arguments)


def assert_has_columns(s3e, line, columns):
    outcome = s3e(*line.split())
    assert outcome.status == 0, outcome.err
    held = outcome.json if "--json" in line else pd.read_csv(io.StringIO(outcome.out))
    assert set(columns.split(",")) <= set(held[0] if isinstance(held, list) else held)


def assert_sets_controls(url):
    name, query = url.split("?")
    app = page(name, **dict(parse_qsl(query)))
    assert not app.error
    values = [each.value for each in app if hasattr(each, "set_value")]
    values += dial(app).values() if name == "tune" else []
    shown = {f"{v:g}" if isinstance(v, float) else str(v).lower() for v in values}
    assert {value.lower() for _, value in parse_qsl(query)} <= shown


def assert_exports_as_released(s3e, name, rows=slice(None)):
    exported = s3e("export", name, "--format", "jsonl").rows[rows]
    for column, values in EXPECTED["exports"][name].items():
        if column not in OF_REVIEW:
            now = pd.Series([row[column] for row in exported], name=column)
            pd.testing.assert_series_equal(now, pd.Series(values[rows], name=column), rtol=1e-9)
