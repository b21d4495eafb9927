"""Formats that pair a source file with its translation by key, or by cue."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.review.formats.writing import Edit, check_correction, write_back
from s3e_core.text.languages import parse_pair


def read(name, source, target, pair="en-de"):
    files = [File(name, t if isinstance(t, bytes) else t.encode()) for t in (source, target)]
    reading = Reading(pair=parse_pair(pair))
    return read_corpus(files[0], reading, aligned={"hypothesis": files[1:]})


def texts(corpus):
    return {s.key: (s.source, s.hypothesis) for s in corpus.segments}


def corrected(corpus, corrections):
    (original,), keys = corpus.originals, [s.key for s in corpus.segments]
    edits = {keys.index(key): Edit("corrected", text) for key, text in corrections.items()}
    for row, edit in edits.items():
        check_correction(original, row, corpus.segments[row], edit.text)
    return write_back(original, corpus.pair, edits)


def android(*lines, declared=""):
    return f"<resources{declared}>\n" + "".join(f"  {line}\n" for line in lines) + "</resources>\n"


CUES = ["00:00:01,000 --> 00:00:02,000", "00:00:03,000 --> 00:00:04,000"]
VTT = [cue.replace(",", ".") for cue in CUES]
# A source with two texts, and a translation that has the second alone.
PAIRS = {
    "a.json": ('{"a": {"b": "One"}, "c": "Two"}', '{\n\t"c" : "Zwei"\n}\n'),
    "a.arb": ('{"a": "One", "@a": {}, "c": "Two"}', '{\n  "@@locale": "de",\n  "c": "Zwei"\n}'),
    "messages.json": (
        '{"a": {"message": "One"}, "c": {"message": "Two"}}',
        '{ // ours\n  "c": {"message": "Zwei"} // last\n}',
    ),
    "a.xml": (
        android('<string name="a">One</string>', '<string name="c">Two</string>'),
        android("<color name='x'>#fff</color>", "<string name='c'>Zwei</string>"),
    ),
    "a.ftl": ("a = One\nc = Two\n", "# Ours\nc   =   Zwei"),
    "a.properties": ("a=One\nc=Two\n", "! Ours\nc : Zw\\\n   ei"),
    "a.strings": ('a = "One";\n"c" = "Two";', '/* Ours */\n"c"="Zwei"; // last'),
    "a.srt": (f"1\n{CUES[0]}\nOne\n\n2\n{CUES[1]}\nTwo\n", f"1\n{CUES[1]}\nZwei\n"),
    "a.vtt": (
        f"WEBVTT\n\n{VTT[0]}\nOne\n\n{VTT[1]}\nTwo\n",
        f"WEBVTT\n\nNOTE ours\n\nname\n{VTT[1]} line:0\nZwei\n\nNOTE last\n",
    ),
}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", PAIRS)
def test_keys_are_paired_and_only_a_correction_changes_the_file(name, saved):
    source, target = PAIRS[name]
    corpus = read(name, source, saved(target))
    first, second = texts(corpus)
    assert list(texts(corpus).values()) == [("One", ""), ("Two", "Zwei")]
    assert f"{name} lacks 1 key: {first}." in corpus.notes
    marks = {0: Edit("wrong", ""), 1: Edit("fine", "Zwei")}
    assert write_back(corpus.originals[0], corpus.pair, marks) == saved(target)
    expected = target.replace("Zwei", "Drei").replace("Zw\\\n   ei", "Drei")
    assert corrected(corpus, {second: "Drei"}) == saved(expected)
    added = corrected(corpus, {first: "Fünf"})
    assert list(texts(read(name, source, added)).values()) == [("One", "Fünf"), ("Two", "Zwei")]
    if saved is SAVED["windows"]:
        assert added.startswith(b"\xef\xbb\xbf") and b"\n" not in added.replace(b"\r\n", b"")


@pytest.mark.parametrize("name", PAIRS)
@given(st.text(" \n\t\"'\\<>&@?{}[]*.:=#!%;/-aü\u00a0😀", min_size=1, max_size=8), st.booleans())
def test_any_correction_is_refused_or_comes_back_as_typed(name, text, is_new_file):
    source, target = PAIRS[name]
    text = f"a{text}a" if name[2:] in ("ftl", "srt", "vtt") else text  # they trim both ends
    corpus = read(name, source, "" if is_new_file else target)
    try:
        written = corrected(corpus, dict.fromkeys(texts(corpus), text))
    except InputError:
        assert name[2:] in ("ftl", "srt", "vtt")
        return
    found = [s.hypothesis for s in read(name, source, written).segments]
    assert found == [text, text] or (name == "a.ftl" and found[0].split() == text.split())


def test_a_key_that_only_the_translation_has_is_named_and_so_is_a_repeated_one():
    corpus = read("a.json", '{"a": "A"}', '{"a": "x", "old": "Alt", "a": "B"}')
    assert texts(corpus) == {"a": ("A", "B")}
    assert "repeats a" in corpus.notes[0] and "source lacks" in corpus.notes[1]


def test_a_key_that_holds_something_else_in_the_translation_is_left_alone():
    corpus = read("a.json", '{"a": "A", "b": {"c": "C"}, "d": "D"}', '{"a": {"x": "X"}, "b": "B"}')
    assert [bool(segment.skip) for segment in corpus.segments] == [True, True, False]


def test_each_language_has_its_own_plural_forms():
    source = '{"n_one": "One file", "n_other": "{{count}} files", "kind_other": "Other"}'
    russian = read("a.json", source, '{"n_one": "1", "n_many": "5", "n_other": "0"}', "en-ru")
    assert texts(russian) == {
        "n_one": ("One file", "1"),
        "n_few": ("{{count}} files", ""),
        "n_many": ("{{count}} files", "5"),
        "n_other": ("{{count}} files", "0"),
        "kind_other": ("Other", ""),
    }
    assert russian.segments[0].extras["plural_numbers"][:2] == [1, 21]
    assert json.loads(corrected(russian, {"n_few": "2"}))["n_few"] == "2"
    assert list(texts(read("a.json", source, '{"n_other": "x"}', "en-ja"))) == [
        "n_other",
        "kind_other",
    ]


def test_an_added_message_keeps_its_placeholders_and_an_item_its_place():
    message = {
        "message": "Hi $WHO$",
        "description": "Hi",
        "placeholders": {"who": {"content": "$1"}},
    }
    corpus = read("messages.json", json.dumps({"hi": message}), "{}")
    assert corpus.segments[0].note == "Hi"
    assert json.loads(corrected(corpus, {"hi": "$WHO$!"})) == {
        "hi": message | {"message": "$WHO$!"}
    }
    corpus = read("a.json", '{"days": ["Mon", "Tue", "Wed"]}', '{"days": ["Mo"]}')
    assert json.loads(corrected(corpus, {"days.2": "Mi"})) == {"days": ["Mo", "Tue", "Mi"]}


@pytest.mark.parametrize(
    "content",
    [
        '{"source": "Hi", "mt": "Hallo"}',
        '[{"src": "Hi", "mt": "Hallo"}]',
        '{"data": [{"src": "Hi", "mt": "Hallo"}]}',
    ],
)
def test_json_that_is_a_table_stays_one(content):
    (segment,) = read_corpus(File("a.json", content.encode()), Reading()).segments
    assert (segment.source, segment.hypothesis) == ("Hi", "Hallo")


def test_android_text_is_read_as_android_reads_it():
    source = android(
        r'<string name="a">  It\'s\n "two  spaces"   &amp; \u00e9 </string>',
        '<string name="b"><![CDATA[<b>Bold</b>]]></string> <!-- of b -->',
        '<string name="c">@string/a</string>',
        "<!-- A tab -->",
        '<string name="d" translatable="false">Ours</string>',
    )
    corpus = read("a.xml", source, android())
    assert [(s.source, bool(s.skip), s.note) for s in corpus.segments] == [
        ("It's\n two  spaces & é", False, ""),
        ("<b>Bold</b>", False, ""),
        ("@string/a", True, ""),
        ("Ours", True, "A tab"),
    ]
    assert corrected(corpus, {"a": "@ L'eau & co", "b": "<b>Fett</b>"}).decode() == android(
        r"""<string name="a">\@ L\'eau &amp; co</string>""",
        '<string name="b"><![CDATA[<b>Fett</b>]]></string>',
    )


