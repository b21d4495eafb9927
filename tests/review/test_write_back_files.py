"""Corrections go back into PO, TMX and tables, and all else stays as it was."""

import io
import json
import zipfile

import openpyxl
import pytest
from lxml import etree
from openpyxl.styles import Font
from support import drawn_rows
from written import back

import s3e_core
from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.records.test_set import Original
from s3e_core.review.formats.writing import APPROVED, Edit, write_back
from s3e_core.text.languages import Pair

PO = r"""# A heading.
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=ISO-8859-1\n"

#tight
#: a.c:1
#, c-format
msgid "Size %d"
msgstr ""
"Grö"
"ße %d"

#~ msgid "Old"
#~ msgstr "Alt"

#, fuzzy
#| msgid "Opens\n"
msgctxt "menu"
msgid "Open\n"
msgstr "Offen\n"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d Datei"
msgstr[1] "%d Datei"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edits", "old", "new"),
    [
        ({0: Edit("fine", "Größe %d")}, "", ""),
        ({0: Edit("corrected", 'Maß "%d"')}, 'msgstr ""\n"Grö"\n"ße %d"', r'msgstr "Maß \"%d\""'),
        (
            {0: Edit("wrong", "Größe %d")},
            "#tight\n#: a.c:1\n#, c-format",
            "# s3e: Marked as wrong.\n#tight\n#: a.c:1\n#, fuzzy, c-format",
        ),
        ({0: Edit("approved", "Größe %d")}, "#tight", f"# s3e: {APPROVED}\n#tight"),
        ({1: Edit("fine", "Offen\n")}, "#, fuzzy\n", ""),
        ({1: Edit("approved", "Offen\n")}, "#, fuzzy\n", f"# s3e: {APPROVED}\n#, fuzzy\n"),
        ({3: Edit("corrected", "%d Dateien")}, '[1] "%d Datei"', '[1] "%d Dateien"'),
    ],
)
def test_po_changes_in_the_edited_lines_alone(edits, old, new, newline):
    def saved(text):
        return text.replace("\n", newline).encode("latin-1")

    assert back("a.po", saved(PO), edits) == saved(PO.replace(old, new))


@pytest.mark.parametrize(
    ("row", "correction", "is_fuzzy"),
    [(0, "Maß", True), (0, "Maß %s", True), (0, "%1$d Maß", False), (2, "Eine Datei", False)],
)
def test_a_correction_whose_placeholders_misfit_is_fuzzy(row, correction, is_fuzzy):
    written = back("a.po", PO.encode("latin-1"), {row: Edit("corrected", correction)})
    assert written.count(b"fuzzy") - 1 == written.count(b"still to be placed") == is_fuzzy


def test_a_second_review_of_a_po_file_replaces_the_first():
    once = back("a.po", PO.encode("latin-1"), {0: Edit("wrong", comment="A number differs.")})
    assert b"# s3e: A number differs." in once
    assert back("a.po", once, {0: Edit("fine")}) == PO.encode("latin-1")


def test_a_correction_that_the_files_encoding_lacks_is_refused():
    with pytest.raises(InputError, match="iso8859-1, which has no '€'"):
        back("a.po", PO.encode("latin-1"), {0: Edit("corrected", "%d €")})


def test_a_note_on_a_po_file_is_never_refused_for_its_encoding():
    written = back("a.po", PO.encode("latin-1"), {0: Edit("wrong", comment="“Maß” → α")})
    assert '# s3e: "Maß" ? ?' in written.decode("latin-1")


TMX = """<?xml version='1.0' encoding='UTF-16'?>
<tmx version="1.4"><header srclang="en-US"/><body><!-- kept -->
<tu tuid="a"><tuv xml:lang="en-US"><seg>a<ph x="1">&lt;br&gt;</ph></seg></tuv>
<tuv xml:lang="fr"><seg>f</seg></tuv><tuv xml:lang="de-DE"><seg>old</seg></tuv></tu>
<tu tuid="b"><tuv xml:lang="en-US"><seg>b</seg></tuv></tu></body></tmx>"""
OLD = "<seg>old</seg>"


def tmx_note(state, text):
    return f'<prop type="x-s3e-review">{state}</prop><note>s3e: {text}</note>'


@pytest.mark.parametrize(
    ("edits", "old", "new"),
    [
        ({0: Edit("corrected", '<ph id="1"/>&')}, "old", '<ph x="1">&lt;br&gt;</ph>&amp;'),
        ({0: Edit("wrong", "old")}, OLD, tmx_note("wrong", "Marked as wrong.") + OLD),
        ({0: Edit("approved", "old")}, OLD, tmx_note("approved", APPROVED) + OLD),
        ({1: Edit("fine", "c")}, "b</seg>", 'b</seg></tuv><tuv xml:lang="de-DE"><seg>c</seg>'),
    ],
)
def test_tmx_changes_in_the_edited_variant_alone(edits, old, new):
    written = back("a.tmx", TMX.encode("utf-16"), edits, pair=("en", "de"))
    assert written.decode("utf-16") == TMX.replace(old, new)


@pytest.mark.parametrize(
    ("name", "text", "correction", "typed"),
    [
        (
            "a.csv",
            'Title\r\n\r\nsrc;mt;n\r\n"a\nb";x;007\r\n;;\r\nc;OLD;1,50',
            'p;"q"',
            '"p;""q"""',
        ),
        ("a.csv", '\ufeffsep=;\n"src";"mt"\n"a";"x"\n"c";OLD\n', "p\nq", '"p\nq"'),
        ("a.csv", 'src,mt\r"a\nb",x\rc,OLD\r', "p", "p"),
        ("a.csv", "src, mt\na, x\nc, OLD\n", "p, q", '"p, q"'),
        ("a.tsv", 'src\tmt\t\n"a\tx"\t\nc\tOLD\t\n', 'p "q"', 'p "q"'),
        ("a.jsonl", '{"src":"a","mt":"x"}\r\n\r\n{ "mt" : OLD, "n": 1.50, "src": "c"}', "ü", '"ü"'),
        (
            "a.json",
            '{"v": 1, "rows": [{"src": "a", "mt": "x"},\n {"src": "c", "mt": OLD}]}',
            '"',
            r'"\""',
        ),
    ],
)
def test_a_table_changes_in_the_corrected_cell_alone(name, text, correction, typed):
    data = text.replace("OLD", '"old"' if "json" in name else "old").encode()
    written = back(name, data, {1: Edit("corrected", correction)})
    assert written.decode() == text.replace("OLD", typed)
    assert read_corpus(File(name, written), Reading()).segments[1].hypothesis == correction


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.csv", b"source\n%d files"), ("a.tmx", TMX.replace(">b<", ">%d files<").encode("utf-16"))],
)
def test_a_judged_text_without_its_placeholders_gets_a_note(name, data):
    written = back(name, data, {int(name == "a.tmx"): Edit("fine", "Dateien")}, pair=("en", "de"))
    assert b"still to be placed" in written.replace(b"\0", b"")


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Only a cover"])
    sheet = book.create_sheet("Texts")
    for row in rows:
        sheet.append(row)
    sheet["B2"].font = Font(bold=True)
    book.save(saved)
    return saved.getvalue()


