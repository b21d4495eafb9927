"""Review's documented names, and the reviews that releases stored."""

# ruff: noqa: F811

import json
from dataclasses import asdict
from pathlib import Path

import polib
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
from s3e_core.dashboard.frame import PAGES
from s3e_core.review.triage.workbench import Review

NAMES = json.loads(Path(__file__).with_name("names.json").read_text("utf-8"))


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


def test_pages_and_members_stay(reviewed):
    for name in NAMES["pages"].split():
        assert name in PAGES
        assert (APP / "pages" / f"{name}.py").exists()
    assert all(hasattr(reviewed.systems(), name) for name in ("table", "verdict", "warnings"))


def test_a_run_of_format_1_keeps_its_correction(s3e):
    assert s3e("import", STORED / "annotated-1.zip", "--name", "old").status == 0
    for _ in ("as stored", "resumed"):
        assert "Der Hund geht." in s3e_core.open_run("old").report()
        assert s3e("resume", "old", "--device", "cpu").status == 0


def test_a_packed_run_keeps_its_review_through_resuming_and_packing(s3e, reviewed, tmp_path):
    def assert_whole():
        assert_exports_as_released(s3e, "reviewed")
        run = s3e_core.open_run("reviewed")
        table = run.table()
        assert table["id"][table["approved"]].tolist() == EXPECTED["approval"]["approved"]
        assert (run.finished, run.alpha) == (True, EXPECTED["alpha"])
        assert run.audit()["id"].tolist() == EXPECTED["sample"]
        assert run.error_rate() == pytest.approx(EXPECTED["rate"])
        assert "Das rote Haus steht nahe c" in run.report()
        states = {row["check"]: row["state"] for row in s3e("checks", "reviewed", "--json").json}
        assert [name for name, state in states.items() if state == "off"] == ["numbers_differ"]
        assert set(NAMES["checks"].split()) <= set(states)
        assert [len(table["checks"][row]) > 0 for row in (100, 101)] == [False, True]

    assert_whole()
    assert s3e("resume", "reviewed", "--device", "cpu").status == 0
    assert_whole()
    assert s3e("pack", "reviewed", "-o", packed := tmp_path / "reviewed.zip").status == 0
    assert [s3e("delete", "reviewed").status, s3e("import", packed).status] == [0, 0]
    assert_whole()


def test_a_stored_audit_approves_the_same_and_grows_the_same(reviewed):
    approval = reviewed.approve(EXPECTED["approval"]["max_error"], include_suspected=True)
    assert {name: approval[name] for name in EXPECTED["approval"]} == EXPECTED["approval"]
    assert reviewed.audit(50)["id"].tolist() == EXPECTED["larger_sample"]


def test_a_po_run_writes_its_marks_back_as_it_did(s3e, restore):
    def entries(text):
        return [(e.msgid, e.msgstr, e.msgstr_plural, e.flags) for e in polib.pofile(text)]

    restore("po")
    for _ in ("as stored", "resumed"):
        assert_exports_as_released(s3e, "po")
        written = s3e("review", "po", "--own-file", "-o", "-")
        assert entries(written.out) == entries(EXPECTED["po"]), written.err
        assert s3e("resume", "po", "--device", "cpu").status == 0


def test_an_unfinished_xliff_run_is_finished_and_keeps_what_it_had(s3e, restore):
    restore("unfinished")
    assert not s3e_core.open_run("unfinished").finished
    assert_exports_as_released(s3e, "unfinished")
    run = s3e_core.resume("unfinished", device="cpu")
    assert run.finished
    assert run.table()["s3e_embedding"].notna().tolist() == [True, False, False, True, True, False]
    assert "too_few_translations" in run.flags[5]  # the tiny model's draws there are empty
    assert_exports_as_released(s3e, "unfinished", slice(1, 4))
    assert "Schließen Sie das Fenster." in s3e("review", "unfinished", "--own-file", "-o", "-").out


def test_the_same_po_file_under_the_same_name_resumes_its_run(s3e, restore, home, write):
    restore("po")
    path = write("full.po", (home / "runs" / "po" / "original").read_text("utf-8"))
    run = s3e_core.open_run("po")
    again = s3e_core.score(path, name="po", device="cpu", **asdict(run.settings))
    assert (again.extras, len(again.annotations.marks)) == (run.extras, len(run.annotations.marks))
    assert_exports_as_released(s3e, "po")


def test_a_po_runs_flags_still_guard_its_corrections(restore):
    restore("po")
    review = Review(s3e_core.open_run("po"))
    with pytest.raises(s3e_core.S3EError, match="c-format"):
        review.check_correction(0, "Größe: %d von 100%\n")
    review.check_correction(2, "Eine Datei")
