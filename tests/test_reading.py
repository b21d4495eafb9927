import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_read_as_expected, samples

from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats.catalog import readers
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.text.languages import parse_pair
from s3e_core.text.markup import strip_markup


@pytest.mark.parametrize("name", samples(".csv", ".tsv", ".txt", ".jsonl"))
def test_files_as_users_bring_them(s3e, name):
    assert_read_as_expected(s3e, name)


@pytest.mark.parametrize(
    "spelling",
    [
        "en-de",
        "eng-deu",
        "English-German",
        "eng_Latn-deu_Latn",
        "EN-DE",
        "en_US-de_DE",
        "en-US-de-DE",
        "ende",
        "en→de",
        "english to german",
        "en_de",
        "eng-ger",
    ],
)
def test_a_pair_in_any_usual_spelling(spelling):
    assert parse_pair(spelling) == ("en", "de")


def test_scripts_and_macrolanguages():
    assert parse_pair("zh-TW-npi_Deva") == ("zh-Hant", "ne")
    assert parse_pair("de-DE-fr") == ("de", "fr")
    assert parse_pair("arb-zho_Hans") == ("ar", "zh")


@given(
    st.binary(max_size=60) | st.text('source,\t"\n{}[]<>:', max_size=40).map(str.encode),
    st.sampled_from([*readers().by_suffix, ".txt"]),
)
def test_no_bytes_crash_a_reader(data, suffix):
    try:
        assert read_corpus(File(f"a{suffix}", data), Reading()).segments
    except InputError as error:
        assert f"a{suffix}" in str(error)


