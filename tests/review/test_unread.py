"""An empty queue means that no known suspect is unread, and a delivery names those that are."""

import pytest
from support import page, said
from test_valid_exports import scored_with_made_up_draws

import s3e_core
from s3e_core.review.assurance import audit
from s3e_core.review.findings.catalog import FINDERS, Finder
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark

HOUSE = "Das rote Haus steht dort"


def rows(*sources, **more):
    return [
        {"id": f"s{at}", "source": source, "hypothesis": HOUSE, "samples": [HOUSE]} | more
        for at, source in enumerate(sources)
    ]


def plant(monkeypatch, severity, is_it):
    finder = Finder("Toy", severity, lambda case: [Finding("")] * is_it(case))
    monkeypatch.setitem(FINDERS, f"toy_{severity}", finder)


@pytest.fixture
def suspects(scored, monkeypatch):
    """Twelve doubtful segments with no finding, then twelve sure ones with a reason."""
    plant(monkeypatch, Severity.REASON, lambda case: case.row >= 12)
    given = rows(*(f"the red house is {letter}" for letter in "abcdefghijklmnopqrstuvwx"))
    for row in given[:12]:
        row |= {"hypothesis_logprob": -400, "samples": ["xyz", "qqq"]}
    run = scored(given)
    run.switch_checks(off=set(FINDERS) - {"toy_reason"})
    return run


def test_every_reason_comes_before_mere_doubt_and_those_past_the_budget_are_counted(s3e, suspects):
    assert set(suspects.queue(share=0.5).index) == set(range(12, 24))
    first = suspects.queue(words=25)
    suspects.mark(suspects.queue(share=0.5)["id"].iloc[-1], "fine")
    assert len(first) == 5
    outside = "6 unread segments with a failed check or a suspected error are outside"
    assert outside in s3e("review", "run", "--words", 25, "-o", "-").err
    assert "outside" not in s3e("review", "run", "--share", 0.5, "-o", "-").err


@pytest.mark.slow
def test_the_page_opens_on_every_suspect_and_warns_when_a_smaller_queue_is_done(suspects):
    assert "The queue has 12 of 24" in said(page("review", run="run"))
    Review(suspects).save(dict.fromkeys(suspects.queue(words=25).index, Mark("fine")))
    app = page("review", run="run", budget="words", words="25")
    assert "7 unread segments with" in app.info[0].value
    assert "7 unread segments with" in app.warning[0].value
    assert not app.success


def test_of_copies_the_one_that_fails_is_read(scored, monkeypatch):
    plant(monkeypatch, Severity.FAILURE, lambda case: case.row == 2)
    table = Review(scored(rows("the red house", "a red house", "the red house"))).rank().table
    assert table["repeat"].to_dict() == {2: False, 0: True, 1: False}
    assert table.index.tolist() == [2, 0, 1]


@pytest.fixture
def forbid(write):
    def terms(*words):
        return write("terms.csv", "en,de,forbidden\n" + "".join(f",,{word}\n" for word in words))

    return terms


@pytest.mark.parametrize("is_released", [False, True])
def test_a_fine_mark_vouches_for_no_word_that_is_forbidden_later(scored, forbid, is_released):
    def verdict():
        return run.queue(share=1)["verdict"].fillna("").item()

    run = scored(rows("the red house"))
    run.mark("s0", "fine", by="Ada")
    if is_released:  # its marks don't say what had been found
        run.annotations.save("marks", {0: {"verdict": "fine", "author": "Ada"}})
    run.set_terms(forbid("Haus"))
    assert verdict() == ""
    assert "1 unread segment fails a check" in run.report()
    run.set_terms(None)
    assert (verdict(), run.annotations.marks[0].author) == ("fine", "Ada")
    run.set_terms(forbid("Haus"))
    Review(run).mark(0, "fine", seen=None)
    run.set_terms(forbid("Haus", "Baum"))
    assert verdict() == "fine"
    run.set_terms(forbid("Haus", "dort"))
    assert verdict() == ""


@pytest.mark.parametrize("command", ["terms", "score"])
def test_a_command_reopens_a_released_mark_too(s3e, scored, forbid, command):
    run = scored(rows("the red house"))
    run.annotations.save("marks", {0: {"verdict": "fine"}})
    if command == "terms":
        s3e("terms", "run", forbid("Haus"))
    else:
        scored(rows("the red house"), terms=forbid("Haus"))
    assert s3e_core.open_run("run").queue(share=1)["verdict"].isna().all()


