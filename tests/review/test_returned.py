"""Marks that come back in a file, and the report on them."""

import csv
import io
import shutil

import openpyxl
import pytest
from lxml import html
from support import INPUTS, job_rows

import s3e_core
from s3e_core.review.assurance import approval, audit
from s3e_core.review.delivery import handoff
from s3e_core.review.triage import progress
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark

FINE, WRONG = Mark("fine"), Mark("wrong")


@pytest.fixture
def run(scored):
    rows = job_rows(6)
    rows[0] |= {"id": "007", "source": "=SUM(a)\nb", "hypothesis": '- "Größe"; x'}
    rows[1] |= {"source": "<b>a</b> {n}", "hypothesis": "<b>c</b> {n}"}
    rows[3]["id"] = "s2"
    rows[5] = rows[4] | {"id": "copy"}
    return scored(rows)


@pytest.fixture
def queue(s3e, run):
    """The queue's rows, in the order of the run."""
    text = s3e("review", "run", "--share", 1, "-o", "-").out.removeprefix("\ufeff")
    rows = {(r["id"], r["hypothesis"].lstrip("'")): r for r in csv.DictReader(io.StringIO(text))}
    return [rows[key] for key in zip(run.texts["id"], run.texts["hypothesis"], strict=True)]


@pytest.fixture
def back(s3e, write):
    def send(rows, *options, delimiter=",", encoding="utf-8"):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
        path = write("back.csv", text.getvalue().encode(encoding))
        return s3e("marks", "run", path, "--json", *options)

    return send


def test_a_csv_comes_back_sorted_filtered_and_saved_by_a_spreadsheet(run, queue, back):
    queue[0] |= {"id": "7", "source": "'=SUM(a)\r\nb", "correction": "'- Maß; y"}
    queue[3]["verdict"] = " Wrong"
    queue[4]["verdict"] = "OK"
    rows, saved = queue[4::-1], {"delimiter": ";", "encoding": "cp1252"}
    assert back(rows, **saved).refused("--encoding")
    outcome = back(rows, "--encoding", "windows-1252", **saved).json
    assert (outcome["saved"], outcome["blank"], outcome["problems"]) == (3, 2, [])
    assert run.annotations.marks == {0: Mark("corrected", "- Maß; y"), 3: WRONG, 4: FINE, 5: FINE}
    assert back(rows).json["unchanged"] == 3


def test_an_audit_comes_back_as_a_workbook(s3e, run, tmp_path):
    s3e("audit", "run", "--size", 6, "-o", path := tmp_path / "audit.xlsx")
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for row in book.active.iter_rows(min_row=2):
        row[header.index("verdict")].value = "wrong" if row[1].value == "007" else "fine"
    book.active.insert_rows(1)
    book.active["A1"] = "Checked on Monday"
    book.create_sheet("Notes")["A1"] = "All done"
    book.save(path)
    assert "Saved 6" in s3e("marks", "run", path).err
    assert s3e("audit", "run", "--json").json["rate"] == 1 / 6


@pytest.mark.parametrize(
    ("row", "cells", "kind"),
    [
        (2, {"id": "nobody", "verdict": "fine"}, "unknown_id"),
        (2, {"source": "another text", "verdict": "fine"}, "changed_source"),
        (2, {"hypothesis": "typed over"}, "changed_translation"),
        (2, {"verdict": "correct"}, "unclear"),
        (2, {"verdict": "corrected"}, "unclear"),
        (2, {"verdict": "fine", "correction": "anders"}, "unclear"),
        (1, {"correction": "<b>e d"}, "refused"),
        (1, {"correction": "<b>e</b> {Zahl}"}, "refused"),
    ],
)
def test_a_doubtful_row_is_listed_and_the_others_are_taken(run, queue, back, row, cells, kind):
    outcome = back([queue[row] | cells, queue[0] | {"verdict": "wrong"}])
    (problem,) = outcome.json["problems"]
    assert problem["kind"] == kind
    assert problem["message"] in outcome.err
    assert run.annotations.marks == {0: WRONG}


def test_rows_that_disagree_or_could_be_either_segment_change_nothing(run, queue, back):
    copies = [queue[4] | {"verdict": "fine"}, queue[5] | {"verdict": "wrong"}]
    assert len(back(copies).json["problems"]) == 2
    assert "Several segments" in back([{"id": "s2", "verdict": "fine"}]).err
    assert back([{"source": "a", "verdict": "fine"}]).refused("needs the columns id")
    assert not run.annotations.marks


