import pytest
from playwright.sync_api import expect
from test_systems import broken_run
from tiny import SENTENCES

from browser.test_research_pages import click_row, downloaded

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("measure", "answer", "verdict"),
    [
        ("edits", "Yes, lower is better", "(lower is better), deepl is clearly ahead"),
        ("findings", "No, higher is better", "(higher is better), gpt is clearly ahead"),
    ],
)
def test_one_click_answers_whether_scores_run_backwards(
    app, scored, write, measure, answer, verdict
):
    run, hter = broken_run(scored, write)
    run.label(hter, "edits")
    app.open("systems", run="run", measure=measure).sees("These scores seem to run backwards")
    assert "clearly ahead" not in app.page.get_by_test_id("stMain").inner_text()
    app.click(answer).sees(verdict)


def test_a_wide_table_leads_to_a_segment_where_two_systems_differ(app, tiny, write):
    lines = [f"{text},{text[::-1]},{text[::-1]}" for text in SENTENCES]
    lines[1], lines[3] = f"{lines[1]} ja", f"{lines[3]} und ein Hund und noch ein Hund"
    app.open("new_run").upload(write("wide.csv", ["source,deepl,*gpt*", *lines]))
    app.page.get_by_test_id("stMultiSelect").get_by_role("combobox").click()
    app.click("deepl", role="option").click("*gpt*", role="option").page.keyboard.press("Escape")
    app.click("Compare these systems").sees("10 segments were read")
    app.select("Into", "German").select("Translation model", tiny("t5"))
    app.type("Draws for each segment", "0").click("embedding").click("entities").click(
        "Start scoring"
    )
    app.sees("wide is finished")
    app.open("systems", run="wide", measure="surprisal_total").sees("favours text like its own")
    app.sees("Against *gpt*, deepl wins 2 segments, ties 3 and loses 0.")
    expect(app.page.locator(".s3e-text").first).to_have_text(SENTENCES[3])
    expect(app.page.locator(".s3e-text ins").first).to_contain_text("und ein Hund")
    click_row(app, "differing", 1)
    expect(app.page.locator(".s3e-text").first).to_have_text(SENTENCES[1])
    assert downloaded(app)[0]["deepl: translation"] == SENTENCES[3][::-1]
    app.page.go_back()
    expect(app.page.locator(".s3e-text").first).to_have_text(SENTENCES[3])
    click_row(app.settle(), "differing", 1)
    expect(app.page.locator(".s3e-text").first).to_have_text(SENTENCES[1])
    for section in ("All figures", "Faults by kind", "Every pair"):
        app.page.get_by_text(section).click()
        app.settle()
    assert [(row["Ahead"], row["Wins"]) for row in downloaded(app)] == [("deepl", "2")]
    app.page.get_by_text("Side by side").click()
    app.settle().click("Explore segment 4", "link").sees("god a ja")
