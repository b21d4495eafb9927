import pytest

from s3e_core.errors import InputError
from s3e_core.review.findings import shape
from s3e_core.review.findings.leftovers import leftovers
from s3e_core.review.markup import markdown, placeholders
from s3e_core.review.markup.compare import differences, lacks_markup, require_sound
from s3e_core.review.markup.tags import halves
from s3e_core.text.languages import parse_pair
from s3e_core.text.markup import strip_markup
from s3e_core.text.unit import Unit

TAGGED = '<g id="1">a <b>b</b></g><x id="2"/> <Enter>'


@pytest.mark.parametrize(
    ("source", "correction", "words"),
    [
        (TAGGED, '<g id="1"><b>b</g></b><x id="2"/>', "crosses its tags: </g> comes before <b>"),
        (TAGGED, '<g id="1"><b>b</g><x id="2"/>', "never closes <b>"),
        (TAGGED, '<g id="1"><b>b</b><x id="2"/>', 'never closes <g id="1">'),
        (TAGGED, '</g><g id="1"><b>b</b><x id="2"/>', "</g>, which closes nothing"),
        (TAGGED, '<g id="1"><b>b</b></g><x id="2"/><x id="2"/>', '<x id="2"/> 2 times'),
        (TAGGED, '<g id="1"><b>b</b></g>', 'lacks the tag <x id="2"/>'),
        (TAGGED, '<g id="1"><b>b</b></g><x id="2"/><x id="3"/>', 'has the tag <x id="3"/>'),
        ("{1>Stop<1} now", "Jetzt halt", "lacks the tag {1>"),
        ("Hi {name}", "Hallo {Name}", "lacks the placeholder {name}"),
        *(
            (f'<{a} id="1"/>a<{z} id="{n}"/>', f'<{z} id="{n}"/>b<{a} id="1"/>', f"the end <{z}")
            for a, z in [("bpt", "ept"), ("bx", "ex"), ("sc", "ec")]
            for n in (1, 2)
        ),
    ],
)
def test_what_fails_the_check_is_refused_by_name(source, correction, words):
    assert words in " ".join(each.sentence for each in differences(Unit(source, correction)))
    with pytest.raises(InputError, match="The correction") as refusal:
        require_sound(Unit(source, correction), held=source)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "correction"),
    [
        (TAGGED, '<Eingabe> <x id="2"/><b><g id="1">c</g></b> 1 < 2'),
        ('<a href="/en">a</a><br>', '<br/><a href="/de">b</a>'),
        ("end.</b> <i>Start", "Ende.</b> <i>Anfang"),
        ("The 1<sup>st</sup>", "Der 1."),
        ('<ept id="1"/>a<bpt id="2"/>', '<ept id="1"/>b<bpt id="2"/>'),
    ],
)
def test_what_passes_the_check_is_accepted(source, correction):
    assert differences(Unit(source, correction)) == []
    require_sound(Unit(source, correction))


def test_a_correction_may_keep_a_fault_of_the_translation_unless_it_breaks_the_file():
    require_sound(Unit(TAGGED, "no tags"), held="none here")
    with pytest.raises(InputError, match="never closes <b>"):
        require_sound(Unit("<b>a</b>", "<b>c"), held="<b>b")


def test_a_difference_points_at_its_mark():
    lost, added = differences(Unit("Hi {name}", "Hallo {Name}"))
    assert (lost.source_spans, added.translation_spans) == (((3, 9),), ((6, 12),))


def test_halves_are_paired_by_id_or_else_by_nesting():
    a, b, y, z = '<bx id="1"/>', '<bx id="2"/>', '<ex id="3"/>', '<ex id="4"/>'
    assert halves(a + b + y + z) == [(b, y), (a, z)]
    assert halves(a + b + '<ex id="1"/>') == [(a, '<ex id="1"/>')]


def said(find, source, translation, pair="en-de", **fields):
    return " ".join(d.sentence for d in find(Unit(source, translation, parse_pair(pair), **fields)))


@pytest.mark.parametrize(
    ("flag", "source", "correction", "words"),
    [
        (
            "c",
            "%d%% done",
            "%d% fertig",
            "% f, which the source lacks. Write a per cent sign as %%",
        ),
        ("c", "%d%% done", "Fertig: %d%", "has %, which is not valid in c-format"),
        ("c", "%lu files", "%u Dateien", "lacks the placeholder %lu"),
        ("c", "Read %.*s", "%s lesen", "lacks the placeholder %.*s"),
        ("c", "%s in %s", "%2$s: %s", "mixes the numbered %2$s with the unnumbered %s"),
        ("python", "%(n)d files", "%(n)s Dateien", "lacks the placeholder %(n)d"),
        ("python-brace", "Hi {name}", "Hallo {name", "has {, which is not valid"),
        ("java", "The file {0}", "L'objet {0}", "lacks the placeholder {0}"),
    ],
)
def test_a_flagged_message_is_refused_even_if_the_translation_had_the_fault(
    flag, source, correction, words
):
    with pytest.raises(InputError) as refusal:
        require_sound(Unit(source, correction, syntax=f"{flag}-format"), held=correction)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("syntax", "source", "translation"),
    [
        ("c-format", "%d of %x", "%Id von %X"),
        ("c-format", "%.*s in %s", "%3$s: %2$.*1$s"),
        ("c-format", "Use %s {file}", "Nutze %s {Datei}"),
        ("no-c-format", "%s is the name", "Der Name"),
        ("python-format", "%Y-%m-%d", "%d.%m.%Y"),
        ("", "%,d files", "%,d Dateien"),
        ("", "%lih left", "Noch %li Std."),
        ("", "Hi { $user }", "Hallo {$user}"),
        ("", "Send to :name now", ":nameに送信"),
        ("", "As %user%", "%user%na"),
        ("", "Error: unknown", "Erreur :inconnue"),
        ("", "__Warning__", "__Warnung__"),
        ("", "{}th", "{}<sup>e</sup>"),
    ],
)
def test_placeholders_that_do_their_job_pass(syntax, source, translation):
    assert differences(Unit(source, translation, syntax=syntax)) == []


