"""A limit refuses a file while it is read. The limits are lowered, and memory is counted."""

import io
import json
import os
import tracemalloc

import pandas as pd
import pytest
import xlsxwriter

from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats import xlsx
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.text.languages import parse_pair

MANY = 26_000
ROWS, COLUMNS, NAMES = "too many rows", "number of columns", "length of"


def repeated(pattern, count, between=""):
    return between.join(pattern.replace("#", str(number)) for number in range(count))


def workbook(rows):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def wmt(count):
    sources, systems = repeated("<seg>a</seg>", 90), repeated('<hyp system="#"/>', count // 90 + 1)
    return f"<dataset><doc><src>{sources}</src>{systems}</doc></dataset>"


def nested(count):
    return json.dumps(dict.fromkeys(range(count // 200 + 1), dict.fromkeys(range(50), "ab")))


CORE = [
    ("rows.txt", lambda n: "ab\n" * n, ROWS),
    ("rows.tsv", lambda n: "source\n" + "ab\n" * n, ROWS),
    ("mac.csv", lambda n: "source\r" + "ab\r" * n, ROWS),
    ("rows.jsonl", lambda n: '{"src":"ab"}\n' * n, ROWS),
    ("list.json", lambda n: json.dumps([{"src": "ab"}] * n), ROWS),
    ("wrapped.json", lambda n: json.dumps({"segments": [{"src": "ab"}] * n}), ROWS),
    ("systems.xml", wmt, ROWS),
    ("wide.csv", lambda n: "source" + ",ab" * n * 9 + "\na\n", COLUMNS),
    ("wide.txt", lambda n: "source" + "\tab" * n * 9 + "\na\n", COLUMNS),
    ("name.csv", lambda n: "source," + "ab" * n + "\n" + "a,b\n" * 90, NAMES),
    ("name.jsonl", lambda n: json.dumps({"source": "a", "ab" * n: 1}), NAMES),
]
REVIEW = [
    ("keys.json", lambda n: "{" + repeated('"k#":"ab"', n, ",") + "}", ROWS),
    ("keys.arb", lambda n: "{" + repeated('"k#":"ab"', n, ",") + "}", ROWS),
    ("nested.json", nested, ROWS),
    ("key.json", lambda n: json.dumps({"ab" * n: dict.fromkeys(map(str, range(90)), "a")}), NAMES),
    ("keys.properties", lambda n: repeated("k#=ab\n", n), ROWS),
    ("keys.strings", lambda n: repeated('"k#"="ab";\n', n), ROWS),
    ("keys.ftl", lambda n: repeated("k# = ab\n", n // 10 + 1), ROWS),
    ("keys.xml", lambda n: f"<resources>{'<string>a</string>' * n}</resources>", ROWS),
    ("cues.srt", lambda n: repeated("#\n0:01,0 --> 0:02,0\nab\n\n", n), ROWS),
    ("tight.po", lambda n: repeated('msgid"#"\nmsgstr"ab"\n', n), ROWS),
]


def read(file):
    return read_corpus(file, Reading(pair=parse_pair("en-de")))


@pytest.fixture(autouse=True)
def few_segments(monkeypatch):
    monkeypatch.setattr(limits, "SEGMENTS", 100)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    CORE + [pytest.param(*case, marks=pytest.mark.review) for case in REVIEW],
    ids=[case[0] for case in CORE + REVIEW],
)
def test_a_refusal_costs_a_few_copies_of_the_file(name, content, said):
    assert read(File(name, content(2).encode())).segments  # which also imports its reader
    file = File(name, content(MANY).encode())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=said):
            read(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    copies = 16 if name in ("nested.json", "name.csv") else 8  # these are parsed whole
    assert peak < copies * len(file.data) + 200_000


def test_brackets_and_commas_in_a_text_are_no_rows_or_columns():
    text = '[,"{,' * 2000
    for name, content in {"a.json": json.dumps([{"src": text}]), "a.tsv": f"src\n{text}"}.items():
        assert read(File(name, content.encode())).segments[0].source == text


def test_a_doubled_carriage_return_is_no_second_row():
    assert len(read(File("a.csv", b"source\r\r\n" + b"a\r\r\n" * 100)).segments) == 100


def test_a_workbook_is_refused_before_all_its_texts_are_read(monkeypatch):
    parsed, parse = [], xlsx.Text.from_tree
    monkeypatch.setattr(xlsx.Text, "from_tree", lambda node: parsed.append(node) or parse(node))
    with pytest.raises(InputError, match=ROWS):
        read(File("a.xlsx", workbook([["source"], *([f"t{n}"] for n in range(1000))])))
    assert 100 < len(parsed) < 300


def test_a_workbook_is_refused_at_its_first_wide_row():
    with pytest.raises(InputError, match=COLUMNS):
        read(File("a.xlsx", workbook([["source", *[None] * 1000, "b"], *[["a"]] * 200])))


def test_columns_count_in_files_with_no_header(monkeypatch):
    monkeypatch.setattr(limits, "COLUMNS", 5)
    rows = [{"source": "a", f"c{number}": 1} for number in range(9)]
    for file in File("a.json", json.dumps(rows).encode()), File("a.parquet", parquet(rows)):
        with pytest.raises(InputError, match=COLUMNS):
            read(file)


def parquet(rows):
    return pd.DataFrame(rows).to_parquet()


def test_a_name_counts_once_for_each_row_that_repeats_it(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="Shorten"):
        read(File("a.csv", ("source," + "n" * 200 + "\n" + "a,b\n" * 90).encode()))


def test_a_pipe_is_read_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    outlet, inlet = os.pipe()
    with os.fdopen(outlet, "rb") as rest:
        os.write(inlet, b"a" * 15_000)
        os.close(inlet)
        with pytest.raises(InputError, match="limit is 100"):
            File.open(f"/dev/fd/{outlet}")
        assert rest.read()
