"""What commits 8c7d310 (format 1) and 0ac8797 (format 2) offered, and what they stored.

Each wrote its own files in `stored/`.
"""

import inspect
import io
import json
import re
import shutil
from dataclasses import asdict, fields
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import polib
import pytest
from support import page

import s3e_core
from s3e_core import cli
from s3e_core.config.paths import APP
from s3e_core.config.settings import Settings
from s3e_core.dashboard.frame import PAGES
from s3e_core.review.triage.review import Review
from s3e_core.runtime.hub import resolve

STORED = Path(__file__).parent / "stored"
FIRST, SECOND, EXPECTED = (
    json.loads((STORED / f"{name}.json").read_text("utf-8"))
    for name in ("interface-1", "interface-2", "expected-2")
)
RENEWED = ("doubt", "reasons", "checks")  # a later version may judge better


def of_both(key):
    return [*FIRST[key].items(), *SECOND[key].items()]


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


@pytest.mark.parametrize(("command", "flags"), of_both("commands"))
def test_every_command_keeps_its_flags(command, flags, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert set(flags.split()) <= set(re.findall(r"(?<!\w)--?[\w-]+", capsys.readouterr().out))


def assert_takes(function, arguments):
    """A star marks one that could be given only by its name."""
    now = inspect.signature(function).parameters
    positional = [name for name in arguments.split() if not name.startswith("*")]
    assert list(now)[: len(positional)] == positional
    assert all(now[name].kind == now[name].POSITIONAL_OR_KEYWORD for name in positional)
    assert set(arguments.replace("*", "").split()) <= set(now)
    added = [p for name, p in now.items() if name not in arguments.replace("*", "").split()]
    assert [p for p in added if p.default is p.empty and p.kind != p.VAR_KEYWORD] == []


def test_every_function_and_method_keeps_its_arguments():
    for name, arguments in FIRST["functions"].items():
        assert set(arguments.split()) <= set(SECOND["functions"][name].replace("*", "").split())
    for name, arguments in SECOND["functions"].items():
        assert_takes(getattr(s3e_core, name), arguments)
    for name, arguments in SECOND["methods"].items():
        assert_takes(getattr(type(s3e_core.open_run("example")), name), arguments)


@pytest.mark.parametrize(("line", "columns"), SECOND["outputs"].items())
def test_every_output_keeps_its_columns_in_order(s3e, reviewed, line, columns):
    outcome, columns = s3e(*line.split()), columns.split(",")
    assert outcome.status == 0, outcome.err
    held = outcome.json if "--json" in line else pd.read_csv(io.StringIO(outcome.out))
    names = held[0] if isinstance(held, list) else held
    assert [name for name in names if name in columns] == columns


@pytest.mark.parametrize("url", SECOND["urls"])
def test_every_url_still_sets_its_controls(reviewed, url):
    name, query = url.split("?")
    app = page(name, **dict(parse_qsl(query)))
    assert not app.error
    values = [each.value for each in app if hasattr(each, "set_value")]
    shown = {f"{v:g}" if isinstance(v, float) else str(v).lower() for v in values}
    assert {value.lower() for _, value in parse_qsl(query)} <= shown


def test_settings_pages_members_and_columns_stay(write, reviewed):
    assert set(SECOND["settings"].split()) <= {field.name for field in fields(Settings)}
    for name in f"{FIRST['pages']} {SECOND['pages']}".split():
        assert name in PAGES
        assert (APP / "pages" / f"{name}.py").exists()
    run, xmi = s3e_core.open_run("example"), s3e_core.open_xmi("example-xmi")
    columns = FIRST["columns"].split()
    assert [name for name in run.table() if name in columns] == columns
    members = [
        (run, "table signature alpha finished"),
        (s3e_core.read_test_set(write("a.txt", ["a"])), "segments pair notes"),
        (s3e_core.evaluate(run), "table verdict notes"),
        (xmi, "table warnings around correlations"),
        (xmi.run, "sentences"),
        (reviewed.systems(), "table verdict warnings"),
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
        assert "Der Hund geht." in run.report()
        assert s3e("resume", "old", "--device", "cpu").status == 0


def assert_exports_as_released(s3e, name, rows=slice(None)):
    exported = s3e("export", name, "--format", "jsonl").rows[rows]
    for column, values in EXPECTED["exports"][name].items():
        if column not in RENEWED:
            now = pd.Series([row[column] for row in exported], name=column)
            pd.testing.assert_series_equal(now, pd.Series(values[rows], name=column), rtol=1e-9)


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
        assert set(SECOND["checks"].split()) <= set(states)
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


def test_a_label_keeps_its_direction(reviewed):
    table = s3e_core.evaluate(reviewed, against="hter").table.set_index("measure")
    assert table["spearman"]["surprisal_total"] == pytest.approx(EXPECTED["against_hter"])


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


def test_an_xmi_run_gives_the_same_table(s3e, restore):
    restore("xmi")
    for _ in ("as stored", "resumed"):
        pd.testing.assert_frame_equal(s3e_core.open_xmi("xmi").table, pd.DataFrame(EXPECTED["xmi"]))
        assert s3e("resume", "xmi", "--device", "cpu").status == 0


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