def test_a_stored_mark_gives_way_only_when_told(run, queue, back):
    stored = {0: Mark("corrected", "meins"), 2: FINE, 3: Mark("corrected", "bleibt")}
    Review(run).save(stored)
    queue[0]["correction"] = "deins"
    queue[2]["verdict"] = queue[3]["verdict"] = "wrong"
    outcome = back(queue)
    assert [problem["kind"] for problem in outcome.json["problems"]] == ["conflict"] * 2
    assert "“deins”, but the run keeps “meins”" in outcome.err
    assert run.annotations.marks == stored
    assert "“deins” replaced “meins”" in back(queue, "--overwrite").err
    assert run.annotations.marks == stored | {0: Mark("corrected", "deins"), 2: WRONG}


@pytest.mark.parametrize(
    ("source", "translation", "cell", "saved"),
    [
        ("Total: ", "Summe:", "Summe: ", True),
        ("Total:", "Summe: ", "Summe:", True),
        ("Total: ", "Summe: ", "Summe:", False),  # copied, and then trimmed by the spreadsheet
        ("a\nb", "c\nd", "c\r\nd", False),
    ],
)
def test_a_space_at_the_edge_is_a_correction_but_trimming_is_none(
    scored, back, source, translation, cell, saved
):
    run = scored([{"id": "a", "source": source, "hypothesis": translation, "samples": ["x"]}])
    back([{"id": "a", "correction": cell}])
    marks = {0: Mark("corrected", cell)} if saved else {}
    assert run.annotations.marks == marks
    again = back([{"id": "a", "correction": cell.strip()}], "--overwrite").json
    assert (again["saved"], again["unchanged"], run.annotations.marks) == (0, saved, marks)


MESSAGES = {"Open door 2": "Öffne das Tor 2", "Hello %name%": "Hallo %name%", "Wait": "Warte"}
DOCUMENTS = {
    "po": ('msgid ""\nmsgstr "Language: de\\n"\n\n{}', 'msgid "{0}"\nmsgstr "{1}"\n\n'),
    "xlf": (
        '<xliff><file source-language="en" target-language="de"><body>{}</body></file></xliff>',
        '<trans-unit id="{0}"><source>{0}</source><target>{1}</target></trans-unit>',
    ),
}


@pytest.fixture(params=DOCUMENTS)
def document(request, write):
    def save(name, messages):
        frame, unit = DOCUMENTS[request.param]
        units = "".join(unit.format(*message) for message in messages.items())
        return write(f"{name}.{request.param}", frame.format(units))

    return save


@pytest.fixture
def job(document, tiny):
    options = {"model": tiny("t5"), "similarities": ("chrf",), "samples": 0}
    return s3e_core.score(document("job", MESSAGES), name="job", **options)


def test_an_edited_delivery_comes_back_as_corrections(s3e, job, document, write):
    Review(job).mark(2, "corrected", "Warten")
    delivered = s3e("review", "job", "--own-file", "-o", "-").out
    edited = delivered.replace("das Tor", "die Tür").replace("Hallo %name%", "Hallo %Name%")
    path = write(f"theirs{handoff.own_suffix(job)}", edited)
    outcome = s3e("marks", "job", path, "--by", " Ada ", "--json").json
    assert (outcome["saved"], outcome["unchanged"]) == (1, 1)
    (problem,) = outcome["problems"]
    assert (problem["kind"], "%name%" in problem["message"]) == ("refused", True)
    marks = job.annotations.marks
    assert marks == {0: Mark("corrected", "Öffne die Tür 2"), 2: Mark("corrected", "Warten")}
    assert marks[0].author == "Ada"

    sorted_anew = document("sorted", {"Wait": "Moment", "New": "Neu", "Hello %name%": "Hi %name%"})
    kinds = [problem.kind for problem in job.read_marks(sorted_anew).problems]
    assert kinds == ["changed_source", "conflict"]
    assert job.annotations.marks[1] == Mark("corrected", "Hi %name%")
    assert job.read_marks(document("untouched", MESSAGES), overwrite=True).saved == 0
    assert s3e("marks", "job", write("other.tmx", "<tmx/>")).refused("its own")


def test_a_file_in_another_language_corrects_nothing(s3e, job, document, write):
    path = document("theirs", {"Wait": "Attendez"})
    text = path.read_text("utf-8").replace(": de", ": fr").replace('"de"', '"fr"')
    assert s3e("marks", "job", write(path.name, text)).refused("fr")
    assert s3e("marks", "job", document("fr", {"Wait": "Attendez"})).refused("French")
    assert job.annotations.marks == {}


