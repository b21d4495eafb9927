import pytest
from playwright.sync_api import expect
from support import drawn_rows
from tiny import SENTENCES

import s3e_core

pytestmark = pytest.mark.browser


def test_scores_are_uploaded_later_and_a_point_chooses_its_segment(app, scored, write):
    rows = drawn_rows(8)
    scored([row | {"quality": None} for row in rows])
    app.open("evaluate", run="run").sees("no 'quality' scores")
    app.upload(write("scores.txt", [str(number) for number in range(8)])).click(
        "Attach", exact=True
    )
    app.sees("Attached 8 scores")
    plot = app.open("tune", run="run").plot("quality")
    app.point_at(plot.locator(".point").nth(5), click=True)
    expect(app.page.locator(".s3e-text").first).to_have_text(rows[5]["source"])


def test_a_parallel_upload_fills_the_heatmap(app, tiny, write):
    app.open("difficulty").sees("They were not measured here")
    app.page.get_by_text("Measure your own").click()
    app.upload(write("set.en", SENTENCES), write("set.de", SENTENCES[::-1])).sees(
        "5 sentences in English, German"
    )
    app.select("Translation model", tiny("flan")).click("Measure").sees("difficulty is finished")
    app.page.locator("[class*=st-key-job_open] button").click()
    app.settle().sees("the same 5 sentences")
    xmi = s3e_core.open_xmi("difficulty").table["xmi"].tolist()
    plot = app.plot("matrix")
    assert plot.evaluate("plot => plot.data[0].z") == [[None, xmi[0]], [xmi[1], None]]
    app.point_at(plot.locator(".point").nth(1), click=True).sees("German to English")
