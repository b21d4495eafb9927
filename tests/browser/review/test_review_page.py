"""Review's cards, in two journeys. What needs no browser is in `tests/review/`."""

import csv
import json
from dataclasses import astuple, replace

import pytest
from playwright.sync_api import expect
from support import INPUTS, job_rows, wait_for

from s3e_core.review.assurance import audit
from s3e_core.review.findings.records import Finding, Verdict
from s3e_core.review.findings.stored import project_of
from s3e_core.review.judges.job import judging
from s3e_core.review.judges.kinds import JUDGES, JudgeKind
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark

pytestmark = pytest.mark.browser
FINE, WRONG = Mark("fine"), Mark("wrong")
NAMED_KEYS = {"□": "ControlOrMeta+a", "⌫": "Backspace", "⎋": "Escape"}


def corrected(text):
    return Mark("corrected", text)


def card(app, place):
    return app.page.locator(".s3e-card").nth(place)


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def edit(card, text):
    press(card, "Edit")
    card.get_by_role("textbox").fill(text)
    return card


def type_keys(app, keys):
    for key in keys:
        if key in NAMED_KEYS:
            app.page.keyboard.press(NAMED_KEYS[key])
        else:
            app.page.keyboard.type(key)


class Queue:
    """A run's segments, by their places in the queue."""

    def __init__(self, run):
        self.run, self.rows = run, Review(run).rank().table.index.tolist()
        self.texts = [run.texts["hypothesis"][row] for row in self.rows]
        self.marks = {}

    def stored(self):
        return {self.rows.index(row): mark for row, mark in self.run.annotations.marks.items()}

    def gains(self, marks):
        """Wait until the run holds these marks, the earlier ones, and no others."""
        self.marks = {place: mark for place, mark in (self.marks | marks).items() if mark}
        try:
            wait_for(lambda: self.stored() == self.marks, 60)
        finally:
            assert self.stored() == self.marks


def test_the_keyboard_alone_goes_through_a_queue(app, scored, monkeypatch):
    queue = Queue(scored(job_rows(34)))
    Review(queue.run).save({queue.rows[1]: corrected("bleibt"), queue.rows[2]: WRONG})
    queue.gains({1: corrected("bleibt"), 2: WRONG})
    app.page.set_viewport_size({"width": 1400, "height": 900})
    app.open("review", run="run", share=100)
    no_key_reaches_under_a_popover(app, queue)
    u_undoes_the_last_action(app, queue)
    a_draft_is_in_no_conflict_with_its_own_tab(app, queue)
    keys_act_in_order_while_the_server_is_stuck(app, queue)
    quick_keys_go_through_pages(app, queue)

    monkeypatch.setitem(JUDGES, "toy", JudgeKind(label="Toy", module="", columns=()))
    lines = (INPUTS / "text-stays-text.jsonl").read_bytes().splitlines()
    odd = [json.loads(line) | {"id": "**a** $b$"} for line in lines]
    rows = [*job_rows(3), *(row | {"samples": [row["hypothesis"], "Anna"]} for row in odd)]
    rows[1] |= {"source": "the red {n} house", "hypothesis": "rot {n} Baum"}
    rows[2]["source"] += "\n"
    run, judge = scored(rows, "odd"), Suggesting({0: "rotes <Haus", 1: "rotes Haus"})
    list(judging(run, "toy", judge, list(project_of(run).cases())))
    app.open("review", run="odd", share=100)
    a_card_shows_its_texts_letter_for_letter(app, odd)
    one_key_accepts_a_suggestion(app, run)


def no_key_reaches_under_a_popover(app, queue):
    app.page.get_by_role("button", name="Filters and checks").click()
    expect(app.page.get_by_test_id("stPopoverBody")).to_be_visible()
    type_keys(app, "w⎋")
    expect(app.page.get_by_test_id("stPopoverBody")).to_be_hidden()
    expect(card(app, 0).locator(".s3e-verdict")).to_be_empty()
    queue.gains({})


