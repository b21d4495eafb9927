from dataclasses import replace

import pytest
from lxml import etree
from support import INPUTS
from written import back

import s3e_core
from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.records.test_set import Original
from s3e_core.review.formats.writing import Edit, check_correction, write_back
from s3e_core.text.languages import Pair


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
        Original("xliff", original, {"always_split": False}),
        Pair("en", "de"),
        {row: Edit("corrected", text) for row, text in corrections.items()},
    )
    assert etree.fromstring(written).find(".//target").get("state") == state


def test_untouched_xliff_is_unchanged():
    original = (INPUTS / "job.xlf").read_bytes()
    written = write_back(Original("xliff", original, {"always_split": False}), Pair("en", "de"), {})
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
        Original("xliff", original.encode(), {"always_split": False}),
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


def xliff_1(*units, attributes=""):
    body = "".join(f'<trans-unit id="{at}">{unit}</trans-unit>' for at, unit in enumerate(units))
    return f"<xliff {attributes}><file><body>{body}</body></file></xliff>".encode()


@pytest.mark.parametrize(
    ("edit", "state"),
    [
        (Edit("queued"), "Draft"),
        (Edit("wrong"), "Draft"),
        (Edit("corrected", "c"), "Translated"),
        (Edit("approved", "c"), "Translated"),
        (Edit("fine", "b"), "RejectedTranslation"),
    ],
)
def test_trados_gets_a_state_for_the_edited_segment_alone(edit, state):
    marks = '<mrk mtype="seg" mid="1">{0}</mrk><mrk mtype="seg" mid="2">{0}</mrk>'.format
    states = "".join(f'<sdl:seg id="{mid}" conf="RejectedTranslation"/>' for mid in (1, 2))
    unit = f"<source>aa</source><seg-source>{marks('a')}</seg-source><target>{marks('b')}</target>"
    trados = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
    data = xliff_1(f"{unit}<sdl:seg-defs>{states}</sdl:seg-defs>", attributes=trados)
    segments = etree.fromstring(back("a.sdlxliff", data, {1: edit})).iter("{*}seg")
    assert [segment.get("conf") for segment in segments] == ["RejectedTranslation", state]


@pytest.mark.parametrize("state", ["fine", "approved"])
def test_the_judged_text_goes_into_a_unit_that_lacks_it(state):
    units = ("<source>a</source>", "<source>b</source><target>old</target>")
    data = xliff_1(*units, '<source>c<x id="1"/></source>')
    root = etree.fromstring(back("a.xlf", data, {row: Edit(state, "new") for row in range(3)}))
    assert [(target.text, target.get("state")) for target in root.iter("target")] == [
        ("new", "translated"),
        ("new", "translated"),
        ("new", "needs-review-translation"),  # it lacks the tag
    ]
    notes = [note.text for note in root.iter("note")]
    assert sum("not read by a person" in note for note in notes) == 3 * (state == "approved")
    assert "tags are still to be placed" in notes[-1]


def test_a_correction_that_still_lacks_the_tags_is_not_called_translated():
    data = xliff_1(*['<source>a<x id="1"/></source><target>b</target>'] * 2)
    edits = {0: Edit("corrected", "c"), 1: Edit("corrected", 'c<x id="1"/>')}
    states = [
        each.get("state") for each in etree.fromstring(back("a.xlf", data, edits)).iter("target")
    ]
    assert states == ["needs-review-translation", "translated"]


def test_xliff_never_gets_an_id_twice():
    tag = '<x id="1"/>'
    doubled = xliff_1(f"<source>a{tag}</source><target>b{tag}{tag}</target>")
    with pytest.raises(InputError, match="2 times"):
        check("a.xlf", doubled, f"c{tag}{tag}")
    marks = '<mrk mtype="seg" mid="1">a{}</mrk><mrk mtype="seg" mid="2">b{}</mrk>'.format
    moved = f"<source/><seg-source>{marks(tag, '')}</seg-source><target>{marks('', tag)}</target>"
    with pytest.raises(InputError, match='second <x id="1"/>'):
        check("a.xlf", xliff_1(moved), f"c{tag}")
    written = back("a.xlf", xliff_1(moved), {0: Edit("corrected", f"c{tag}")})
    assert len(etree.fromstring(written).findall(".//target//x")) == 1


def check(name, data, correction):
    """With all but the first bytes of the file gone, which shows that it is not read."""
    corpus = read_corpus(File(name, data), Reading())
    original = replace(corpus.originals[0], data=data[:4])
    check_correction(original, 0, corpus.segments[0], correction)


LATIN = b'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1"\nmsgid "a"\nmsgstr "b"'
WRAPPED = xliff_1('<source><g id="1">a</g></source>')


@pytest.mark.parametrize(
    ("name", "data", "correction", "words"),
    [
        ("a.csv", b"src,mt\na,b", "c\0", "U.0000"),
        ("a.jsonl", b'{"src": "a"}', "c\ud800", "U.D800"),
        ("a.tsv", b"src\tmt\na\tb", "c\nd", "a line break"),
        ("a.po", LATIN, "€", "has no '€'"),
        ("a.po", LATIN, "\x04", "U.0004"),
        ("a.xlf", WRAPPED, "\x1b", "U.001B"),
        ("a.xlf", WRAPPED, '<g id="1">c', "never closes"),
        ("a.xlf", WRAPPED, '</g>c<g id="1">', "no such tag is open"),
        ("a.xlf", WRAPPED, '<g id="1" >c</g>', "Write it just so"),
    ],
)
def test_one_correction_is_checked_without_the_file(name, data, correction, words):
    check(name, data, "Größe, klein")
    with pytest.raises(InputError, match=words):
        check(name, data, correction)


def test_a_second_review_replaces_the_note_of_the_edited_segment_alone():
    marks = '<mrk mtype="seg" mid="1">a</mrk><mrk mtype="seg" mid="2">b</mrk>'
    split = f"<source/><seg-source>{marks}</seg-source><target>{marks}</target><note>Own</note>"
    data = xliff_1(split, "<source>c</source><target>d</target>")
    once = back("a.xlf", data, {row: Edit("queued", comment=f"Old {row}") for row in range(3)})
    twice = back("a.xlf", once, {0: Edit("corrected", "x", "New"), 2: Edit("fine", "d")})
    root = etree.fromstring(twice)
    assert [note.text for note in root.iter("note")] == ["Own", "[0/2] Old 1", "[0/1] New"]
    states = [target.get("state") for target in root.iter("target")]
    assert states == ["needs-review-translation", "translated"]
