"""The server's half of the cards: what a click replaces, what undoes it, and what a tag means."""

from dataclasses import asdict
from uuid import uuid4

import pytest
from support import job_rows

from s3e_core.records.test_set import Original
from s3e_core.review.dashboard import cards, desk
from s3e_core.review.formats.codes import codes_in
from s3e_core.review.triage.workbench import ConflictError, Review
from s3e_core.store.annotations import Mark
from s3e_core.text.languages import Pair


def signed(run):
    return {row: asdict(mark) for row, mark in run.annotations.marks.items()}


def test_undo_gives_each_copy_back_its_own_mark_name_and_time(scored):
    run = scored([job_rows(1)[0] | {"id": name} for name in "abc"])
    theirs = {0: Mark("fine", None, "2020-01-01T00:00:00+00:00", "Bo"), 1: Mark("wrong")}
    run.annotations.save("marks", theirs)
    before = signed(run)
    first = Review(run).mark(0, "fine", by="Ada")
    second = Review(run).mark(0, "corrected", "neu", by="Ada")
    Review(run).undo(second)
    assert [mark.author for mark in run.annotations.marks.values()] == ["Ada"] * 3
    Review(run).undo(first)
    assert signed(run) == before


def test_undo_leaves_a_colleagues_later_mark_even_if_it_agrees(scored):
    run = scored(job_rows(1))
    mine = Review(run).mark(0, "fine", by="Ada")
    Review(run).mark(0, "fine", by="Bo")
    with pytest.raises(ConflictError, match="It now has the mark fine"):
        Review(run).undo(mine)
    assert run.annotations.marks[0].author == "Bo"


def test_a_click_is_carried_out_once_and_a_forgotten_one_is_not_undone(scored, monkeypatch):
    run, waiting = scored(job_rows(1)), []
    monkeypatch.setattr(desk, "_message", lambda: {"waiting": waiting})

    def send(**click):
        usual = {"id": uuid4().hex, "run": desk._identity(run), "row": 0, "seen": None}
        waiting.append(usual | click)
        return desk.receive()[waiting[-1]["id"]]

    assert send(mark={"verdict": "fine"}, confirmed=False)["saved"]
    assert send(undoes=waiting[0]["id"])["saved"]
    run.mark("s0", "wrong")
    assert "restarted" in send(undoes="unknown")["message"]
    assert run.annotations.marks == {0: Mark("wrong")}


def test_fine_is_refused_if_the_card_lacked_a_finding_that_has_come_since(scored, write):
    run = scored([{"source": "the house", "hypothesis": "das Haus", "samples": ["das Haus"]}])

    def card():
        click = {"run": desk._identity(run), "row": 0, "seen": None, "confirmed": False}
        return click | {"mark": {"verdict": "fine"}, "objections": Review(run).objections(0)}

    stale = card()
    run.set_terms(write("terms.csv", "en,de,forbidden\n,,Haus\n"))
    assert "Read it again" in desk._carry_out(stale).answer()["message"]
    assert not run.annotations.marks
    assert desk._carry_out(card()).answer()["saved"]


XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file>{}<body>
<trans-unit id="a"><source>Plain</source></trans-unit>
<trans-unit id="b"><source>{}</source></trans-unit></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0"><file id="f">
<unit id="a"><segment><source>Plain</source></segment></unit>
<unit id="b"><originalData><data id="1">{sender}</data><data id="2">&lt;b></data></originalData>
<segment><source><ph id="1"/><ph id="2" dataRef="1"/><pc id="3" dataRefStart="2">Hi</pc>
<ph id="4" disp="%s"/></source></segment></unit></file></xliff>"""
TRADOS = """<header><tag-defs xmlns="http://sdl.com/FileTypes/SdlXliff/1.0">
<tag id="7"><ph name="var">{sender}</ph></tag></tag-defs></header>"""


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (
            XLIFF_1.format(
                "", '<ph id="1">{sender}</ph><x id="2" equiv-text="%d"/><g id="3">a</g>'
            ),
            {'<ph id="1"/>': "{sender}", '<x id="2"/>': "%d"},
        ),
        (XLIFF_1.format(TRADOS, '<x id="7"/>'), {'<x id="7"/>': "{sender}"}),
        (XLIFF_2, {'<ph id="2"/>': "{sender}", '<pc id="3">': "<b>", '<ph id="4"/>': "%s"}),
    ],
    ids=["1.2", "Trados", "2.0"],
)
def test_a_marker_stands_for_what_its_file_says(text, codes):
    original = Original("xliff", text.encode(), {"always_split": False}, first_row=5)
    assert codes_in(original, Pair("en", "de")) == {6: (codes, {})}


def test_a_card_says_where_a_marker_means_another_thing_in_the_translation():
    text = """<tmx><header srclang="en"/><body><tu><tuv xml:lang="en"><seg><ph>{a}</ph></seg></tuv>
    <tuv xml:lang="de"><seg><ph>{b}</ph></seg></tuv></tu></body></tmx>"""
    (both,) = codes_in(Original("tmx", text.encode(), {"pair": ["en", "de"]}), None).values()
    assert cards.describe_codes(*both) == [
        '<ph id="_1"/> stands for {a} in the source, and for {b} in the translation.'
    ]