def test_a_table_can_find_it_fine_again_and_a_pack_keeps_it_open(s3e, scored, forbid, write):
    run = scored(rows("the red house"))
    run.mark("s0", "fine")
    run.set_terms(forbid("Haus"))
    s3e("pack", "run", "-o", packed := write("other.zip", ""))
    s3e("import", packed)
    assert s3e_core.open_run("other").queue(share=1)["verdict"].isna().all()
    assert run.read_marks(write("back.csv", "id,verdict\ns0,fine\n")).saved == 1
    assert run.queue(share=1)["verdict"].tolist() == ["fine"]


@pytest.mark.parametrize("at_once", [False, True])
def test_new_terms_bring_back_what_the_last_version_found_fine(scored, forbid, at_once):
    given = rows("the red house", "the red tree")
    given[1]["hypothesis"] = "Der rote Baum"
    old = scored(given, "old", terms=forbid("Baum"))
    Review(old).save(dict.fromkeys((0, 1), Mark("fine")))
    new = scored(given, "new", since="old", terms=forbid("Baum", "Haus") if at_once else None)
    if not at_once:
        assert new.queue(share=1).empty
        new.set_terms(forbid("Baum", "Haus"))
    assert new.queue(share=1)["verdict"].isna().to_dict() == {0: True}
    new.mark("s0", "fine")
    assert new.queue(share=1)["verdict"].to_dict() == {0: "fine"}
    assert scored(given, "newer", since="new").queue(share=1).empty


def test_a_delivery_calls_nothing_fine_that_new_terms_forbid(s3e, write, forbid):
    path = write("a.po", f'msgid "The red house"\nmsgstr "{HOUSE}"\n')
    run = scored_with_made_up_draws(s3e_core.read_test_set(path))
    Review(run).mark(0, "fine")
    assert run.deliver()["a.po"] == path.read_bytes()
    run.set_terms(forbid("Haus"))
    assert b"Forbidden term" in run.deliver()["a.po"]


@pytest.mark.parametrize("budget", [(), ("--share", 1)])
def test_a_delivery_by_command_names_what_is_left(s3e, write, monkeypatch, budget):
    plant(monkeypatch, Severity.REASON, lambda case: case.row == 2)
    sources = ("the red house", "a red house", "that red house", "my red house 5")
    lines = [f"s{at},{source},{HOUSE}" for at, source in enumerate(sources)]
    path = write("a.csv", ["id,source,hypothesis", *lines])
    run = scored_with_made_up_draws(s3e_core.read_test_set(path))
    run.switch_checks(off="inconsistent")
    run.mark("s1", "wrong")
    run.mark("s3", "corrected", "Mein rotes Haus 6")
    notes = s3e("review", "run", "--own-file", *budget, "-o", "-").err
    assert "1 segment is marked wrong and not corrected (id s1)." in notes
    assert "1 unread segment has a suspected error (id s2)." in notes
    assert "1 correction still fails a check, with a mark for review: s3." in notes


def test_an_audit_counts_no_mark_that_new_terms_reopen(scored, forbid):
    given = rows(*(f"the red house is {letter}" for letter in "abcdefghijklmnopqrstuvwx"))
    for row, letter in zip(given, "abcdefghijklmnopqrstuvwx", strict=True):
        row["hypothesis"] += f" z{letter}z"
    run = scored(given)
    run.switch_checks(off=set(FINDERS) - {"term_forbidden"})
    Review(run).save(dict.fromkeys(audit.draw(run, 12).sample, Mark("fine")))
    row = audit.current(run).sample[0]
    run.set_terms(forbid(given[row]["hypothesis"].split()[-1]))
    assert "only partly marked: 11 of 12" in run.report()
    Review(run).mark(row, "fine")
    assert "found none in a random sample of 12" in run.report()


def test_a_next_version_says_in_which_run_the_segments_left_out_had_no_mark(s3e, scored):
    scored(rows("the red house"), "old")
    scored(rows("the red house"), "new", since="old").mark("s0", "wrong")
    notes = s3e("review", "new", "--share", 1, "-o", "-").err
    assert "1 unchanged, not suspected and not marked in 'old'." in notes


def test_a_correction_that_new_terms_fail_is_named_if_the_queue_lacks_it(s3e, scored, forbid):
    run = scored(rows("the red house", "a red house"))
    run.switch_checks(off=set(FINDERS) - {"term_forbidden"})
    run.mark("s1", "corrected", "Das rote Gebäude steht dort")
    run.set_terms(forbid("Gebäude"))
    outside = "1 correction fails a check, outside the queue (id s1)."
    assert outside in s3e("review", "run", "--words", 3, "-o", "-").err
    assert "outside" not in s3e("review", "run", "--share", 1, "-o", "-").err
