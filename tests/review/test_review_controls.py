"""The Review page's controls and cards. Clicks on the cards are tested in the browser."""

import re

import pytest
from lxml import html
from support import job_rows, page

from s3e_core.review.assurance import approval, audit
from s3e_core.review.dashboard import desk
from s3e_core.review.dashboard.cards import shaded
from s3e_core.review.delivery import handoff
from s3e_core.review.findings import switches
from s3e_core.review.findings.catalog import FINDERS, Finder
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.triage import shading
from s3e_core.review.triage.shading import Piece
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark
from s3e_core.store.judged import Predictor

pytestmark = pytest.mark.slow


@pytest.fixture
def shown(monkeypatch):
    """The cards of the page's latest run."""
    found, show = [], desk.show

    def watch(run, cards, *rest):
        found[:] = cards
        show(run, cards, *rest)

    monkeypatch.setattr(desk, "show", watch)
    return found


@pytest.fixture
def run(scored):
    rows = [row | {"system": "AB"[at % 2], "match": 96 + at} for at, row in enumerate(job_rows(5))]
    rows[1]["source"] += " {n}"
    return scored([*rows, rows[1] | {"id": "copy"}])


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def test_a_delivery_names_the_faults_that_it_still_holds(run):
    def said():
        return " ".join(each.value for each in page("review", run="run", view="deliver").warning)

    Review(run).mark(0, "wrong")
    for place in (said(), run.report()):
        assert "1 segment is marked wrong and not corrected" in place
        assert "2 unread segments fail a check" in place
    Review(run).mark(1, "fine")
    assert "2 segments are marked fine despite a failed check" in run.report()
    run.switch_checks(off="placeholders_differ")
    assert "Tags or placeholders" in said().partition("switched off")[2]


def test_alpha_shows_only_where_it_changes_the_ranking(run):
    for measure, is_shown in (("sss_chrf", True), ("surprisal_total", False)):
        assert bool(page("review", run="run", measure=measure).sidebar.slider) == is_shown


def test_the_cards_have_the_ranks_of_the_files(run, shown):
    page("review", run="run", share="100")
    table = handoff.queue_table(run, Review(run).rank().table, "doubt").drop(5)
    assert [(card["id"], card["title"].split(".")[0]) for card in shown] == [
        (name, f"<b>{place}") for name, place in table[["id", "rank"]].values
    ]


def test_filters_live_in_the_url_and_switches_in_the_run(run, shown):
    app = page("review", run="run", share="100", system="A", skip_matches="true")
    assert {card["id"] for card in shown} == {"s0", "s2"}
    app.selectbox(key="widget_system").select("B").run()
    assert app.query_params["system"] in ("B", ["B"])
    assert "placeholders differ" in shown[0]["body"]
    app.toggle(key="check_placeholders_differ").set_value(False).run()
    assert switches.switched_off(run) == {"placeholders_differ"}
    assert not any("placeholders differ" in card["body"] for card in shown)


def test_a_cards_words_follow_a_switch(run, shown, monkeypatch):
    def bodies():
        page("review", run="run", share="100")
        return {card["id"]: re.findall(r"rgba.*?\)", card["body"]) for card in shown}

    monkeypatch.setattr(shading, "_LIKELY", 0)  # every word is shaded, by its chance
    predictor = Predictor("a.txt", [1.0] * len(run), {}, False)
    run.annotations.save("predictors", {"contradiction": predictor})
    before = bodies()
    run.annotations.save("checks", {"contradiction": "off"})
    assert bodies() != before


def test_a_card_points_at_the_words_of_its_reason_but_not_in_an_audit(run, shown, monkeypatch):
    found = [Finding("Nothing stands for <red>.", source_spans=((4, 7),))]
    monkeypatch.setitem(FINDERS, "toy", Finder("Toy", Severity.REASON, lambda _: found))
    page("review", run="run", share="100")
    assert "Nothing stands for &lt;red&gt;." in shown[0]["body"]
    assert "the <mark>red</mark> house" in shown[0]["body"]
    app = page("review", run="run", view="rest")
    press(app, "Draw the audit")
    assert len(shown) == 5
    assert not any("<mark>red" in c["body"] or "s3e-word" in c["body"] for c in shown)


