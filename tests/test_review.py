import openpyxl
import pytest
from lxml import etree
from support import INPUTS, drawn_rows

import s3e_core
from s3e_core.errors import InputError
from s3e_core.review import marks


def test_only_undo_removes_a_correction(s3e, scored, tmp_path):
    run = scored([row | {"quality": None} for row in drawn_rows(2)])
    marks.mark(run, 0, "corrected", "besser")
    with pytest.raises(InputError, match="Undo"):
        marks.mark(run, 0, "wrong")
    assert run.annotations.marks[0].correction == "besser"
    assert "catches" not in s3e("review", "run", "--share", 1, "-o", tmp_path / "q.csv").err
    marks.mark(run, 0, None)
    assert not run.annotations.marks


def test_marks_serve_as_quality(scored):
    rows = drawn_rows(30)
    run = scored([row | {"quality": None} for row in rows])
    for at, row in enumerate(rows):
        marks.mark(run, at, "fine" if row["quality"] > -0.3 else "wrong")
    assert s3e_core.evaluate(run).table["spearman"][0] > 0.5


def test_the_workbook_colours_doubtful_words_and_has_no_formula(s3e, scored, tmp_path):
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
    with pytest.raises(InputError, match='lacks <ph id="2"/>'):
        marks.mark(run, 0, "corrected", 'Jetzt <g id="1">Speichern</g>.')
    fixed = '<ph id="2"/><g id="1">Speichern</g> & <b>los</b>.'
    marks.mark(run, 0, "corrected", fixed)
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
    assert [unit.get("id") for unit in marked] == ["split", "empty"]
    assert "Numbers differ" in marked[0].findtext("{*}note")


def test_a_note_quotes_a_translation_that_the_file_lacks(s3e, tiny, write, tmp_path):
    job = write("a.xlf", "<xliff><file><trans-unit><source>a</source></trans-unit></file></xliff>")
    test_set = s3e_core.read_test_set(job, hypothesis=write("mt.txt", "b <c>"), pair="en-de")
    s3e_core.score(test_set, name="job", model=tiny("t5"), similarities=("chrf",), samples=0)
    s3e("review", "job", "--share", 1, "-o", tmp_path / "out.xlf")
    assert etree.parse(tmp_path / "out.xlf").findtext(".//note").endswith("judged: b <c>")
