"""Apps' files, held to the programs that read them."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from support import page, said
from test_valid_exports import scored_with_made_up_draws

import s3e_core
from s3e_core.errors import InputError
from s3e_core.formats.file import Reading
from s3e_core.review.formats.keyed.read import corpus_of
from s3e_core.review.formats.writing import Edit, check_correction, write_back

TOOLS = 'xmlns:tools="http://schemas.android.com/tools"'
XLIFF = 'xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"'


def resources(*elements, attributes="", **strings):
    own = "".join(f'<string name="{name}">{text}</string>' for name, text in strings.items())
    return f"<resources {TOOLS} {XLIFF} {attributes}>{own}{''.join(elements)}</resources>"


@pytest.fixture
def app(tmp_path):
    def save(files):
        for name, content in files.items():
            (path := tmp_path / "app" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return tmp_path / "app"

    return save


def problems(folder, **options):
    return [(each.key, each.name) for each in s3e_core.lint(folder, **options).problems]


def delivered(folder, **corrections):
    """The files that change, by their paths."""
    corpus = s3e_core.read_test_set(folder)
    files = {}
    for original in corpus.originals:
        edits = {}
        for row, segment in enumerate(corpus.segments):
            if segment.file == original.name and segment.key in corrections:
                check_correction(original, row, segment, corrections[segment.key])
                edits[row] = Edit("corrected", corrections[segment.key])
        if (data := write_back(original, corpus.pair, edits)) != original.data:
            files[original.name] = data.decode()
    return files


@pytest.mark.parametrize(
    ("source", "translation", "fails"),
    [
        ("Copy of {0}", "L'image de {0}", True),
        ("{0} is closed", "{0} n'est pas ouvert", True),
        ("Open {0}", "Ouvrir '{0}'", True),
        ("Copy of {0}", "L''image de {0}", False),
        ("The image", "L'image", False),
        ("Can't open {0}", "Impossible d'ouvrir {0}", False),  # so no MessageFormat reads this file
        ("{0,choice,1#a cup|1<{0} cups}", "{0,choice,1#une tasse|1<{0} tasses}", False),
        ("%s is full", "%s est plein à ras bord %", True),
    ],
)
def test_java_loses_a_lone_apostrophe(app, source, translation, fails):
    folder = app({"a.properties": f"k={source}", "a_fr.properties": f"k={translation}"})
    assert problems(folder) == [("k", "placeholders_differ")] * fails


@pytest.mark.parametrize(
    ("source", "translation", "fails"),
    [
        ("%1$d percent left", "Il reste %1$d %", True),
        ("%d percent charged", "%d% de charge", True),
        ("%1$d percent left", "Il reste %1$d %%", False),
        ("Fifty percent left", "Il en reste une moitié en %", False),  # nothing formats this one
        ('Hi <xliff:g id="who" example="Al">%s</xliff:g>', "Salut %s", False),
    ],
)
def test_android_formats_a_text_that_has_a_placeholder(app, source, translation, fails):
    folder = app({"values/s.xml": resources(k=source), "values-fr/s.xml": resources(k=translation)})
    assert problems(folder) == [("k", "placeholders_differ")] * fails


PRINT = """
import java.nio.file.*;
class Print {
  public static void main(String[] paths) throws Exception {
    var texts = new java.util.Properties();
    texts.load(Files.newBufferedReader(Path.of(paths[0])));
    for (var key : new java.util.TreeSet<>(texts.stringPropertyNames())) {
      var text = texts.getProperty(key);
      System.out.println(
        key.startsWith("m") ? java.text.MessageFormat.format(text, 7) : String.format(text, 7));
    }
  }
}
"""


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_prints_each_correction_that_is_accepted(app, tmp_path):
    """Android's texts go through the same String.format."""
    tried = {
        "m": ["L'an {0}", "L''an {0}", "{0} d'or", "'{'{0}'}'", "{0} {", "'{0}'", "{0,nombre}"],
        "s": ["%d %", "%d %%", "%d% de", "l'an %1$d", "%d %q"],
    }
    corrections = {f"{k}{at}": text for k, own in tried.items() for at, text in enumerate(own)}
    sources = "".join(f"{key}=Year {'{0}' if key[0] == 'm' else '%d'}\n" for key in corrections)
    folder, accepted = app({"a.properties": sources, "a_fr.properties": "# none"}), {}
    for key, text in corrections.items():
        try:
            accepted |= delivered(folder, **{key: text}) and {key: text}
        except InputError as error:
            assert "Write" in str(error) or "lacks the placeholder {0}" in str(error)
    (tmp_path / "out").write_text(delivered(folder, **accepted)["a_fr.properties"], "utf-8")
    (tmp_path / "Print.java").write_text(PRINT, "utf-8")
    command = ["java", "-XX:TieredStopAtLevel=1", "Print.java", "out"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines() == ["L'an 7", "{7}", "7 %", "l'an 7"]


def test_a_correction_that_would_crash_android_is_refused_though_the_old_text_would_too(app):
    folder = app({"values/s.xml": resources(k="%d left"), "values-fr/s.xml": resources(k="%d %")})
    with pytest.raises(InputError, match="lone %"):
        delivered(folder, k="Encore %d %")
    assert "Encore %d %%<" in delivered(folder, k="Encore %d %%")["values-fr/s.xml"]


def test_a_bare_apostrophe_fails_where_aapt2_refuses_it_and_a_delivery_escapes_it(app):
    refused = {"a": "L'eau", "b": "<![CDATA[<b>L'air</b>]]>", "c": '"Ou <b>l\'or</b>"'}
    sound = {"d": r"L\'île", "e": '"L\'os"', "f": '"<xliff:g>L\'an</xliff:g>"'}
    sources = {"a": "Water", "b": "<b>Air</b>", "c": "Or <b>gold</b>", "d": "Isle", "e": "Bone"}
    folder = app(
        {
            "values/s.xml": resources(**sources, f="Year"),
            "values-fr/s.xml": resources(**refused, **sound),
        }
    )
    assert problems(folder) == [(key, "unescaped_apostrophe") for key in refused]
    assert problems(app(delivered(folder))) == []


def test_android_merges_the_files_of_a_folder(app):
    folder = app(
        {
            "values/strings.xml": resources(open="Open", shut="Shut", new="New"),
            "values/menu.xml": resources(quit="Quit", size="%d bytes"),
            "values-de/strings.xml": resources(open="Öffnen", quit="Beenden"),
            "values-de/more.xml": resources(shut="Schließen", size="Bytes"),
        }
    )
    assert problems(folder) == [("size", "placeholders_differ"), ("new", "untranslated_key")]
    assert not any("not read" in note for note in s3e_core.lint(folder).notes)
    files = delivered(folder, quit="Ende", size="%d Bytes", new="Neu")
    assert files.keys() == {"values-de/strings.xml", "values-de/more.xml"}
    assert "Beenden" not in files["values-de/strings.xml"]
    assert problems(app(files)) == []


def test_two_languages_in_one_folder_are_not_merged(app):
    files = {"en.xml": resources(a="Yes"), "de.xml": resources(), "fr.xml": resources(a="Oui")}
    assert problems(app(files)) == [("a", "untranslated_key")]


def test_android_may_lack_what_tools_ignore_names(app):
    forms = '<item quantity="other">%d {}</item></plurals>'
    folder = app(
        {
            "values/a.xml": resources(
                '<string name="url" tools:ignore="Typos, MissingTranslation">Link</string>',
                '<string name="new" tools:ignore="Typos">New</string>',
                '<plurals name="n">' + forms.format("days"),
            ),
            "values/b.xml": resources(attributes='tools:ignore="all"', id="Key", at="At %s"),
            "values-de/a.xml": resources(
                '<plurals name="n" tools:ignore="MissingQuantity">' + forms.format("Tage"), at="Um"
            ),
        }
    )
    assert problems(folder) == [("new", "untranslated_key"), ("at", "placeholders_differ")]


def test_i18next_falls_back_on_the_key_with_no_suffix(app):
    source = {"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}
    folder = app({"en.json": source, "ja.json": {"cup": "{{count}} 杯"}})
    assert problems(folder) == []
    assert json.loads(delivered(folder, cup_other="{{count}} 個")["ja.json"]) == {
        "cup": "{{count}} 個"
    }
    assert problems(app({"ja.json": {"cup": "杯"}})) == [("cup_other", "placeholders_differ")]


def test_the_numbered_forms_of_i18nexts_v3(app):
    source = {"cup": "{{count}} cup", "cup_plural": "{{count}} cups", "end": "End"}
    forms = {"cup_0": "Kubek", "cup_1": "{{count}} kubki", "end": "Koniec"}
    folder = app({"en.json": source, "pl.json": forms})
    assert problems(folder) == [("cup_2", "untranslated_key")]
    app(delivered(folder, cup_2="{{count}} kubków"))
    app({"ja.json": {"cup_0": "{{count}} 杯", "end": "終了"}})
    app({"de.json": {"cup": "Eine Tasse", "cup_plural": "{{count}} Tassen", "end": "Ende"}})
    assert problems(folder) == []


READ_BY_THE_RELEASE = {
    "i18next's numbered forms": (
        {"en.json": {"a": "A", "a_plural": "As"}, "pl.json": {"a_0": "K", "a_1": "Ki"}},
        [("a", "A", None), ("a_plural", "As", None)],
    ),
    "i18next's bare key": (
        {
            "en.json": {"a_one": "A", "a_other": "As", "z": "Z"},
            "ja.json": {"a": "杯", "a_other": "杯"},
        },
        [("a_other", "As", None), ("z", "Z", None)],
    ),
    "xliff:g": (
        {"values/s.xml": resources(a="Hi <xliff:g>%s</xliff:g>"), "values-fr/s.xml": resources()},
        [("a", "Hi <xliff:g>%s</xliff:g>", None)],
    ),
    "Fluent's cases": (
        {"en/a.ftl": "a = Box", "pl/a.ftl": "a = { $case ->\n [gen] Ki\n *[nom] Ka\n }\n"},
        [("a[gen]", "Box", None), ("a[nom]", "Box", None)],
    ),
}


@pytest.mark.parametrize(("files", "rows"), READ_BY_THE_RELEASE.values(), ids=READ_BY_THE_RELEASE)
def test_the_file_of_a_stored_run_keeps_its_rows(app, files, rows):
    """A delivery finds a correction's key by its row, and an edited one by source and context."""
    (original,) = s3e_core.read_test_set(app(files)).originals
    options = {name: original.options[name] for name in ("encodings", "languages", "source_name")}
    segments = corpus_of(replace(original, options=options), Reading()).segments
    assert [(s.key, s.source, s.extras.get("context")) for s in segments] == rows


CUE = "1\n00:00:01 --> 00:00:02\n{}\n"
RIGHT = {
    "a comment": {
        "en.json": {"bar": {"@hint": "Use the shortest word here", "go": "Go"}},
        "de.json": {"bar": {"@hint": "Use the shortest word here", "go": "Los"}},
    },
    "a stray tag": {"en.json": {"a": "<i>Hot</i> tea</i>"}, "de.json": {"a": "<i>Heißer</i> Tee"}},
    "times with no milliseconds": {
        "en/a.srt": CUE.format("Hello."),
        "de/a.srt": CUE.format("Hallo."),
    },
    "a format, which may be adapted": {
        "en.json": {"a": "{{sum, currency(USD)}} for {{app:name}}"},
        "de.json": {"a": "{{sum, currency(EUR)}} für {{ app:name }}"},
    },
    "Fluent's cases": {
        "en/a.ftl": "-box = Mailbox\n",
        "pl/a.ftl": "-box = { $case ->\n [gen] Skrzynki\n [acc] Skrzynkę\n *[nom] Skrzynka\n }\n",
    },
    "a French singular, which serves 0 too": {
        "fr.po": 'msgid ""\nmsgstr "Language: fr\\nPlural-Forms: nplurals=2; plural=n>1;\\n"\n\n'
        '#, python-format\nmsgid "A day"\nmsgid_plural "%(n)s days"\n'
        'msgstr[0] "Un jour"\nmsgstr[1] "%(n)s jours"\n'
    },
}


@pytest.mark.parametrize("files", RIGHT.values(), ids=RIGHT)
def test_these_are_right(app, files):
    assert problems(app(files)) == []


def test_a_tag_that_an_earlier_segment_opened_must_still_be_closed(app):
    folder = app(
        {"en.json": {"a": "tea</i> and <i>cake</i>"}, "de.json": {"a": "Tee und <i>Kuchen</i>"}}
    )
    assert problems(folder) == [("a", "placeholders_differ")]


def test_a_copy_in_the_targets_own_words_is_only_a_caution(app):
    texts = {
        "a": "in Hotels",
        "b": "{{team}} versus Rovers",
        "c": "in your basket",
        "d": "Save all",
    }
    names = [
        name for _, name in problems(app({"en.json": texts | {"a": "in hotels"}, "de.json": texts}))
    ]
    assert names == ["name_copied", "name_copied", "untranslated", "untranslated"]


def test_a_key_may_wait_for_its_translator_in_silence(app):
    long = "We keep every draft on this computer until you choose to send it to the others."
    folder = app({"en.json": {"a": "Send", "b": long}, "de.json": {"a": "Senden"}})
    assert problems(folder) == [("b", "untranslated_key")]
    assert problems(folder, skip_checks=["untranslated_key"]) == []


@pytest.mark.parametrize("nothing", [".", "???", "\u200b", "\u2060 …", "<b>-</b>"])
def test_a_translation_with_no_word_fails(app, nothing):
    sources = {"a": "<b>Save</b>" if "<" in nothing else "Save", "b": "and", "c": "{0} of {1}"}
    folder = app({"en.json": sources, "de.json": {"a": nothing, "b": "&", "c": "{0}/{1}"}})
    assert problems(folder) == [("a", "empty_translation")]


@pytest.mark.parametrize(
    ("language", "forms", "found"),
    [
        ("fr", "=1{Un mot d'{who}} other{{n} mots d'{who}}", []),
        ("de", "=1{Ein Wort von {who}} other{# Wörter von {who}}", ["placeholders_differ"] * 2),
        ("de", "=3{Drei von {who}} =1{Eins} other{{n} von {who}}", ["placeholders_differ"]),
        ("ru", "=1{{n} от {who}} few{{n} от {who}} many{{n} от {who}} other{{n} от {who}}", []),
        ("ru", "=1{Слово} few{{n} от {who}} many{{n} от {who}} other{{n}}", ["plural_incomplete"]),
    ],
)
def test_arb_follows_flutters_grammar(app, language, forms, found):
    source = "{n, plural, =1{A word by {who}} other{{n} words by {who}}}"
    folder = app({"a_en.arb": {"k": source}, f"a_{language}.arb": {"k": f"{{n, plural, {forms}}}"}})
    assert [name for _, name in problems(folder)] == found


def tbx(*concepts):
    """A concept has its terms by language. A term that starts with ! is deprecated."""

    def section(language, terms):
        listed = "".join(
            f'<termSec><term>{term.lstrip("!")}</term><termNote type="administrativeStatus">'
            f"{'deprecated' if term[0] == '!' else 'preferred'}Term-admn-sts</termNote></termSec>"
            for term in terms.split()
        )
        return f'<langSec xml:lang="{language}">{listed}</langSec>'

    entries = ("".join(map(section, each, each.values())) for each in concepts)
    return "<tbx>" + "".join(f"<conceptEntry>{each}</conceptEntry>" for each in entries) + "</tbx>"


def test_a_word_may_be_deprecated_for_one_concept_and_preferred_for_another(app, write):
    terms = tbx({"en": "window !pane", "de": "Fenster !Scheibe"}, {"en": "pane", "de": "Scheibe"})
    folder = app(
        {
            "en.json": {"a": "A pane", "b": "A window"},
            "de.json": {"a": "Eine Scheibe", "b": "Die Scheibe"},
        }
    )
    assert problems(folder, terms=write("t.tbx", terms)) == [("b", "term_forbidden")]


def test_a_term_base_may_hold_two_regions(app, write):
    terms = write("t.tbx", tbx({"en": "file", "pt-BR": "arquivo !ficheiro", "pt-PT": "ficheiro"}))
    same = {"a": "Um ficheiro"}
    folder = app({"en.json": {"a": "A file"}, "pt-BR.json": same, "pt-PT.json": same})
    assert [each.file for each in s3e_core.lint(folder, terms=terms).problems] == ["pt-BR.json"]
    table = write("a.csv", "source,target\nA file,Um ficheiro\n")
    assert problems(table, terms=terms, pair="en-pt-BR") == [("1", "term_forbidden")]
    either = s3e_core.lint(table, terms=terms, pair="en-pt")
    assert not either.problems and "pt-BR and pt-PT" in either.notes[-1]


@pytest.mark.slow
def test_an_uploaded_term_base_follows_the_region_of_the_paths(app):
    terms = tbx({"en": "file", "de-DE": "Datei !File", "de-CH": "File"}).encode()
    folder = app({"en.json": {"a": "A file"}, "de-DE.json": {"a": "Ein File"}})
    run = scored_with_made_up_draws(s3e_core.read_test_set(folder))
    uploader = next(each for each in page("review", run="run").file_uploader if "TBX" in each.label)
    assert "de-CH" not in said(uploader.set_value(("t.tbx", terms, "text/xml")).run())
    assert run.queue(share=1)["checks"].tolist() == ["Forbidden term"]