def test_a_catalogue_that_misstated_its_language_from_the_start_comes_back(write, tiny):
    frame, unit = DOCUMENTS["po"]
    path = write("de.po", frame.format(unit.format("Wait", "Patientez")))
    options = {"model": tiny("t5"), "similarities": ("chrf",), "samples": 0, "pair": "en-fr"}
    run = s3e_core.score(path, name="job", **options)
    assert run.read_marks(write("de.po", frame.format(unit.format("Wait", "Attendez")))).saved == 1


def test_a_tree_comes_back_whole_or_a_file_at_a_time(s3e, tiny, write, tmp_path):
    project, options = INPUTS / "project", {"model": tiny("t5"), "similarities": ("chrf",)}
    corpus = s3e_core.read_test_set(project / "en", hypothesis=project / "de", pair="en-de")
    run = s3e_core.score(corpus, name="tree", samples=0, **options)
    s3e("review", "tree", "-o", packed := tmp_path / "out.zip")
    assert run.read_marks(packed).describe() == f"Saved 0 marks. {len(run)} rows have no mark."
    shutil.unpack_archive(packed, folder := tmp_path / "back" / "de")
    (strings,) = folder.rglob("Main.strings")
    strings.write_text(strings.read_text("utf-8").replace("Speichern", "Sichern"), "utf-8")
    assert run.read_marks(strings).saved == 1
    returned = run.read_marks(folder.parent)
    assert (returned.unchanged, returned.problems) == (1, [])
    ((row, mark),) = run.annotations.marks.items()
    assert (run.segments[row].key, mark.correction) == ("save", "Sichern")
    for other in (write("other.json", "{}"), project / "en" / "app.json"):
        assert s3e("marks", "tree", other).refused("none of the files")
    shutil.copytree(folder, folder.with_name("fr"))
    assert s3e("marks", "tree", folder.parent).refused("could both be")
    assert s3e("marks", "tree", folder.with_name("fr")).refused("French")


def test_the_export_gives_the_keys_of_a_file_that_has_them(job, run):
    assert job.table()["key"].tolist() == list(MESSAGES)
    assert {"file", "key", "note"}.isdisjoint(run.table())


def test_a_correction_that_fails_a_check_still_needs_review(s3e, job):
    Review(job).mark(0, "corrected", "Öffne 3 Türen")
    Review(job).mark(2, "corrected", "Warten")
    delivered = s3e("review", "job", "--own-file", "-o", "-")
    assert delivered.out.count("fuzzy") + delivered.out.count("needs-review") == 1
    assert "1 correction still fails a check" in delivered.err
    assert progress.tally(job)["segments"][["corrected", "unfinished"]].tolist() == [1, 1]
    assert "1 correction still fails a check" in job.report()
    assert "2 wrong, and corrected 2" in job.report()


def test_the_report_says_who_read_what(run, queue, back):
    assert "Who read what" not in run.report()
    back([queue[0] | {"verdict": "wrong"}, queue[4] | {"verdict": "fine"}], "--by", "<Ada>")
    Review(run).mark(1, "fine")
    said = " ".join(html.fromstring(run.report()).text_content().split())
    assert "<Ada>: 007, s4, copy" in said
    assert "Not signed: s1" in said
    assert progress.by_reader(run).loc["<Ada>", ["segments", "wrong"]].tolist() == [3, 1]


def test_the_report_tells_the_review_and_loads_nothing(s3e, scored, tmp_path):
    def report():
        assert s3e("report", "run", "-o", tmp_path / "report.html").status == 0
        return html.parse(tmp_path / "report.html").getroot()

    rows, markup = job_rows(40), '<script src="x.js"></script><img src="x.png"> {n}'
    rows[0] |= {"id": "<i>", "source": markup}
    run = scored(rows)
    assert "There is no audit" in report().text_content()
    Review(run).save({0: Mark("corrected", f"{markup} neu")})
    Review(run).save(dict.fromkeys(audit.draw(run, 20).sample, FINE))
    approval.approve(run, 0.25, include_suspected=True)
    page = report()
    assert page.xpath("//script | //img | //link | //i | //*[@src or @href]") == []
    lines = [" ".join(cell.text_content() for cell in row) for row in page.iter("tr")]
    assert {"Read, and fine 20 120", "Not read, approved by sampling 19 114"} <= {
        line.rpartition(" ")[0] for line in lines
    }
    assert any(
        line.startswith("Tags or placeholders") and line.endswith(" 1 1 1") for line in lines
    )
    for said in ("At most 16.8%", "at most 25%", f"{markup} neu", run.signature):
        assert said in page.text_content()
    assert s3e("report", "run", "-o", tmp_path / "report.pdf").refused("HTML")
