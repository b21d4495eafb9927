"""Home and Tune α, driven without a browser."""

import shutil

import pytest
from support import drawn_rows, page, said

from s3e_core.dashboard.frame import PAGES
from s3e_core.dashboard.text import literal
from s3e_core.errors import Message, Option
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.store import archive, files
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.slow


def buttons(app):
    return {button.key for button in app.button}


def left_by_a_worker(name, **status):
    job = Job(Workspace.at(), name)
    files.write_json(job.path / "job.json", {"kind": "score"})
    job.report(Status(**status))


def test_a_run_that_another_process_is_scoring_can_be_neither_resumed_nor_deleted(scored):
    next((scored(drawn_rows(12)).path / "parts").iterdir()).unlink()
    assert {"resume_run", "really_run"} <= buttons(page("home"))
    with Workspace.at().lock("run"):
        app = page("home")
    assert "Running" in said(app)
    assert not {"resume_run", "really_run"} & buttons(app)


def test_finished_jobs_leave_no_card_and_a_read_only_server_shows_none(home, monkeypatch):
    left_by_a_worker("earlier", state="done")
    left_by_a_worker("unlucky", state="failed", error=f"Its log is in {home}.")
    shown = said(page("home"))
    assert "unlucky" in shown
    assert "earlier" not in shown
    monkeypatch.setenv("S3E_POLICY", '{"read_only": true}')
    shown = said(page("home"))
    assert "unlucky" not in shown
    assert str(home) not in shown


def test_a_job_that_made_no_run_says_so_and_names_no_flag():
    error = Message("No model. Name one with ", Option("model"), (", or ", Option("device")), ".")
    left_by_a_worker("unlucky", state="failed", error=error)
    left_by_a_worker("stopped", state="cancelled")
    app = page("home")
    assert app.error[0].value == "**unlucky**: " + literal(
        "No model. Name one with “Translation model”."
    )
    assert "No segment had been scored" in said(app)
    assert {"job_Try again_unlucky", "job_Try again_stopped"} <= buttons(app)


def test_a_tab_that_saw_a_job_at_work_is_led_on_when_it_ends(scored, monkeypatch):
    monkeypatch.setattr(Job, "_process", lambda _: True)
    scored(drawn_rows(3))
    left_by_a_worker("run", state="queued")
    app = page("new_run")
    assert app.get("progress")[0].proto.text == "**run**: starting"
    left_by_a_worker("run", state="done")
    assert "**run** is finished" in said(app.run())
    assert app.main.get("page_link")[0].proto.label.startswith("Next: ")


def test_a_run_with_a_broken_manifest_is_named_beside_the_others(scored):
    (scored(drawn_rows(1), "broken").path / "manifest.json").write_text("{")
    scored(drawn_rows(1), "sound")
    app = page("home")
    assert "manifest.json" in app.error[0].value.replace("\\", "")
    assert {"open_sound", "really_broken"} <= buttons(app)


def test_saving_alpha_for_a_deleted_run_says_so_and_changes_no_other(scored):
    other, run = scored(drawn_rows(3), "other"), scored(drawn_rows(3))
    app = page("tune", run="run", alpha="3")
    shutil.rmtree(run.path)
    next(b for b in app.button if b.label.startswith("Save 3")).click().run()
    assert "There is no run 'run'" in said(app)
    assert not run.path.exists()
    assert other.annotations.tuning.alphas == {}


def test_the_explorer_says_when_its_groups_or_source_words_are_limited(scored):
    scored([{"source": "The plant.", "samples": ["Die Pflanze."] * 3 + ["Das Werk."]}])
    shown = said(page("explorer", run="run"))
    assert "may be mere wordings" in shown
    assert "tells meanings apart" not in shown
    for view in ("segment", "glossary"):
        assert "can't name source words" in said(page("explorer", run="run", view=view))


