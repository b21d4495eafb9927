"""The core's documented names, and the runs that releases stored.

Commits 8c7d310 (format 1) and 0ac8797 (format 2) each wrote their own files in `stored/`.
"""

# ruff: noqa: F811

import json
from dataclasses import fields

import pandas as pd
import pytest
from released import (
    EXPECTED,
    STORED,
    assert_exports_as_released,
    assert_has_columns,
    assert_has_flags,
    assert_keeps_arguments,
    assert_sets_controls,
    restore,  # noqa: F401
    reviewed,  # noqa: F401
)

import s3e_core
from s3e_core.config.paths import APP
from s3e_core.config.settings import Settings
from s3e_core.dashboard.frame import PAGES

NAMES = json.loads((STORED / "names.json").read_text("utf-8"))


@pytest.mark.parametrize(("command", "flags"), NAMES["commands"].items())
def test_every_command_keeps_its_flags(s3e, command, flags):
    assert_has_flags(s3e, command, flags)


def test_every_function_and_method_keeps_its_arguments():
    assert_keeps_arguments(NAMES)


@pytest.mark.parametrize(("line", "columns"), NAMES["outputs"].items())
def test_every_output_keeps_its_columns(s3e, reviewed, line, columns):
    assert_has_columns(s3e, line, columns)


@pytest.mark.parametrize("url", NAMES["urls"])
def test_every_url_sets_its_controls(reviewed, url):
    assert_sets_controls(url)


def test_settings_pages_and_members_stay(write):
    assert set(NAMES["settings"].split()) <= {field.name for field in fields(Settings)}
    for name in NAMES["pages"].split():
        assert name in PAGES
        assert (APP / "pages" / f"{name}.py").exists()
    run, xmi = s3e_core.open_run("example"), s3e_core.open_xmi("example-xmi")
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
        assert s3e("resume", "old", "--device", "cpu").status == 0


def test_a_packed_run_exports_the_same_values_after_resuming(s3e, reviewed):
    for _ in ("as stored", "resumed"):
        assert_exports_as_released(s3e, "reviewed")
        run = s3e_core.open_run("reviewed")
        assert (run.finished, run.alpha) == (True, EXPECTED["alpha"])
        assert s3e("resume", "reviewed", "--device", "cpu").status == 0


def test_a_label_keeps_its_direction(reviewed):
    table = s3e_core.evaluate(reviewed, against="hter").table.set_index("measure")
    assert table["spearman"]["surprisal_total"] == pytest.approx(EXPECTED["against_hter"])


def test_an_xmi_run_gives_the_same_table(s3e, restore):
    restore("xmi")
    for _ in ("as stored", "resumed"):
        pd.testing.assert_frame_equal(s3e_core.open_xmi("xmi").table, pd.DataFrame(EXPECTED["xmi"]))
        assert s3e("resume", "xmi", "--device", "cpu").status == 0
