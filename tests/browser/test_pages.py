import json
import re

import pytest
from playwright.sync_api import expect
from support import INPUTS, drawn_rows, from_hub
from tiny import SENTENCES

pytestmark = pytest.mark.browser


def test_the_example_fills_every_page_and_choices_follow_the_url(app):
    fetched = []
    app.page.on("request", lambda request: fetched.append(request.url))
    app.open("tune", run="example", segment=24, alpha=2.5).sees("The seal was broken.")
    app.sees("it is no human score")
    app.page.get_by_role("slider", name="α of S3E").press("ArrowRight")
    expect(app.page).to_have_url(re.compile(r"alpha=2\.75"))
    app.settle()

    app.click("Sample explorer", "link").sees("The seal was broken.")
    expect(app.page).to_have_url(re.compile(r"explorer\?.*segment=24&alpha=2\.75"))
    app.sees("UMAP. Larger points")
    app.point_at(app.plot("map").locator(".point").first, click=True).sees("1 selected")
    app.plot("map").get_by_role("button", name="Lasso Select").click()
    box = app.settle().plot("map").locator(".nsewdrag").bounding_box()
    for step, (x, y) in enumerate([(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)]):
        app.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if step == 0:
            app.page.mouse.down()
    app.page.mouse.up()
    app.sees(re.compile(r"\d\d selected"))

    app.click("Entities", "link").sees("Recall of the references")
    app.page.get_by_test_id("stDataFrame").first.click(position={"x": 60, "y": 55})
    app.settle().sees("What the draws have")
    expect(app.page.locator(".s3e-entity").first).to_be_visible()

    app.click("Evaluate", "link").plot("rejection")
    app.page.get_by_text("How many draws?").click()
    app.sees("On 120 segments")
    app.click("Language difficulty", "link").sees("Click a cell")
    app.open("").sees("See these translations")
    assert [url for url in fetched if not url.startswith((app.url, "data:", "blob:"))] == []


@pytest.mark.hub
def test_an_upload_is_scored_with_the_default_models_and_shown(serve, write):
    model, tab = from_hub("google-t5/t5-small").id, serve()
    lines = [f"{text}\tDie Katze\tDie Katze\t{n}" for n, text in enumerate(SENTENCES[1:], 1)]
    lines.append("We flew from Munich to Vienna.\tWir flogen von Munich nach Wien.")
    lines[-1] += "\tWir flogen von München nach Wien.\t0"
    header = "copy\ttranslation\treference\tz_mean"
    app = tab().open("new_run").upload(write("mine.tsv", [header, *lines]))
    app.sees("has no source column")
    app.select("Source text", "copy").sees("5 segments were read")
    app.select("Into", "German").select("Translation model", model).type(
        "Draws for each segment", "16"
    )
    app.click("Start scoring").sees("mine")
    app.page.close()

    app = tab().open("home")
    expect(app.page.get_by_text("Next: ")).to_have_count(4)  # the examples have the others
    app.click("Open").sees("segments the model is torn")
    app.click("Sample explorer", "link").sees(re.compile("|".join([*SENTENCES, "We flew"])))
    app.sees("UMAP")
    for link, words in (
        ("Tune α", "5 segments"),
        ("Evaluate", "too few to hold some out"),
        ("Entities", "keep 50% of the references' names (1 of 2)"),
    ):
        app.click(link, "link").sees(words)
    app.sees("found in the source by dslim/bert-base-NER")  # so no spaCy pipeline had a part
    expect(app.page.locator(".s3e-missed")).to_have_text(["Munich", "München"])
    app.click("Home", "link").click("Download")
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Scores as jsonl").click()
    assert len(download.value.path().read_text().splitlines()) == 5
    app.page.keyboard.press("Escape")
    app.click("Delete").click("Delete it")
    expect(app.page.get_by_test_id("stMain")).not_to_contain_text("mine")


def test_users_text_stays_text(app, scored, tiny):
    rows = [
        json.loads(line) for line in (INPUTS / "text-stays-text.jsonl").read_bytes().splitlines()
    ]
    rows = [row | {"id": "**a** $b$", "samples": [row["hypothesis"], "Anna"]} for row in rows]
    rows[0]["hypothesis"] += " Anna"
    scored(rows, similarities=("chrf", "entities"), ner=tiny("ruler"), names="raw")
    for page in ("explorer", "tune", "entities"):
        app.open(page, run="run", segment=len(rows))
        for number, row in enumerate(rows, 1):
            app.type("Segment", str(number)).sees(row["source"])
            app.sees(row["hypothesis"])
    plot = app.open("explorer", run="run", segment=2).plot("map")
    app.point_at(plot.locator(".point").first)
    expect(plot.locator(".hovertext")).to_contain_text(rows[1]["hypothesis"])
    app.open("evaluate", run="run").sees("no 'quality' scores")


def test_sessions_keep_their_own_choices_on_a_read_only_server(serve, scored):
    rows = drawn_rows(6, draws=2)
    scored(rows)
    tab = serve("--read-only")
    apps = [tab().open("explorer", run="run", segment=number) for number in (1, 2)]
    for app, row in zip(apps, rows, strict=False):
        app.click("Tune α", "link")
        expect(app.page.locator(".s3e-text").first).to_have_text(row["source"])
    apps[0].open("new_run").sees("read-only")
    expect(apps[0].open("home").page.get_by_role("button", name="Delete")).to_have_count(0)


def test_back_returns_to_the_previous_view_in_one_press(app):
    app.open("tune", run="example", segment=24).sees("The seal was broken.")
    app.type("Segment", "2").sees("Thank you very much.")
    app.click("Entities", "link").sees("Which names")
    for view in ("Thank you very much.", "The seal was broken."):
        app.page.go_back()
        app.settle().sees("Most uncertain")
        expect(app.page.locator(".s3e-text").first).to_have_text(view)
