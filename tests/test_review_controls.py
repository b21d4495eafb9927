"""The Review page's controls and cards. Clicks on the cards are tested in the browser."""

import pytest
from support import job_rows, page

from s3e_core.dashboard import text
from s3e_core.dashboard.review import desk
from s3e_core.findings import switches
from s3e_core.findings.catalog import FINDERS, Finder
from s3e_core.records import Finding, Severity
from s3e_core.review import approval, audit, handoff
from s3e_core.review.review import Review
from s3e_core.review.shading import Piece
from s3e_core.store.annotations import Mark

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


def test_a_card_points_at_the_words_of_its_reason_but_not_in_an_audit(run, shown, monkeypatch):
    found = [Finding("Nothing stands for <red>.", source_spans=((4, 7),))]
    monkeypatch.setitem(FINDERS, "toy", Finder("Toy", Severity.REASON, lambda _: found))
    page("review", run="run", share="100")
    assert "Nothing stands for &lt;red&gt;." in shown[0]["body"]
    assert 'the <span class="s3e-meant">red</span> house' in shown[0]["body"]
    app = page("review", run="run", view="rest")
    press(app, "Draw the audit")
    assert len(shown) == 5
    assert not any('s3e-meant">red' in c["body"] or "s3e-word" in c["body"] for c in shown)


def test_an_audit_that_was_started_by_mistake_can_be_left(scored):
    run = scored(job_rows(60))
    first = audit.draw(run, 30)
    Review(run).save(dict.fromkeys(first.sample, Mark("fine")))
    approval.approve(run, 0.2)
    app = page("review", run="run", view="rest")
    assert "All of these are marked" in app.success[0].value
    press(app, "Start another audit")
    assert not app.success
    delivery = page("review", run="run", view="deliver")
    assert "30 segments are approved" in delivery.success[0].value
    assert delivery.info[1].value.startswith("**If you approved anew")
    press(app, "Back to the audit before")
    assert audit.audits(run) == [first]


def test_a_span_may_cross_pieces():
    meant = '<span class="s3e-meant">{}</span>'.format
    assert text.shaded([Piece("a<"), Piece("bc")], [(1, 3)]) == f"a{meant('&lt;')}{meant('b')}c"