def u_undoes_the_last_action(app, queue):
    app.page.get_by_label("Your name").fill("Ada")
    type_keys(app, "\nf")
    queue.gains({0: FINE})
    assert queue.stored()[0].author == "Ada"
    type_keys(app, "u")
    queue.gains({0: None})
    expect(card(app, 0)).to_be_focused()
    type_keys(app, "nfune \n")  # F leaves a correction alone, so U has nothing to take from it
    queue.gains({2: corrected(queue.texts[2] + " ")})
    expect(card(app, 3)).to_be_focused()
    app.page.reload()
    expect(app.page.get_by_label("Your name")).to_have_value("Ada")
    type_keys(app, "u")
    queue.gains({2: WRONG})
    assert queue.stored()[2].author is None
    type_keys(app, "u")
    app.sees("There is nothing to undo")

    card(app, 9).locator("header").click()
    type_keys(app, "w")
    expect(card(app, 0).locator("header")).to_contain_text("11.")
    queue.gains({9: WRONG})
    type_keys(app, "u")
    queue.gains({9: None})
    expect(card(app, 9)).to_be_focused()
    expect(card(app, 9).locator("header")).to_contain_text("10.")


def a_draft_is_in_no_conflict_with_its_own_tab(app, queue):
    card(app, 0).locator("header").click()
    type_keys(app, "ex⎋f")
    queue.gains({0: FINE})
    type_keys(app, "ue\n")
    queue.gains({0: corrected(queue.texts[0] + "x")})


def keys_act_in_order_while_the_server_is_stuck(app, queue):
    """It can neither save nor turn the page. An empty correction is refused, but only later."""
    keys = {
        1: ("f", corrected("bleibt")),
        2: ("f", FINE),
        3: ("e□neu, wen\n", corrected("neu, wen")),
        4: ("n", None),
        5: ("wuf", FINE),
        6: ("wpe□⌫\npegut\n", corrected("gut")),
        7: ("e□⌫\n", None),
        8: ("w", WRONG),
        9: ("e□Ende\n", corrected("Ende")),
        10: ("w", WRONG),
        11: ("e□Waffe auff⌫\n", corrected("Waffe auf")),
        12: ("wuf", FINE),
    }
    with queue.run.annotations.locked():
        type_keys(app, "".join(typed for typed, _ in keys.values()))
        app.sees("Your keys wait for page 2.")
    queue.gains({place: mark for place, (_, mark) in keys.items()})
    app.sees(f"Segment s{queue.rows[7]} was not saved. The correction is empty.")
    expect(app.page.get_by_text(f"Segment s{queue.rows[6]} was not saved")).to_have_count(0)
    expect(card(app, 3)).to_be_focused()


def quick_keys_go_through_pages(app, queue):
    app.page.keyboard.type("fffw" * 5, delay=80)
    queue.gains(dict(enumerate([FINE, FINE, FINE, WRONG] * 5, 13)))
    expect(card(app, 3)).to_be_focused()
    expect(app.page.get_by_label("Page, of 4")).to_have_value("4")


def a_card_shows_its_texts_letter_for_letter(app, rows):
    for row in rows:
        for field in ("id", "source", "hypothesis"):
            app.sees(row[field])
    broken = app.page.locator(".s3e-card[data-row='2']")
    expect(broken).to_contain_text("A line break at an end differs")
    sign = broken.locator(".s3e-original .s3e-break")
    assert sign.evaluate("sign => getComputedStyle(sign, '::before').content") == '"↵"'


def one_key_accepts_a_suggestion(app, run):
    sound, broken = (app.page.locator(f".s3e-card[data-row='{row}']") for row in (0, 1))
    expect(sound).to_contain_text("Suspected: Mistranslated It is a house.")
    expect(sound).to_contain_text("rotes <Haus")
    for each in (sound, broken):
        each.locator("header").click()
        type_keys(app, "a")
    expect(broken.get_by_role("alert")).to_contain_text("{n}")
    expect(broken.get_by_role("textbox")).to_have_value("rotes Haus")
    assert run.annotations.marks == {0: corrected("rotes <Haus")}
    type_keys(app, "u")  # it leads back to the refused one
    expect(broken).to_be_focused()
    app.sees("was not saved, so nothing is undone")
    type_keys(app, "u")
    wait_for(lambda: not run.annotations.marks, 60)
    with run.annotations.locked():  # so U comes before the refusal
        sound.locator("header").click()
        type_keys(app, "e□⌫\nu")
    app.sees("was not saved, so nothing is undone")


