import pytest
from lxml import etree
from support import INPUTS

import s3e_core
from s3e_core.formats.writing_back import Edit, write_back
from s3e_core.languages import Pair
from s3e_core.records import Original


@pytest.mark.parametrize(
    ("corrections", "state"), [({0: "x"}, "new"), ({0: "x", 1: "y"}, "translated")]
)
def test_a_segmented_unit_is_translated_once_all_of_it_is_corrected(corrections, state):
    marks = '<mrk mtype="seg" mid="1">a</mrk><mrk mtype="seg" mid="2">b</mrk>'
    unit = (
        f'<source>ab</source><seg-source>{marks}</seg-source><target state="new">{marks}</target>'
    )
    original = f"<xliff><file><trans-unit>{unit}</trans-unit></file></xliff>".encode()
    written = write_back(
        Original("xliff", original),
        Pair("en", "de"),
        {row: Edit("corrected", text) for row, text in corrections.items()},
    )
    assert etree.fromstring(written).find(".//target").get("state") == state


def test_untouched_xliff_is_unchanged():
    original = (INPUTS / "job.xlf").read_bytes()
    written = write_back(Original("xliff", original), Pair("en", "de"), {})
    assert etree.canonicalize(written.decode(), with_comments=True) == etree.canonicalize(
        original.decode(), with_comments=True
    )


def test_xliff_2_gets_its_note_before_the_segments(write):
    unit = (
        '<unit id="u"><segment><source>a <pc id="1">b</pc></source></segment><segment '
        'state="final"><source>c</source><target>d</target></segment></unit>'
    )
    original = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" '
        f'trgLang="fr"><file id="f">{unit}</file></xliff>'
    )
    written = write_back(
        Original("xliff", original.encode()),
        Pair("en", "fr"),
        {0: Edit("corrected", '<pc id="1">x</pc>', "Look.")},
    )
    children = etree.fromstring(written).find(".//{*}unit")
    assert [etree.QName(child).localname for child in children] == ["notes", "segment", "segment"]
    back = s3e_core.read_test_set(write("a.xlf", written)).segments
    assert [(s.id, s.hypothesis, s.skip) for s in back] == [
        ("u/1", '<pc id="1">x</pc>', None),
        ("u/2", "d", "final"),
    ]
