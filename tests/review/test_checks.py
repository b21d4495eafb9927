import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import s3e_core
from s3e_core.records.test_set import Segment
from s3e_core.review.findings.case import Case, Project
from s3e_core.review.findings.catalog import FINDERS, NOT_CHECKED, find, quick_finders
from s3e_core.review.findings.switches import switch, switched_off
from s3e_core.review.triage.workbench import Review
from s3e_core.text.languages import Pair, parse_pair
from s3e_core.text.markup import strip_markup
from s3e_core.text.unit import Unit

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = [
    json.loads(line)
    for name in ("checks.jsonl", "checks-costly.jsonl")
    for line in (INPUTS / name).read_text("utf-8").splitlines()
]


def faults(unit):
    """The sentences of each check that finds something."""
    extras = {"plural_numbers": list(unit.plural_numbers)}
    case = Case.of(unit.source, unit.translation, Pair(*unit.languages), extras=extras)
    sentences = {}
    for each in find(case, quick_finders()):
        sentences.setdefault(each.name, []).append(each.sentence)
    assert NOT_CHECKED not in sentences
    return sentences


def found(pair, source, translation, plural_numbers=()):
    return faults(Unit(source, translation, parse_pair(pair), plural_numbers))


@pytest.mark.parametrize(
    ("source", "translation", "failed"),
    [
        ("It costs 1,250.50.", "Es kostet 1.250,50.", []),
        ("On 03/04/2020", "Am 4.3.2020", []),
        ("Room 12", "कोठा १२", []),
        ("1,00,000 or 2.50", "100 000 oder 2,5", []),
        ("At 10:05, from 1990 -1995", "Um 10.05, von 1990-1995", []),
        ("It is -5.", "Es sind \u22125.", []),
        *(
            (f"Add {before} mg.", f"Gib {after} mg dazu.", ["numbers_differ"])
            for before, after in [
                ("0.5", "5"),
                ("1.5", "15"),
                ("0.05", "0,5"),
                ("-5", "5"),
                ("1.5", "5,1"),
                ("0.125", "125"),
            ]
        ),
        ("OK", "OK", []),
        ("%1$s of %2$s", "%2$s: %1$s", []),
        ("Room 12", "Zimmer 21", ["numbers_differ"]),
        ("Save all", "Save all", ["untranslated"]),
        ("Save", " ", ["empty_translation"]),
        ('<g id="1">Save</g>', '<g id="1"> </g>', ["empty_translation"]),
        ("<b></b>", "<b></b>", []),
        ('The <b><x id="1"/></b>', '<b><x id="1"/></b>', []),
        ("Hi {name}", "Hallo {Name}", ["placeholders_differ"]),
    ],
)
def test_cheap_checks(source, translation, failed):
    assert [
        name for name in faults(Unit(source, translation)) if FINDERS[name].severity == "failure"
    ] == failed


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_each_hard_case_gives_its_result(case):
    names = list(found(case["pair"], case["source"], case["hypothesis"]))
    assert any(FINDERS[name].severity == "failure" for name in names) == case["fails"]
    assert not names or case["fails"] or case["kind"] in ("unit, converted", "ICU, a decimal")


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-zh", "It cost 120 million.", "花了1亿2000万。"),
        ("en-es", "A debt of 2.5 billion", "Una deuda de 2500 millones"),
        ("en-ne", "About 300,000 came.", "करिब ३ लाख आए।"),
        ("en-fr", "From 9:30 pm on 3 May", "Le 03/05 dès 21h30"),
        ("en-de", "At 9.00 on May 3, 2020", "Am 3.5.2020 um 9 Uhr"),
        ("en-de", "From 12 am", "Ab 0 Uhr"),
        ("de-en", "Um 0:30 Uhr", "At 12:30 a.m."),
        ("en-de", "Add 1 1/2 cups, or 2¼", "Gib 1,5 Tassen zu, oder 2,25"),
        ("en-de", "Add 1 1/2 cups", "Gib 1 ½ Tassen zu"),
        ("en-fr", "The 21st floor", "Le vingt-et-unième étage"),
        ("en-de", "It is -5 outside.", "Draußen sind es minus 5."),
        ("tr-en", "Fiyatlar %5 arttı.", "Prices rose by 5%."),
        ("en-de", "A 5% rise", "Ein 5 %iger Anstieg"),
        ("en-de", "{} of {}", "{1}: {0}"),
        ("en-de", "{name}, hello {name}", "Hallo {name}"),
        ("en-de", "%1 of %2", "%2: %1"),
        ("en-de", "Line<br>break", "Zeilen<br/>umbruch"),
        ("en-de", "<img src='a.png' alt='A cat'>!", '<img alt="Eine Katze" src="a.png">!'),
        ("en-ja", "{n, plural, one {<b>#</b> file} other {<b>#</b> files}}", "<b>{n}</b>件"),
        ("en-de", "config.yaml", "config.yaml"),
        ("hi-en", "किताब", "किताब"),
        ("en-fr", "FAQ", "Foire aux questions"),
        ("en-tr", "Red %d%%", "Kırmızı %%%d"),
        ("en-ja", "%-e %b %Y", "%Y年%-m月%-d日"),
        ("en-de", "Too large: \\x{...}", "Zu groß: \\x{…}"),
        ("en-de", "<key id='%s'> in %s", "In %2$s: <key id='%1$s'>"),
        ("en-fr", "Wi-Fi:on", "Wi-Fi:on"),
        ("en-US:en-GB", "Save all files", "Save all files"),
        ("en-ja", "15,000 people", "1万5000人"),
        ("en-de", "Add 1/2 liter, or .5 mm", "Gib 0,5 Liter zu, oder 0,5 mm"),
        ("en-de", "Due on 1/2", "Fällig am 2. Januar"),
        ("en-de", "Call (555) 123-4567", "Ruf 555 1234567 an"),
        ("en-de", "Tom&#39;s &#8220;show\\u201d", "Toms „Show“"),
        ("en-tr", "%1% done", "%%1 bitti"),
        ("en-de", "%'d items", "%d Elemente"),
        ("en-ja", "{n, plural, one {Delete file} other {Delete files}}", "ファイルを削除"),
        ("en-de", "The 1<sup>st</sup> day", "Der 1. Tag"),
        *(("en-de", same, same) for same in ("10 km / 5 min", "MMM d, yyyy", "git commit --amend")),
        ("ak-kl", "Room 12", "Ini 12"),
    ],
)
def test_a_right_translation_passes_without_a_note(pair, source, translation):
    assert found(pair, source, translation) == {}


