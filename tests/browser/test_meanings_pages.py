import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from support import from_hub

import s3e_core
from s3e_core.analysis.draws import showcase
from s3e_core.config.settings import DEFAULT_EMBEDDER

pytestmark = pytest.mark.browser
PLANT = "They are looking for a new plant."


def test_a_meaning_or_a_branch_lists_its_draws_and_the_map_downloads_for_a_paper(app):
    app.page.set_viewport_size({"width": 1280, "height": 800})
    run = s3e_core.open_run("example")
    id, source = run.texts.loc[showcase(run), ["id", "source"]]
    labels = run.meanings().set_index("id")["label"][[id]].tolist()
    wanted = run.draws(id).query("meaning == 2")["text"].tolist()
    run.save_meanings_alpha(-1)  # at which there is one meaning
    app.open("").sees(source)
    app.click("See these translations", "link").sees("distinct draws")
    expect(app.page.get_by_text("The model is torn over")).to_have_count(1)
    for key in ("map", "meanings"):
        expect(app.page.locator(f"[class*=st-key-{key}]").first).to_be_in_viewport(ratio=1)
    expect(app.plot("map").locator(".annotation-text")).to_have_text(labels)
    for key in ("Tab", "Tab", "Enter"):
        app.page.keyboard.press(key)
    app.sees(f"{len(wanted)} selected")
    app.page.reload()
    app.settle().sees(f"{len(wanted)} selected")
    listed = app.page.locator(".s3e-rows").filter(has_text="×").locator(".s3e-text")
    expect(listed).to_have_count(len(wanted))
    texts = listed.evaluate_all(
        "rows => rows.map(r => [...r.children].filter(c => c.tagName != 'DEL')"
        ".map(c => c.textContent).join(''))"
    )
    assert sorted(map(str.split, texts)) == sorted(map(str.split, wanted))

    with app.page.expect_download() as download:
        app.click("Figure for a paper")
    svg = ElementTree.parse(download.value.path()).getroot()
    assert svg.get("width") == "7.7cm"
    assert svg.findtext("{*}desc").startswith(run.signed())
    points = [p.get("style") for p in svg.iter() if p.get("class", "").startswith("point ")]
    assert len(points) > len(wanted)
    assert all(float(re.search(r"^opacity: ([\d.]+)", style)[1]) > 0.9 for style in points)

    having = run.draws(id)["text"].str.contains(rf"\b{labels[0]}\b").sum()
    app.page.locator(".s3e-branches [role=button]").filter(has_text=labels[0]).click()
    app.sees(f"{having} selected")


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