def pairs(rows):
    return [(row["source"], row.get("hypothesis")) for row in rows]


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("a.tsv", 'src\tmt\n"a\tb\nc"\td\n', ["--quotes", "text"], [('"a', "b"), ('c"', "d")]),
        ("a.tsv", 'src\tmt\r\n"a\tb\t\r\nc"\td\t\r\n', [], [('"a', "b"), ('c"', "d")]),
        ("a.tsv", 'src\tmt\r\n"a\tb\nc"\t5"\n', [], [('"a', "b"), ('c"', '5"')]),
        ("a.tsv", 'src\tmt\n"Yes"\t"Ja"\n', [], [('"Yes"', '"Ja"')]),
        ("a.tsv", 'src\tmt\n"a, b"\tc\n', ["--quotes", "csv"], [("a, b", "c")]),
        (
            "a.tsv",
            "a\tb\nc\td\n",
            ["--column", "source=1", "--column", "hypothesis=2"],
            [("a", "b"), ("c", "d")],
        ),
        ("a.tsv", "1\ta\n2\tb\n", ["--column", "source=2"], [("a", None), ("b", None)]),
        ("a.tsv", 'src\tmt\n"Stop"\t"Halt"\nGo\n', [], [('"Stop"', '"Halt"'), ("Go", "")]),
        ("a.csv", "English,German\nSource,Quelle\n", ["--pair", "en-de"], [("Source", "Quelle")]),
        (
            "a.csv",
            "src,mt\nGröße,\n".encode("cp1252"),
            ["--encoding", "windows-1252"],
            [("Größe", None)],
        ),
        ("a.txt", "source\ttarget\r\na\tb\r\n".encode("utf-16"), [], [("a", "b")]),
        ("a.csv", 'src, mt\na, "b, c"\n', [], [("a", "b, c")]),
        ("a.json", '{"segments": [{"src": 7, "mt": "b"}]}', [], [("7", "b")]),
        (
            "a.json",
            '[{"src": "a", "mt": null}, {"src": "b", "mt": "c"}]',
            [],
            [("a", ""), ("b", "c")],
        ),
        ("a.csv", 'src,mt\r"a\nb",c\rd,e\r', [], [("a\nb", "c"), ("d", "e")]),
        ("a.csv", "a,b\nc,d\n", ["--no-header"], [("a", "b"), ("c", "d")]),
        ("a.csv", "mt,en\na,b\n", ["--pair", "mt-en"], [("a", "b")]),
        ("a.csv", "id,src\n7,a\n", ["--pair", "en-id"], [("a", None)]),
    ],
)
def test_other_ways_to_save(s3e, write, name, content, options, expected):
    assert pairs(s3e("inspect", write(name, content), *options).rows) == expected


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "src,mt\nGröße,b\n".encode("cp1252"), ["line 2", "--encoding"]),
        ("a.csv", "left,right\na,b\n", ["left, right", "--column source="]),
        ("a.csv", "src,mt,target\na,b,c\n", ["mt, target", "--column hypothesis="]),
        ("a.csv", "src,mt\na,b\nc, d,e\n", ["Row 3", "3 cells"]),
        ("a.csv", 'src,mt\n"a, b,c\nd,e\n', ["Line 2", "quote"]),
        ("a.tsv", 'src\tmt\n"a, b"\tc\n', ["--quotes"]),
        ("a.tsv", 'src\tmt\n""\tc\n', ["--quotes"]),
        ("a.tsv", "", ["is empty"]),
        ("a.tsv", 'src\tmt\n"a\tb\nc"\td\n', ["span several lines", "--quotes"]),
        ("a.csv", "\ufeff", ["is empty"]),
        ("a.tsv", 'src\tmt\r\n"a\tb\nc"\td\r\n', ["span several lines", "--quotes"]),
        ("a.tsv", 'src\tmt\n"a\t""b""\nc"\td\n', ["span several lines", "--quotes"]),
        ("a.tsv", "src\tscore\na\t1,234\n", ["1,234", "thousands"]),
        ("a.jsonl", '{"source": "a"}\n{"source": \n', ["not valid JSON"]),
        (
            "a.jsonl",
            '{"source": "a", "samples": [{"text": "b", "logprob": 0.5}]}',
            ["log-probability"],
        ),
        ("a.jsonl", '{"source": "a", "x": ' + "[" * 10**5, ["nested"]),
        ("a.txt", "a" * (limits.SEGMENT_CHARACTERS + 1), ["limit is 50,000"]),
        ("a.txt", "\n" * (limits.SEGMENTS + 1), ["limit is 200,000"]),
        ("a.txt", "", ["no segments"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(s3e, write, name, content, words):
    assert s3e("inspect", write(name, content)).refused(name, *words)


@pytest.mark.parametrize("language", ["da", "id", "mt"])
def test_a_language_column_fills_no_second_role(language):
    file = File("a.csv", f"en,{language}\na,b\n".encode())
    corpus = read_corpus(file, Reading(pair=parse_pair(f"en-{language}")))
    assert corpus.columns == {"source": "en", "hypothesis": language}


def test_a_reader_stops_at_the_limit_before_the_broken_end(s3e, write, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENTS", 3)
    assert s3e("inspect", write("a.jsonl", '{"source": "a"}\n' * 5 + "{")).refused("too many rows")


@pytest.mark.parametrize(("row", "other"), [('"a ""b"""\tc', "text"), ('"a"\tb\n', None)])
def test_a_tsv_file_that_is_sound_both_ways_gets_a_note(s3e, write, row, other):
    said = s3e("inspect", write("a.tsv", f"src\tmt\n{row}\n")).err
    assert f"--quotes {other}" in said if other else "--quotes" not in said


def test_a_formula_gives_its_stored_result_even_if_empty(s3e, write):
    book, saved, patched = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (["source", "mt"], ["a", "=T(1)"], ["b", "=typed"]):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(patched, "w") as new:
        for name in old.namelist():  # as Excel saves it
            new.writestr(name, old.read(name).replace(b'<c r="B2"', b'<c r="B2" t="str"'))
    rows = s3e("inspect", write("a.xlsx", patched.getvalue())).rows
    assert pairs(rows) == [("a", ""), ("b", "=typed")]


def test_mlqe_columns_are_recognised_and_the_rest_ride_along(s3e, write):
    file = write("a.tsv", "index\toriginal\ttranslation\tmean\tz_mean\n0\ta\tb\t70\t-0.5\n")
    assert s3e("inspect", file).rows == [
        {
            "id": "0",
            "source": "a",
            "hypothesis": "b",
            "quality": -0.5,
            "mean": "70",
            "file": "a.tsv",
        }
    ]


def test_text_in_the_quality_column_is_kept_and_reported(s3e, write):
    outcome = s3e("inspect", write("a.csv", "src,score\na,good\nb,0.5\n"), "--lower-is-better")
    assert [row.get("quality", row.get("quality_text")) for row in outcome.rows] == ["good", 0.5]
    assert "'good'" in outcome.err


@pytest.mark.parametrize(
    "typed", ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "１２３４.５"]
)
def test_a_score_in_any_usual_spelling(s3e, write, typed):
    assert s3e("inspect", write("a.tsv", f"src\tscore\na\t{typed}\n")).rows[0]["quality"] == 1234.5


def test_a_workbook_with_two_sheets_asks_which(s3e, tmp_path):
    book = openpyxl.Workbook()
    for title in ("UI", "Help"):
        sheet = book.create_sheet(title)
        for row in (["Release 4"], [], ["Source", "Target"], ["007", "=A1 is a cell"], [12, "N/A"]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert s3e("inspect", tmp_path / "a.xlsx").refused("UI, Help", "--sheet")
    rows = s3e("inspect", tmp_path / "a.xlsx", "--sheet", "UI").rows
    assert pairs(rows) == [("007", "=A1 is a cell"), ("12", "N/A")]


def test_mqm_errors_become_one_score(s3e, write):
    lines = [
        "system doc seg_id rater source target category severity",
        "A d 1 r1 s <v>t</v> Accuracy Major",
        "A d 1 r1 s t Fluency/Punctuation Minor",
        "A d 1 r2 <v>s</v> t Style Minor",
        "B d 1 r1 s u Non-translation! Major",
        "C d 1 r1 s v No-error No-error",
    ]
    rows = s3e("inspect", write("a.tsv", [line.replace(" ", "\t") for line in lines])).rows
    assert [(r["system"], r["hypothesis"], r["quality"]) for r in rows] == [
        ("A", "t", -3.05),
        ("B", "u", -25),
        ("C", "v", 0),
    ]


def test_wmt_xml_gives_a_row_for_each_system(write):
    side = '<{0} lang="{1}" {2}><p><seg id="1">{3}</seg></p></{0}>'.format
    sides = side("src", "en", "", "a") + side("ref", "ha", 'translator="A"', "r")
    sides += side("hyp", "ha", 'system="X"', "x") + side("hyp", "ha", 'system="Y"', "y")
    corpus = read_corpus(
        File.open(write("a.xml", f'<dataset><doc id="d">{sides}</doc></dataset>')), Reading()
    )
    assert corpus.pair == ("en", "ha")
    assert [(s.hypothesis, s.reference, s.extras["system"]) for s in corpus.segments] == [
        ("x", "r", "X"),
        ("y", "r", "Y"),
    ]


def test_markup_is_hidden_but_ordinary_signs_are_not():
    assert strip_markup('Hi {name}, <g id="1">see</g><x id="2"/>%1$s files.') == "Hi, see files."
    ordinary = "50% sind 5%ige Lösung, a < b und c > d, $5 or $6"
    assert strip_markup(ordinary) == ordinary
