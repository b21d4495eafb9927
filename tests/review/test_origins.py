"""A segment knows its file, its key, its note and its limits, where the file states them."""

import pytest

import s3e_core


def origins(path, *fields, **options):
    segments = s3e_core.read_test_set(path, **options).segments
    return [tuple(getattr(segment, name) for name in fields) for segment in segments]


def test_xliff_1_counts_a_width_only_in_characters(write):
    source = "<source>a</source>"
    units = (
        f'<trans-unit id="1" resname="save" maxwidth="9" size-unit="char">{source}'
        '<note>A verb</note><note from="s3e">Ours</note><note>Short</note></trans-unit>'
        f'<trans-unit id="pixels" maxwidth="90">{source}</trans-unit>'
        f'<group maxwidth="7" size-unit="char"><trans-unit id="3">{source}</trans-unit></group>'
    )
    path = write("a.xlf", f"<xliff><file><body>{units}</body></file></xliff>")
    assert origins(path, "id", "key", "note", "max_length") == [
        ("1", "save", "A verb\nShort", 9),
        ("pixels", "pixels", "", None),
        ("3", "3", "", 7),
    ]


@pytest.mark.parametrize(
    ("profile", "size", "limit"),
    [("xliff:codepoints", "2,12", 12), ("xliff:codepoints", "2,*", None), ("x:pixels", "12", None)],
)
def test_xliff_2_has_its_limit_in_the_size_module(write, profile, size, limit):
    text = (
        '<xliff xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file>'
        f'<s:profiles generalProfile="{profile}"/>'
        f'<unit id="u" name="save" s:sizeRestriction="{size}">'
        "<notes><note>A verb</note></notes><segment><source>a</source></segment></unit>"
        "</file></xliff>"
    )
    assert origins(write("a.xlf", text), "key", "note", "max_length") == [("save", "A verb", limit)]


def test_inspect_gives_what_a_po_file_tells_the_translator(s3e, write):
    lines = ["# Mine", "#. A verb", "#, fuzzy, c-format, qt-format", 'msgctxt "menu"']
    (row,) = s3e("inspect", write("a.po", [*lines, 'msgid "Open"', 'msgstr "Auf"'])).rows
    assert [row[name] for name in ("id", "file", "key", "note", "syntax", "context")] == [
        *("1", "a.po", "Open", "menu\nA verb", "c-format qt-format", "menu")
    ]


def test_tmx_has_a_key_and_a_note(write):
    variants = '<tuv xml:lang="en"><seg>a</seg></tuv><tuv xml:lang="de"><seg>b</seg></tuv>'
    text = f'<tmx><header srclang="en"/><tu tuid="k"><note>A verb</note>{variants}</tu></tmx>'
    assert origins(write("a.tmx", text), "key", "note") == [("k", "A verb")]


def test_a_tables_key_and_note_still_serve_as_id_and_ride_along(write):
    path = write("a.csv", "Key,source,Note,Hint\nsave,Save,A verb,Short")
    extras = {"Note": "A verb", "Hint": "Short"}
    assert origins(path, "id", "key", "note", "extras") == [("save", "save", "A verb", extras)]
    named = {"key": "Key", "note": "Hint"}
    assert origins(path, "id", "note", "extras", columns=named) == [("save", "Short", extras)]
