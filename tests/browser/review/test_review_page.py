import csv
import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support import INPUTS, job_rows, wait_for

import s3e_core
from s3e_core.review.assurance import approval, audit
from s3e_core.review.findings.records import Finding, Verdict
from s3e_core.review.findings.stored import project_of
from s3e_core.review.judges.job import judging
from s3e_core.review.judges.kinds import JUDGES, JudgeKind
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.browser
FINE, WRONG = Mark("fine"), Mark("wrong")


def card(app, place):
    return app.page.locator(".s3e-card").nth(place)


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def edit(card, text):
    press(card, "Edit")
    card.get_by_role("textbox").fill(text)
    return card


def comes_to_hold(run, marks):
    wait_for(lambda: run.annotations.marks == marks, 60)


def test_xliff_goes_from_upload_to_a_mark_and_a_download(app, tiny, tmp_path):
    app.open("new_run").upload(INPUTS / "job.xlf").sees("6 segments were read")
    app.select("Translation model", "no such model").type("Draws for each segment", "8")
    app.click("embedding").click("entities").click("Start scoring").sees("Can't load the model")
    app.select("Translation model", tiny("t5")).click("Start scoring").sees("job is finished")
    app.open("review", run="job").select("Budget", "A number of words").sees("2 locked, final")
    app.click("Wrong").sees("Marked so far: 1.")
    assert [m.verdict for m in s3e_core.open_run("job").annotations.marks.values()] == ["wrong"]
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="XLIFF").click()
    download.value.save_as(tmp_path / "out.xlf")
    assert "Marked as wrong" in (tmp_path / "out.xlf").read_text()
    assert len(s3e_core.read_test_set(tmp_path / "out.xlf").segments) == 6


def test_no_work_is_lost_to_quick_clicks_tabs_turned_pages_or_a_reload(app, scored):
    run = scored(job_rows(60))
    rows, first = Review(run).rank().table.index.tolist(), app.open("review", run="run", share=100)
    for place in range(10):
        press(card(first, place), "Fine")
    comes_to_hold(run, marks := dict.fromkeys(rows[:10], FINE))

    # In the same browser, so that the tabs share the storage of their drafts.
    second = type(app)(app.page.context.new_page(), app.url).open("review", run="run", share=100)
    edit(card(second, 1), "zwei")
    edit(card(second, 2), "deins")
    press(edit(card(first, 0), "eins"), "Save")
    press(edit(card(first, 2), "meins"), "Save")
    marks |= {rows[0]: Mark("corrected", "eins"), rows[2]: Mark("corrected", "meins")}
    comes_to_hold(run, marks)
    press(card(second, 1), "Save")
    press(card(second, 2), "Save")
    expect(card(second, 2).get_by_role("alert")).to_contain_text("It now has “meins”")
    comes_to_hold(run, marks := marks | {rows[1]: Mark("corrected", "zwei")})
    press(card(second, 2), "Save mine")
    comes_to_hold(run, marks := marks | {rows[2]: Mark("corrected", "deins")})

    draft = edit(card(first, 5), "halb <b>fertig")
    first.click("Next page").sees(f"Unsaved draft in segment s{rows[5]}.")
    first.click("Previous page")
    expect(draft.get_by_role("textbox")).to_have_value("halb <b>fertig")
    first.page.reload()
    expect(draft.get_by_role("textbox")).to_have_value("halb <b>fertig")
    for text, question in (("", "be empty?"), (run.texts["hypothesis"][rows[5]], "fine as it is?")):
        press(edit(draft, text), "Save")
        expect(draft.get_by_role("alert")).to_contain_text(question)
    assert run.annotations.marks == marks

    first.select("Budget", "A number of words").type("Source words", "200")
    first.type("Page, of 4", "3").page.reload()
    first.sees("33 of 60 segments")
    expect(card(first, 0).locator("header")).to_have_text(f"21. Segment s{rows[20]}")
    first.click("Go to the first unmarked")
    expect(card(first, 0).locator("header")).to_have_text(f"11. Segment s{rows[10]}")