@pytest.mark.parametrize(
    ("source", "translation", "check", "named"),
    [
        ("Room 12 in Bonn", "Zimmer 21, Bonn", "numbers_differ", "21 where the source has 12"),
        ("Room 9", "Zimmer 21", "numbers_differ", "21"),
        ("Take 1,500 mg.", "Nimm 1,5 mg.", "numbers_differ", "1,500"),
        ("Take 0.5 g.", "Nimm 5 mg.", "numbers_unmatched", "0.5"),
        ("Take 1.25 mg.", "Nimm 25,1 mg.", "numbers_differ", "1.25"),
        ("Take 1.25 mg.", "Nimm 25 mg.", "numbers_differ", "1.25"),
        ("Take 3 for two days.", "Nimm 2 für zwei Tage.", "numbers_differ", "3"),
        ("5 billion", "5 Billionen", "numbers_differ", "5 billion"),
        ("Pay in 10 days.", "Zahlbar in 12 Tagen.", "numbers_differ", "12"),
        ("At 10:30", "Um 11:30", "numbers_differ", "11:30"),
        ("Dial 4711 now.", "Jetzt wählen.", "numbers_differ", "4711"),
        (
            "It is 10 miles.",
            "Es sind 16 km.",
            "numbers_unmatched",
            "16 km where the source has 10 miles",
        ),
        ("It is 80°F.", "Es sind 27 °C.", "numbers_unmatched", "converted"),
        ("Buy 12 eggs.", "Kauf ein Dutzend Eier.", "numbers_unmatched", "12"),
        ("Cannot read %.*s or %r", "Nicht lesbar: %r", "placeholders_differ", "%.*s"),
        ("Copy <source> here", "Kopiere <Quelle> hierher", "links_differ", "<source>"),
        ("One<br>two", "Eins<Umbruch>zwei", "placeholders_differ", "<br>"),
        ("日本語", "日本語", "name_copied", "name"),
        ("%s has %d files.", "%d Dateien hat %s.", "placeholders_differ", "changed places"),
        ("%d files in %s", "Dateien in %s", "placeholders_differ", "lacks the placeholder %d"),
        ("%s and %s", "%s und", "placeholders_differ", "lacks the placeholder %s"),
        ("Hi {{user}}", "Hallo {user}", "placeholders_differ", "{{user}}"),
        ("{1>Stop<1}", "{1>Halt", "placeholders_differ", "never closes {1>. Add <1}"),
        ("<b>Stop</b>", "</b>Halt<b>", "placeholders_differ", "</b>, which closes nothing"),
        ('<g id="1">Go</g>', '<g id="2">Los</g>', "placeholders_differ", '<g id="1">'),
        (
            "{n, plural, other {# cats}}",
            "{n, plural, one {Katze} other {Katzen}}",
            "placeholders_differ",
            "{n}",
        ),
        (
            "{g, select, female {She} other {He}}",
            "{g, select, weiblich {Sie} other {Er}}",
            "placeholders_differ",
            "'female'",
        ),
        ('<a href="/en">Go</a>', '<a href="/de">Los</a>', "links_differ", "/en"),
        ("Press <Enter>", "<Eingabe> drücken", "links_differ", "<Enter>"),
        ("Press <Enter>", "<Rücklauf> drücken", "links_differ", "<Enter>"),
        ("Give a PID", "Gib eine <PID> an", "links_differ", "<PID>"),
        ("Hello <name>", "Hallo", "placeholders_differ", "<name>"),
        ("Hello", "Hallo<br>", "placeholders_differ", "<br>"),
        ("It has 1200 seats.", "Es hat 12@@ 00 Plätze .", "leftovers", "@@"),
        ("She calls it a barn.", "Sie nennt es eine Sch@@ eune .", "leftovers", "@@"),
        ("Bank of America", "Bank of America", "name_copied", "name"),
        ("We went home. " * 20, "Wir gingen heim. " * 3, "length_differs", "20%"),
        ("Go.", "Geh heim, " * 9 + "du.", "length_differs", "three times"),
    ],
)
def test_a_fault_is_named(source, translation, check, named):
    ((name, sentences),) = found("en-de", source, translation).items()
    assert name == check
    assert named in " ".join(sentences)


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-de", "Bake at 400°F.", "Bei 200 °C backen."),
        ("en-de", "It weighs 5 lbs.", "Es wiegt 2,3 kg."),
        ("en-de", "He is 6'2\" tall.", "Er ist 1,88 m groß."),
        ("en-de", 'A 27" screen', "Ein 68-cm-Bildschirm"),
        ("en-de", "Inflate to 32 psi.", "Auf 2,2 bar aufpumpen."),
        ("en-de", "Add 1/2 cup.", "Gib 120 ml dazu."),
        ("en-de", "In 2 weeks", "In 14 Tagen"),
        ("en-de", "In the 1800s", "Im 19. Jahrhundert"),
        ("en-de", "Save 20%", "-20 %"),
        ("en-zh", "Get 20% off", "享8折"),
        ("en-th", "Founded in 2020", "ก่อตั้งในปี 2563"),
        ("ja-en", "令和2年に設立", "Founded in 2020"),
    ],
)
def test_a_converted_number_is_only_a_caution(pair, source, translation):
    ((name, (sentence,)),) = found(pair, source, translation).items()
    assert (name, "converted" in sentence) == ("numbers_unmatched", True)


