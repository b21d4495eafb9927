"""What commit 8c7d310 offered, and what it stored. The files in `stored/` were written by it."""

import inspect
import json
import re
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import s3e_core
from s3e_core import cli
from s3e_core.dashboard.frame import PAGES
from s3e_core.paths import APP
from s3e_core.settings import Settings
from s3e_core.store.annotations import Mark

STORED = Path(__file__).parent / "stored"
RELEASED = json.loads((STORED / "interface-1.json").read_text())


@pytest.mark.parametrize(("command", "flags"), RELEASED["commands"].items())
def test_every_command_keeps_its_flags(command, flags, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert set(flags.split()) <= set(re.findall(r"(?<!\w)--?[\w-]+", capsys.readouterr().out))


@pytest.mark.parametrize(("name", "arguments"), RELEASED["functions"].items())
def test_every_function_keeps_its_arguments_in_order(name, arguments):
    now = inspect.signature(getattr(s3e_core, name)).parameters
    assert [argument for argument in now if argument in arguments.split()] == arguments.split()
    positional = [n for n, p in now.items() if p.kind == p.POSITIONAL_OR_KEYWORD]
    kept = [argument for argument in positional if argument in arguments.split()]
    assert positional[: len(kept)] == kept


def test_settings_pages_members_and_columns_stay(write):
    assert set(RELEASED["settings"].split()) <= {field.name for field in fields(Settings)}
    for page in RELEASED["pages"].split():
        assert page in PAGES
        assert (APP / "pages" / f"{page}.py").exists()
    run, xmi = s3e_core.open_run("example"), s3e_core.open_xmi("example-xmi")
    columns = RELEASED["columns"].split()
    assert [name for name in run.table() if name in columns] == columns
    members = [
        (run, "table signature alpha finished"),
        (s3e_core.read_test_set(write("a.txt", ["a"])), "segments pair notes"),
        (s3e_core.evaluate(run), "table verdict notes"),
        (xmi, "table warnings around correlations"),
        (xmi.run, "sentences"),
    ]
    assert [
        name for held, names in members for name in names.split() if not hasattr(held, name)
    ] == []
    assert issubclass(s3e_core.S3EError, Exception)


def test_a_run_with_marks_labels_and_tuning_exports_the_same_values(s3e):
    assert s3e("import", STORED / "annotated-1.zip", "--name", "old").status == 0
    expected = pd.DataFrame(
        map(json.loads, (STORED / "annotated-1.jsonl").read_text().splitlines())
    )
    assert {"marks", "comet", "blend"} <= set(expected)
    for _ in ("as stored", "resumed"):
        exported = pd.DataFrame(s3e("export", "old", "--format", "jsonl").rows)
        pd.testing.assert_frame_equal(exported[expected.columns], expected, rtol=1e-12)
        run = s3e_core.open_run("old")
        assert (run.finished, run.alpha) == (True, 2.5)
        assert run.annotations.marks[5] == Mark("corrected", "Der Hund geht.")
        assert s3e("resume", "old", "--device", "cpu").status == 0