def test_the_keyboard_alone_goes_through_ten_segments(app, scored):
    run = scored(job_rows(12))
    rows, keys = Review(run).rank().table.index.tolist(), app.page.keyboard
    app.open("review", run="run", share=100)
    expect(card(app, 0)).to_be_visible()
    keys.type("fwfe")
    keys.press("ControlOrMeta+a")
    keys.type("neu, wen\n")
    expect(card(app, 4)).to_be_focused()
    keys.type("nwufwfff")
    expect(card(app, 0).locator("header")).to_contain_text("11.")
    keys.type("w")
    given = [FINE, WRONG, FINE, Mark("corrected", "neu, wen"), None, FINE, WRONG, FINE, FINE, FINE]
    comes_to_hold(run, {row: m for row, m in zip(rows, [*given, WRONG], strict=False) if m})


def test_u_undoes_the_last_action_and_no_key_reaches_under_a_popover(app, scored):
    run = scored(job_rows(12))
    rows, keys = Review(run).rank().table.index.tolist(), app.page.keyboard
    Review(run).save(before := {rows[1]: Mark("corrected", "bleibt"), rows[2]: WRONG})
    app.open("review", run="run", share=100).click("Filters and checks")
    keys.type("w")
    keys.press("Escape")
    expect(app.page.get_by_test_id("stPopoverBody")).to_be_hidden()
    assert app.settle() and run.annotations.marks == before

    app.type("Your name", "Ada")
    keys.type("f")
    comes_to_hold(run, before | {rows[0]: FINE})
    assert run.annotations.marks[rows[0]].author == "Ada"
    keys.type("u")
    comes_to_hold(run, before)
    expect(card(app, 0)).to_be_focused()
    keys.type("nfu")  # F leaves a correction alone, so U has nothing to take from it
    keys.type("ne")
    keys.type(" \n")
    spaced = Mark("corrected", run.texts["hypothesis"][rows[2]] + " ")
    comes_to_hold(run, before | {rows[2]: spaced})
    expect(card(app, 3)).to_be_focused()
    app.page.reload()
    expect(app.page.get_by_label("Your name")).to_have_value("Ada")
    keys.type("u")
    comes_to_hold(run, before)
    keys.type("u")
    app.sees("There is nothing to undo")

    card(app, 9).locator("header").click()
    keys.type("w")
    expect(card(app, 0).locator("header")).to_contain_text("11.")
    keys.type("u")
    expect(card(app, 9)).to_be_focused()
    comes_to_hold(run, before)


def test_one_key_accepts_a_suggestion(app, scored, monkeypatch):
    monkeypatch.setitem(JUDGES, "toy", JudgeKind(label="Toy", module="", columns=()))
    rows = job_rows(3)
    rows[1] |= {"source": "the red {n} house", "hypothesis": "rot {n} Baum"}
    run, keys = scored(rows), app.page.keyboard
    judge = Suggesting({0: "rotes <Haus", 1: "rotes Haus"})
    list(judging(run, "toy", judge, list(project_of(run).cases())))
    app.open("review", run="run", share=100)
    sound, broken = (app.page.locator(f".s3e-card[data-row='{row}']") for row in (0, 1))
    expect(sound).to_contain_text("Suspected: Mistranslated It is a house.")
    expect(sound).to_contain_text("rotes <Haus")
    for each in (sound, broken):
        each.locator("header").click()
        keys.type("a")
        comes_to_hold(run, {0: Mark("corrected", "rotes <Haus")})
    expect(broken.get_by_role("alert")).to_contain_text("{n}")
    expect(broken.get_by_role("textbox")).to_have_value("rotes Haus")
    keys.type("u")
    comes_to_hold(run, {})