def test_android_tags_stay_elements_and_arrays_and_plurals_are_added_whole():
    declared, name = ' xmlns:xliff="urn:x"', '<xliff:g id="n">%s</xliff:g>'
    source = android(
        f'<string name="a" formatted="false">By {name}</string>',
        '<string-array name="b"><item>Mon</item><item>Tue</item></string-array>',
        '<plurals name="c"><item quantity="one">A</item><item quantity="other">As</item></plurals>',
        declared=declared,
    )
    corpus = read("a.xml", source, android())
    assert corrected(corpus, {"a": f"Von {name}", "b.1": "Di", "c:one": "B"}).decode() == android(
        f'<string name="a" formatted="false">Von {name}</string>',
        *('<string-array name="b">', "  <item>Mon</item>", "  <item>Di</item>", "</string-array>"),
        '<plurals name="c">',
        *('  <item quantity="one">B</item>', '  <item quantity="other">As</item>', "</plurals>"),
        declared=declared,
    )
    with pytest.raises(InputError, match="unclosed"):
        corrected(corpus, {"a": 'Von <xliff:g id="n">%s'})


def test_fluent_variants_and_attributes_are_texts_of_their_own():
    choice = "tabs =\n    { $n ->\n        [one] A tab\n       *[other] { $n } tabs\n    }\n"
    source = f"# Top bar\n{choice}-app = Ours\nsave = Save\n    .title = Save it\n"
    target = "tabs = { $n ->\n  [few] F\n *[many] M\n}\n-app = Unser\n  .gender = m\nsave = Gut\n"
    corpus = read("a.ftl", source, target, "en-pl")
    assert texts(corpus) == {
        "tabs[few]": ("{ $n } tabs", "F"),
        "tabs[many]": ("{ $n } tabs", "M"),
        "-app": ("Ours", "Unser"),
        "save": ("Save", "Gut"),
        "save.title": ("Save it", ""),
    }
    assert corpus.segments[0].note == "Top bar"
    written = corrected(corpus, {"tabs[few]": "G", "save.title": "T"}).decode()
    assert written == target.replace("] F", "] G") + "    .title = T\n"
    lacking = read("a.ftl", choice, "")
    assert corrected(lacking, {"tabs": lacking.segments[0].source}).decode() == choice