@pytest.mark.parametrize(
    ("source", "translation", "words"),
    [
        ("%,d files", "Dateien", "lacks the placeholder %,d"),
        ("%d%% done", "%d% fertig", "a lone %"),
        ("Read %.*s", "%s lesen", "lacks the placeholder %.*s"),
        ("%s in %s", "%2$s: %s", "mixes numbered"),
        ("Open %site%", "Öffne %seite%", "lacks the placeholder %site%"),
    ],
)
def test_placeholders_are_known_by_their_looks_where_no_flag_says(source, translation, words):
    assert words in said(differences, source, translation)


def test_a_singular_form_is_held_against_the_plural_source():
    form = {"syntax": "c-format", "plural_source": "%d files"}
    assert not said(differences, "One file", "Eine Datei", plural_numbers=(1,), **form)
    assert not said(differences, "One file", "%d файл", plural_numbers=(1, 21), **form)
    assert "lacks" in said(differences, "One file", "Один файл", plural_numbers=(1, 21), **form)


FILES = "{n, plural, one {# file} other {# files}}"


@pytest.mark.parametrize(
    ("pair", "forms", "words"),
    [
        ("en-pl", "one {# plik} many {# plików} other {# pliku}", "lacks the form 'few'"),
        ("en-ru", "one {файл} few {# ф} many {# ф} other {# ф}", "no number in the form 'one'"),
        ("en-de", "one {# Datei} other {Dateien}", "no number in the form 'other'"),
        ("en-de", "one {Eine Datei} other {# Dateien}", ""),
        ("en-de", "=1 {Eine Datei} other {# Dateien}", ""),
        ("en-fr", "one {Un fichier} other {# fichiers}", ""),
        ("en-ja", "other {#件}", ""),
    ],
)
def test_a_plural_needs_its_languages_forms(pair, forms, words):
    found = said(placeholders.incomplete, FILES, f"{{n, plural, {forms}}}", pair)
    assert words in found if words else not found


def test_models_read_an_icu_message_as_a_person_would():
    assert strip_markup("You have {n, plural, one {# file} other {<b>#</b> files}}.") == (
        "You have files."
    )
    assert lacks_markup(FILES, "Dateien")


@pytest.mark.parametrize(
    ("source", "translation", "words"),
    [
        ("See [this](a.md).", "Siehe [dies](a.md.", "no working link to a.md"),
        ("A *big* step", "Ein * großer * Schritt", "a * that opens or closes nothing"),
        ("A _big_ step", "Ein _großer Schritt", "a _ that"),
        ("Run `make`.", "Führe `make aus.", "a ` that"),
        ("A *big* step", "Ein großer Schritt", ""),
        ("Run `make`.", "Führe „make“ aus.", ""),
        ("Use `yes' or `no'.", "Nimm „ja“ oder „nein“.", ""),
        ("_Save *.txt or *.md", "*.txt oder *.md _speichern", ""),
    ],
)
def test_markdown_may_be_dropped_but_not_broken(source, translation, words):
    found = said(markdown.broken, source, translation)
    assert words in found if words else not found


@pytest.mark.parametrize(
    ("pair", "source", "translation", "words"),
    [
        ("en-de", 'Say "hi"', "Sag &quot;hallo&quot;", "&quot;"),
        ("en-de", "<b>It&#39;s</b>", "<b>Geht&amp;#39;s</b>", "&amp;#39;"),
        ("en-fr", "<b>Stop!</b>", "<b>Stop&nbsp;!</b>", ""),
        ("en-de", "&Open; close", "&Laden; schließen", ""),
        ("en-de", "Go on", "Weiter <unk>", "<unk>"),
        ("en-nl", "Give <path>", "Geef <pad>", ""),
        ("en-ru", "Open the settings", "Откройте 设置 сейчас", "设置"),
        ("en-de", "Open the settings", "Öffne die Einstellungen сейчас", "сейчас"),
        ("ru-de", "Это Яндекс", "Das hier ist Яндекс", ""),
        ("en-de", "Use 5 ohms", "Nimm 5 Ω", ""),
        ("en-ja", "Open the server", "サーバーを開く", ""),
        ("en-uz", "Open GitHub now", "GitHub ни ҳозир очинг", ""),
    ],
)
def test_leftovers_are_what_the_source_lacks(pair, source, translation, words):
    found = said(leftovers, source, translation, pair)
    assert words in found if words else not found


def test_a_limit_counts_characters_but_no_tags():
    assert not said(shape.too_long, "Undo", '<g id="1">Zurück</g>', max_length=6)
    assert "7 characters, and the limit is 6" in said(shape.too_long, "a", "Zurück!", max_length=6)


def test_the_ends_keep_their_line_breaks_and_spaces():
    assert "lacks a line break at its end" in said(shape.line_breaks, "Done.\n", "Fertig.")
    assert "has a line break at its start" in said(shape.line_breaks, "Done.", "\nFertig.")
    assert "lacks a space at its end" in said(shape.spaces, "Name: ", "Name:")
    assert not said(shape.spaces, "Name: ", "名前：")