class Suggesting:
    version, model, batch = "1", "toy", 64

    def __init__(self, fixes):
        self.fixes = fixes

    def __call__(self, cases):
        found = Finding("It is a house.", name="wrong_word", label="Mistranslated")
        fixes = (self.fixes.get(case.row) for case in cases)
        return [Verdict({}, (replace(found, fix=fix),) * bool(fix)) for fix in fixes]


def test_a_card_shows_a_line_break_at_a_texts_end(app, scored):
    scored([row | {"source": row["source"] + "\n"} for row in job_rows(1)])
    app.open("review", run="run").sees("A line break at an end differs")
    sign = app.page.locator(".s3e-card .s3e-original .s3e-break")
    assert sign.evaluate("sign => getComputedStyle(sign, '::before').content") == '"↵"'


def test_the_next_version_shows_only_what_changed(app, scored, write):
    rows = job_rows(4)
    Review(scored(rows, "old")).save({0: Mark("corrected", "neu gemacht"), 1: FINE})
    rows[0]["hypothesis"], rows[1]["hypothesis"] = "neu gemacht", "ganz anders"
    app.open("new_run").upload(write("next.jsonl", rows)).sees("4 segments were read")
    app.select("Into", "German").select("next version of an earlier run", "old")
    app.click("Start scoring").sees("next is finished")
    app.open("review", run="next").sees("0 new, 1 changed, 1 corrected as asked, 2 unchanged")
    expect(app.page.locator(".s3e-card")).to_have_count(1)
    for said in ("Changed since 'old'", "ganz anders", "Earlier translation"):
        expect(card(app, 0)).to_contain_text(said)


def test_an_audit_goes_out_comes_back_and_leads_to_an_approval_and_a_report(app, scored, tmp_path):
    def download(name):
        with app.page.expect_download() as started:
            app.page.get_by_role("button", name=name).click()
        return started.value.path().read_text("utf-8-sig")

    run = scored(job_rows(100))
    app.open("review", run="run", view="rest").type("Segments to audit", "40")
    app.sees("0% to 8.8% if none is wrong")
    app.click("Draw the audit").click("Fine").sees("only partly marked: 1 of 40")
    ids = [row["id"] for row in csv.DictReader(download("The audit as CSV").splitlines())]
    lines = ["id,verdict", f"{ids[0]},wrong", *(f"{name},fine" for name in ids[1:])]
    (path := tmp_path / "back.csv").write_text("\n".join(lines))
    app.click("Read marks back").upload(path).sees("At most 8.8%")
    app.click("replace the 1 in conflict").sees("found 1 in a random sample of 40")
    app.page.keyboard.press("Escape")
    app.click("Approve and deliver", "radio")
    app.type("Wrong segments tolerated, in %", "0").sees("Give a share above 0%")
    app.page.get_by_text("Also approve segments with a suspected error").click()
    app.settle().type("Wrong segments tolerated, in %", "30").click("Approve 60 segments")
    app.sees("60 segments are approved")
    assert approval.approved_rows(run) == set(range(100)) - set(audit.current(run).sample)
    assert "at most 30%" in download("The report")


def test_a_switch_saves_nothing_for_a_deleted_run(app, scored):
    run = scored(job_rows(2))
    app.open("review", run="run").click("Filters and checks")
    Workspace.at().delete("run")
    app.page.get_by_text("The translation is empty").click()
    app.settle().sees("has been deleted, so nothing was saved")
    assert not run.path.exists()


def test_users_text_stays_text_on_a_card(app, scored):
    lines = (INPUTS / "text-stays-text.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in lines]
    rows = [row | {"id": "**a** $b$", "samples": [row["hypothesis"], "Anna"]} for row in rows]
    scored(rows)
    app.open("review", run="run").select("Budget", "A number of words")
    for row in rows:
        for field in ("id", "source", "hypothesis"):
            app.sees(row[field])


def test_a_read_only_server_has_no_button_that_marks(serve):
    app = serve("--read-only")().open("review")
    app.sees("To read.")
    expect(app.page.get_by_role("button", name="Wrong")).to_have_count(0)
