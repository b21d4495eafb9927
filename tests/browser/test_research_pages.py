import csv

import numpy as np
import pytest
from playwright.sync_api import expect
from support import drawn_rows
from tiny import SENTENCES

import s3e_core
from s3e_core.dashboard.widgets.charts import TALL_ROW

pytestmark = pytest.mark.browser


def downloaded(app, which=0):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="CSV").nth(which).click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def click_row(app, key, row):
    grid = app.page.locator(f"[class*=st-key-{key}] .dvn-scroller")
    position = {"x": 250, "y": 35 + TALL_ROW * row + 17}
    grid.hover(position=position)
    app.settle()
    grid.click(position=position)
    return app.settle()


def test_attached_scores_keep_their_direction_and_their_place(app, scored, write):
    rows = drawn_rows(24)
    run = scored([row | {"quality": None} for row in rows])
    run.annotations.save("labels", {"comet": [row["quality"] for row in rows]})
    scored([row | {"hypothesis_logprob": -n} for n, row in enumerate(rows)], "other")
    right = s3e_core.evaluate(run).sentences[0]
    hter = ["id,score", *(f"x{n},{-row['quality']}" for n, row in enumerate(rows))]
    app.open("evaluate", run="run", section="Attach scores").upload(write("a.csv", hter))
    app.sees("Match by order or by source")
    app.select("Match scores", "By order").type("Name of the new column", "hter")
    app.page.get_by_text("Lower is better in this file").click()
    app.settle().click("Attach", exact=True).sees("with hter (lower is better)")
    app.sees(right)
    app.select("Against", "comet").sees("with comet,")
    app.select("Against", "hter").sees("with hter (lower is better)")
    app.upload(write("comet.txt", [str(2 * row["quality"]) for row in rows]))
    app.click("Attach", exact=True).sees("with comet_2,")
    app.sees(right)
    assert list(run.annotations.labels) == ["comet", "hter", "comet_2"]
    app.click("Save α").sees("Saved.")
    assert f"at α = {run.alpha:g} (" in right

    app.open("evaluate", run="run", section="Several runs", runs="run&runs=other")
    app.sees("Spearman correlation with comet_2 and quality.")


def test_downloads_have_the_pages_headings_and_the_table_fits(app):
    app.page.set_viewport_size({"width": 1280, "height": 800})
    app.open("evaluate", run="example", section="How many draws?").sees("flatters")
    app.page.get_by_text("All measures, with").click()
    app.settle()
    grid = app.page.locator(".dvn-scroller").first
    assert grid.evaluate("grid => grid.scrollWidth <= grid.clientWidth + 1")
    first = downloaded(app)[0]
    assert {name for name in first if name.isidentifier() and name.islower()} == {
        "α",
        "p",
        "signature",
    }
    assert (first["Measure"], float(first["α"])) == ("S3E (embedding)", 0)
    assert list(downloaded(app, -1)[0])[:4] == ["Measure", "Estimate", "Draws", "α"]
    app.open("difficulty", xmi="example-xmi", section="All directions")
    first = downloaded(app)[0]
    assert first["Direction"] == "English to German"
    assert [name for name in first if name.islower()] == ["signature"]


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
    app.open("difficulty").sees("The example's text is model-written")
    app.page.get_by_text("Measure your own").click()
    app.upload(write("set.en", SENTENCES), write("set.de", SENTENCES[::-1])).sees(
        "5 sentences in English, German"
    )
    app.select("Translation model", tiny("flan")).click("Measure").sees("difficulty is finished")
    app.page.locator("[class*=st-key-job_open] button").click()
    app.settle().sees("the same 5 sentences")
    xmi = s3e_core.open_xmi("difficulty").table["xmi"].tolist()
    plot = app.plot("directions")
    assert plot.evaluate("plot => plot.data[0].z") == [[None, xmi[0]], [xmi[1], None]]
    for point, name in enumerate(("English to German", "German to English"), 1):
        app.point_at(plot.locator(".point").nth(point), click=True).sees(f"sentences of {name}")
    app.page.reload()
    rows = downloaded(app.settle())
    assert {(row["Source"], row["Translation"]) for row in rows} == {
        *zip(SENTENCES[::-1], SENTENCES, strict=True)
    }
    assert np.mean([float(row["XMI"]) for row in rows]) == pytest.approx(xmi[1])
    click_row(app, "sentences", 2)
    *words, _ = app.page.locator(".s3e-word").all_inner_texts()
    assert "".join(word.split()[0] for word in words) == rows[2]["Translation"].replace(" ", "")
    app.click("Add a language", "radio")
    app.page.locator("input[type=file]").last.set_input_files(write("set.fr", SENTENCES))
    app.click("Add French").sees("of the 6 could be")

    app.open("difficulty").select("Figures", "Published").sees("They were not measured here")
    bars = app.plot("directions").locator(".bars .point")
    expect(bars).to_have_count(40)
    first = s3e_core.open_xmi().directions.query("src == 'en'").iloc[0]
    app.point_at(bars.first, click=True).sees(f"XMI{first['xmi']:.1f} bits")
    assert f"direction={first.name}" in app.page.url
    app.page.go_back()
    app.settle().sees("XMI86.5 bits")