def test_an_import_gets_a_usable_name_and_a_confirmation(scored):
    packed = archive.pack(scored(drawn_rows(2)))
    left_by_a_worker("job-1", state="failed", error="No model.")
    app = page("home")
    app.file_uploader[0].set_value(("job (1).zip", packed, "application/zip")).run()
    assert app.text_input[0].value == "job-1-2"
    app.text_input[0].input("job-1").run()
    assert "is in use" in app.warning[0].value
    assert next(b for b in app.button if b.label == "Import").disabled
    app.text_input[0].input("job-2").run()
    next(b for b in app.button if b.label == "Import").click().run()
    assert "**job-2** was imported" in app.toast[0].value.replace("\\", "")
    assert "open_job-2" in buttons(app)


def test_home_leads_with_the_runs_once_the_user_has_any(scored):
    def runs_lead():
        shown = [
            str(getattr(each, "value", "")) for each in page("home").main if each.type in kinds
        ]
        return shown.index("Runs") < min(at for at, text in enumerate(shown) if "draws" in text)

    kinds = ("subheader", "caption")
    assert not runs_lead()
    scored(drawn_rows(1))
    assert runs_lead()


@pytest.mark.parametrize("file", ["status.json", "job.json", "process.json"])
@pytest.mark.parametrize("content", ["", "[]"])
def test_a_damaged_job_is_named_beside_the_runs(scored, home, file, content):
    scored(drawn_rows(1))
    left_by_a_worker("unlucky", state="failed", error="No model.")
    (home / "jobs" / "unlucky" / file).write_text(content)
    app = page("home")
    assert app.error[0].value.startswith("**unlucky**")
    assert "open_run" in buttons(app)
    assert not app.button("job_Dismiss_unlucky").click().run().error


@pytest.mark.parametrize("content", ["{", '{"0": 5}'])
@pytest.mark.review
def test_garbled_marks_are_named_and_no_download_fails(scored, content):
    run = scored(drawn_rows(2))
    run.annotations.save("marks", {})
    (run.path / "annotations" / "marks.json").write_text(content)
    app = page("home")
    assert "run/annotations/marks.json is damaged" in said(app)
    offered = " ".join(button.proto.id for button in app.get("download_button"))
    assert "zip_example" in offered
    assert "zip_run" not in offered


def test_xmi_tells_at_once_of_a_name_in_use():
    app = page("difficulty")
    app.file_uploader[0].set_value(("a.csv", b"en,de\nYes,Ja\nNo,Nein", "text/csv")).run()
    assert not next(b for b in app.button if b.label == "Measure").disabled
    app.text_input("xmi_name").input("example").run()
    assert "is in use" in app.warning[0].value
    assert next(b for b in app.button if b.label == "Measure").disabled


@pytest.mark.parametrize("name", [name for name in PAGES if name not in ("try", "new_run")])
def test_a_read_only_server_offers_nothing_that_writes(scored, monkeypatch, name):
    scored(drawn_rows(12))
    monkeypatch.setenv("S3E_POLICY", '{"read_only": true}')
    assert_nothing_writes(page(name, run="run"))


def assert_nothing_writes(app):
    assert "read-only" not in " ".join(item.value for item in (*app.error, *app.info))
    assert not app.file_uploader
    assert not {link.proto.page for link in app.get("page_link")} & {"try", "new_run"}
    labels = {b.label for b in app.button if not (b.key or "").startswith(("open", "meaning"))}
    assert labels <= {"Choose them", "Select them"}  # these only change the selection in the URL


def test_home_shows_a_sentence_with_and_without_its_context():
    app = page("home")
    assert "torn over ‘spring’" in said(app)
    assert "The context settles it: bâton 94%" in said(app)


def test_a_run_whose_job_has_just_started_is_not_called_missing(monkeypatch):
    monkeypatch.setattr(Job, "status", lambda job: Status() if job.name == "soon" else None)
    assert "has been started" in said(page("explorer", run="soon"))
    assert "There is no run" in said(page("explorer", run="never"))
    assert "There is no run" in said(page("explorer", run="no/name"))
