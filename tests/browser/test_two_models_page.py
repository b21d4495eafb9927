import csv

import pytest
from playwright.sync_api import expect

from s3e_core.dashboard.widgets.charts import TALL_ROW

pytestmark = pytest.mark.browser


def listed(app):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_example_opens_on_its_verdicts_and_the_open_segment_follows(app):
    app.open("two_models").sees("The models disagree on")
    app.plot("pooled-draws")
    source = app.page.locator(".st-key-sentence .s3e-source")
    rows = listed(app.select("Show", "Torn alike"))
    assert {row["Verdict"] for row in rows} == {"torn alike"}
    expect(source).to_have_text(rows[0]["Source"])
    app.sees("The models are torn alike")

    grid, at = app.page.locator(".dvn-scroller"), {"x": 150, "y": 52 + 2 * TALL_ROW}
    grid.hover(position=at)
    app.settle()
    grid.click(position=at)
    expect(source).to_have_text(rows[2]["Source"])
    app.select("Measure", "Sequence entropy").sees("Sequence entropy:")
    assert "segment=" not in app.page.url
    expect(source).to_have_text(listed(app)[0]["Source"])
