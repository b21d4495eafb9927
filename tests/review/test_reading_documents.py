import pytest
from support import INPUTS, assert_read_as_expected, samples

from s3e_core.config import limits
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus

XLIFF = (
    '<?xml version="1.0" encoding="{}"?>'
    "<xliff><file><trans-unit><source>Café</source></trans-unit></file></xliff>"
)


def pairs(rows):
    return [(row["source"], row.get("hypothesis")) for row in rows]


@pytest.mark.parametrize("name", samples(".xlf", ".mqxliff", ".mxliff", ".tmx", ".po"))
def test_files_as_users_bring_them(s3e, name):
    assert_read_as_expected(s3e, name)


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        (
            "a.xlf",
            '<xliff><file m:x="1"><trans-unit><m:y/><source>a</source></trans-unit></file></xliff>',
            [],
            [("a", None)],
        ),
        ("a.xlf", XLIFF.format("UTF-16").encode("utf-16-be"), [], [("Café", None)]),
        ("a.po", '#tight\rmsgid "a"\rmsgstr "b"\r', [], [("a", "b")]),
    ],
)
def test_other_ways_to_save(s3e, write, name, content, options, expected):
    assert pairs(s3e("inspect", write(name, content), *options).rows) == expected


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.xlf",
            "<xliff><file><trans-unit><source>a & b</source></trans-unit></file></xliff>",
            ["line 1"],
        ),
        ("a.xlf", "<xliff><file><trans-unit><source>a</source></trans-unit>", ["not well-formed"]),
        ("a.xlf", '<!DOCTYPE x [<!ENTITY e "boom">]><xliff>&e;</xliff>', ["entities"]),
        ("a.xlf", "<xliff>" + "<group>" * 40, ["nesting"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(s3e, write, name, content, words):
    assert s3e("inspect", write(name, content)).refused(name, *words)


def test_an_encoding_is_not_meant_for_xml_which_states_its_own(s3e, write):
    command = ["inspect", write("a.xlf", XLIFF.format("UTF-8")), "--encoding", "windows-1252"]
    rows = s3e(*command, "--hypothesis", write("b.de", "Größe".encode("cp1252"))).rows
    assert pairs(rows) == [("Café", "Größe")]


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.xlf", "<xliff><file>", "<trans-unit><source>a</source></trans-unit>"),
        ("a.tmx", "<tmx><body>", "<tu/>"),
        ("a.po", "", '\nmsgid "a"\nmsgstr "b"\n'),
    ],
)
def test_a_reader_stops_at_the_limit_before_the_broken_end(
    s3e, write, monkeypatch, name, start, unit
):
    monkeypatch.setattr(limits, "SEGMENTS", 3)
    assert s3e("inspect", write(name, start + unit * 5 + "{<")).refused("too many rows")


def test_tmx_with_three_languages_asks_which(s3e, write):
    variants = {"en-US": 'a <ph x="1">&lt;br&gt;</ph>', "de-DE": "b", "fr": "c"}
    unit = "".join(
        f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in variants.items()
    )
    file = write("a.tmx", f'<tmx><header srclang="en-US"/><body><tu>{unit}</tu></body></tmx>')
    assert s3e("inspect", file).refused("en-de, en-fr", "--pair")
    assert pairs(s3e("inspect", file, "--pair", "en-fr").rows) == [('a <ph id="1"/>', "c")]


def test_po_gives_a_row_for_each_plural_form(write):
    header = (
        'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; '
        'charset=ISO-8859-1\\n"\n'
    )
    body = (
        'msgid "Size"\nmsgstr "Größe"\n\nmsgid "%d file"\nmsgid_plural "%d files"\n'
        'msgstr[0] "%d Datei"\nmsgstr[1] ""\n'
    )
    corpus = read_corpus(File.open(write("a.po", f"{header}\n{body}".encode("latin-1"))), Reading())
    assert corpus.pair == ("en", "de")
    assert [(s.source, s.hypothesis) for s in corpus.segments] == [
        ("Size", "Größe"),
        ("%d file", "%d Datei"),
        ("%d files", ""),
    ]


def test_each_plural_form_says_which_numbers_select_it():
    segments = read_corpus(File.open(INPUTS / "six-plurals.po"), Reading()).segments
    numbers = [segment.extras["plural_numbers"] for segment in segments]
    assert numbers[:4] == [[0], [1], [2], [3, 4, 5, 6, 7]]
    assert [found[0] for found in numbers[4:]] == [11, 100]
