import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from lxml import etree
from support import INPUTS, drawn_rows, job_rows

import s3e_core
from s3e_core.errors import InputError
from s3e_core.review.assurance import approval, audit
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.review.triage.workbench import ConflictError, Review
from s3e_core.store.annotations import Mark


def test_only_undo_removes_a_correction(s3e, scored, tmp_path):
    run = scored([row | {"quality": None} for row in drawn_rows(2)])
    Review(run).mark(0, "corrected", "besser")
    with pytest.raises(InputError, match="Undo"):
        Review(run).mark(0, "wrong")
    assert run.annotations.marks[0].correction == "besser"
    assert "catches" not in s3e("review", "run", "--share", 1, "-o", tmp_path / "q.csv").err
    Review(run).mark(0, None)
    assert not run.annotations.marks


def test_marks_serve_as_quality(scored):
    rows = drawn_rows(30)
    run = scored([row | {"quality": None} for row in rows])
    for at, row in enumerate(rows):
        Review(run).mark(at, "fine" if row["quality"] > -0.3 else "wrong")
    assert s3e_core.evaluate(run).table["spearman"][0] > 0.5


def test_the_workbook_colours_doubtful_words_and_has_no_formula(s3e, scored, tmp_path, monkeypatch):
    weights = {
        "segments": [{"short": 0, "intercept": 0}],
        "words": [{"lacking": 4, "intercept": -2}],
    }
    monkeypatch.setattr(doubt, "variants", lambda level, _: weights[level])
    scored([{"source": "=a b", "hypothesis": "=Die alte Bank", "samples": ["=Die", "=Die Küste"]}])
    assert s3e("review", "run", "--share", 1, "-o", tmp_path / "q.xlsx").status == 0
    sheet = openpyxl.load_workbook(tmp_path / "q.xlsx", rich_text=True).active
    assert [(str(run), not isinstance(run, str)) for run in sheet["D2"].value] == [
        ("=Die ", False),
        ("alte Bank", True),
    ]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert s3e("review", "run", "--share", 15, "-o", tmp_path / "q.csv").refused("--share")
    assert s3e("review", "run", "--words", 5, "-o", tmp_path / "q.xlf").refused("XLIFF")


def test_xliff_goes_back_out_with_marks_and_corrections(s3e, tiny, tmp_path):
    options = {"model": tiny("t5"), "similarities": ("chrf",), "samples": 4, "max_length": 6}
    run = s3e_core.score(INPUTS / "job.xlf", name="job", **options)
    assert [s.skip for s in run.segments] == [None, "final", "translate=no", None, None, None]
    with pytest.raises(InputError, match='lacks the tag <ph id="2"/>'):
        Review(run).mark(0, "corrected", 'Jetzt <g id="1">Speichern</g>.')
    fixed = '<ph id="2"/><g id="1">Speichern</g> & <los>.'
    Review(run).mark(0, "corrected", fixed)
    outcome = s3e("review", "job", "--words", 9, "-o", tmp_path / "out.xlf")
    assert "stand-in" in outcome.err
    back = s3e_core.read_test_set(tmp_path / "out.xlf").segments
    assert [s.source for s in back] == [s.source for s in run.segments]
    assert [s.hypothesis for s in back] == [fixed, *(s.hypothesis for s in run.segments[1:])]
    tree = etree.parse(tmp_path / "out.xlf")
    assert tree.findtext(".//{*}target/{*}ph") == "<br/>"
    marked = [
        t.getparent() for t in tree.iterfind(".//{*}target[@state='needs-review-translation']")
    ]
    assert [unit.get("id") for unit in marked] == ["split"]
    assert tree.find(".//*[@id='empty']/{*}target").get("state") == "needs-translation"
    assert "Numbers differ" in marked[0].findtext("{*}note")


def test_a_note_quotes_a_translation_that_the_file_lacks(s3e, tiny, write, tmp_path):
    job = write("a.xlf", "<xliff><file><trans-unit><source>a</source></trans-unit></file></xliff>")
    test_set = s3e_core.read_test_set(job, hypothesis=write("mt.txt", "b <c>"), pair="en-de")
    s3e_core.score(test_set, name="job", model=tiny("t5"), similarities=("chrf",), samples=0)
    s3e("review", "job", "--share", 1, "-o", tmp_path / "out.xlf")
    assert etree.parse(tmp_path / "out.xlf").findtext(".//note").endswith("judged: b <c>")


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        ("<b>a <i>b</b></i>", "crosses its tags: </b>"),
        ("<b>a <i>b</i>", "never closes <b>"),
        ("<b>a</b> <b><i>b</i></b>", "<b> 2 times"),
        ("<b>c <i>d</i></b>", "same as the translation"),
        (" ", "empty"),
    ],
)
def test_a_correction_with_unsound_tags_or_nothing_new_is_refused(scored, correction, words):
    texts = {"source": "<b>a <i>b</i></b>", "hypothesis": "<b>c <i>d</i></b>"}
    run = scored([texts | {"samples": ["c", "d"]}])
    with pytest.raises(InputError, match=words):
        Review(run).mark(0, "corrected", correction)
    assert not run.annotations.marks