def test_only_a_plural_form_that_one_number_selects_may_lack_it():
    assert found("en-ar", "%d files", "ملفان", (2,)) == {}
    assert list(found("en-ar", "%d files", "ملفات", (3, 4, 5))) == ["placeholders_differ"]
    assert list(found("en-de", "%d file in %s", "Eine Datei", (1,))) == ["placeholders_differ"]
    assert list(found("en-de", "%d file in %s", "%d Datei", (1,))) == ["placeholders_differ"]
    assert found("en-ru", "1 file", "%d файл", (1, 21, 31)) == {}


def test_a_catalogue_with_six_plural_forms_passes():
    corpus = s3e_core.read_test_set(INPUTS / "six-plurals.po")
    assert [
        found("en-ar", s.source, s.hypothesis, tuple(s.extras["plural_numbers"]))
        for s in corpus.segments
    ] == [{}] * 6


def test_a_correction_of_a_plural_form_may_lack_the_number_too(scored):
    row = {"source": "%d file", "hypothesis": "%d Datei", "samples": ["a", "b"]}
    run = scored([row | {"plural_numbers": [1]}, row])
    assert [len(Review(run).still_failing(at, "Eine Datei")) for at in (0, 1)] == [0, 1]


PIECES = [
    *"019.,:-%{}<>/$ sd٣万\n*_`€&;#",
    "](",
    "offset:",
    "9" * 40,
    "{n, plural, other {",
    "<b>",
    "</b>",
    " million",
]