SOURCES = {
    "a.csv": b"source,n\na,1\nb,2\nc,3\nd,4\n",
    "a.tsv": b"source\tn\na\t1\nb\t2\nc\t3\nd\t4",
    "a.json": json.dumps([{"source": source, "n": 1} for source in "abcd"], indent=1).encode(),
    "a.xlsx": workbook(["source", "n"], *([source, 1] for source in "abcd")),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_table_gains_the_judged_text_and_shows_approval_as_such(name):
    edits = {0: Edit("fine", "A"), 1: Edit("approved", "B"), 2: Edit("wrong", "C")}
    segments = read_corpus(File(name, back(name, SOURCES[name], edits)), Reading()).segments
    assert [
        (s.hypothesis, s.extras.get("s3e_review", ""), s.extras.get("s3e_note", ""))
        for s in segments
    ] == [
        ("A", "fine", ""),
        ("B", "approved", APPROVED),
        ("", "wrong", "Marked as wrong. The translation that was judged: C"),
        ("", "", ""),
    ]


def test_a_correction_is_never_a_formula_in_a_csv_file():
    written = back("a.csv", b"src,mt\na,b\n", {0: Edit("corrected", "=1+1")})
    assert b"a,'=1+1," in written
    assert read_corpus(File("a.csv", written), Reading()).segments[0].hypothesis == "=1+1"


def test_a_tab_is_refused_where_the_file_has_no_quoting():
    with pytest.raises(InputError, match="a tab or a line break"):
        back("a.tsv", b"src\tmt\na\tb\n", {0: Edit("corrected", "p\tq")})


def test_a_workbook_changes_in_the_corrected_cell_alone():
    data = workbook(["src", "mt", "n"], ["a", "old", "=LEN(B2)"], ["b", "old", 2])
    written = back("a.xlsx", data, {0: Edit("corrected", "=1+1 ")})
    old, new = (zipfile.ZipFile(io.BytesIO(each)) for each in (data, written))
    changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    assert [formula.text for formula in etree.fromstring(new.read(*changed)).iter("{*}f")] == [
        "LEN(B2)"
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(written))["Texts"]
    assert (sheet["B2"].value, sheet["B2"].font.b, sheet["B3"].value) == ("=1+1 ", True, "old")


def reopened(run, number, original, options):
    """The original, from a run of an earlier format that keeps it with these options."""
    manifest = json.loads((run.path / "manifest.json").read_text())
    kept = {"format": original.format, "options": options}
    manifest["input"] |= {"originals": [kept]} if number == 3 else {"original": kept}
    (run.path / "manifest.json").write_text(json.dumps(manifest | {"format": number}))
    (run.path / "original").write_bytes(original.data)
    return s3e_core.open_run(run.name).originals[0]


@pytest.mark.parametrize(("number", "quotes"), [(2, "text"), (3, "text"), (3, "csv")])
def test_a_stored_table_whose_quotes_were_never_asked_about_goes_back_as_it_was_read(
    scored, number, quotes
):
    data = b'src\tmt\n"a\tb\nc"\td\n'
    corpus = read_corpus(File("a.tsv", data), Reading(quotes=quotes))
    (read,) = corpus.originals
    options = read.options | {"reading": read.options["reading"] | {"quotes": None}}
    if number == 2:
        del options["bare_delimiter"]
    original = reopened(scored(drawn_rows(1)), number, read, options)
    edits = {len(corpus.segments) - 1: Edit("corrected", "e")}
    assert write_back(original, Pair("en", "de"), edits) == data.replace(b"\td", b"\te")
    assert original.options["bare_delimiter"] == {"text": "\t", "csv": ""}[quotes]


def test_an_xliff_that_was_stored_with_no_options_is_split_as_its_source_is(scored):
    mark = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
    unit = (
        f"<source>ab</source><seg-source>{mark(1, 'a')}{mark(2, 'b')}</seg-source>"
        f"<target>{mark(1, 'x')}{mark(3, 'y')}</target>"
    )
    data = f"<xliff><file><trans-unit>{unit}</trans-unit></file></xliff>".encode()
    original = reopened(scored(drawn_rows(1)), 3, Original("xliff", data), {})
    written = write_back(original, Pair("en", "de"), {0: Edit("corrected", "z")})
    assert f"{mark(1, 'z')}{mark(3, 'y')}" in written.decode()


def test_a_correction_goes_back_into_its_systems_column():
    edits = {0: Edit("wrong"), 1: Edit("corrected", "Z"), 2: Edit("corrected", "W")}
    written = back("a.csv", b"src,a,b\ns,x,y\nt,u,v\n", edits, systems=("a", "b"))
    assert written.decode().splitlines() == [
        "src,a,b,s3e_review,s3e_note",
        "s,x,Z,a: wrong; b: corrected,a: Marked as wrong.",
        "t,W,v,a: corrected,",
    ]
