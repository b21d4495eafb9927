"""Random segments, saved by writers that share no code with our readers, are read back."""

import csv
import io
import json
import re
from functools import partial
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from babel.messages import Catalog
from babel.messages.pofile import write_po
from hypothesis import given, settings
from hypothesis import strategies as st
from written import back

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.review.formats.writing import Edit

PIECES = (
    *'""",;|\t\n\\\'=#&<> a7ü',
    *('""', "\\n", "<b>", "</b>", '<x id="1"/>', "%s", "{name}", "]]>", "&amp;", "_x000A_", "N/A"),
    *("\u2028", "\u0085", "\xa0", "\u200f", "中文", "عربي", "नेपाली", "👩‍🔬", "e\u0301"),
)
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
ROWS = st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4)
HEADER = ("source", "translation")


def spreadsheet(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([HEADER, *rows])
    return text.getvalue().encode(encoding)


def unquoted(rows, end="\n"):
    return "".join("\t".join(row) + end for row in [HEADER, *rows]).encode()


def objects(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects(rows)).encode()


def workbook(rows):
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *rows]):
            for column, text in enumerate(row):
                sheet.write_string(number, column, text)
    return saved.getvalue()


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(objects(rows)), saved := io.BytesIO())
    return saved.getvalue()


def catalogue(rows):
    messages = Catalog(locale="de")
    for number, row in enumerate(rows):
        messages.add(*row, context=str(number))
    write_po(saved := io.BytesIO(), messages, width=12)
    return saved.getvalue()


def markup(frame, unit):
    def save(rows):
        units = (unit.format(number, *map(escape, row)) for number, row in enumerate(rows))
        return frame.format("\n".join(units)).encode()

    return save


WRITERS = {
    "commas.csv": spreadsheet,
    "semicolons.csv": partial(spreadsheet, encoding="utf-8-sig", delimiter=";"),
    "all-quoted.csv": partial(spreadsheet, quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "excel.txt": partial(spreadsheet, encoding="utf-16", delimiter="\t"),
    "unquoted.tsv": unquoted,
    "unquoted-with-last-tab.tsv": partial(unquoted, end="\t\n"),
    "a.jsonl": json_lines,
    "a.json": lambda rows: json.dumps(objects(rows), indent=1).encode(),
    "a.xlsx": workbook,
    "a.parquet": parquet,
    "a.po": catalogue,
    "1.xlf": markup(
        '<xliff version="1.2"><file><body>{}</body></file></xliff>',
        '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>',
    ),
    "2.xlf": markup(
        '<xliff version="2.0" srcLang="en" trgLang="de"><file id="f">{}</file></xliff>',
        '<unit id="{}"><segment><source>{}</source><target>{}</target></segment></unit>',
    ),
    "a.tmx": markup(
        '<tmx version="1.4"><header srclang="en"/><body>{}</body></tmx>',
        '<tu tuid="{}"><tuv xml:lang="en"><seg>{}</seg></tuv>'
        '<tuv xml:lang="de"><seg>{}</seg></tuv></tu>',
    ),
    "wmt.xml": markup(
        "<dataset>{}</dataset>",
        '<doc id="{}"><src lang="en"><p><seg id="1">{}</seg></p></src>'
        '<hyp lang="de" system="s"><p><seg id="1">{}</seg></p></hyp></doc>',
    ),
}


def holdable(name, rows):
    spaced = partial(re.sub, "[\t\n]", " ")
    return [tuple(map(spaced, row)) for row in rows] if "unquoted" in name else rows


def quotes_of(name):
    return "text" if "unquoted" in name else "csv"


def read(name, data, **reading):
    corpus = read_corpus(File(name, data), Reading(**reading))
    return [(segment.source, segment.hypothesis) for segment in corpus.segments]


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(rows=ROWS)
def test_segments_read_back_or_the_quotes_are_named_as_the_cause(name, rows):
    data = WRITERS[name](rows := holdable(name, rows))
    try:
        if read(name, data) == rows:
            return
        said = " ".join(read_corpus(File(name, data), Reading()).notes)
    except AmbiguousInputError as error:
        said = str(error)
    assert f"quotes={quotes_of(name)!r}" in said
    assert read(name, data, quotes=quotes_of(name)) == rows


@settings(max_examples=25)
@given(rows=ROWS)
def test_lines_read_back(rows):
    rows = [tuple(text.replace("\n", " ") for text in row) for row in rows]
    sides = ("".join(f"{text}\n" for text in side).encode() for side in zip(*rows, strict=True))
    source, translation = (File("a.txt", data) for data in sides)
    corpus = read_corpus(source, Reading(), aligned={"hypothesis": [translation]})
    assert [(segment.source, segment.hypothesis) for segment in corpus.segments] == rows


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("a.parquet", "wmt.xml")])
@settings(max_examples=8)
@given(rows=ROWS, correction=TEXT)
def test_a_correction_reads_back_and_changes_no_other_segment(name, rows, correction):
    *rows, (source, correction) = holdable(name, [*rows, (rows[-1][0], correction)])
    edits, quotes = {len(rows) - 1: Edit("corrected", correction)}, quotes_of(name)
    try:
        written = back(name, WRITERS[name](rows), edits, quotes=quotes)
    except InputError as error:
        assert re.search("The correction .*<", str(error))
        return
    *others, (read_source, text) = read(name, written, quotes=quotes)
    assert (others, read_source) == (rows[:-1], source)
    assert text.strip("\n") == correction.strip("\n") if name == "a.po" else text == correction
