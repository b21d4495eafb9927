import re

import pytest
from playwright.sync_api import expect
from support import from_hub

import s3e_core
from s3e_core.settings import DEFAULT_EMBEDDER

pytestmark = pytest.mark.browser
PLANT = "They are looking for a new plant."


def test_a_click_on_a_meaning_lists_its_draws_and_outlives_a_reload(app):
    app.open("").sees(PLANT)
    app.click("See these translations", "link").sees("distinct draws")
    expect(app.plot("map").locator(".annotation-text")).to_contain_text(["Anlage"])
    app.click("Pflanze").sees("selected")
    app.page.reload()
    app.settle().sees("selected")
    listed = app.page.locator(".s3e-rows").filter(has_text="×").locator(".s3e-text")
    texts = listed.evaluate_all(
        "rows => rows.map(r => [...r.children].filter(c => c.tagName != 'DEL')"
        ".map(c => c.textContent).join(''))"
    )
    assert len(texts) > 1
    assert all("flanz" in text and "Anlage" not in text for text in texts)


@pytest.mark.hub
def test_a_typed_sentence_shows_its_meanings_and_can_be_kept(serve):
    allowed = [from_hub(name).id for name in ("google-t5/t5-small", DEFAULT_EMBEDDER)]
    app = serve(*(f"--allow-model={name}" for name in allowed))().open("try")
    app.type("Sentence", PLANT).sees(re.compile("torn.*Pflanze"))
    app.sees("Anlage")
    app.page.get_by_text("Keep this as a run").click()
    app.click("Keep it").sees("sentence is finished")
    assert s3e_core.open_run("sentence").draws(1)["count"].sum() == 128