@given(*[st.lists(st.sampled_from(PIECES)).map("".join)] * 2, st.sampled_from(["de", "zh", "qaa"]))
def test_any_text_can_be_checked_and_keeps_its_own_numbers_and_tags(text, other, language):
    faults(Unit(text, other, Pair("en", language)))
    assert set(faults(Unit(text, text, Pair("en", language)))) <= {
        "untranslated",
        "name_copied",
        "plural_incomplete",
    }


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<ul><li>Red</li><li>Green</li></ul>", "Red Green"),
        ("<h1>Red</h1>green<br clear=all>blue", "Red green blue"),
        ("<item>red</item><item>green</item>", "red green"),
        ('<g id="1">Red</g><g id="2">Gr</g><g id="3">een</g>', "Red Green"),
        ('un<bpt id="1"/>believ<ept id="1"/>able<ph id="2"/>news', "unbelievable news"),
        ("un{1>believ<1}able {b>Red<b}{i>Green<i}", "unbelievable Red Green"),
        ("<b>H</b><i>ello</i>, un<b>believ</b>able", "Hello, unbelievable"),
        ("Read %zu bytes{a!r}for$USER$.", "Read  bytes for."),
        ("<b>Open</b> the .NET file %s.", "Open the .NET file."),
        ("a <b and c> d, 5 %ige, x.org/%d0%b0", "a <b and c> d, 5 %ige, x.org/%d0%b0"),
    ],
)
def test_hiding_markup_keeps_words_apart_and_whole(text, shown):
    assert strip_markup(text).split() == shown.split()


@pytest.fixture
def run(scored):
    pairs = [
        ("Room 12", "Zimmer 21"),
        ("Buy 12 eggs.", "Kauf ein Dutzend Eier."),
        ("<br/>", "<br/>"),
        ("{name}", "{Name}"),
    ]
    return scored([{"source": s, "hypothesis": t, "samples": [t, "x"]} for s, t in pairs])


def test_a_run_has_failures_and_cautions_but_no_units_of_sound_tags_alone(run):
    table = Review(run).segments()
    assert table["checks"].to_dict() == {0: ("numbers_differ",), 1: (), 3: ("placeholders_differ",)}
    assert table["cautions"].tolist() == [(), ("numbers_unmatched",), ()]
    assert [(f.name, f.severity, f.sentence) for f in Review(run).findings(0)] == [
        ("numbers_differ", "failure", "The translation has 21 where the source has 12.")
    ]


def test_a_check_is_switched_off_for_a_run_and_on_again(run, s3e):
    listed = s3e("checks", "run", "--off", "numbers_differ", "--json").json
    assert [(c["check"], c["segments"]) for c in listed if c["state"] == "off"] == [
        ("numbers_differ", 1)
    ]
    assert Review(run).segments()["checks"][0] == ()
    assert Review(run).findings(0) == []
    assert s3e("checks", "run", "--on", "numbers").refused("numbers_differ")
    switch(run, off=["links_differ"], on=["numbers_differ"])
    assert switched_off(run) == {"links_differ"}
    assert Review(run).segments()["checks"][0] == ("numbers_differ",)


def test_a_catalogues_flags_and_plural_source_reach_the_checks(tmp_path):
    path = tmp_path / "ru.po"
    path.write_text(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n%10!=1;\\n"\n\n#, c-format\n'
        'msgid "One file"\nmsgid_plural "%lu files"\nmsgstr[0] "Файл"\nmsgstr[1] "%u файла"\n',
        "utf-8",
    )
    segments = dict(enumerate(s3e_core.read_test_set(path, pair="en-ru").segments))
    for case in Project(pair=Pair("en", "ru"), segments=segments).cases():
        assert "lacks the placeholder %lu" in find(case, quick_finders())[0].sentence


def test_the_models_own_translation_needs_nothing_that_was_hidden_from_it():
    segment = Segment(id="1", source="%d%% are done\n", syntax="c-format")
    project = Project(pair=Pair("en", "de"), segments={0: segment}, own={0: "% sind fertig"})
    assert find(next(project.cases()), quick_finders()) == []


def test_forms_parted_by_a_bar_are_no_repetition():
    forms = "Sie haben heute keine neuen Nachrichten.|Sie haben heute keine neuen Nachrichten."
    names = [
        [each.name for each in find(Case.of(source, forms, Pair("en", "de")), ["repetition"])]
        for source in ("No news for you today.|Nothing more to read.", "No news for you today.")
    ]
    assert names == [[], ["repetition"]]
