"""What CAT tools put into XLIFF, TMX and PO."""

import pytest
from support import INPUTS

import s3e_core
from s3e_core.text.markup import strip_markup


def unit(write, content):
    text = f'<xliff><file><body><trans-unit id="u">{content}</trans-unit></body></file></xliff>'
    return s3e_core.read_test_set(write("a.xlf", text)).segments


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("memoq.mqxliff", [(85, None), (101, "locked")]),
        ("phrase.mxliff", [(0, None), (101, "locked")]),
        ("tracked-changes.sdlxliff", [(100, None)]),
    ],
)
def test_each_tools_matches_and_locks_are_read(name, expected):
    segments = s3e_core.read_test_set(INPUTS / name).segments
    assert [(s.extras.get("match"), s.skip) for s in segments] == expected


@pytest.mark.parametrize(
    ("offered", "origin", "match"), [("b", "tm", 100), ("other", "tm", None), ("b", "MT", None)]
)
def test_an_offered_match_counts_only_if_it_was_taken_from_a_memory(write, offered, origin, match):
    offer = f'<alt-trans match-quality="100%" origin="{origin}"><target>{offered}</target>'
    (segment,) = unit(write, f"<source>a</source><target>b</target>{offer}</alt-trans>")
    assert segment.extras.get("match") == match


def test_tracked_changes_are_read_as_accepted(s3e):
    (row,) = s3e("inspect", INPUTS / "tracked-changes.sdlxliff").rows
    assert row["hypothesis"] == "Biegen Sie links ab."


def test_a_target_with_an_extra_segment_loses_nothing(write):
    mark = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
    sides = f"<seg-source>{mark(1, 'a')}</seg-source><target>{mark(1, 'b')} {mark(2, 'c')}</target>"
    assert [(s.source, s.hypothesis) for s in unit(write, f"<source>a</source>{sides}")] == [
        ("a", "b c")
    ]


@pytest.mark.parametrize(
    "inside",
    [
        '<bpt id="1">&lt;b&gt;</bpt>ch<ept id="1">&lt;/b&gt;</ept>',
        '<bx id="1"/>ch<ex id="2" rid="1"/>',
        '<sc id="1"/>ch<ec startRef="1"/>',
    ],
)
def test_the_halves_of_a_pair_put_no_space_inside_a_word(write, inside):
    (segment,) = unit(write, f"<source>Spei{inside}ern</source>")
    assert strip_markup(segment.source) == "Speichern"


@pytest.mark.parametrize("name", ["a.txt", "a.xml", "a.csv", "a"])
def test_xml_is_known_by_its_root_under_any_suffix(s3e, write, name):
    assert len(s3e("inspect", write(name, (INPUTS / "job.xlf").read_bytes())).rows) == 6
    qt = write(name, (INPUTS / "qt-linguist.ts").read_bytes())
    assert s3e("inspect", qt).refused("Qt Linguist")


def test_other_xml_is_refused_but_tagged_lines_are_text(s3e, write):
    assert s3e("inspect", INPUTS / "qt-linguist.ts").refused("Qt Linguist")
    assert s3e("inspect", write("a.tbx", "<martif><text/></martif>")).refused("TBX")
    strings = write("a.resx", "<root>\n<data>a</data>\n</root>")
    assert s3e("inspect", strings).refused("<root>")
    assert len(s3e("inspect", write("a.txt", "<b>One</b>\n<b>Two</b>\n")).rows) == 2


def test_regions_and_scripts_stay_where_they_matter(write):
    for pair in (None, "en-US-en-GB"):
        corpus = s3e_core.read_test_set(INPUTS / "two-regions.tmx", pair=pair)
        assert corpus.pair == ("en-US", "en-GB")
    po = 'msgid ""\nmsgstr "Language: sr@latin\\n"\n\nmsgid "a"\nmsgstr "b"\n'
    assert s3e_core.read_test_set(write("a.po", po)).pair == ("en", "sr-Latn")
