import pytest
from support import job_rows

from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.browser


def test_a_tab_outlives_a_damaged_annotation_and_its_runs_deletion(app, scored, home):
    run = scored(job_rows(2))
    run.annotations.save("tuning", {"alpha": 2.5})
    (run.path / "annotations" / "tuning.json").write_text("")
    app.open("tune", run="run").sees("tuning.json is damaged (it is empty)")
    Workspace.at().delete("run")
    app.click("as the α of S3E").sees("There is no run 'run'")
    assert not run.path.exists()
    assert not (home / "example-annotations").exists()