def test_properties_get_escapes_unless_the_file_shows_that_it_is_utf_8():
    assert corrected(read("a.properties", "a=A", "a=B"), {"a": "ü: x"}) == rb"a=\u00fc: x"
    assert corrected(read("a.properties", "a=A", "a=ö"), {"a": "ü"}) == "a=ü".encode()


def test_cues_that_were_timed_anew_are_paired_in_order_or_not_at_all():
    source = PAIRS["a.srt"][0]
    late = source.replace("00:00:0", "00:00:1").replace("One", "Eins")
    corpus = read("a.srt", source, late)
    assert corpus.segments[0].hypothesis == "Eins" and "in their order" in corpus.notes[0]
    with pytest.raises(InputError, match="can't be paired"):
        read("a.srt", source, late.partition("\n\n")[0])
    added = corrected(read("a.srt", *PAIRS["a.srt"]), {"00:00:01.000": "101"})
    assert added.decode() == f"1\n{CUES[0]}\n101\n\n2\n{CUES[1]}\nZwei\n"


def unit(text, state="translated"):
    return {"stringUnit": {"state": state, "value": text}}


def test_a_string_catalog_asks_for_its_language_and_takes_new_translations():
    plural = {"variations": {"plural": {"one": unit("%lld day"), "other": unit("%lld days")}}}
    strings = {
        "Save": {
            "comment": "A verb",
            "localizations": {"pt-BR": unit("Salvar"), "pt-PT": unit("G")},
        },
        "days": {"localizations": {"en": plural}},
        "Ours": {"shouldTranslate": False},
    }
    catalog = {"sourceLanguage": "en", "strings": strings}
    file = File("a.xcstrings", json.dumps(catalog, indent=2, separators=(",", " : ")).encode())
    with pytest.raises(AmbiguousInputError) as asked:
        read_corpus(file, Reading(pair=parse_pair("en-pt")))
    assert asked.value.choices == ("en-pt-BR", "en-pt-PT")
    corpus = read_corpus(file, Reading(pair=parse_pair("en-pt"), spelt="en-pt-BR"))
    assert [(s.key, s.source, s.hypothesis, s.note) for s in corpus.segments] == [
        ("Save", "Save", "Salvar", "A verb"),
        ("days[one]", "%lld day", "", ""),
        ("days[other]", "%lld days", "", ""),
        ("Ours", "Ours", None, ""),
    ]
    written = corrected(corpus, {"days[one]": "%lld dia"})
    forms = {"one": unit("%lld dia"), "other": unit("%lld days", "new")}
    strings["days"]["localizations"]["pt-BR"] = {"variations": {"plural": forms}}
    assert written.decode() == json.dumps(catalog, indent=2, separators=(",", " : "))


def test_a_models_own_translation_goes_in_only_with_its_placeholders():
    corpus = read_corpus(File("a.json", b'{"a": "Hi {{name}}", "b": "Bye"}'), Reading())
    edits = {0: Edit("fine", "Hallo"), 1: Edit("fine", "Ade")}
    assert json.loads(write_back(corpus.originals[0], parse_pair("en-de"), edits)) == {"b": "Ade"}


def test_systems_and_references_are_paired_by_key_too(s3e, write):
    source, a, b = (
        write(f"{name}.properties", text)
        for name, text in (("en", "x=X\ny=Y"), ("a", "y=Ay\nx=Ax"), ("b", "y=By"))
    )
    rows = s3e("inspect", source, "--hypothesis", a, "--hypothesis", b, "--reference", a).rows
    assert [(row["hypothesis"], row["reference"]) for row in rows] == [
        *(("Ax", "Ax"), ("", "Ax"), ("Ay", "Ay"), ("By", "Ay"))
    ]
    assert s3e("inspect", write("a.txt", "X\nY"), "--hypothesis", a).refused("same format")


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("a.json", '{\n"c": "x",}'),
        ("a.ftl", "a = A\nc = {"),
        ("a.ftl", "a = A\rc = C"),
        ("a.properties", "a=A\nc=\\u12"),
        ("a.strings", '"a" = "A";\n"c" = "x"'),
        ("a.srt", "1\n00:01 --> later\nHi"),
        ("a.xml", "<resources>\n<string>&</string></resources>"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(name, broken):
    with pytest.raises(InputError, match="ine 2" if "\n" in broken else "ine 1"):
        read(name, PAIRS[name][0], broken)
