import zipfile

import pytest
from playwright.sync_api import expect
from support import job_rows

pytestmark = pytest.mark.browser


def marks_in(app, button):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name=button).click()
    return zipfile.ZipFile(download.value.path()).read("annotations/marks.json").decode()


@pytest.mark.parametrize("options", [(), ("--read-only",)])
def test_only_a_backup_has_the_names_and_a_read_only_server_offers_none(serve, scored, options):
    scored(job_rows(3)).mark("s0", "wrong", by="Ada")
    app = serve(*options)().open("").click("Download")
    expect(app.page.get_by_text("The pack leaves out: reviewers' names.")).to_be_visible()
    marks = marks_in(app, "A pack to share")
    assert "wrong" in marks
    assert "Ada" not in marks
    if options:
        expect(app.page.get_by_role("button", name="A backup")).to_have_count(0)
    else:
        assert "Ada" in marks_in(app, "A backup")
    app.open("review", run="run", view="deliver").sees("Reason or check")
    expect(app.page.get_by_text("Ada")).to_have_count(0 if options else 1)
    app.click("Read the queue", "radio").sees("To read.")
    expect(app.page.locator(".s3e-card")).to_have_count(3)
    expect(app.page.get_by_role("button", name="Wrong")).to_have_count(0 if options else 3)
