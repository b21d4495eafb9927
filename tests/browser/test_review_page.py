import pytest
from support import INPUTS

import s3e_core

pytestmark = pytest.mark.browser


def test_xliff_goes_from_upload_to_a_mark_and_a_download(app, tiny, tmp_path):
    app.open("new_run").upload(INPUTS / "job.xlf").sees("6 segments were read")
    app.select("Translation model", "no such model").type("Draws for each segment", "8")
    app.page.get_by_role("button", name="embedding").click()
    app.settle().click("Start scoring").sees("Can't load the model")
    app.select("Translation model", tiny("t5")).click("Start scoring").sees("job is finished")
    app.open("review", run="job").select("Budget", "A number of words").sees("2 locked, final")
    app.click("Wrong").sees("Marked so far: 1.")
    assert [m.verdict for m in s3e_core.open_run("job").annotations.marks.values()] == ["wrong"]
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="XLIFF").click()
    download.value.save_as(tmp_path / "out.xlf")
    assert "Marked as wrong" in (tmp_path / "out.xlf").read_text()
    assert len(s3e_core.read_test_set(tmp_path / "out.xlf").segments) == 6