def test_an_audit_that_was_started_by_mistake_can_be_left(scored):
    run = scored(job_rows(60))
    first = audit.draw(run, 30)
    Review(run).save(dict.fromkeys(first.sample, Mark("fine")))
    approval.approve(run, 0.2, include_suspected=True)
    app = page("review", run="run", view="rest")
    assert "All of these are marked" in app.success[0].value
    press(app, "Start another audit")
    assert not app.success
    delivery = page("review", run="run", view="deliver")
    assert "30 segments are approved" in delivery.success[0].value
    assert delivery.info[1].value.startswith("**If you approved anew")
    press(app, "Back to the audit before")
    assert audit.audits(run) == [first]


def test_a_tolerance_of_nothing_gets_a_message_and_suspects_need_a_tick(scored, monkeypatch):
    run = scored(job_rows(60))
    Review(run).save(dict.fromkeys(sample := audit.draw(run, 40).sample, Mark("fine")))
    suspected = min(set(range(60)) - set(sample))
    toy = Finder("Toy", Severity.REASON, lambda case: [Finding("")] * (case.row == suspected))
    monkeypatch.setitem(FINDERS, "toy", toy)
    app = page("review", run="run", view="deliver", tolerated="30")
    press(app, next(button.label for button in app.button if button.key == "approve"))
    assert suspected not in approval.approved_rows(run) != set()
    app.checkbox(key="widget_suspected").check().run()
    press(app, "Approve 20 segments instead")
    assert suspected in approval.approved_rows(run)
    app.number_input(key="widget_tolerated").set_value(0).run()
    assert app.number_input(key="widget_tolerated").value == 0
    assert "above 0%" in app.error[0].value
    assert [button.label for button in app.button] == ["Withdraw the approval"]


def test_a_card_and_a_table_say_where_a_segment_lies(scored, shown):
    rows = [row | {"key": f"menu.{at}", "doc": "ab"[at // 3]} for at, row in enumerate(job_rows(4))]
    tagged = {"source": '<bpt id="1"/>Home<ept id="2"/>', "note": "A <tab>"}
    rows[2] |= tagged | {"hypothesis": '<bpt id="1"/>Start<ept id="2"/>'}
    run = scored(rows)
    page("review", run="run", share="100")
    card = next(card for card in shown if card["id"] == "s2")
    said = html.fromstring(f"<div>{card['title']}{card['body']}</div>").text_content()
    assert "Segment s2 · a · menu.2" in said
    assert "A <tab>" in said
    assert '<bpt id="1"/> opens what <ept id="2"/> closes.' in said
    assert [row["source"] in said for row in rows] == [False, True, True, False]
    table = run.queue(share=1).set_index("id")
    assert table.loc["s2", ["file", "key", "note"]].tolist() == ["run.jsonl", "menu.2", "A <tab>"]


def test_a_card_with_no_finding_says_why_it_is_there(scored, shown):
    run = scored(job_rows(5))
    run.switch_checks(off=list(FINDERS))
    page("review", run="run", share="100", measure="surprisal_total")
    assert "less reliable than 100% of the others" in shown[0]["body"]
    assert "less reliable than 75% of the others" in shown[1]["body"]
    assert "the budget has room" in shown[4]["body"]


def test_the_delivery_counts_corrections_that_still_fail(scored):
    run = scored([{"source": "Wait 5 days.", "hypothesis": "Warte.", "samples": ["Warte."]}])
    Review(run).mark(0, "corrected", "Warte 6 Tage.")
    assert "1 correction still fails" in page("review", run="run", view="deliver").warning[0].value


def test_a_span_may_cross_pieces():
    assert shaded([Piece("a<"), Piece("bc")], [(1, 3)]) == "a<mark>&lt;</mark><mark>b</mark>c"
