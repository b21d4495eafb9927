import sys
from subprocess import PIPE

import psutil
import pytest
from playwright.sync_api import expect
from support import job_rows, wait_for

from s3e_core.pipeline.jobs import Job, Status
from s3e_core.store import archive, files
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.browser


def test_a_tab_outlives_a_damaged_annotation_and_its_runs_deletion(app, scored, home, write):
    run = scored(job_rows(2))
    packed = write("again.zip", archive.pack(run))
    run.annotations.save("tuning", {"alpha": 2.5})
    (run.path / "annotations" / "tuning.json").write_text("")
    app.open("tune", run="run").sees("tuning.json is damaged (it is empty)")
    Workspace.at().delete("run")
    app.click("as the α of S3E").sees("There is no run 'run'")
    assert not run.path.exists()
    assert not (home / "example-annotations").exists()

    app.page.set_viewport_size({"width": 1280, "height": 720})
    app.open("home").page.get_by_text("Import a run").click()
    app.upload(packed).click("Import", exact=True)
    expect(app.page.get_by_text("was imported")).to_be_in_viewport()

    stopped, other = (Job(Workspace.at(), name) for name in ("again", "other"))
    leave(stopped, "cancelled")
    app.open("home").sees("was cancelled")
    expect(app.page.get_by_role("button", name="Open").first).to_be_in_viewport()
    with psutil.Popen([sys.executable, "-c", "open(0).read()"], stdin=PIPE) as worker:
        leave(other, "running")  # as if another tab had started it
        files.write_json(other.path / "process.json", [worker.pid, worker.create_time()])
        app.page.get_by_role("button", name="Resume").click()
        wait_for(lambda: stopped.status().state != "cancelled")
    stopped.cancel()


def leave(job, state):
    files.write_json(job.path / "job.json", {"kind": "score"})
    job.report(Status(state=state))
