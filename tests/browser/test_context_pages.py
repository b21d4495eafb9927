import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import s3e_core

pytestmark = pytest.mark.browser
VERDICT = re.compile("The context settles it|Still open|The same meaning either way")


def test_a_segment_opens_with_and_without_its_context_side_by_side(app, tiny, scored):
    rows = [{"source": "a <i>mill</i> & *more*"}, {"source": "a plant", "translation": "un plant"}]
    models = {"model": tiny("llama"), "embedder": tiny("embedder"), "similarities": "embedding"}
    models["prompt"] = "{context} In {target_language}: {source}"
    run = scored(rows, context=1, samples=2, max_length=2, **models)
    context = run.compared(1).context
    app.open("explorer", run="run", segment=2).sees(context)
    app.click("Try it with and without context").sees(VERDICT)
    box = app.page.get_by_label("Its context, if you have any")
    expect(box).to_have_value(context)
    app.page.get_by_text("Models", exact=True).click()
    expect(app.page.get_by_label("Prompt, for a chat model")).to_have_value(models["prompt"])
    expect(app.page.get_by_role("combobox", name="Translation model")).to_have_value(
        run.pinned["model"]
    )
    left, right = (app.page.locator(f".st-key-{side}_context") for side in ("without", "with"))
    expected = s3e_core.explore(
        "a plant", "en-de", context=context, translation="un plant", **models
    )
    app.sees(VERDICT.match(expected.summary)[0])  # the rest quotes a random model's bytes
    for side, found in ((left, expected.without), (right, expected)):
        bars = side.locator(".s3e-bar > div").evaluate_all("bars => bars.map(b => b.style.width)")
        shares = [meaning["share"] for meaning in found.meanings]
        widths = [float(bar[:-1]) / 100 for bar in bars[: len(shares)]]  # then "not a translation"
        assert widths == pytest.approx(shares, abs=1e-3)
    # Both at one moment, as the expander above them may still be opening.
    first, second = left.or_(right).evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    assert first["y"] == second["y"]
    assert left.bounding_box()["x"] < right.bounding_box()["x"]

    box.fill("")
    app.click("Show its meanings").sees("distinct draws")
    expect(left).to_have_count(0)
    app.page.go_back()
    app.settle().sees(VERDICT)
    expect(box).to_have_value(context)


def test_the_questions_download(app):
    app.open("explorer", run="example", view="questions")
    with app.page.expect_download() as download:
        app.click("Questions for the author")
    asked = pd.read_excel(io.BytesIO(download.value.path().read_bytes()))
    assert asked["Source"].tolist() == s3e_core.open_run("example").questions()["source"].tolist()
