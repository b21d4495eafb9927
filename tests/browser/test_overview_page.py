import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import drawn_rows

pytestmark = pytest.mark.browser


def lasso_all(app, chart):
    box = app.plot(chart).locator(".nsewdrag").bounding_box()
    for step, (x, y) in enumerate([(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)]):
        app.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if step == 0:
            app.page.mouse.down()
    app.page.mouse.up()


def test_an_upload_is_sliced_lassoed_stepped_through_and_downloaded(serve, write, tiny):
    rows, tab = drawn_rows(24, draws=6), serve()
    for number, row in enumerate(rows):
        row["domain"] = "legal" if number % 2 else "menus"
        if row["domain"] == "menus":
            row["samples"] = [{"text": row["hypothesis"], "count": 6, "logprob": -0.1}]
    app = tab().open("new_run").upload(write("mine.jsonl", rows))
    app.select("Into", "German").click("entities")
    app.page.get_by_text("More settings").click()
    app.select("Embedder", str(tiny("embedder"))).click("Start scoring").sees("mine is finished")
    app.page.locator(".st-key-job_open_mine button").click()
    app.settle().sees("By domain, the highest mean is that of legal.")
    app.sees("domain: legal is higher")

    lasso_all(app, "meaning-against-wording")
    app.sees("Selected: 24 of 24")
    app.settle().point_at(app.plot("slices").locator(".point").first, click=True)
    app.sees("Selected: 12 of 24 segments (domain is legal, picked out)")
    app.settle().page.get_by_test_id("data-grid-canvas").first.wait_for()
    table, first_row = app.page.get_by_test_id("stDataFrame").first, {"x": 250, "y": 55}
    table.hover(position=first_row)  # the grid must see the pointer before its click
    app.settle()
    table.click(position=first_row)
    app.sees("1 of 12 selected (")
    sources = [app.settle().page.locator(".s3e-source").inner_text()]
    app.click("Next").sees("2 of 12 selected")
    sources.append(app.page.locator(".s3e-source").inner_text())
    app.page.go_back()
    app.sees("1 of 12 selected (")
    app.settle().page.go_back()
    app.sees("Selected: 12 of 24")

    other = tab()
    other.page.goto(app.page.url)
    other.sees("Selected: 12 of 24")
    other.settle().click("Download these 12")
    with other.page.expect_download() as download:
        other.page.get_by_role("button", name="As csv").click()
    kept = pd.read_csv(download.value.path())
    assert (kept["source"][:2].tolist(), set(kept["domain"])) == (sources, {"legal"})
    app.settle().click("Clear the selection")
    expect(app.page).not_to_have_url(re.compile("lasso|slice"))
