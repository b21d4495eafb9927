"""From an upload to a delivery on the pages, with no browser and with jobs in this process."""

import csv

import pytest
from lxml import html
from support import INPUTS, job_rows, page, said

import s3e_core
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.worker import work
from s3e_core.review.assurance import approval, audit
from s3e_core.review.dashboard import desk, files
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def offered(monkeypatch):
    """The texts of the latest `cards`, and each download's function by its label."""
    found = {}

    def show(_run, cards, *_):
        found["cards"] = [html.fromstring(f"<div>{c['body']}</div>").text_content() for c in cards]

    monkeypatch.setattr(desk, "show", show)
    monkeypatch.setattr(
        files, "download", lambda label, make, *_, **__: found.update({label: make})
    )
    monkeypatch.setattr(Job, "_launch", work)
    return found


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def press(app, label):
    return said(labelled(app.button, label).click().run())


def upload(widget, path):
    return widget.set_value((path.name, path.read_bytes(), "text/plain")).run()


def test_xliff_goes_from_upload_to_a_mark_and_a_download(offered, tiny, write, monkeypatch):
    monkeypatch.setattr("s3e_core.dashboard.widgets.forms.translators", lambda _: models)
    models = {"no such model": "", tiny("t5"): ""}
    form = upload(page("new_run").file_uploader[0], INPUTS / "job.xlf")
    assert "6 segments** were read" in said(form)
    labelled(form.number_input, "Draws for each segment").set_value(8)
    labelled(form.pills, "Ways to compare").set_value(["chrf"])
    for model, outcome in zip(models, ("Can't load the model", "job** is finished"), strict=True):
        labelled(form.selectbox, "Translation model").select(model).run()
        assert outcome in press(form, "Start scoring")

    run = s3e_core.open_run("job")
    run.mark("empty", "wrong")
    review = page("review", run="job", budget="words")
    assert "2 locked, final" in said(review)
    assert "Marked so far: 1." in said(review)
    assert any('<ph id="2"/> stands for <br/>' in card for card in offered["cards"])
    marked = write("out.xlf", offered["Your XLIFF file, marked for review"]())
    assert "Marked as wrong" in marked.read_text()
    assert len(s3e_core.read_test_set(marked).segments) == 6


def test_the_next_version_shows_only_what_changed(offered, scored, write):
    rows = job_rows(4)
    Review(scored(rows, "old")).save({0: Mark("corrected", "neu gemacht"), 1: Mark("fine")})
    rows[0]["hypothesis"], rows[1]["hypothesis"] = "neu gemacht", "ganz anders"
    form = upload(page("new_run").file_uploader[0], write("next.jsonl", rows))
    labelled(form.selectbox, "Into").select("German").run()
    labelled(form.selectbox, "next version of an earlier run").select("old").run()
    assert "next** is finished" in press(form, "Start scoring")
    changes = "0 new, 1 changed, 1 corrected as asked, 2 unchanged"
    assert changes in said(page("review", run="next"))
    (card,) = offered["cards"]
    for words in ("Changed since 'old'", "ganz anders", "Earlier translation"):
        assert words in card


def test_an_audit_goes_out_comes_back_and_leads_to_an_approval_and_a_report(offered, scored, write):
    run, app = scored(job_rows(100)), page("review", run="run", view="rest")
    assert "0% to 8.8% if none is wrong" in said(
        app.number_input("widget_size").set_value(40).run()
    )
    press(app, "Draw the audit")
    sent = offered["The audit as CSV"]().decode("utf-8-sig")
    ids = [row["id"] for row in csv.DictReader(sent.splitlines())]
    run.mark(ids[0], "fine")
    back = write("back.csv", ["id,verdict", f"{ids[0]},wrong", *(f"{id},fine" for id in ids[1:])])
    assert "At most 8.8%" in said(upload(app.file_uploader[0], back))
    assert "found 1 in a random sample of 40" in press(app, "replace the 1 in conflict")

    app = page("review", run="run", view="deliver", suspected="true")
    assert "Give a share above 0%" in said(app.number_input("widget_tolerated").set_value(0).run())
    app.number_input("widget_tolerated").set_value(30).run()
    assert "60 segments are approved" in press(app, "Approve 60 segments")
    assert approval.approved_rows(run) == set(range(100)) - set(audit.current(run).sample)
    assert "at most 30%" in str(offered["The report"]())


def test_a_switch_saves_nothing_for_a_deleted_run(scored):
    run, app = scored(job_rows(2)), page("review", run="run")
    Workspace.at().delete("run")
    labelled(app.toggle, "The translation is empty").set_value(False).run()
    assert "has been deleted, so nothing was saved" in said(app)
    assert not run.path.exists()
