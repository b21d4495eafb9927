import re

import pytest
from playwright.sync_api import expect
from support import from_hub

import s3e_core
from s3e_core.analysis.draws import showcase
from s3e_core.config.settings import DEFAULT_EMBEDDER

pytestmark = pytest.mark.browser
PLANT = "They are looking for a new plant."


def test_a_click_on_a_meaning_lists_its_draws_and_outlives_a_reload(app):
    run = s3e_core.open_run("example")
    id, source = run.texts.loc[showcase(run), ["id", "source"]]
    labels = run.meanings().set_index("id")["label"][[id]].tolist()
    wanted = run.draws(id).query("meaning == 2")["text"].tolist()
    run.save_meanings_alpha(-1)  # at which there is one meaning
    app.open("").sees(source)
    app.click("See these translations", "link").sees("distinct draws")
    expect(app.page.get_by_text("The model is torn over")).to_have_count(1)
    expect(app.plot("map").locator(".annotation-text")).to_have_text(labels)
    app.click(labels[1]).sees(f"{len(wanted)} selected")
    app.page.reload()
    app.settle().sees(f"{len(wanted)} selected")
    listed = app.page.locator(".s3e-rows").filter(has_text="×").locator(".s3e-text")
    expect(listed).to_have_count(len(wanted))
    texts = listed.evaluate_all(
        "rows => rows.map(r => [...r.children].filter(c => c.tagName != 'DEL')"
        ".map(c => c.textContent).join(''))"
    )
    assert sorted(map(str.split, texts)) == sorted(map(str.split, wanted))


@pytest.mark.hub
def test_each_typed_sentence_shows_its_meanings_and_can_be_kept(serve):
    allowed = [from_hub(name).id for name in ("google-t5/t5-small", DEFAULT_EMBEDDER)]
    app = serve(*(f"--allow-model={name}" for name in allowed))().open("try")
    app.type("Sentence", PLANT).sees(re.compile("over ‘plant’.*Pflanze"))
    app.page.get_by_text("Keep this as a run").click()
    app.click("Keep it").sees("sentence is finished")
    assert s3e_core.open_run("sentence").draws(1)["count"].sum() == 128

    app.type("Sentence", "We need a new coach.").sees("Trainer")
    expect(app.page.get_by_test_id("stMain")).not_to_contain_text("is finished")
    app.page.go_back()
    app.settle().sees("Pflanze")
    expect(app.page.get_by_label("Sentence", exact=True)).to_have_value(PLANT)