class Suggesting:
    version, model, batch = "1", "toy", 64

    def __init__(self, fixes):
        self.fixes = fixes

    def __call__(self, cases):
        found = Finding("It is a house.", name="wrong_word", label="Mistranslated")
        fixes = (self.fixes.get(case.row) for case in cases)
        return [Verdict({}, (replace(found, fix=fix),) * bool(fix)) for fix in fixes]


def test_no_work_is_lost_to_quick_clicks_tabs_turned_pages_or_a_reload(app, scored):
    queue = Queue(scored(job_rows(60)))
    app.open("review", run="run", share=100).page.get_by_label("Your name").fill("Ada")
    # In the same browser, so that the tabs share the storage of their drafts.
    second = type(app)(app.page.context.new_page(), app.url).open("review", run="run", share=100)
    for place in range(10):
        press(card(app, place), "Fine")
    queue.gains(dict.fromkeys(range(10), FINE))
    app.sees("Marked so far: 10.")
    two_tabs_replace_nothing_unasked(app, second, queue)
    a_draft_and_a_page_outlive_a_reload(app, queue)
    an_audits_card_takes_a_mark(app, queue.run)


def two_tabs_replace_nothing_unasked(first, second, queue):
    """The second has not yet seen the first's marks."""
    second.page.get_by_label("Your name").fill("Bo")
    adas = astuple(queue.stored()[0])
    card(second, 0).locator("header").click()
    type_keys(second, "f")
    wait_for(lambda: queue.stored()[0].author == "Bo", 60)
    type_keys(second, "u")
    wait_for(lambda: astuple(queue.stored().get(0, WRONG)) == adas, 60)
    expect(card(second, 2).locator(".s3e-verdict")).to_have_text("Fine")

    edit(card(second, 1), "zwei")
    edit(card(second, 2), "deins")
    press(edit(card(first, 0), "eins"), "Save")
    press(edit(card(first, 2), "meins"), "Save")
    queue.gains({0: corrected("eins"), 2: corrected("meins")})
    press(card(second, 1), "Save")
    press(card(second, 2), "Save")
    expect(card(second, 2).get_by_role("alert")).to_contain_text("It now has “meins”")
    queue.gains({1: corrected("zwei")})
    press(card(second, 2), "Save mine")
    queue.gains({2: corrected("deins")})
    second.page.close()


def a_draft_and_a_page_outlive_a_reload(app, queue):
    draft = edit(card(app, 5), "halb <b>fertig")
    press(app.page, "Next page")
    app.sees(f"Unsaved draft in segment s{queue.rows[5]}.")
    press(app.page, "Previous page")
    expect(draft.get_by_role("textbox")).to_have_value("halb <b>fertig")

    app.select("Budget", "A number of words").type("Source words", "200")
    app.type("Page, of 4", "3").page.reload()
    app.sees("33 of 60 segments")
    expect(card(app, 0).locator("header")).to_have_text(f"21. Segment s{queue.rows[20]}")
    press(app.page, "Go to the first unmarked")
    expect(card(app, 0).locator("header")).to_have_text(f"11. Segment s{queue.rows[10]}")

    press(app.page, "Previous page")
    expect(draft.get_by_role("textbox")).to_have_value("halb <b>fertig")
    for text, question in (("", "be empty?"), (queue.texts[5], "fine as it is?")):
        press(edit(draft, text), "Save")
        expect(draft.get_by_role("alert")).to_contain_text(question)
    queue.gains({})


def an_audits_card_takes_a_mark(app, run):
    app.click("Audit the rest", "radio").click("Draw the audit").click("Fine")
    app.sees("only partly marked: 1 of 50")
    with app.page.expect_download() as started:
        app.page.get_by_role("button", name="The audit as CSV").click()
    rows = csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines())
    assert {row["id"] for row in rows} == {f"s{row}" for row in audit.current(run).sample}