def test_of_rival_corrections_one_is_stored_and_the_others_are_told(scored):
    run = scored(job_rows(2))

    def correct(text):
        Review(run).mark(1, "wrong", seen=None)  # all agree, so there is no conflict
        with suppress(ConflictError):
            Review(run).mark(0, "corrected", text, seen=None)
            return text
        return None

    with ThreadPoolExecutor(6) as pool:
        (stored,) = filter(None, pool.map(correct, "abcdef"))
    assert run.annotations.marks == {0: Mark("corrected", stored), 1: Mark("wrong")}


@pytest.fixture
def job(tiny, write):
    """An XLIFF file with a repeat, a unit of tags alone, and one without a target."""
    targets = {
        "Wait 5 days.": "Warte 6 Tage.",
        "Pay 3 euros.": "Zahle 4 Euro.",
        '<x id="1"/>': '<x id="1"/>',
        "Close it.": None,
        **{row["source"]: row["hypothesis"] for row in job_rows(20)},
    }
    units = "".join(
        f'<trans-unit id="u{at}"><source>{source}</source>'
        + ("" if target is None else f"<target>{target}</target>")
        + "</trans-unit>"
        for at, (source, target) in enumerate([*targets.items(), next(iter(targets.items()))])
    )
    path = write("job.xlf", f"<xliff><file><body>{units}</body></file></xliff>")
    lines = [target or "Zu." for target in (*targets.values(), "Warte 6 Tage.")]
    corpus = s3e_core.read_test_set(path, hypothesis=write("mt.txt", lines), pair="en-de")
    return s3e_core.score(corpus, name="job", model=tiny("t5"), similarities=("chrf",), samples=0)


def exported(s3e, path, *budget):
    assert s3e("review", "job", *budget, "-o", path).status == 0
    return {
        unit.get("id"): (unit.findtext("target"), unit.findtext("note"))
        for unit in etree.parse(path).iter("trans-unit")
    }


def test_the_file_holds_what_was_judged_and_notes_that_fit_it(s3e, job, tmp_path):
    Review(job).mark(0, "corrected", "Warte 5 Tage.")
    Review(job).mark(1, "corrected", "Zahle 9 Euro.")
    Review(job).mark(3, "fine")
    units = exported(s3e, tmp_path / "out.xlf", "--share", 1)
    assert units["u0"] == units["u24"] == ("Warte 5 Tage.", "Corrected in review.")
    assert "Numbers differ" in units["u1"][1]
    assert "4" not in units["u1"][1]
    assert units["u3"] == ("Zu.", None)
    assert units["u2"] == ("", None)


def test_ranks_are_the_same_in_every_file_and_skip_a_unit_of_tags_alone(s3e, job, tmp_path):
    units = exported(s3e, tmp_path / "out.xlf", "--share", 1)
    noted = {name: int(re.search(r"number (\d+)", n)[1]) for name, (_, n) in units.items() if n}
    s3e("review", "job", "--share", 1, "-o", tmp_path / "q.xlsx")
    assert dict(pd.read_excel(tmp_path / "q.xlsx")[["id", "rank"]].values) == noted
    assert "u2" not in noted
    assert noted["u0"] == noted["u24"]
    assert set(noted.values()) == set(range(1, 24))


def test_approval_is_shown_as_such_in_every_file(s3e, job, tmp_path):
    Review(job).save(dict.fromkeys(audit.draw(job, 16).sample, Mark("fine")))
    approved = {f"u{row}" for row in approval.approve(job, 0.4).rows}
    notes = {name: note for name, (_, note) in exported(s3e, tmp_path / "out.xlf").items() if note}
    assert set(notes) == approved != set()
    assert all("not read by a person" in note and "40%" in note for note in notes.values())
    s3e("review", "job", "--share", 1, "-o", tmp_path / "q.csv")
    table = pd.read_csv(tmp_path / "q.csv")
    assert set(table["id"][table["approved"] & table["verdict"].isna()]) == approved


def test_a_queue_can_go_by_the_weakest_match(s3e, tmp_path):
    options = ("--share", 1, "--measure", "weakest_match", "-o", tmp_path / "q.csv")
    assert s3e("review", "example", *options).status == 0
    table = pd.read_csv(tmp_path / "q.csv")
    matches = table["weakest_match"][table["checks"].isna()]
    assert matches.is_monotonic_increasing
    assert matches.nunique() > 10


def test_a_queue_can_keep_to_a_system_or_document_and_skip_matches_or_checks(s3e, scored, tmp_path):
    def queue(*options):
        assert s3e("review", "run", "--share", 1, *options, "-o", tmp_path / "q.csv").status == 0
        return pd.read_csv(tmp_path / "q.csv").set_index("id")

    rows = [
        row | {"system": "AB"[at % 2], "doc": at // 4, "match": [100, "101%", 99.5, None][at % 4]}
        for at, row in enumerate(job_rows(8))
    ]
    rows[7]["source"] += " {n}"
    scored(rows)
    assert set(queue("--system", "B", "--doc", 0).index) == {"s1", "s3"}
    assert set(queue("--skip-matches").index) == {"s2", "s3", "s6", "s7"}
    assert queue("--skip-check", "placeholders_differ")["checks"].isna().all()
    assert queue()["checks"].dropna().index.tolist() == ["s7"]
    for option, listed in (("--system", "A, B"), ("--skip-check", "numbers_differ")):
        assert s3e("review", "run", "--share", 1, option, "C", "-o", "-").refused(listed)
